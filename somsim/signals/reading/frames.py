"""Tables whose columns have types: pandas and polars frames, Parquet files and arrays."""

from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from somsim.arrays import Array
from somsim.errors import SomsimError
from somsim.signals.reading.cells import Batch, Cells
from somsim.signals.reading.names import default_names, unique_names

_BATCH_CELLS, _BATCHES_IN_SLICE = 2**20, 2


def _batch_rows(width: int) -> int:
    return max(64, _BATCH_CELLS // max(width, 1))


def _cells(
    origin: str, given: list[str], named: bool, frames: Callable[[], Iterable[pl.DataFrame]]
) -> Cells:
    notes: list[str] = []
    names = unique_names(given, notes)

    def batches(numeric: Collection[str]) -> Iterator[Batch]:
        first = 1
        for frame in frames():
            frame = frame.clone()
            frame.columns = names
            yield Batch(frame, np.arange(first, first + frame.height), f"{origin}, row")
            first += frame.height

    return Cells(origin, names, named, batches, notes)


def open_array(values: Any, origin: str) -> Cells:
    """Open an array, in memory or on disk, so that its columns can be chosen."""
    size, names = _batch_rows(values.shape[1]), default_names(values.shape[1])

    def frames() -> Iterator[pl.DataFrame]:
        for start in range(0, len(values), size):
            yield pl.from_numpy(values[start : start + size], orient="row")

    cells = _cells(origin, names, False, frames)
    cells.trained = names
    return cells


def open_frame(data: Any) -> Cells:
    if isinstance(data, pl.LazyFrame):
        return _open_lazy(data, "the data", _streamed)
    if isinstance(data, pl.DataFrame):
        return _open_eager(_spread(data.lazy()).collect())
    if not hasattr(data, "iloc"):  # Records, dicts, and other frames by the Arrow interface.
        try:
            frame = pl.DataFrame(data, strict=False, infer_schema_length=None)
        except (TypeError, ValueError, pl.exceptions.PolarsError) as error:
            raise SomsimError(f"the data is no table: {str(error).splitlines()[0]}") from None
        return open_frame(frame)
    import pandas as pd

    names = [" ".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in data.columns]
    named = list(data.columns) != list(range(len(names)))
    columns = [_from_pandas(column) for _, column in data.items()]
    indexed = not data.index.equals(pd.RangeIndex(len(data)))
    if indexed:
        index = data.index.to_flat_index()
        names, columns = [*names, str(index.name or "index")], [*columns, _from_pandas(index)]
    cells = _open_eager(pl.DataFrame({str(n): c for n, c in enumerate(columns)}), names, named)
    if indexed:
        cells.roles["id"] = cells.names[-1]
    return cells


def plain_numbers(data: Any, columns: list[str]) -> Array | None:
    """Return some columns of a frame in memory, if it has these very names and they are numbers."""
    if not (isinstance(data, pl.DataFrame) or hasattr(data, "iloc")):
        return None
    names = list(data.columns)
    if not set(columns) <= set(names) or len(set(names)) < len(names):
        return None
    part = data if names == columns else data[columns]
    if isinstance(part, pl.DataFrame) and not all(kind.is_numeric() for kind in set(part.dtypes)):
        return None
    values = part.to_numpy()
    return values if values.dtype.kind in "iuf" and not np.isinf(values).any() else None


def _from_pandas(column: Any) -> pl.Series:
    """Convert a column without pyarrow, which polars' own conversion needs."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return pl.Series(column.to_numpy())
    if column.dtype.kind in "iuf":
        return pl.Series(column.to_numpy(np.float64, na_value=np.nan))
    texts = pl.Series(column.astype(str).to_numpy(object, na_value="").tolist(), dtype=pl.String)
    return texts.set(pl.Series(np.asarray(column.isna())), None)


def _open_eager(frame: pl.DataFrame, names: list[str] | None = None, named: bool = True) -> Cells:
    size = _batch_rows(frame.width)
    return _cells("the data", names or frame.columns, named, lambda: frame.iter_slices(size))


def open_parquet(path: Path) -> Cells:
    return _open_lazy(pl.scan_parquet(path.absolute(), glob=False), str(path), _sliced)


def _streamed(query: pl.LazyFrame, rows: int) -> Iterator[pl.DataFrame]:
    return query.collect_batches(chunk_size=rows)


def _sliced(query: pl.LazyFrame, rows: int) -> Iterator[pl.DataFrame]:
    """Streaming a Parquet file would hold several whole row groups, which may be gigabytes."""
    step = _BATCHES_IN_SLICE * rows
    for start in range(0, query.select(pl.len()).collect().item(), step):
        yield from query.slice(start, step).collect().iter_slices(rows)


def _open_lazy(
    query: pl.LazyFrame, origin: str, read: Callable[[pl.LazyFrame, int], Iterator[pl.DataFrame]]
) -> Cells:
    def refusal(error: Exception) -> SomsimError:
        return SomsimError(f"{origin} is cut short or damaged: {str(error).splitlines()[0]}")

    def frames() -> Iterator[pl.DataFrame]:
        try:
            yield from read(query, _batch_rows(len(names)))
        except pl.exceptions.PolarsError as error:
            raise refusal(error) from None

    try:
        query = _spread(query)
        names = query.collect_schema().names()
    except pl.exceptions.PolarsError as error:
        raise refusal(error) from None
    return _cells(origin, names, True, frames)


def _spread(query: pl.LazyFrame) -> pl.LazyFrame:
    """Give each entry of an embedding, a column of equally long lists of floats, its own column."""
    for name, kind in query.collect_schema().items():
        if isinstance(kind, pl.List | pl.Array) and kind.inner.is_float():
            lists = pl.nth(query.collect_schema().names().index(name)).cast(pl.List(kind.inner))
            lengths = (
                query.select(lists.list.len().drop_nulls().unique())
                .collect(engine="streaming")
                .to_series()
            )
            if len(lengths) == 1:
                entries = [f"{name}_{number}" for number in range(1, lengths[0] + 1)]
                spread = lists.list.to_array(len(entries)).arr.to_struct(entries)
                query = query.with_columns(spread).unnest(name)
    return query
