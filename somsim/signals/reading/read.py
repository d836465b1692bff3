"""The entry points of reading. Arrays and .npy files pass without the table library."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import inf
from os import PathLike, fsdecode
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from somsim.arrays import matrix
from somsim.errors import SomsimError
from somsim.signals.disk import DiskArray
from somsim.signals.reading.names import Finder, Wanted, default_names, listing
from somsim.signals.reading.npy import NPY, first_bytes, open_npy
from somsim.signals.reading.options import TableOptions
from somsim.signals.table import Table

if TYPE_CHECKING:
    from somsim.signals.reading.conversion import Conversion
    from somsim.signals.reading.sompak import SompakMap

MOST_BYTES = 2**26
"""The cells of a file stay on disk if they take more memory than this."""


def read_table(data: Any, options: TableOptions | None = None, in_memory: bool = False) -> Table:
    """Read a path, an array, a pandas or polars frame, or a table.

    The values of a large file stay on disk, unless `in_memory` is set.
    """
    return _read(data, options, None, in_memory)


def read_matching(data: Any, wanted: Wanted, options: TableOptions | None = None) -> Table:
    """Read new rows for a network.

    Its columns are matched by name where both sides have names, and otherwise by position.
    """
    return _read(data, options, wanted, False)


def read_signals(data: Any, wanted: Wanted, options: TableOptions | None = None) -> Table:
    """Do as `read_matching` for a caller that needs only the values, which is quick for a frame."""
    if options is None and wanted.named and hasattr(type(data), "columns") and not _is_dask(data):
        from somsim.signals.reading.frames import plain_numbers

        if (values := plain_numbers(data, wanted.columns)) is not None:
            return Table(matrix(values), wanted.columns, True)
    return read_matching(data, wanted, options)


def matching_batches(
    data: Any, wanted: Wanted, options: TableOptions | None = None
) -> Iterator[Table]:
    """Yield the rows of `read_matching` in order, as they are read."""
    opened = _open(data, options, wanted)
    return iter([opened] if isinstance(opened, Table) else opened)


def read_sompak_map(path: str | Path) -> "SompakMap":
    from somsim.signals.reading.sompak import read_map

    return read_map(Path(path))


def _is_path(data: Any) -> bool:
    return isinstance(data, str | PathLike)


def _is_dask(data: Any) -> bool:
    return hasattr(type(data), "to_delayed")


def _has_named_fields(data: Any) -> bool:
    """Tell a dict of columns, a list of dicts or a structured array from a plain array."""
    if isinstance(data, np.ndarray):
        return data.dtype.names is not None
    return isinstance(data[0] if isinstance(data, list) and data else data, dict)


def _read(data: Any, options: TableOptions | None, wanted: Wanted | None, in_memory: bool) -> Table:
    opened = _open(data, options, wanted)
    on_disk = _is_path(data) or hasattr(data, "collect_batches")
    most = MOST_BYTES if on_disk and not in_memory else inf
    if not isinstance(opened, Table):
        from somsim.signals.reading.collect import collect

        return replace(collect(opened, most), notes=opened.notes())
    values = opened.values
    if on_disk and values.size * values.dtype.itemsize <= most:
        return replace(opened, values=matrix(np.array(values)))
    return opened


def _open(data: Any, options: TableOptions | None, wanted: Wanted | None) -> "Table | Conversion":
    """Return the table, if there is nothing to decide about it, or else its batches."""
    if isinstance(data, Table):
        return data if wanted is None else _reordered(data, wanted)
    if _is_dask(data):
        return _read_dask(data, options, wanted)
    origin = "the data"
    values: Any = None
    if _is_path(data):
        data = Path(fsdecode(data)).expanduser()
        if first_bytes(data).startswith(NPY):
            origin, values = str(data), open_npy(data)
    elif not hasattr(type(data), "columns") and not _has_named_fields(data):
        values = data if isinstance(data, DiskArray) else matrix(data)
    if values is not None and not (options and options.picks_columns()):
        names = default_names(values.shape[1])
        if wanted is None:
            return Table(values, names)
        if len(wanted.picked) != len(names):
            return _reordered(Table(values, names), wanted, origin)
    from somsim.signals.reading import conversion, formats, frames

    options = options or TableOptions()
    if values is not None:
        cells = frames.open_array(values, origin)
    else:
        cells = formats.open_path(data, options) if _is_path(data) else frames.open_frame(data)
    return conversion.Conversion(cells, options, wanted)


def _read_dask(data: Any, options: TableOptions | None, wanted: Wanted | None) -> Table:
    from somsim.signals.cluster.partitions import read_partitions

    # The options go to the workers, and those of a subclass may hold the data itself.
    keys = options.model_fields_set & TableOptions.model_fields.keys() if options else ()
    bare = TableOptions.model_construct(**{key: getattr(options, key) for key in keys})
    read = partial(_read, options=bare, wanted=wanted, in_memory=True)
    return read_partitions(data, read, MOST_BYTES)


def _reordered(table: Table, wanted: Wanted, origin: str = "the data") -> Table:
    columns = wanted.columns
    if table.columns == columns:
        return table
    if wanted.named and table.named:
        found = list(map(Finder(table.columns).get, columns))
        if lacking := [name for name, own in zip(columns, found, strict=True) if own is None]:
            raise SomsimError(f"{origin} lacks the network's columns {listing(lacking)}")
        places = {name: place for place, name in enumerate(table.columns)}
        values = np.asarray(table.values)[:, [places[str(name)] for name in found]]
        return replace(table, values=matrix(values), columns=columns)
    if len(table.columns) != len(columns):
        raise SomsimError(
            f"{origin} has {len(table.columns)} columns and the network {len(columns)}. "
            "Give it the columns that the network was trained on, in the same order."
        )
    return replace(table, columns=columns)
