"""What is no row of a table, though it stands among or below them: blanks, totals and remarks."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from somsim.arrays import Array
from somsim.signals.reading.cells import Batch
from somsim.signals.reading.numbers import WORD, kinds

_SUMMARY = re.compile(
    r"(?i)((grand |sub)?totals?|sum|summe|gesamt(summe|ergebnis)?|totaa?le?|mean|average|avg)\W*"
)
_FEWEST_SUMMED = 10


def without_margins(batches: Iterable[Batch], notes: list[str]) -> Iterator[Batch]:
    """Leave out blank rows, and the totals and remarks below the table."""
    held, empty = None, np.empty(0, np.int64)
    for batch in batches:
        blank = _blank(batch.frame)
        kept, empty = batch.keep(~blank), np.append(empty, batch.lines[blank])
        if len(kept.lines):
            if held is not None:
                yield held
            above = empty < kept.lines[-1]
            held, empty = kept._replace(empty=empty[above]), empty[~above]
    if held is not None:
        last = _without_footer(held, notes)
        yield last._replace(empty=np.append(last.empty, empty)) if last is held else last


def _blank(frame: pl.DataFrame) -> Array:
    blank = np.ones(frame.height, bool)
    for column in frame:
        empty = column.is_null()
        if column.dtype == pl.String:
            empty |= column.str.strip_chars() == ""
        blank &= empty.to_numpy()
        if not blank.any():
            break
    return blank


def _without_footer(batch: Batch, notes: list[str]) -> Batch:
    frame, lines, end = batch.frame, batch.lines, len(batch.lines)

    def written(row: int) -> list[str]:
        cells = (str(cell).strip() for cell in frame.row(row) if cell is not None)
        return [cell for cell in cells if cell]

    def is_remark(row: int) -> bool:
        cells = written(row)
        return frame.width > 1 and len(cells) == 1 and kinds(pl.Series(cells))[0] == WORD

    def is_summary(row: int) -> bool:
        word, *rest = written(row)
        if not _SUMMARY.fullmatch(word) or (kinds(pl.Series(rest, dtype=pl.String)) == WORD).any():
            return False
        return not any(word in c for c in frame.head(row) if c.dtype == pl.String)

    start = end
    while start > 1 and is_remark(start - 1):
        start -= 1
        # Only a blank row tells a remark from a named row that has no values.
        if lines[start] - lines[start - 1] > 1:
            end = start
    while end > 1 and is_summary(end - 1):
        end -= 1
    for row in range(end, len(lines)):
        notes.append(f"skipped line {lines[row]} below the table: {written(row)[0][:60]!r}")
    return batch.keep(np.arange(len(lines)) < end)


class ColumnSums:
    """Adds up a table's batches, to tell a last row of sums whatever it is called."""

    def __init__(self) -> None:
        self._rows, self._sums = 0, np.zeros(1)

    def add(self, values: Array) -> None:
        self._rows, self._sums = self._rows + len(values), self._sums + np.nansum(values, axis=0)

    def end(self, values: Array) -> bool:
        """Tell whether most numbers in the last row of the last batch are their column's sum."""
        above, last = values[:-1], values[-1]
        self.add(above)
        is_sum = abs(last - self._sums) <= 1e-4 * abs(last)
        # Zeros, and small numbers of either sign, add up by chance.
        is_sum &= abs(last) > 2 * np.fmax.reduce(abs(above), initial=0)
        return self._rows >= _FEWEST_SUMMED and 2 * is_sum.sum() > (abs(last) > 0).sum()
