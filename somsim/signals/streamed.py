"""Rows that stay on disk. They have the same leaves as rows in memory, and so the same results."""

import copy
from collections.abc import Callable, Iterator
from typing import Any

from somsim.arrays import Array, matrix
from somsim.kernels.threads import in_order
from somsim.signals.rows import Block, Result, Rows, as_slice, leaf_size

_READ_AHEAD_VALUES = 2**22


class StreamedRows(Rows):
    """Reads and transforms each leaf when it is visited, and keeps none."""

    def __init__(
        self, values: Any, row_weights: Array | None, targets: Array | None, threads: int
    ) -> None:
        self._values, self._row_weights, self._targets = values, row_weights, targets
        self._chosen: Array | None = None
        self._changes: tuple[Callable[[Array], Array], ...] = ()
        self.count, self.dim = values.shape
        self.threads, self._axes = threads, {}
        self.read_ahead = _READ_AHEAD_VALUES // self.dim

    def map(self, visit: Callable[[Block], Result]) -> Iterator[Result]:
        size = leaf_size(self.dim)

        def visit_leaf(start: int) -> Result:
            return visit(self._block(slice(start, start + size), start))

        return in_order(visit_leaf, range(0, self.count or 1, size), self.threads)

    def take(self, indices: Array) -> Block:
        return self._block(indices, 0)

    def all(self) -> Block:
        return Block.join(list(self.map(lambda block: block)))

    def subset(self, indices: Array) -> Rows:
        chosen = indices if self._chosen is None else self._chosen[indices]
        return self._changed(_chosen=chosen, count=len(chosen))

    def transformed(self, change: Callable[[Array], Array]) -> Rows:
        return self._changed(_changes=(*self._changes, change))

    def _changed(self, **changes: Any) -> Rows:
        twin = copy.copy(self)
        vars(twin).pop("moments", None)
        vars(twin).update(changes, _axes={})
        return twin

    def beside(self) -> tuple[Array | None, Array | None]:
        return self._beside(slice(None) if self._chosen is None else self._chosen)

    def _beside(self, which: Any) -> tuple[Array | None, Array | None]:
        weights, targets = (
            c if c is None else c[which] for c in (self._row_weights, self._targets)
        )
        return weights, targets

    def _block(self, which: Any, first: int) -> Block:
        if self._chosen is not None:
            chosen = self._chosen[which]
            which = as_slice(chosen) if isinstance(which, slice) else chosen
        signals = self._values[which]
        for change in self._changes:
            signals = change(signals)
        return Block(matrix(signals), first, *self._beside(which))
