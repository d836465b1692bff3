"""Text files, gzipped or not, as chunks of whole lines."""

import codecs
import csv
import gzip
import zlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from somsim.errors import SomsimError
from somsim.signals.reading.cells import Batch
from somsim.text import encoding_of

FIRST_CHUNK, CHUNK, LONGEST_LINE = 2**18, 2**22, 2**27
# A batch costs time for each column, so that of a wide table is made to hold enough rows.
_ROWS_IN_CHUNK = 64


class Text:
    """A file that can be read from its start any number of times."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path, self._encoding = path, encoding
        self.origin = f"{path}, line"
        self.notes: list[str] = []

    @cached_property
    def head(self) -> list[str]:
        """The first lines, from which the format is told."""
        return next(self.chunks(), b"").decode().split("\n")[:-1]

    def chunks(self, skip: int = 0) -> Iterator[bytes]:
        """Yield the lines after the first `skip` in UTF-8, each ended by a line feed."""
        rest = b""
        for data in self._decoded():
            data = rest + data
            if b"\r" in data:
                held = data.endswith(b"\r")  # Its line feed may be still to come.
                data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
                data = data[:-1] + b"\r" if held else data
            while skip and (end := data.find(b"\n")) >= 0:
                data, skip = data[end + 1 :], skip - 1
            end = data.rfind(b"\n") + 1
            data, rest = data[:end], data[end:]
            if len(rest) > LONGEST_LINE:
                raise SomsimError(f"{self.path} has a line of over {LONGEST_LINE >> 20} MB")
            if data:
                yield data

    def lines(self, skip: int = 0, comments: str = "#") -> Iterator[Batch]:
        """Yield the column "line", without blank lines and comments."""
        first = skip + 1
        for chunk in self.chunks(skip):
            lines = pl.Series("line", chunk.decode().split("\n")[:-1]).str.strip_chars()
            wanted = lines.str.contains(f"^[^{comments}]").to_numpy()
            if wanted.any():
                batch = Batch(lines.to_frame(), first + np.arange(len(lines)), self.origin)
                yield batch.keep(wanted)
            first += len(lines)

    def _decoded(self) -> Iterator[bytes]:
        decoder, last = None, b""
        try:
            for data in self._bytes():
                if decoder is None and (not data.isascii() or b"\0" in data[:2]):
                    decoder = codecs.getincrementaldecoder(self._encoding or self._guess(data))()
                    data = decoder.decode(data).removeprefix("\ufeff").encode()
                elif decoder is not None:
                    data = decoder.decode(data).encode()
                last = data[-1:] or last
                yield data
        except UnicodeError as error:
            raise SomsimError(
                f"{self.path} is not text in one encoding ({error}). Save it as UTF-8, or set "
                "`encoding`."
            ) from None
        if last not in (b"", b"\n"):
            yield b"\n"

    def _guess(self, data: bytes) -> str:
        # A character is not cut in two: the data ends with a line, and UTF-16 has an even length.
        utf16 = data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        self._encoding = encoding_of(data[: len(data) & ~1] if utf16 else data, self.path)
        if not self._encoding.startswith("utf"):
            self.notes.append(
                f"the text is not UTF-8 and was read as {self._encoding}; "
                "if names look wrong, set `encoding`"
            )
        return self._encoding

    def _bytes(self) -> Iterator[bytes]:
        try:
            with self.path.open("rb") as raw:
                file = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
                data = file.read(FIRST_CHUNK)
                data += b"".join(file.readline(CHUNK) for _ in range(8))
                line = len(data) // (data.count(b"\n") + data.count(b"\r") + 1)
                size = min(max(CHUNK, _ROWS_IN_CHUNK * line), LONGEST_LINE)
                while data:
                    yield data
                    data = file.read(size) + file.readline(CHUNK)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise SomsimError(f"{self.path} is cut short or damaged ({error})") from None
        except OSError as error:
            raise SomsimError(f"cannot read {self.path}: {error.strerror or error}") from None


def split(line: str, separator: str, quote: str = '"') -> list[str]:
    """Return the cells of one line."""
    if quote not in line:
        return line.split(None if separator == " " else separator)
    if separator == " ":
        line = line.strip().replace("\t", " ")
    try:
        return next(csv.reader([line], delimiter=separator, quotechar=quote, skipinitialspace=True))
    except csv.Error:
        return [line]


def as_words(
    batch: Batch, names: list[str], exactly: bool = True, gap: str = ""
) -> tuple[Batch, pl.Series]:
    """Split lines at blanks into a column for each name, and lists of any further words."""
    words = batch.frame["line"].str.replace_all(r"\s\s+|[^\S ]", " ").str.split(" ")
    counts = words.list.len()
    for row in (counts != len(names) if exactly else counts < len(names)).arg_true().head(1):
        raise SomsimError(
            f"{batch.place(row)} has {counts[row]} values where the header asks for {len(names)}. "
            "Mend the line or the header."
        )
    cells = words.list.head(len(names)).explode().replace(gap, None)
    frame = cells.reshape((-1, len(names))).arr.to_struct(names).struct.unnest()
    return batch._replace(frame=frame), words.list.slice(len(names))
