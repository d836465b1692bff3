"""The results as tables for the terminal: one for each distribution."""

import re
from collections.abc import Iterator

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from somsim.engine.outcome import as_text
from somsim.engine.pairings import Pairing
from somsim.engine.results import Results
from somsim.views import wording
from somsim.views.terminal import literal

MOST_RANKS = 20
_MOST_SIDE_BY_SIDE = 3
_GAP = 2

Column = list[Text]
"""A heading, and the cells below it."""


def summary(results: Results, width: int) -> Iterator[RenderableType]:
    if results.scenario.title:
        yield literal(results.scenario.title, "bold")
    yield literal(wording.preamble(results), "dim")
    for name, pairings in wording.by_distribution(results).items():
        shown = _leaders(pairings) if results.swept else pairings
        yield ""
        yield literal(name, "bold")
        yield from map(literal, wording.data_lines(results, shown))
        yield from _tables(*(_ranking(shown) if results.swept else _comparison(shown)), width)
        if len(shown) < len(pairings):
            yield literal(f"{len(shown)} of {len(pairings):,} lines; summary.csv has all.", "dim")
        yield from (literal(note, "dim") for note in wording.metric_notes(shown))


def _comparison(pairings: list[Pairing]) -> tuple[list[Column], list[Column]]:
    """Lay a few models side by side, and many one below the other."""
    names = list(pairings[0].cells)
    if len(pairings) > _MOST_SIDE_BY_SIDE:
        return [_column("", [p.model for p in pairings])], [_values(pairings, n) for n in names]
    models = [[literal(p.model), *(_cell(p, name) for name in names)] for p in pairings]
    return [_column("", names)], models


def _leaders(pairings: list[Pairing]) -> list[Pairing]:
    """Return those of the best ranks, in their order."""
    by_rank = sorted(range(len(pairings)), key=lambda place: pairings[place].rank or len(pairings))
    return [pairings[place] for place in sorted(by_rank[:MOST_RANKS])]


def _ranking(pairings: list[Pairing]) -> tuple[list[Column], list[Column]]:
    runs = [pairing.run for pairing in pairings]
    keys = [
        _column("", [str(pairing.rank or "-") for pairing in pairings]),
        _column("model", [run.model_name for run in runs]),
    ]
    columns = []
    for option in runs[0].swept:
        values = [run.swept[option] for run in runs]
        if any(value is not None for value in values):
            columns.append(_column(option, ["" if v is None else as_text(v) for v in values]))
    if any(pairing.failed for pairing in pairings):
        columns.append(_column("failed", [str(pairing.failed or "") for pairing in pairings]))
    metrics = [name for name in pairings[0].cells if name not in ("units", "signals", "seconds")]
    return keys, columns + [_values(pairings, name) for name in (*metrics, "seconds")]


def _column(heading: str, texts: list[str]) -> Column:
    return [_heading(heading), *map(literal, texts)]


def _values(pairings: list[Pairing], name: str) -> Column:
    return [_heading(name), *(_cell(pairing, name) for pairing in pairings)]


def _heading(name: str) -> Text:
    """Break a name into its words, so that it is no wider than the values below it."""
    return literal(re.sub(r"(?<=[_,.])(?=[a-z])|(?=\()", "\n", name))


def _cell(pairing: Pairing, name: str) -> Text:
    cell = pairing.cells[name]
    return literal(wording.cell_text(cell), "bold green" * cell.best)


def _tables(keys: list[Column], values: list[Column], width: int) -> Iterator[Table | str]:
    """No number is broken. Values that find no room go to a further table with the same keys."""
    while values:
        count = 1
        while count < len(values) and _width(keys + values[: count + 1]) <= width:
            count += 1
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
        columns, values = keys + values[:count], values[count:]
        for place, (heading, *_) in enumerate(columns):
            is_key = place < len(keys)
            table.add_column(heading, justify="left" if is_key else "right", overflow="fold")
        for line in list(zip(*columns, strict=True))[1:]:
            table.add_row(*line)
        yield table
        if values:
            yield ""


def _width(columns: list[Column]) -> int:
    widths = (max(line.cell_len for text in column for line in text.split()) for column in columns)
    return sum(widths) + _GAP * (len(columns) - 1)
