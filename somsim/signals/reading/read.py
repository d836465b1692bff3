"""The entry points of reading."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from somsim.arrays import matrix
from somsim.errors import SomsimError
from somsim.signals.reading.options import TableOptions
from somsim.signals.reading.sompak import read_sompak
from somsim.signals.table import Table


def read_table(data: Any, options: TableOptions | None = None) -> Table:
    """Read a path, an array, a pandas or polars frame, or a table."""
    if isinstance(data, Table):
        return data
    if isinstance(data, str | PathLike):
        path = Path(data)
        if path.suffix == ".npy":
            return read_table(np.load(path))
        if path.suffix != ".csv":
            _, values, labels, names = read_sompak(path)
            first = np.array([row[0] if row else "" for row in labels], object)
            table = replace(read_table(values), labels=first if any(labels) else None)
            return replace(table, columns=names, named=True) if names else table
        import polars as pl

        data = pl.read_csv(path, infer_schema_length=None)
    if not hasattr(data, "columns"):
        values = matrix(data)
        return Table(values, [f"x{number}" for number in range(1, values.shape[1] + 1)])
    options = options or TableOptions()
    cells = {str(name): np.asarray(data[name]) for name in data.columns}
    label = None if options.label is None else cells.pop(str(options.label))
    numeric = [n for n in cells if cells[n].dtype.kind in "iuf" and n not in (options.ignore or ())]
    columns = [str(name) for name in options.columns or numeric]
    values = matrix(np.column_stack([cells.pop(name) for name in columns]))
    text = None if label is None else label.astype(str).astype(object)
    return Table(values, columns, True, text, carried=cells)


def read_matching(
    data: Any, columns: Sequence[str], named: bool, options: TableOptions | None = None
) -> Table:
    """Read new rows for a network that was trained on `columns`."""
    table = read_table(data, options)
    if named and table.named:
        if missing := [name for name in columns if name not in table.columns]:
            raise SomsimError(f"the data lacks the columns {', '.join(missing)}")
        order = [table.columns.index(name) for name in columns]
        return replace(table, values=matrix(table.values[:, order]), columns=list(columns))
    if len(table.columns) != len(columns):
        raise SomsimError(f"the data has {len(table.columns)} columns, not {len(columns)}")
    return table


def matching_batches(
    data: Any, columns: Sequence[str], named: bool, options: TableOptions | None = None
) -> Iterator[Table]:
    """Yield the rows of `read_matching` in batches."""
    yield read_matching(data, columns, named, options)
