"""Finding the table within a sheet or a text: its header, and what stands above it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from somsim.errors import SomsimError
from somsim.signals.reading.names import default_names, unique_names
from somsim.signals.reading.numbers import GAP, NUMBER, WORD, kinds
from somsim.signals.reading.options import TableOptions

HEAD_ROWS = 200


class Outline(NamedTuple):
    names: list[str]
    named: bool
    skip: int
    """The number of lines before the data."""


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    """Return the commonest number of cells in the later rows, which are surely no title."""
    return Counter(map(len, rows[(len(rows) - 1) // 2 :])).most_common(1)[0][0]


def find_outline(
    head: Sequence[Sequence[str]], options: TableOptions, origin: str, notes: list[str]
) -> Outline:
    """Find the header among the first rows, and note what is skipped."""
    filled = {n: [cell.strip() for cell in row] for n, row in enumerate(head, 1)}
    filled = {line: row for line, row in filled.items() if any(row)}
    if not filled:
        raise SomsimError(f"{origin} is empty")
    lines, rows = list(filled), list(filled.values())
    width = usual_width(rows)
    top = _Top(rows, width, options.missing or ())
    header: int | None
    if options.header is None:
        header = top.header()
    elif isinstance(options.header, bool):
        header = top.first_full() if options.header else None
    elif options.header in lines:
        header = lines.index(options.header)
    else:
        raise SomsimError(f"header: line {options.header} of {origin} is empty or too far down")
    first = top.first_full() if header is None else header
    if first:
        notes.append(f"skipped what stands above line {lines[first]}: {_shown(rows[0])}")
    if header is None:
        if options.header is None:
            notes.append("found no header, so the columns are called x1, x2 and so on")
        return Outline(default_names(width), False, lines[first] - 1)
    if header in top.numbered:
        notes.append(f"took the numbers in line {lines[header]} as names; `header` overrides this")
    last = header
    while last + 2 < len(rows) and last < header + 2 and top.is_units(last + 1):
        last += 1
        notes.append(f"skipped line {lines[last]}, which holds units: {_shown(rows[last])}")
    given = _names(rows[header], rows[header + 1 :], width)
    named = given != [str(place) for place in range(len(given))]
    return Outline(unique_names(given, notes), named, lines[last])


def _names(header: list[str], below: list[list[str]], width: int) -> list[str]:
    if header[0].startswith("# "):  # As numpy writes it.
        header = [header[0][2:], *header[1:]]
    if len(header) == width - 1 and any(len(row) == width and row[-1] for row in below):
        firsts = [row[0] for row in below]
        # R gives no name to its column of row names, which are words or count the rows.
        if len(set(firsts)) == len(firsts) and not any("." in cell[1:2] for cell in firsts):
            return ["", *header]
    while len(header) > width and not header[-1]:
        header = header[:-1]
    return header


def _shown(row: Iterable[str | None]) -> str:
    return repr(" ".join(str(cell).strip() for cell in row if cell)[:60])


class _Top:
    """The first rows that are not blank, with the kind of each cell."""

    def __init__(self, rows: list[list[str]], width: int, missing: Sequence[str]) -> None:
        # A row that is one cell short is aligned at its right, as a header by R is.
        self._rows = [
            ["", *row] if len(row) == width - 1 and n == 0 else (row + [""] * width)[:width]
            for n, row in enumerate(rows)
        ]
        self._lengths = np.array([len(row) for row in rows])
        self._comments = np.array([bool(re.match(r"#(\s|#|$)", row[0])) for row in rows])
        flat = pl.Series([cell for row in self._rows for cell in row], dtype=pl.String)
        self._filled = (flat != "").to_numpy().reshape(-1, width)
        self._kinds = kinds(flat, missing).reshape(-1, width)
        self._values = flat.cast(pl.Float64, strict=False).to_numpy().reshape(-1, width)
        self._whole = flat.str.contains(r"^-?[0-9]+$").to_numpy().reshape(-1, width)
        body = self._kinds[len(rows) // 2 :]
        self._numeric = (body == NUMBER).sum(axis=0) >= np.maximum((body == WORD).sum(axis=0), 1)
        self._numbers, self._words = (
            (self._kinds[:, self._numeric] == kind).sum(axis=1) for kind in (NUMBER, WORD)
        )
        self._usually_filled = np.median(self._filled[len(rows) // 2 :].sum(axis=1))
        self._full = self._filled.sum(axis=1) > self._usually_filled / 2
        self.numbered: set[int] = set()

    def first_full(self) -> int:
        """Return the first row that is no title."""
        sparse_data = (self._numbers > 0) & (self._words == 0) & (self._kinds[:, 0] != WORD)
        fits = (self._lengths >= len(self._numeric) - 1) & ~self._comments
        return int(np.argmax(fits & (self._full | sparse_data)))

    def header(self) -> int | None:
        if not self._numeric.any():
            return self.first_full()
        data = (self._numbers > self._words) & self._full & ~self._comments
        pairs = np.flatnonzero(data & np.append(data[1:], True))
        start = int(pairs[0]) if len(pairs) else int(np.argmax(self._numbers > 0))
        wordy = (self._words > self._numbers) & (2 * self._words >= self._numeric.sum())
        wordy |= (self._words > 0) & (self._words >= self._numbers) & self._full
        wordy &= ~self._comments | (self._lengths == len(self._numeric))
        if candidates := np.flatnonzero(wordy[:start]).tolist():
            return max(candidates, key=self._merit)
        if self._numbers_are_names(start):
            self.numbered.add(start)
            return start
        return None

    def _merit(self, row: int) -> tuple[int, bool, int]:
        """A header has more distinct names than a title or a row of group names above it."""
        comment = bool(self._comments[row])
        return len(set(self._rows[row]) - {""}), not comment, row if comment else -row

    def _numbers_are_names(self, row: int) -> bool:
        """Tell a header of years, wavelengths or 0, 1, 2 from a row of data."""
        columns = self._numeric & ~np.isnan(self._values[row])
        first, rest = self._values[row, columns], self._values[row + 1 :, columns]
        steps = np.diff(first)
        if len(first) < 2 or not len(rest) or not ((steps > 0).all() or (steps < 0).all()):
            return False
        whole = self._whole[row, columns].all()
        if whole and (steps == steps[0]).all() and not self._whole[row + 1 :, columns].any():
            return True
        years = (self._values[row:, columns] >= 1800) & (self._values[row:, columns] <= 2100)
        if whole and years[0].all() and years[1:].mean() < 0.25:
            return True
        if len(rest) < 5:
            return False
        if first[0] == 0 and (steps == 1).all() and len(first) > 3:
            return not (np.diff(rest) == 1).all(axis=1).any()
        low, high = np.fmin.reduce(rest), np.fmax.reduce(rest)
        far = np.maximum(low - first, first - high) > 10 * (high - low)
        return bool(len(first) > 2 and far.mean() > 0.8)

    def is_units(self, row: int) -> bool:
        if self._numbers[row] or not self._numeric.any():
            return False
        cells = self._rows[row]
        text_is_blank = (self._kinds[row, ~self._numeric] == GAP).all()
        if self._words[row] == 0:
            return text_is_blank and set(cells) <= {"", "-", "--", "---"}
        return self._words[row] > 1 or (text_is_blank and len(cells) > 1) or _bracketed(cells)


def _bracketed(cells: list[str]) -> bool:
    return any(cell[:1] + cell[-1:] in ("()", "[]") for cell in cells)
