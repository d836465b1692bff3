"""Excel and OpenDocument workbooks."""

from pathlib import Path
from typing import Any

import fastexcel
import numpy as np
import polars as pl

from somsim.errors import SomsimError, suggestion
from somsim.signals.reading.cells import Batch, Cells
from somsim.signals.reading.margins import without_margins
from somsim.signals.reading.names import Finder, listing
from somsim.signals.reading.numbers import NUMBER, kinds
from somsim.signals.reading.options import TableOptions
from somsim.signals.reading.outline import HEAD_ROWS, find_outline


def open_workbook(path: Path, options: TableOptions) -> Cells:
    notes: list[str] = []
    try:
        book = fastexcel.read_excel(path.read_bytes())
        sheet = _choose_sheet(book, options.sheet, path, notes)
        frame = _as_text(book, sheet)
    except fastexcel.FastExcelError as error:
        raise SomsimError(
            f"{path} is damaged, locked by a password or no workbook "
            f"({str(error).splitlines()[0]}). Save it again."
        ) from None
    origin = f"{path}, sheet {sheet!r}"
    head = frame.head(HEAD_ROWS + int(options.header or 0)).fill_null("").rows()
    outline = find_outline(head, options, origin, notes)
    frame.columns = outline.names
    lines = np.arange(outline.skip, frame.height) + 1
    body = Batch(frame.slice(outline.skip), lines, f"{origin}, row")
    batches = list(without_margins([body], notes))
    cells = Cells(origin, outline.names, outline.named, lambda _: iter(batches), notes)
    cells.may_end_in_sums = True
    return cells


def _load(book: Any, sheet: str, kind: str, rows: int | None = None) -> pl.DataFrame:
    return pl.DataFrame(
        book.load_sheet(sheet, header_row=None, skip_rows=0, n_rows=rows, dtypes=kind)
    )


def _choose_sheet(book: Any, wanted: str | None, path: Path, notes: list[str]) -> str:
    sheets: list[str] = book.sheet_names
    if wanted is not None:
        if (found := Finder(sheets).get(wanted)) is None:
            raise SomsimError(f"sheet: {path} has no {wanted!r}. {suggestion(wanted, sheets)}")
        return found
    if len(sheets) == 1:
        return sheets[0]
    numbers = {}
    for sheet in sheets:
        head = _load(book, sheet, "string", HEAD_ROWS)
        numbers[sheet] = (kinds(pl.concat(head)) == NUMBER).sum() if head.width else 0
    # A cover sheet holds a few numbers too.
    tables = [sheet for sheet in sheets if numbers[sheet] > min(5, max(numbers.values()) / 10)]
    if len(tables) > 1:
        raise SomsimError(f"{path} has tables on {listing(tables)}. Choose one with `sheet`.")
    chosen = (tables or sheets)[0]
    notes.append(f"read the sheet {chosen!r}, the only one with a table of numbers")
    return chosen


def _as_text(book: Any, sheet: str) -> pl.DataFrame:
    """Return each cell as text, with a number spelt in full and in a way that is not in doubt."""
    texts, numbers = _load(book, sheet, "string"), _load(book, sheet, "float")
    has_commas = any(text.str.contains("[0-9],[0-9]").any() for text in texts)
    stored = _load(book, sheet, "boolean") if has_commas else None
    columns = []
    for text, number in zip(texts, numbers, strict=True):
        # The library rounds a number to nine decimals when it makes text of it.
        rounded = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
        text = number.cast(pl.String).zip_with(rounded, text).str.strip_suffix(" 00:00:00")
        if stored is not None:
            # Only a cell that is stored as a number has a truth value. Its 1.234 is not 1234.
            is_number = stored[text.name].is_not_null()
            text = text.str.replace(r"^-?[0-9]+\.[0-9]{3}$", "${0}0").zip_with(is_number, text)
        columns.append(text)
    return pl.DataFrame(columns)
