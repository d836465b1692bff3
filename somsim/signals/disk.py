"""Arrays and columns that stay on disk, and are read a part at a time."""

import copy
import io
import mmap
import tempfile
import weakref
from bisect import bisect_right
from itertools import pairwise
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from somsim.arrays import Array, matrix
from somsim.errors import SomsimError
from somsim.signals.streamed import StreamedRows

if TYPE_CHECKING:
    import polars

_WINDOW = 2**24


def _mapped(file: IO[bytes], start: int, length: int) -> memoryview:
    """Map a part of a file. It takes up memory only for as long as something refers to it."""
    lead = start % mmap.ALLOCATIONGRANULARITY
    window = mmap.mmap(file.fileno(), lead + length, access=mmap.ACCESS_READ, offset=start - lead)
    return memoryview(window)[lead:]


class Opened:
    """A file that stays open for as long as something refers to it."""

    def __init__(self, path: Path) -> None:
        self.file = path.open("rb")
        weakref.finalize(self, self.file.close)


class Spool:
    """A temporary file without a name, so that not even a killed process leaves it behind."""

    def __init__(self) -> None:
        self.size = 0
        self.file = self._guarded(tempfile.TemporaryFile)
        weakref.finalize(self, self.file.close)

    def write(self, data: Any) -> None:
        self.size += self._guarded(self.file.write, data)
        self._guarded(self.file.flush)

    @staticmethod
    def _guarded(action: Any, *arguments: Any) -> Any:
        try:
            return action(*arguments)
        except OSError as error:
            raise SomsimError(
                f"cannot keep a large table in the temporary folder: {error.strerror or error}. "
                "Make room there, or name another folder in the environment variable TMPDIR."
            ) from None


class DiskArray:
    """A table of numbers in a file. Index it with a slice or with row numbers."""

    ndim = 2

    def __init__(
        self,
        store: Opened | Spool,
        shape: tuple[int, ...],
        dtype: Any,
        start: int = 0,
        by_column: bool = False,
    ) -> None:
        self._store, self._stored, self._start = store, np.dtype(dtype), start
        self._by_column = by_column
        self.shape, self.size = shape, shape[0] * shape[1]
        self.dtype = np.dtype(np.float32 if self._stored == np.float32 else np.float64)

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        values = np.empty(self.shape, dtype or self.dtype)
        for start in range(0, len(self), self._window_rows):
            values[start : start + self._window_rows] = self[start : start + self._window_rows]
        return values

    def __reduce__(self) -> Any:
        # Another process cannot open a file that has no name.
        return matrix, (np.asarray(self),)

    def __getitem__(self, rows: slice | Array) -> Array:
        if not isinstance(rows, slice):
            return self._gather(np.asarray(rows))
        (start, stop, step), (count, dim) = rows.indices(len(self)), self.shape
        if step != 1 or stop <= start:
            return self._gather(np.arange(start, stop, step))
        if self._by_column:
            columns = [self._read(j * count + start, stop - start).copy() for j in range(dim)]
            return matrix(np.column_stack(columns))
        return matrix(self._read(start * dim, (stop - start) * dim).reshape(-1, dim))

    def rows(self, row_weights: Array | None, targets: Array | None, threads: int) -> StreamedRows:
        return StreamedRows(self, row_weights, targets, threads)

    @property
    def _window_rows(self) -> int:
        return max(1, _WINDOW // (self.shape[1] * self.dtype.itemsize))

    def _read(self, first: int, count: int) -> Array:
        size = self._stored.itemsize
        data = _mapped(self._store.file, self._start + first * size, count * size)
        return np.frombuffer(data, self._stored)

    def _gather(self, rows: Array) -> Array:
        """Go through the file once, in order, whatever the order of the rows."""
        values = np.empty((len(rows), self.shape[1]), self.dtype)
        order = np.argsort(rows)
        rising = rows[order]
        edges = np.flatnonzero(np.diff(rising // self._window_rows, prepend=-1, append=-1))
        for begin, end in pairwise(edges):
            part = rising[begin:end]
            values[order[begin:end]] = self[part[0] : part[-1] + 1].take(part - part[0], 0)
        return matrix(values)


class DiskColumn:
    """A column of text or of any other type in a temporary file. Index it with a slice."""

    def __init__(self, spool: Spool) -> None:
        self._spool, self._starts = spool, [0]
        self._places: list[tuple[int, int]] = []

    def append(self, part: "polars.Series") -> None:
        data = io.BytesIO()
        part.to_frame().write_ipc(data)
        self._places.append((self._spool.size, data.tell()))
        self._starts.append(self._starts[-1] + len(part))
        self._spool.write(data.getbuffer())

    def __len__(self) -> int:
        return self._starts[-1]

    def __reduce__(self) -> Any:
        return copy.copy, (self[:],)

    def __getitem__(self, rows: slice) -> "polars.Series":
        import polars as pl

        start, stop, _ = rows.indices(len(self))
        first = min(bisect_right(self._starts, start), len(self._places)) - 1
        places = self._places[first : max(bisect_right(self._starts, stop - 1), first + 1)]
        parts = [pl.read_ipc(bytes(_mapped(self._spool.file, *place))) for place in places]
        column = pl.concat(parts, how="vertical_relaxed").to_series()
        return column.slice(start - self._starts[first], max(stop - start, 0))
