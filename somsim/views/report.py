"""Results as one HTML page that needs nothing else, and as the output of a notebook's cell."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import tomli_w

from somsim.engine.pairings import Cell, Pairing
from somsim.engine.results import Results
from somsim.errors import Undefined
from somsim.files import write_text
from somsim.network.network import Network
from somsim.views import wording
from somsim.views.painters.page import embedded, escaped, fragment, gallery
from somsim.views.pictures import charts, maps
from somsim.views.pictures.kinds import Maker, side_by_side
from somsim.views.pictures.net import net_picture
from somsim.views.pictures.picture import Picture
from somsim.views.selection import Selection, representative
from somsim.views.subject import Subject

MOST_LINES, MOST_MAPS = 500, 6
_LINES_IN_SIGHT, _MOST_NOTES = 16, 20
_DOTS, _PLANES = 2000, 60
_COUNTED_ROWS = 20_000
_SCENARIO_LETTERS, _OUTPUT_BYTES = 50_000, 200_000
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def write_report(results: Results, path: Path) -> None:
    selection = Selection(results)
    body = [*_overview(results, selection), *_outputs(results, selection)]
    body += [*_details(selection), *_scenario(results)]
    write_text(
        path,
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f'<title>{escaped(_title(results))}</title><link rel="icon" href="data:,"></head>\n'
        f'<body style="max-width:78em;margin:auto">{fragment("".join(body))}</body></html>\n',
    )


def results_html(results: Results) -> str:
    return fragment("".join(_overview(results, Selection(results))))


def network_html(net: Network) -> str:
    subject = Subject(net)
    pictures = [net_picture(subject), *_maps(subject, "clusters" in net.arrays)]
    return fragment(_paragraph(repr(net).strip("<>")) + gallery(*pictures))


def _title(results: Results) -> str:
    scenario = results.scenario
    return scenario.title or f"{', '.join(scenario.models)} on {', '.join(scenario.distributions)}"


def _paragraph(text: str, style: str = "note") -> str:
    return f'<p class="{style}">{escaped(text)}</p>'


def _overview(results: Results, selection: Selection) -> Iterator[str]:
    marked = any(cell.best for pairing in selection.pairings for cell in pairing.cells.values())
    facts = [wording.counted(len(results.outcomes), "run"), wording.preamble(results)]
    yield f"<h1>{escaped(_title(results))}</h1>"
    yield _paragraph("; ".join([*facts, "the best mean is marked"] if marked else facts))
    yield from (_paragraph(line, "failed") for line in results.failure_lines())
    yield "<h2>Results</h2>"
    for name, pairings in wording.by_distribution(results).items():
        shown = pairings[:MOST_LINES]
        yield f"<h3>{escaped(name)}</h3>"
        subject = selection.subject(shown[0].outcomes[0])
        if subject and subject.data:
            yield from map(_paragraph, wording.data_lines(results, shown))
        yield _table(shown)
        if len(shown) > _LINES_IN_SIGHT:
            lines = f"{len(shown)} of the {len(pairings):,} lines"
            yield _paragraph(f"The table scrolls through {lines} of summary.csv.")
        yield from map(_paragraph, wording.metric_notes(shown)[:_MOST_NOTES])
    with suppress(Undefined):
        dots = _DOTS if len(selection.pairings) <= 12 else _DOTS // 4
        nets = side_by_side(selection, net_picture, dots=dots)
        if results.scenario.repeats > 1:
            nets.notes.append("Each is the repeat whose metrics lie nearest to their medians.")
        yield "<h2>Networks</h2>" + gallery(nets, across=max(nets.across, 3))


def _table(pairings: list[Pairing]) -> str:
    columns, varies = ["model", *pairings[0].cells], wording.varies(pairings)
    head = "".join(f"<th>{escaped(name).replace('_', '_<wbr>')}</th>" for name in columns)
    lines = (
        f"<tr><th>{escaped(pairing.model + f' on {pairing.distribution}' * varies)}"
        + f' <small class="failed">{pairing.failed} failed</small>' * bool(pairing.failed)
        + f"</th>{''.join(map(_cell, pairing.cells.values()))}</tr>"
        for pairing in pairings
    )
    body = "\n".join(lines)
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return f'<div class="scrolls">{table}</div>'


def _cell(cell: Cell) -> str:
    mean, _, spread = wording.cell_text(cell).partition(" ")
    style = ' class="best"' * cell.best
    return f"<td{style}>{mean}{f' <small>{spread}</small>' * bool(spread)}</td>"


def _outputs(results: Results, selection: Selection) -> Iterator[str]:
    """Show the small pictures that plugins have written, such as a decoded one."""
    figures = []
    for pairing in selection.leading(MOST_MAPS)[0]:
        if results.folder and (network := representative(pairing).path):
            files = sorted((results.folder / network).parent.glob("outputs/*.png"))
            figures += [
                f"<figure><figcaption>{escaped(f'{selection.title(pairing)}: {file.name}')}"
                f'</figcaption><img alt="" src="{embedded(file.read_bytes())}"></figure>'
                for file in files[:2]
                if file.stat().st_size <= _OUTPUT_BYTES
            ]
    if figures:
        yield f'<h2>Outputs</h2><div class="gallery" style="--least:260px">{"".join(figures)}</div>'


def _details(selection: Selection) -> Iterator[str]:
    """A net over generated signals in the plane says it all. Other data gets maps too."""
    leading, notes = selection.leading(MOST_MAPS)
    sections: list[str] = []
    for pairing in leading:
        outcome = representative(pairing)
        subject = selection.subject(outcome)
        if subject is None or (subject.table is None and subject.net.dim <= 2):
            continue
        planes = maps.planes_picture(subject, planes=min(maps.MOST_PLANES, _PLANES // len(leading)))
        whole = _maps(subject, clusters=True)
        sections.append(
            f"<details{' open' * (not sections)}><summary>{escaped(outcome.run)}</summary>"
            + gallery(*whole, across=max(len(whole), 3))
            + "<h3>Component planes</h3>"
            + _paragraph("Each unit's weight in one column, in that column's own units.")
            + f"{gallery(planes)}</details>"
        )
    if sections:
        yield from ("<h2>Maps</h2>", *sections, *map(_paragraph, notes))
    with suppress(Undefined):
        yield "<h2>Learning curves</h2>" + gallery(charts.curves_picture(selection), across=3)
    if any(len(pairing.outcomes) > 1 for pairing in selection.pairings):
        strips = charts.comparison_picture(selection)
        yield "<h2>Across repeats</h2>" + gallery(strips, across=max(3, len(selection.metrics)))


def _maps(subject: Subject, clusters: bool) -> list[Picture]:
    """Return the maps that this network has, with hints for those who have not met them."""
    net = subject.net
    hints: dict[Maker, list[str]] = {
        maps.u_matrix_picture: ["In the U-matrix, dark ridges part units that differ much."],
        partial(maps.hits_picture, counted=_COUNTED_ROWS): ["Hits are the rows that a unit wins."],
        maps.labels_picture: ["A unit's label is the commonest among its rows."],
    }
    # Without edges each unit is a cluster of its own, unless a number was asked for.
    if clusters and (len(net.edges) or net.clusters().max() + 1 < net.layout.size):
        hints[maps.clusters_picture] = []
    pictures = []
    for maker, hint in hints.items():
        with suppress(Undefined):
            pictures.append(maker(subject))
            pictures[-1].notes += hint
    return pictures


def _scenario(results: Results) -> Iterator[str]:
    text = tomli_w.dumps(results.scenario.recorded())
    if len(text) > _SCENARIO_LETTERS:
        text = text[:_SCENARIO_LETTERS] + "\n# ... scenario.toml has the rest."
    yield f"<h2>Scenario</h2><pre>{escaped(text)}</pre>"
