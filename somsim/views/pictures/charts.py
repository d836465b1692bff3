"""Charts over the runs of a scenario: learning curves, and metrics across repeats."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from somsim.arrays import Array
from somsim.engine.pairings import Pairing
from somsim.errors import SomsimError, Undefined, suggestion
from somsim.views.axis import Axis
from somsim.views.colours import BEST, FAINT, INK, OTHER, class_colour
from somsim.views.panel import SIDE, Dots, Lines, Mark, Panel, scattered
from somsim.views.pictures.picture import Picture
from somsim.views.selection import Selection, representative

MOST_CURVES, MOST_GREY_CURVES = 8, 200
MOST_REPEATS = 200
MOST_ROWS = 30
MOST_CHARTS = 12
_PLACE = ("step", "signals")


def curves_picture(selection: Selection, metrics: Sequence[str] | str | None = None) -> Picture:
    outcomes = [o for pairing in selection.pairings for o in pairing.outcomes if o.history]
    recorded = dict.fromkeys(key for o in outcomes for key in o.history[0] if key not in _PLACE)
    if not recorded:
        raise Undefined("no learning curves were recorded. Set history.points above 0.")
    columns = _chosen(metrics, list(recorded), selection.curves or ["units"])
    groups, notes = selection.by_distribution(MOST_CHARTS)
    panels = [_curves(selection, group, column) for column in columns for group in groups]
    if any(len(group) > MOST_CURVES for group in groups):
        notes.append(
            f"The {MOST_CURVES} best models are coloured; up to {MOST_GREY_CURVES} are drawn."
        )
    if any(len(pairing.outcomes) > 1 for pairing in selection.pairings):
        notes.append("The bold line is a model's most typical repeat.")
    parts = [(selection.naming(o), o.history) for o in outcomes]
    is_table = len(columns) > 1 and len(groups) > 1
    return Picture(panels, parts, notes, across=len(groups) if is_table else 0)


def comparison_picture(selection: Selection, metrics: Sequence[str] | str | None = None) -> Picture:
    known = list(selection.pairings[0].cells)
    columns = _chosen(metrics, known, list(selection.metrics) or ["seconds"])
    groups, notes = selection.by_distribution(MOST_CHARTS)
    panels = []
    for group in groups:
        shown = selection.best(group, MOST_ROWS)
        panels += [_strips(selection, shown, column) for column in columns]
    if any(len(group) > MOST_ROWS for group in groups):
        notes.append(f"Only the {MOST_ROWS} best models are shown.")
    notes.append("A dot is a repeat and a bar the mean; orange marks the best mean.")
    rows = []
    for outcome in (outcome for pairing in selection.pairings for outcome in pairing.outcomes):
        row = outcome.row()
        rows.append(selection.naming(outcome) | {column: row[column] for column in columns})
    return Picture(panels, [({}, rows)], notes, across=len(columns) if len(groups) > 1 else 0)


def curve(history: Sequence[Mapping[str, Any]], column: str) -> Array:
    """Return (points, 2): the signals so far and the value, wherever there is one."""
    points = [(p["signals"], p[column]) for p in history if p.get(column) is not None]
    return np.array(points, np.float64).reshape(-1, 2)


def curves_panel(title: str, lines: list[Lines], column: str, legend: dict[str, str]) -> Panel:
    points = np.vstack([np.empty((0, 2)), *(line.paths.reshape(-1, 2) for line in lines)])
    x = Axis(0, points[:, 0].max(initial=1), "signals")
    y = Axis.around(points[:, 1], column, np.inf if column == "units" else 6)
    return Panel(title, list(lines), x, y, (SIDE, 0.62 * SIDE), legend=legend)


def _curves(selection: Selection, group: list[Pairing], column: str) -> Panel:
    coloured = selection.best(group, MOST_CURVES)
    legend = {pairing.model: class_colour(number) for number, pairing in enumerate(coloured)}
    faint, bold = [], []
    for pairing in selection.best(group, MOST_GREY_CURVES):
        colour, typical = legend.get(pairing.model), representative(pairing)
        others = [o for o in pairing.outcomes[:20] if o is not typical] if colour else []
        faint += [Lines(curve(o.history, column)[None], colour or "", 0.5, 0.25) for o in others]
        path = curve(typical.history, column)[None]
        if colour:
            bold.append(Lines(path, colour, 1.6))
        else:
            faint.insert(0, Lines(path, FAINT, 0.5))
    lines = [line for line in faint + bold if line.paths.size]
    return curves_panel(group[0].distribution, lines, column, legend)


def _strips(selection: Selection, group: list[Pairing], column: str) -> Panel:
    marks: list[Mark] = []
    seen: list[float] = []
    for row, pairing in enumerate(reversed(group)):
        cell = pairing.cells[column]
        if cell.mean is None:
            continue
        values = [outcome.row()[column] for outcome in pairing.outcomes[:MOST_REPEATS]]
        values = [value for value in values if value is not None]
        heights = row + 0.4 * (scattered(len(values)) - 0.5)
        bar = np.array([[(cell.mean, row - 0.34), (cell.mean, row + 0.34)]])
        dots = Dots(np.column_stack([values, heights]), BEST if cell.best else OTHER, 3.6, 0.65)
        marks += [dots, Lines(bar, INK, 1.2)]
        seen += [*values, cell.mean]
    better = selection.metrics[column].better if column in selection.metrics else "neither"
    hint = {"zero": "nearer 0 is better", "neither": ""}.get(better, f"{better} is better")
    title = f"{column} on {group[0].distribution}" if selection.several_distributions else column
    if not seen:
        return Panel.saying(title, "No run has a value.")
    y = Axis(-0.6, len(group) - 0.4, names=[_short(pairing.model) for pairing in reversed(group)])
    height = len(group) * (20 if len(group) < 10 else 12) + 6
    return Panel(title, marks, Axis.around(seen, hint, 30), y, (0.75 * SIDE, height))


def _short(name: str) -> str:
    return name if len(name) <= 60 else f"{name[:25]}\N{HORIZONTAL ELLIPSIS}{name[-34:]}"


def _chosen(wanted: Sequence[str] | str | None, known: list[str], usual: list[str]) -> list[str]:
    names = [wanted] if isinstance(wanted, str) else list(wanted or usual)
    for name in names:
        if name not in known:
            raise SomsimError(f"{name!r} was not recorded. {suggestion(name, known)}")
    return names
