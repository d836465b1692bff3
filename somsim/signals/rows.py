"""Rows of signals, cut into leaves whose results merge in one fixed tree."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from somsim.arrays import Array, matrix
from somsim.kernels.threads import in_order
from somsim.signals.statistics import Moments, principal_axes

Result = TypeVar("Result")
PART_ROWS = 2**18


@dataclass
class Block:
    """Consecutive signals in the training space, with NaN for a gap."""

    signals: Array
    first: int = 0
    """The number of the first signal."""
    row_weights: Array | None = None
    targets: Array | None = None
    """What a supervised model should answer: class numbers (int, -1 unknown) or values (float)."""

    def __len__(self) -> int:
        return len(self.signals)

    @property
    def masses(self) -> Array:
        """The row weights in the one form that kernels take: empty stands for all ones."""
        return np.empty(0) if self.row_weights is None else np.array(self.row_weights, np.float64)

    def cut(self, start: int, stop: int) -> "Block":
        """Return the signals from `start` to `stop`, counted within this block."""
        return self.pick(slice(start, stop), self.first + start)

    def pick(self, which: Any, first: int = 0) -> "Block":
        row_weights, targets = (
            None if column is None else column[which] for column in (self.row_weights, self.targets)
        )
        signals = self.signals[which] if isinstance(which, slice) else self.signals.take(which, 0)
        return Block(signals, first, row_weights, targets)

    @classmethod
    def join(cls, blocks: list["Block"]) -> "Block":
        if len(blocks) == 1:
            return blocks[0]
        signals, row_weights, targets = (
            None if parts[0] is None else np.concatenate(parts)
            for parts in zip(*((b.signals, b.row_weights, b.targets) for b in blocks), strict=True)
        )
        return cls(matrix(signals), blocks[0].first, row_weights, targets)


def as_slice(rising: Array) -> Array | slice:
    """Return row numbers as a slice if they are consecutive, which spares a copy."""
    consecutive = len(rising) and rising[-1] - rising[0] == len(rising) - 1
    return slice(int(rising[0]), int(rising[-1]) + 1) if consecutive else rising


def leaf_size(dim: int) -> int:
    """Return the rows in a leaf. It depends on nothing else, or sums would depend on it too."""
    return max(1, min(2**14, 2**22 // dim))


def merge_tree(results: Iterable[Result], merge: Callable[[Result, Result], Result]) -> Result:
    """Merge neighbours pairwise, then the pairs, and so on; an odd one out waits a level."""
    stack: list[Result] = []
    for count, result in enumerate(results, 1):
        while count % 2 == 0:
            result, count = merge(stack.pop(), result), count // 2
        stack.append(result)
    result = stack.pop()
    while stack:
        result = merge(stack.pop(), result)
    return result


class Rows:
    """Rows held in memory. All work on them goes through `map`, `fold` and `take`."""

    read_ahead = 0
    """How many scattered rows to `take` at once, where each call costs a sweep over a file."""

    def __init__(
        self,
        signals: Any,
        row_weights: Array | None = None,
        targets: Array | None = None,
        threads: int = 1,
    ) -> None:
        self._all = Block(matrix(signals), 0, row_weights, targets)
        self.count, self.dim = self._all.signals.shape
        self.threads = threads
        self._axes: dict[int, tuple[Array, Array]] = {}

    def map(self, visit: Callable[[Block], Result]) -> Iterator[Result]:
        """Visit every leaf, perhaps in parallel, and yield the results in row order."""
        size = leaf_size(self.dim)
        if self.count <= size:
            return map(visit, [self._all])
        leaves = (self._all.cut(start, start + size) for start in range(0, self.count, size))
        return in_order(visit, leaves, self.threads)

    def fold(
        self, visit: Callable[[Block], Result], merge: Callable[[Result, Result], Result]
    ) -> Result:
        """Visit every leaf and merge the results in the fixed tree."""
        return merge_tree(self.map(visit), merge)

    def principal_axes(self, count: int) -> tuple[Array, Array]:
        """Return the standard deviations along the leading principal axes, and the axes."""
        if count not in self._axes:
            self._axes[count] = principal_axes(self, count)
        return self._axes[count]

    def take(self, indices: Array) -> Block:
        return self._all.pick(indices)

    def subset(self, indices: Array) -> "Rows":
        """Return some of the rows, by their rising numbers."""
        block = self._all.pick(as_slice(indices))
        return Rows(block.signals, block.row_weights, block.targets, self.threads)

    def parts(self) -> Iterator[tuple[slice, "Rows"]]:
        """Yield consecutive parts, so that a result for each row need not be held for all."""
        for start in range(0, self.count or 1, PART_ROWS):
            which = slice(start, min(start + PART_ROWS, self.count))
            whole = self.count <= PART_ROWS
            yield which, self if whole else self.subset(np.arange(which.start, which.stop))

    def beside(self) -> tuple[Array | None, Array | None]:
        """Return the row weights and the targets, without the signals."""
        block = self.all()
        return block.row_weights, block.targets

    def transformed(self, change: Callable[[Array], Array]) -> "Rows":
        """Return the rows after a change that treats each row by itself."""
        block = self._all
        return Rows(change(block.signals), block.row_weights, block.targets, self.threads)

    def all(self) -> Block:
        """Return every row at once."""
        return self._all

    @cached_property
    def moments(self) -> Moments:
        return self.fold(Moments.of, Moments.merge)


def rows_of(values: Any, row_weights: Array | None, targets: Array | None, threads: int) -> Rows:
    """Return the rows of a table's values. Values that are not in memory make their own."""
    make = getattr(values, "rows", None) or partial(Rows, values)
    return make(row_weights, targets, threads)
