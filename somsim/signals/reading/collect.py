"""Joining the batches of a table, in memory while it is small and on disk once it is large."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from somsim.arrays import Array, matrix
from somsim.signals.disk import DiskArray, DiskColumn, Spool
from somsim.signals.table import Table


def collect(parts: Iterable[Table], most_bytes: float) -> Table:
    """Join tables. If their cells take more than `most_bytes`, they go to temporary files."""
    held: list[Table] = []
    shelf, size = None, 0.0
    by_row: dict[str, list[Array]] = {"labels": [], "row_weights": [], "targets": []}
    for part in parts:
        for key, arrays in by_row.items():
            arrays += [] if getattr(part, key) is None else [getattr(part, key)]
        held.append(part)
        size += part.values.nbytes + sum(text.estimated_size() for text in _texts(part))
        if size > most_bytes:
            shelf = shelf or _Shelf(part)
            while held:
                shelf.add(held.pop(0))
    values, texts = (shelf.values(), shelf.texts) if shelf else _in_memory(held)
    joined: dict[str, Any] = {key: np.concatenate(a) for key, a in by_row.items() if a}
    if part.ids is not None:
        joined["ids"], *texts = texts
    return replace(
        part, values=values, carried=dict(zip(part.carried, texts, strict=True)), **joined
    )


def _texts(table: Table) -> list[pl.Series]:
    return [*([] if table.ids is None else [table.ids]), *table.carried.values()]


def _in_memory(parts: list[Table]) -> tuple[Any, list[Any]]:
    texts = [
        pl.concat([piece.to_frame() for piece in pieces], how="vertical_relaxed").to_series()
        for pieces in zip(*map(_texts, parts), strict=True)
    ]
    return matrix(np.concatenate([part.values for part in parts])), texts


class _Shelf:
    def __init__(self, like: Table) -> None:
        self._numbers, self._like, self._rows = Spool(), like.values[:0].copy(), 0
        others = Spool()
        self.texts: list[Any] = [DiskColumn(others) for _ in _texts(like)]

    def add(self, part: Table) -> None:
        if part.values.dtype.itemsize > self._like.dtype.itemsize:
            self._widen()
        self._numbers.write(np.asarray(part.values, self._like.dtype).data)
        self._rows += len(part.values)
        for column, text in zip(self.texts, _texts(part), strict=True):
            column.append(text)

    def _widen(self) -> None:
        """Rewrite float32 values as float64, since a later file of a folder has those."""
        narrow, step = self.values(), 1 + 2**20 // self._like.shape[1]
        self._numbers, self._like = Spool(), self._like.astype(np.float64)
        for start in range(0, len(narrow), step):
            self._numbers.write(narrow[start : start + step].astype(np.float64).data)

    def values(self) -> Any:
        return DiskArray(self._numbers, (self._rows, self._like.shape[1]), self._like.dtype)
