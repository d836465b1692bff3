"""The results of a sweep for the terminal: its best combinations, for each distribution."""

from collections.abc import Iterator
from itertools import groupby

from rich import box
from rich.console import RenderableType
from rich.table import Table

from somsim.engine.outcome import as_text
from somsim.engine.results import Pairing, Results
from somsim.engine.scoring import metric_columns
from somsim.views.summary import cell_text, describe_source
from somsim.views.terminal import literal

SHOWN = 20


def ranking(results: Results, width: int) -> Iterator[RenderableType]:
    scenario, column = results.scenario, results.ranked_by
    if scenario.title:
        yield literal(scenario.title, "bold")
    spread = f"; mean ± standard deviation of {scenario.repeats} repeats" * (scenario.repeats > 1)
    yield literal(f"seed {scenario.seed}{spread}" + (f"; ranked by {column}" * bool(column)), "dim")
    for name, group in groupby(results.ranked(), lambda p: p.run.distribution_name):
        pairings = list(group)
        yield ""
        yield literal(name, "bold")
        best = pairings[0].outcomes[0]
        if best.units:
            source = results.experiment.source(best.run)
            varies = len({pairing.distribution for pairing in pairings}) > 1
            yield literal("in the first line: " * varies + describe_source(source))
            yield from map(literal, source.table.notes if source.table else [])
        columns = [*metric_columns(scenario.metrics), "seconds"]
        yield _table(_leaders(pairings), columns, width)
        if len(pairings) > SHOWN:
            yield literal(f"{SHOWN} of {len(pairings):,} lines; summary.csv has all.", "dim")


def _leaders(pairings: list[Pairing]) -> list[Pairing]:
    """Return those of the best ranks, in their order."""
    by_rank = sorted(range(len(pairings)), key=lambda place: pairings[place].rank or len(pairings))
    return [pairings[place] for place in sorted(by_rank[:SHOWN])]


def _table(pairings: list[Pairing], columns: list[str], width: int) -> Table:
    runs = [pairing.run for pairing in pairings]
    lines = {"": [str(pairing.rank or "-") for pairing in pairings]}
    lines["model"] = [run.model_name for run in runs]
    for key in runs[0].swept:
        values = [run.swept[key] for run in runs]
        if any(value is not None for value in values):
            lines[key] = ["" if value is None else as_text(value) for value in values]
    if any(pairing.failed for pairing in pairings):
        lines["failed"] = [str(pairing.failed or "") for pairing in pairings]
    described = len(lines)
    lines |= {column: [cell_text(p.cells[column]) for p in pairings] for column in columns}
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    shown, left_out = [], []
    for place, (heading, cells) in enumerate(lines.items()):
        words = heading.split("_") if place >= described else [heading]
        width -= max(map(len, [*words, *cells])) + 2
        if width < 0 and place > described:
            left_out.append(heading)
            continue
        justify = "left" if 0 < place < described else "right"
        table.add_column(literal("\n".join(words)), justify=justify, overflow="fold")  # type: ignore[arg-type]
        shown.append(cells)
    for line, pairing in zip(zip(*shown, strict=True), pairings, strict=True):
        table.add_row(*map(literal, line), style="bold green" * (pairing.rank == 1))
    if left_out:
        table.caption = literal(f"No room for {', '.join(left_out)}: see summary.csv.", "dim")
        table.caption_justify = "left"
    return table
