"""CSV and its kin. Regular lines are parsed by polars, and any others by the csv module."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from somsim.errors import SomsimError
from somsim.kernels.threads import one_ahead
from somsim.signals.reading.cells import Batch, Cells
from somsim.signals.reading.margins import without_margins
from somsim.signals.reading.names import listing
from somsim.signals.reading.numbers import NUMBER, WORD, kinds
from somsim.signals.reading.options import TableOptions
from somsim.signals.reading.outline import HEAD_ROWS, find_outline, usual_width
from somsim.signals.reading.text import Text, split

_END = "\ufdd0"  # A code point that Unicode keeps out of all text.
_QUOTED_CELL = re.compile(r'(?<![^\n\t;|, ])"[^"]*(?:""[^"]*)*"(?![^\n\t;|, ])')


def open_delimited(text: Text, options: TableOptions) -> Cells:
    lines = text.head[: max(HEAD_ROWS, int(options.header or 0) + HEAD_ROWS)]
    separator = options.separator
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\W*', lines[0], re.IGNORECASE)):
        separator, lines = separator or declared[1], ["", *lines[1:]]
    separator = separator or _find_separator(lines, text)
    outline = find_outline(_records(lines, separator), options, str(text.path), text.notes)
    parser = Delimited(text, outline.names, outline.skip, separator)

    def batches(numeric: Collection[str]) -> Iterator[Batch]:
        return without_margins(parser.batches(numeric), text.notes)

    cells = Cells(str(text.path), outline.names, outline.named, batches, text.notes)
    cells.may_be_european, cells.may_end_in_sums = separator == ";", True
    return cells


def _records(lines: list[str], separator: str) -> list[list[str]]:
    """Return the cells of each line. A record with line breaks stands at its last line."""
    if separator == " ":
        rows = [split(line, " ") for line in lines]
        return [[f"# {row[1]}", *row[2:]] if row[:1] == ["#"] and row[1:] else row for row in rows]
    rows = [[] for _ in lines]
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    with suppress(csv.Error):
        for row in reader:
            rows[reader.line_num - 1] = row
    return rows


def _find_separator(lines: list[str], text: Text) -> str:
    """Return the separator that brings out the most digits as numbers, in rows of one width."""
    unbroken = _QUOTED_CELL.sub(lambda cell: cell[0].replace("\n", " "), "\n".join(lines))
    lines = [line for line in unbroken.split("\n") if line.strip() and not line.startswith("# ")]
    later = lines[len(lines) // 2 :][-20:]
    scores = {}
    for separator in "\t;|, ":
        rows = [split(line, separator) for line in later]
        if rows and (width := usual_width(rows)) > 1:
            cells = pl.Series([cell for row in rows if len(row) == width for cell in row])
            numbers = cells.filter(pl.Series(kinds(cells) == NUMBER))
            # Blanks also stand within text, so they have to win clearly.
            share = 0.6 if separator == " " else 1
            scores[separator] = share * int(numbers.str.count_matches("[0-9]").sum())
    best = max(scores, key=scores.__getitem__, default="\t")
    halves = all(re.fullmatch(r"-?\d+(,\d+)?", line.strip()) for line in lines[1:])
    if best == "," and halves and "," not in lines[0]:
        raise SomsimError(
            f"{text.path} has one name above rows such as {later[-1]!r}. Set separator = "
            '";" if that is one number, or separator = "," and header = false if it is two.'
        )
    return best


@dataclass
class Delimited:
    """The rows of a text, from after its first `skip` lines."""

    text: Text
    names: list[str]
    skip: int
    separator: str
    quote: str = '"'
    comment: str = "#"
    _remarks: list[tuple[int, list[str]]] = field(default_factory=list)
    _comments: list[int] = field(default_factory=list)

    def batches(self, numeric: Collection[str]) -> Iterator[Batch]:
        numeric, first, open_record = set(numeric), self.skip + 1, b""
        self._remarks, self._comments = [], []
        for chunk in one_ahead(self.text.chunks(self.skip)):
            if self.separator == " ":
                chunk = _single_spaced(chunk)
            chunk, open_record = open_record + chunk, b""
            frame = self._regular(chunk, numeric)
            if frame is None and numeric:
                numeric, frame = set(), self._regular(chunk, set())
            if frame is None or self._remarks:
                batch, used, open_record = self._irregular(chunk, first)
            else:
                used = frame.height
                batch = Batch(frame, np.arange(first, first + used), self.text.origin)
            yield batch
            first += used
        if open_record:
            raise self._unclosed(first)
        for line, row in self._remarks:
            self.text.notes.append(f"skipped line {line} below the table: {row[0][:60]!r}")
        if self._comments:
            self.text.notes.append(f"skipped the comments in line {listing(self._comments)}")

    def _regular(self, chunk: bytes, numeric: set[str]) -> pl.DataFrame | None:
        """Parse a chunk in which each line is one row with every cell, or return None."""
        quoted = self.quote.encode() in chunk
        schema = {name: pl.Float64 if name in numeric else pl.String for name in self.names}
        try:
            frame = pl.read_csv(
                chunk,
                has_header=False,
                separator=self.separator,
                quote_char=self.quote if quoted else None,
                schema=schema,
            )
        except pl.exceptions.PolarsError:
            return None
        first, last = frame.to_series(0), frame.to_series(-1)
        if first.dtype == pl.String and first.str.starts_with(self.comment).any():
            return None
        if not quoted and not last.has_nulls():
            return frame
        # polars pads a short line in silence, and keeps the quotes that follow a blank.
        texts = [column for column in frame if quoted and column.dtype == pl.String]
        cells = pl.concat(texts) if texts else pl.Series([], dtype=pl.String)
        inner = int(cells.str.count_matches(self.separator, literal=True).sum())
        data = np.frombuffer(chunk, np.uint8)
        lines, separators = (np.count_nonzero(data == ord(c)) for c in ("\n", self.separator))
        whole = lines == frame.height and separators - inner == lines * (frame.width - 1)
        return frame if whole and not cells.str.contains(f"^ +{self.quote}").any() else None

    def _irregular(self, chunk: bytes, first: int) -> tuple[Batch, int, bytes]:
        """Return the rows, the number of lines used, and the lines of an unfinished record."""
        lines = io.StringIO(chunk.decode(), newline="\n").readlines()
        reader = csv.reader(
            [*lines, _END], delimiter=self.separator, quotechar=self.quote, skipinitialspace=True
        )
        rows, numbers, used, width = [], [], 0, len(self.names)
        try:
            for row in reader:
                if reader.line_num > len(lines):
                    break
                line, used = first + used, reader.line_num
                if len(row) != width or self._remarks or lines[line - first][0] == self.comment:
                    row = self._mended(row, line)
                if row:
                    rows.append(row)
                    numbers.append(line)
        except csv.Error:
            raise self._unclosed(first + used) from None
        frame = pl.DataFrame(rows, dict.fromkeys(self.names, pl.String), orient="row")
        batch = Batch(frame, np.array(numbers, np.int64), self.text.origin)
        return batch, used, "".join(lines[used:]).encode()

    def _mended(self, row: list[str], line: int) -> list[str]:
        """Return a row of the right width, or nothing for an empty line, a comment or a remark."""
        width = len(self.names)
        if not "".join(row).strip():
            return [""] * width if len(row) > 1 or width == 1 else []
        if row[0].startswith(self.comment) and not (len(row) == width and _is_named_row(row)):
            self._comments.append(line)
            return []
        if len(row) == 1 < width and kinds(pl.Series(row))[0] == WORD:
            self._remarks.append((line, row))
            return []
        if self._remarks:  # A row follows, so that was no remark below the table.
            line, row = self._remarks[0]
        if len(row) < width or "".join(row[width:]).strip():
            raise SomsimError(
                f"{self.text.origin} {line} has {len(row)} cell{'s' * (len(row) > 1)} where the "
                f"table has {width} columns. Mend the line, quoting any cell that holds "
                f"{self.separator!r}, or set `separator` or `header`."
            )
        return row[:width]

    def _unclosed(self, line: int) -> SomsimError:
        return SomsimError(f"{self.text.origin} {line} opens a quote that is not closed. Mend it.")


def _is_named_row(row: list[str]) -> bool:
    """Tell a row called "#1" or "# 1 Store" from prose, and from a row that is commented out."""
    if row[0][1:2].strip():
        return True
    name, *others = kinds(pl.Series([row[0][1:].strip(), *row[1:]]))
    return name != NUMBER and NUMBER in others


def _single_spaced(chunk: bytes) -> bytes:
    """Leave one space between the cells of each line, and none around them."""
    data = np.frombuffer(chunk.replace(b"\t", b" "), np.uint8)
    space = data == ord(" ")
    data = data[~(space & np.append(True, (space | (data == ord("\n")))[:-1]))]
    return data.tobytes().replace(b" \n", b"\n")
