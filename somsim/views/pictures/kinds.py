"""The kinds of picture, by the names that `somsim plot` and the `plot` methods know."""

import inspect
from collections.abc import Callable, Iterable
from numbers import Integral
from typing import TYPE_CHECKING, Any

from somsim.errors import SomsimError, Undefined, suggestion
from somsim.network.network import Network
from somsim.signals.reading import TableOptions
from somsim.views.panel import Panel
from somsim.views.pictures import charts, maps
from somsim.views.pictures.net import net_picture
from somsim.views.pictures.picture import Picture
from somsim.views.selection import Selection, representative
from somsim.views.subject import Subject

if TYPE_CHECKING:
    from somsim.engine.results import Results

Maker = Callable[..., Picture]

OF_A_NETWORK: dict[str, Maker] = {
    "net": net_picture,
    "umatrix": maps.u_matrix_picture,
    "planes": maps.planes_picture,
    "hits": maps.hits_picture,
    "labels": maps.labels_picture,
    "clusters": maps.clusters_picture,
}
OF_RESULTS: dict[str, Maker] = {
    "curves": charts.curves_picture,
    "comparison": charts.comparison_picture,
}
MOST_PANELS = 36


def network_picture(net: Network, kind: str, data: Any = None, **options: Any) -> Picture:
    """Options of a file that pictures do not have themselves, such as `label`, read the data."""
    if kind in OF_RESULTS:
        raise SomsimError(f"{kind} is a picture of results. Give their folder, not one network.")
    for_data = (set(TableOptions.model_fields) - {"columns"}) & set(options)
    reading = {key: options.pop(key) for key in for_data}
    if reading and data is None:
        raise SomsimError(f"{min(reading)}: is about the data, and there is none. Give it too.")
    return check(kind, options)(Subject.of(net, data, **reading), **options)


def results_picture(results: "Results", kind: str, **options: Any) -> Picture:
    which = [options.pop(key, None) for key in ("model", "distribution", "repeat")]
    maker, selection = check(kind, options), Selection(results, *which)
    if kind in OF_RESULTS:
        return maker(selection, **options)
    if kind == "planes" and len(selection.pairings) > 1 and not options.get("columns"):
        options.setdefault("planes", max(2, MOST_PANELS // len(selection.pairings)))
    return side_by_side(selection, maker, **options)


def side_by_side(selection: Selection, maker: Maker, **options: Any) -> Picture:
    """Draw one run of each pairing: a row for each distribution, and a column for each model."""
    pairings, notes = selection.leading(MOST_PANELS)
    panels, parts, refusals = [], [], []
    for pairing in pairings:
        outcome, title = representative(pairing), selection.title(pairing)
        try:
            if (subject := selection.subject(outcome)) is None:
                raise Undefined(f"the run failed: {outcome.error}")
            picture = maker(subject, **options)
        except Undefined as reason:
            refusals.append(reason)
            panels.append(Panel.saying(title, str(reason)))
            continue
        for panel in picture.panels:
            if maker is net_picture:
                panel.title = title
            elif len(pairings) > 1:
                panel.title = f"{title}: {panel.title}"
            panels.append(panel)
        parts += [(selection.naming(outcome), columns) for _, columns in picture.parts]
        notes += picture.notes
        if subject.data is None:
            notes.append(
                f"The data of {pairing.distribution} has moved or changed, and is left out."
            )
    if len(refusals) == len(pairings):
        raise refusals[0]
    rows = len({pairing.distribution for pairing in pairings})
    across = len(panels) // rows if 1 < rows < len(panels) else 0
    return Picture(panels, parts, list(dict.fromkeys(notes)), across if across <= 8 else 0)


def check(kind: str, options: dict[str, Any], others: Iterable[str] = ()) -> Maker:
    """Return what makes a kind of picture, unless the kind or one of the options is unknown."""
    makers = OF_A_NETWORK | OF_RESULTS
    if kind not in makers:
        hint = suggestion(str(kind), [*makers, *others])
        raise SomsimError(f"there is no picture {kind!r}. {hint}")
    _, *known = inspect.signature(makers[kind]).parameters
    for key in sorted(set(options) - set(known)):
        takes = ", ".join(known) or "no options"
        raise SomsimError(f"{key}: does not apply to the picture {kind}, which takes {takes}")
    for key in options.keys() & {"dots", "planes", "counted"}:
        if not isinstance(options[key], Integral) or options[key] < 1:
            raise SomsimError(f"{key}: must be a whole number of at least 1, not {options[key]!r}")
    return makers[kind]
