"""From a table to sources: the holdout is drawn first, and the scaling sees only the rest."""

import threading
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from somsim.arrays import Array
from somsim.errors import SomsimError
from somsim.signals.reading.names import listing
from somsim.signals.rows import Block, Rows, rows_of
from somsim.signals.scaling import Scale, Scaling
from somsim.signals.seeds import generator
from somsim.signals.source import Source, TableSource
from somsim.signals.statistics import Moments
from somsim.signals.table import Table

LARGEST_VALUE = 1e100
LEAST_RANGE = 1e-140


class _Prepared(NamedTuple):
    table: Table
    scaling: Scaling
    rows: Rows
    held_out: Rows | None
    marks: Array | None


@dataclass
class Population:
    """Makes a table's source for any seed, preparing its rows once where seeds agree."""

    table: Table
    transforms: Scaling
    """All of the scaling that does not depend on the rows."""
    scale: Scale
    holdout: float
    holdout_seed: int | None
    shuffled: bool
    threads: int
    _prepared: dict[int, _Prepared] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def source(self, seed: int) -> Source:
        holdout_seed = seed if self.holdout_seed is None else self.holdout_seed
        key = holdout_seed if self.holdout else 0
        with self._lock:
            if key not in self._prepared:
                self._prepared = {key: self._prepare(key)}
            table, scaling, rows, held_out, marks = self._prepared[key]
        source = TableSource(table, scaling, rows, held_out, seed, self.shuffled)
        source.held_out = marks
        return source

    def _prepare(self, seed: int) -> _Prepared:
        table, held_out, marks = self.table, None, None
        rows = rows_of(table.values, table.row_weights, _targets(table), self.threads)
        if rows.count == 0:
            raise SomsimError("the data has no rows")
        if self.holdout:
            marks = self._draw_holdout(seed, rows.count)
            held_out, rows = (rows.subset(np.flatnonzero(part)) for part in (marks, ~marks))
            check_range(held_out.moments, table.columns)
        if table.row_weights is not None and not table.row_weights.any():
            raise SomsimError("row_weights: every row has the weight 0")
        moments = scaled(rows, replace(self.transforms, cosine=False), table).moments
        check_range(moments, table.columns)
        _check_spread(moments, table.columns)
        for column in np.flatnonzero(moments.mass == 0)[:1]:
            raise SomsimError(
                f"column {table.columns[column]!r} has no values{' to train on' * bool(held_out)}. "
                "Leave it out with `ignore`."
            )
        scaling = self.transforms.fitted(self.scale, moments)
        rows, held_out = scaled(rows, scaling, table), held_out and scaled(held_out, scaling, table)
        if not scaling.cosine:
            rows.moments = scaling.moments(moments)  # It spares a pass.
        elif not rows.moments.mass.any():
            raise SomsimError("distance: every row is zero, and has no direction for a cosine")
        noted = replace(table, notes=[*table.notes, *_notes(rows, moments, table, scaling.cosine)])
        if "classes" in vars(table):
            vars(noted)["classes"] = table.classes
        return _Prepared(noted, scaling, rows, held_out, marks)

    def _draw_holdout(self, seed: int, count: int) -> Array:
        held = round(self.holdout * count)
        if not 0 < held < count:
            raise SomsimError(f"holdout: {self.holdout} of {count} rows leaves no split")
        marks = np.zeros(count, bool)
        marks[generator(seed, "holdout").permutation(count)[:held]] = True
        return marks


def scaled(rows: Rows, scaling: Scaling, table: Table) -> Rows:
    """Take rows of a table to the training space."""
    if scaling.is_identity:
        return rows
    return rows.transformed(partial(scaling.apply, names=table.columns))


def _targets(table: Table) -> np.ndarray | None:
    """Return the numeric target, or else each label's place among the sorted labels."""
    if table.targets is not None or table.labels is None:
        return table.targets
    return table.classes[1]


def check_range(moments: Moments, columns: list[str]) -> None:
    for column in np.flatnonzero(np.maximum(-moments.low, moments.high) > LARGEST_VALUE)[:1]:
        raise SomsimError(
            f"column {columns[column]!r} holds a value that is infinite or beyond "
            f"±{LARGEST_VALUE:g}. Mend it, or make it a gap."
        )


def _check_spread(moments: Moments, columns: list[str]) -> None:
    extents = moments.high - moments.low
    for column in np.flatnonzero((extents > 0) & (extents < LEAST_RANGE))[:1]:
        raise SomsimError(
            f"column {columns[column]!r} varies by less than {LEAST_RANGE:g}, which is too little "
            "to square. Give it in other units, or take its `log`."
        )


def _notes(rows: Rows, moments: Moments, table: Table, cosine: bool) -> list[str]:
    notes = []
    constant = [table.columns[j] for j in np.flatnonzero(moments.low == moments.high)]
    if constant and rows.count > 1:
        notes.append(f"the same in every row, and so of no effect: {listing(constant)}")
    if cosine or table.row_weights is not None or moments.mass.min() < rows.count:
        gaps, empty = np.sum(list(rows.map(_count_gaps)), axis=0)
        if gaps:
            notes.append(f"gaps in the training rows, which distances skip: {gaps:,}")
        if empty:
            lacking = "no values or only zeros" if cosine else "no values"
            notes.append(f"training rows with {lacking}, which map to unit -1: {empty:,}")
    return notes


def _count_gaps(block: Block) -> Array:
    """Return the gaps in the rows that have values, and the rows that have none."""
    gaps = np.isnan(block.signals)
    empty = np.count_nonzero(gaps.all(axis=1))
    return np.array([np.count_nonzero(gaps) - empty * gaps.shape[1], empty])
