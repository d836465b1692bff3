"""The row-by-row result: each row's unit, and all that follows from it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from somsim.arrays import Array
from somsim.network.answers import Answers
from somsim.network.layout import Layout
from somsim.signals.found import Found
from somsim.signals.table import Table

if TYPE_CHECKING:
    from somsim.network.network import Network

_SLICE_VALUES = 2**21


def assignment(
    net: "Network",
    tables: Iterable[Table],
    held_out: Array | None = None,
    fill: bool = False,
    found: Found | None = None,
) -> Iterator[pl.DataFrame]:
    """Yield a line for each row of consecutive tables, in order, a bounded number at a time."""
    units = pl.DataFrame(grid_places(net.layout) | {"cluster": net.clusters()})
    done = 0
    for table in tables:
        step = max(1, _SLICE_VALUES // max(len(table.columns), 16))
        for start in range(0, len(table.values) or 1, step):
            part = _part(table, slice(start, start + step))
            numbers = np.arange(done, done + len(part.values))
            held = None if held_out is None else held_out[numbers]
            known = found and found[done : done + len(numbers)]
            answers = Answers(net, net.rows(part), known)
            yield _frame(net, answers, part, numbers + 1, units, held, fill)
            done += len(numbers)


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


def _part(table: Table, rows: slice) -> Table:
    by_row = ("values", "labels", "ids", "row_weights", "targets")
    cut = {key: getattr(table, key)[rows] for key in by_row if getattr(table, key) is not None}
    return replace(table, carried={name: c[rows] for name, c in table.carried.items()}, **cut)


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
    own |= units[_or_null(answers.winners)].to_dict()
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


def _or_null(units: Array) -> pl.Series:
    return pl.Series(units).replace(-1, None)
