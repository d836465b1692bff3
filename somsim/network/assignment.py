"""The row-by-row result: each row's unit, and all that follows from it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from somsim.arrays import Array
from somsim.kernels.threads import in_order, thread_count
from somsim.network.answers import Answers
from somsim.network.layout import Layout
from somsim.signals.found import Found
from somsim.signals.rows import leaf_size
from somsim.signals.table import Table

if TYPE_CHECKING:
    from somsim.network.network import Network

_BY_ROW = ("values", "labels", "ids", "row_weights", "targets")


def assignment(
    net: "Network",
    tables: Iterable[Table],
    held_out: Array | None = None,
    fill: bool = False,
    found: Found | None = None,
    threads: int | None = None,
) -> Iterator[pl.DataFrame]:
    """Yield a line for each row of consecutive tables, in order, a bounded number at a time."""
    units = pl.DataFrame(grid_places(net.layout) | {"cluster": net.clusters()})

    def answer(part: tuple[Table, Array]) -> pl.DataFrame:
        table, numbers = part
        held = None if held_out is None else held_out[numbers]
        known = None if found is None else found[numbers[0] : numbers[-1] + 1]
        answers = Answers(net, net.rows(table, threads=1), known)
        return _frame(net, answers, table, numbers + 1, units, held, fill)

    return in_order(answer, _parts(tables), thread_count(threads))


def grid_places(layout: Layout) -> dict[str, Array]:
    """Return each unit's place along each axis of its grid, counted from 0."""
    if layout.grid is None:
        return {}
    shape = layout.grid.shape
    axes = [f"axis_{axis + 1}" for axis in range(len(shape))]
    names = {1: ["position"], 2: ["row", "column"]}.get(len(shape), axes)
    return dict(zip(names, np.unravel_index(np.arange(layout.size), shape), strict=True))


def beside(own: dict[str, Any], users: dict[str, Any]) -> dict[str, Any]:
    """Join the user's columns to somsim's. One whose name is taken gets "data_" before it."""
    columns = dict(own)
    for given, column in users.items():
        name = given
        while name in columns or (name != given and name in users):
            name = f"data_{name}"
        columns[name] = column
    return columns


def _parts(tables: Iterable[Table]) -> Iterator[tuple[Table, Array]]:
    """Yield a leaf's worth of rows at a time, with their numbers."""
    done = 0
    for table in tables:
        step = leaf_size(len(table.columns))
        for start in range(0, len(table.values) or 1, step):
            rows = slice(start, start + step)
            given = {key: getattr(table, key) for key in _BY_ROW}
            cut = {key: column[rows] for key, column in given.items() if column is not None}
            carried = {name: column[rows] for name, column in table.carried.items()}
            count = len(cut["values"])
            yield replace(table, carried=carried, **cut), np.arange(done, done + count)
            done += count


def _frame(
    net: "Network",
    answers: Answers,
    table: Table,
    numbers: Array,
    units: pl.DataFrame,
    held: Any,
    fill: bool,
) -> pl.DataFrame:
    own: dict[str, Any] = {"id": numbers if table.ids is None else _text(table.ids)}
    if table.labels is not None:
        own["label"] = _text(table.labels)
    own["unit"] = answers.winners
    winners = pl.Series(answers.winners).replace(-1, None)
    own |= {column.name: column.gather(winners) for column in units}
    own |= {"distance": answers.distances, "cluster": own.pop("cluster")}
    own["outlier_score"] = answers.outlier_scores
    if net.labels is not None:
        names, places = answers.classes
        own["predicted_label"] = _text(names).gather(places)
    if table.targets is not None:
        own["target"] = table.targets
    if "targets" in net.arrays:
        own["predicted_target"] = answers.predictions
    if held is not None:
        own["held_out"] = held
    filled = dict(zip(table.columns, answers.filled(table.values).T, strict=True)) if fill else {}
    return pl.DataFrame(beside(own, filled | table.carried), nan_to_null=True)


def _text(cells: Array | pl.Series) -> pl.Series:
    text = cells if isinstance(cells, pl.Series) else pl.Series(cells.tolist(), dtype=pl.String)
    return text.replace("", None)
