"""The results as tables for the terminal: one for each distribution."""

from collections.abc import Iterator
from itertools import groupby

from rich import box
from rich.console import RenderableType
from rich.table import Table

from somsim.engine.results import Cell, Pairing, Results
from somsim.signals.source import Source
from somsim.views.terminal import literal


def number(value: float, digits: int = 4) -> str:
    whole = value == round(value) or abs(value) >= 10 ** (digits - 1)
    return f"{value:,.0f}" if whole else f"{value:.{digits}g}"


def cell_text(cell: Cell) -> str:
    if cell.mean is None:
        return "-"
    return number(cell.mean) + (f" ± {number(cell.spread, 2)}" if cell.spread else "")


def describe_source(source: Source) -> str:
    """Say what was trained on and what was scored on."""
    test = source.test()
    if source.table is None:
        return f"generated in {source.dim} dimensions, scored on {test.count:,} fresh signals"
    scored = "the same rows" if test is source.rows else f"{test.count:,} held-out rows"
    scaled = source.scaling
    return f"{source.rows.count:,} rows of {source.dim:,} columns, {scaled}, scored on {scored}"


def notes(pairings: list[Pairing]) -> list[str]:
    """Return why values are missing and how they were measured, each said once."""
    models: dict[tuple[str, str], dict[str, None]] = {}
    for pairing in pairings:
        for outcome in pairing.outcomes:
            for note in outcome.scores.notes.items():
                models.setdefault(note, {})[pairing.model] = None
    return [
        f"{column}{'' if len(names) == len(pairings) else ' of ' + ', '.join(names)}: {note}"
        for (column, note), names in models.items()
    ]


def summary(results: Results) -> Iterator[RenderableType]:
    scenario = results.scenario
    if scenario.title:
        yield literal(scenario.title, "bold")
    spread = f"; mean ± standard deviation of {scenario.repeats} repeats" * (scenario.repeats > 1)
    yield literal(f"seed {scenario.seed}{spread}", "dim")
    for name, group in groupby(results.summary(), lambda pairing: pairing.distribution):
        pairings = list(group)
        yield ""
        yield literal(name, "bold")
        if trained := [o for pairing in pairings for o in pairing.outcomes if o.network]:
            source = results.experiment.source(trained[0].run)
            yield literal(describe_source(source))
            yield from map(literal, source.table.notes if source.table else [])
        yield _table(pairings)
        yield from (literal(note, "dim") for note in notes(pairings))


def _table(pairings: list[Pairing]) -> Table:
    """Lay a few models side by side, and many one below the other."""
    columns = list(pairings[0].cells)
    lines = [[literal(""), *map(literal, columns)]]
    for pairing in pairings:
        cells = (pairing.cells[column] for column in columns)
        texts = [literal(cell_text(cell), "bold green" * cell.best) for cell in cells]
        lines.append([literal(pairing.model), *texts])
    header, *body = (
        [list(line) for line in zip(*lines, strict=True)] if len(pairings) <= 3 else lines
    )
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for place, heading in enumerate(header):
        table.add_column(heading, justify="right" if place else "left", overflow="fold")
    for line in body:
        table.add_row(*line)
    return table
