"""What every format is opened into: named columns of cells, a batch of rows at a time."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from somsim.arrays import Array

_NONE = np.empty(0, np.int64)


class Batch(NamedTuple):
    """Consecutive rows. A column is text as it was written, or has a type of its own."""

    frame: pl.DataFrame
    lines: Array
    """The number under which the user finds each row."""
    origin: str
    """What stands before that number in a message, such as "wine.csv, line"."""
    empty: Array = _NONE
    """The numbers of the rows of empty cells that were left out, other than in a footer."""

    def place(self, row: int) -> str:
        return f"{self.origin} {self.lines[row]}"

    def keep(self, which: Array) -> "Batch":
        if which.all():
            return self
        lines = self.lines[which]
        empty = self.empty[self.empty < lines.max(initial=0)]
        return Batch(self.frame.filter(pl.Series(which)), lines, self.origin, empty)

    def with_empty_rows(self) -> "Batch":
        lines = np.append(self.lines, self.empty)
        frame, order = pl.concat([self.frame, self.frame.clear(len(self.empty))]), lines.argsort()
        return Batch(frame[order], lines[order], self.origin)


@dataclass
class Cells:
    """A table before anything is decided about its columns."""

    origin: str
    names: list[str]
    named: bool
    batches: Callable[[Collection[str]], Iterator[Batch]]
    """Reads from the start. It may parse the columns that it is given as numbers, for speed."""
    notes: list[str] = field(default_factory=list)
    roles: dict[str, str] = field(default_factory=dict)
    """The parts that the format itself gives to columns."""
    trained: list[str] | None = None
    """The columns that the format itself declares to be the signal."""
    decimal: str | None = None
    """The decimal mark, where the format fixes it."""
    may_be_european: bool = False
    """Whether there is reason to doubt that 1.234 has a decimal point."""
    may_end_in_sums: bool = False
    """Whether it comes from a spreadsheet, in which a last row may add up the others."""
    optional: Collection[str] = ()
    """Columns that the format always offers. They are left out where they say nothing."""
