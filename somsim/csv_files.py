"""Writing large tables as CSV whose cells a spreadsheet shows and does not evaluate."""

import csv
import io
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from somsim.files import whole
from somsim.text import as_cell


def write_csv(path: Path, frames: Iterable[pl.DataFrame]) -> None:
    """Write consecutive parts of one table to a file, which appears whole or not at all."""
    with whole(path) as file:
        file.writelines(csv_chunks(frames))


def csv_chunks(frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    """Yield the header, and then the lines of each frame."""
    for number, frame in enumerate(frames):
        if number == 0:
            header = io.StringIO()
            csv.writer(header).writerow(map(as_cell, frame.columns))
            yield header.getvalue().removesuffix("\r\n").encode() + b"\n"
        lines = io.BytesIO()
        cells = {str(place): _safe(column) for place, column in enumerate(frame)}
        pl.DataFrame(cells).write_csv(lines, include_header=False)
        yield lines.getvalue()


def text_of(column: pl.Series) -> pl.Series:
    """Return a column of any type as text."""
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        column = pl.Series(column.name, [None if c is None else str(c) for c in column.to_list()])
    return column.cast(pl.String)


def _safe(column: pl.Series) -> pl.Series:
    """Do for a column what `as_cell` does for one cell."""
    kind = column.dtype
    if kind.is_numeric() or kind in (pl.Boolean, pl.Date, pl.Datetime, pl.Time):
        return column
    text = text_of(column)
    formulas = text.str.contains(r"^\s*[=+\-@]").fill_null(False)
    if not formulas.any():
        return text
    formulas &= text.str.strip_chars().cast(pl.Float64, strict=False).is_null()
    return ("'" + text).zip_with(formulas, text)
