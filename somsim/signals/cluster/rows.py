"""Rows that stay on the workers. They have the same leaves and merge tree as rows in memory."""

import io
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import chain
from typing import Any

import numpy as np

from somsim.arrays import Array, matrix
from somsim.shipping import Sealed
from somsim.signals.cluster.workers import Held, Workers
from somsim.signals.rows import Block, Result, Rows, leaf_size, merge_tree
from somsim.signals.streamed import StreamedRows

_PART_VALUES = 2**25
_PARTS_FOR_A_THREAD = 4

Part = tuple[int, Array, Array | None, Array | None]
"""The number of its first row, its signals, their row weights and their targets."""


def part_size(count: int, dim: int, threads: int) -> int:
    """Return the rows in a part: 2^k leaves, so that its sums are a branch of the merge tree."""
    size = leaf_size(dim)
    while 2 * size <= min(_PART_VALUES / dim, count / (_PARTS_FOR_A_THREAD * threads)):
        size *= 2
    return size


class ClusterArray:
    """A table of numbers in consecutive pieces on the workers. Index it by rows."""

    ndim = 2

    def __init__(
        self, workers: Workers, pieces: list[Held], sizes: list[int], like: Any, local: Any = None
    ) -> None:
        """`like` has the columns and type; `local` the same rows, if this process can read them."""
        self.workers, self._pieces, self._local = workers, pieces, local
        self._starts = np.cumsum([0, *sizes])
        self.shape, self.dtype = (sum(sizes), like.shape[1]), like.dtype
        self.size = self.shape[0] * self.shape[1]

    @classmethod
    def of(cls, values: Any, workers: Workers) -> "ClusterArray":
        """Spread rows that are in memory or on disk. Only one piece is read at a time."""
        count, size = len(values), part_size(len(values), values.shape[1], workers.threads)
        cuts = [slice(start, min(start + size, count)) for start in range(0, count, size)]
        pieces = [workers.keep(partial(values.__getitem__, cut)) for cut in cuts]
        return cls(workers, pieces, [cut.stop - cut.start for cut in cuts], values, values)

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        return np.asarray(self[:], dtype)

    def __getitem__(self, rows: slice | Array) -> Array:
        if self._local is not None:
            return self._local[rows]
        numbers = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows
        order, values = np.argsort(numbers), np.empty((len(numbers), self.shape[1]), self.dtype)
        picked = [
            self.workers.derive(partial(_joined, [which], self.dtype), [piece])
            for piece, which in self.locate(numbers[order])
        ]
        if picked:
            values[order] = np.concatenate(list(self.workers.each(np.asarray, picked)))
        return matrix(values)

    def locate(self, rising: Array) -> Iterator[tuple[Held, slice | Array]]:
        """Yield the pieces that hold some rows, and the places of those rows in them."""
        bounds = np.searchsorted(rising, self._starts)
        for number in np.flatnonzero(np.diff(bounds)):
            which = rising[bounds[number] : bounds[number + 1]] - self._starts[number]
            unbroken = (np.diff(which) == 1).all()
            yield self._pieces[number], slice(which[0], which[-1] + 1) if unbroken else which

    def rows(self, row_weights: Array | None, targets: Array | None, threads: int) -> Rows:
        return ClusterRows(self, row_weights, targets, threads)


class ClusterRows(StreamedRows):
    """A pass sends its visit to each part, and only what that returns comes back."""

    @property
    def threads(self) -> int:
        """A visit has one thread, whatever this process has: Dask runs several at once."""
        return 1

    @threads.setter
    def threads(self, _: int) -> None:
        pass

    def map(self, visit: Callable[[Block], Result]) -> Iterator[Result]:
        return chain.from_iterable(self._each_part(visit, None))

    def fold(
        self, visit: Callable[[Block], Result], merge: Callable[[Result, Result], Result]
    ) -> Result:
        return merge_tree(self._each_part(visit, merge), merge)

    def _each_part(self, visit: Any, merge: Any) -> Iterator[Any]:
        # The visit holds the weights, so it travels once to each worker and not with each part.
        workers, sealed = self._values.workers, _sealed((visit, merge))
        return workers.each(_visit, self._parts, shared=[workers.keep(lambda: sealed)])

    @cached_property
    def _parts(self) -> list[Held]:
        values, parts, changes = self._values, [], _sealed(self._changes)
        size = part_size(self.count, self.dim, values.workers.threads)
        for first in range(0, self.count, size):
            cut = slice(first, min(first + size, self.count))
            numbers = np.arange(first, cut.stop) if self._chosen is None else self._chosen[cut]
            pieces, places = zip(*values.locate(numbers), strict=True)
            make = partial(_part, first, places, values.dtype, changes, self._beside(numbers))
            parts.append(values.workers.derive(make, pieces))
        return parts

    def _changed(self, **changes: Any) -> Rows:
        twin = super()._changed(**changes)
        vars(twin).pop("_parts", None)
        return twin


def _sealed(value: Any) -> Sealed:
    return Sealed(value, _dumps)


def _dumps(value: Any) -> bytes:
    """Pickle a visit. If it is a method, the rows that its object refers to stay behind."""
    import cloudpickle

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, ClusterRows | ClusterArray):
                return type(None), ()
            return super().reducer_override(value)

    Pickler(file := io.BytesIO()).dump(value)
    return file.getvalue()


def _joined(places: Any, dtype: Any, *pieces: Array) -> Array:
    picked = [piece[which] for piece, which in zip(pieces, places, strict=True)]
    return np.asarray(picked[0] if len(picked) == 1 else np.concatenate(picked), dtype)


def _part(
    first: int,
    places: Any,
    dtype: Any,
    changes: Sealed,
    beside: tuple[Array | None, Array | None],
    *pieces: Array,
) -> Part:
    signals = matrix(_joined(places, dtype, *pieces))
    for change in changes.value:
        signals = change(signals)
    return first, signals, *beside


def _visit(part: Part, sealed: Sealed) -> Any:
    (visit, merge), (first, signals, row_weights, targets) = sealed.value, part
    block, size = Block(matrix(signals), first, row_weights, targets), leaf_size(signals.shape[1])
    results = (visit(block.cut(start, start + size)) for start in range(0, len(block), size))
    return merge_tree(results, merge) if merge else list(results)
