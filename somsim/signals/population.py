"""From a table to sources: the holdout is drawn first, and the scaling sees only the rest."""

import threading
from typing import Any

import numpy as np

from somsim.errors import SomsimError
from somsim.signals.rows import Block, Rows
from somsim.signals.scaling import Scale, Scaling
from somsim.signals.seeds import generator
from somsim.signals.source import Source, TableSource
from somsim.signals.statistics import Moments
from somsim.signals.table import Table

LARGEST_VALUE = 1e100


class Population:
    """Makes a table's source for any seed, preparing its rows once where seeds agree."""

    def __init__(
        self,
        table: Table,
        scale: Scale,
        holdout: float,
        shuffled: bool,
        threads: int,
        holdout_seed: int | None = None,
    ) -> None:
        self._holdout_seed = holdout_seed
        self._table, self._scale, self._holdout = table, scale, holdout
        self._shuffled, self._threads = shuffled, threads
        self._prepared: dict[int, tuple[Scaling, Rows, Rows | None, Any]] = {}
        self._lock = threading.Lock()

    def source(self, seed: int) -> Source:
        key = 0 if not self._holdout else seed if self._holdout_seed is None else self._holdout_seed
        with self._lock:
            if key not in self._prepared:
                self._prepared = {key: self._prepare(key)}
            scaling, rows, held_out, marks = self._prepared[key]
        held_out = held_out and held_out.fresh()
        source = TableSource(self._table, scaling, rows.fresh(), held_out, seed, self._shuffled)
        source.held_out = marks
        return source

    def _rows(self, block: Block) -> Rows:
        return Rows(block.signals, block.row_weights, block.targets, self._threads)

    def _prepare(self, seed: int) -> tuple[Scaling, Rows, Rows | None, Any]:
        table, marks = self._table, None
        rows, held_out = (
            self._rows(Block(table.values, 0, table.row_weights, _targets(table))),
            None,
        )
        if rows.count == 0:
            raise SomsimError("the data has no rows")
        if self._holdout:
            held = round(self._holdout * rows.count)
            if not 0 < held < rows.count:
                raise SomsimError(f"holdout: {self._holdout} of {rows.count} rows leaves no split")
            order = generator(seed, "holdout").permutation(rows.count)
            held_out, rows = (self._rows(rows.take(np.sort(p))) for p in np.split(order, [held]))
            marks = np.zeros(len(order), bool)
            marks[order[:held]] = True
        _check(rows.moments, table.columns)
        scaling = Scaling.fit(self._scale, rows.moments)
        held_out = held_out and self._scaled(held_out, scaling)
        return scaling, self._scaled(rows, scaling), held_out, marks

    def _scaled(self, rows: Rows, scaling: Scaling) -> Rows:
        if scaling.kind == "none":
            return rows
        block = rows.all()
        return Rows(scaling.apply(block.signals), block.row_weights, block.targets, self._threads)


def _targets(table: Table) -> np.ndarray | None:
    """Return the numeric target, or else each label's place among the sorted labels."""
    if table.targets is not None or table.labels is None:
        return table.targets
    return table.classes[1]


def _check(moments: Moments, columns: list[str]) -> None:
    for column in np.flatnonzero(moments.mass == 0)[:1]:
        raise SomsimError(f"column {columns[column]!r} has no values. Leave it out with `ignore`.")
    for column in np.flatnonzero(np.maximum(-moments.low, moments.high) > LARGEST_VALUE)[:1]:
        raise SomsimError(
            f"column {columns[column]!r} holds a value that is infinite or beyond "
            f"±{LARGEST_VALUE:g}. Mend it, or make it a gap."
        )
