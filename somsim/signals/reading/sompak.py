"""SOM_PAK's data and map files, with the SOM Toolbox's additions."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from somsim.arrays import Array
from somsim.errors import SomsimError
from somsim.signals.reading.cells import Batch, Cells
from somsim.signals.reading.conversion import Conversion
from somsim.signals.reading.names import default_names, unique_names
from somsim.signals.reading.options import TableOptions
from somsim.signals.reading.text import Text, as_words

_HEADER = re.compile(
    r"\s*(?P<dim>[1-9]\d{0,6})"
    r"(\s+(?P<grid>hexa|rect)(\s+(?P<columns>\d{1,9})\s+(?P<rows>\d{1,9}))?(\s+[a-z]+)?)?\s*",
    re.IGNORECASE,
)
_QUALIFIER = "^(weight|fixed)="


class SompakMap(NamedTuple):
    """A map file as plain data. Units are numbered row by row."""

    weights: Array
    rows: int
    columns: int
    hexagonal: bool
    labels: list[list[str]]
    """The labels of each unit."""
    names: list[str] | None
    """The names of the weights' columns, if the file has them."""
    bubble: bool


def _first_lines(text: Text) -> list[tuple[int, str]]:
    """Return the first two lines that are no comments, with their numbers; "" if there is none."""
    lines = ((n, line) for n, line in enumerate(text.head, 1) if line.strip()[:1] not in "#")
    return [next(lines, (0, "")) for _ in range(2)]


def _names(text: Text) -> list[str] | None:
    return next((line.split()[1:] for line in text.head if re.match(r"#n\s", line)), None)


def is_sompak(text: Text, suffix: str) -> bool:
    (_, first), (_, second) = _first_lines(text)
    if not (header := _HEADER.fullmatch(first)):
        return _names(text) is not None
    if header["grid"] or _names(text):
        return True
    # A lone number may also be the top of a single column.
    return len(second.split()) > 1 or (header["dim"] == "1" and suffix in (".dat", ".cod"))


def open_sompak(text: Text) -> Cells:
    (line, first), (_, second) = _first_lines(text)
    header, given = _HEADER.fullmatch(first), _names(text)
    dim = int(header["dim"]) if header else len(given or ())
    if header and len(second.split()) < dim:
        raise SomsimError(
            f"{text.path} has {len(second.split())} values after a header that asks for {dim}. "
            "Mend the first row or the header."
        )
    if given is not None and len(given) != dim:
        raise SomsimError(f"{text.path} has {dim} values in a row, but #n gives {len(given)} names")
    # The format's own columns are named last, so that they never take the user's names.
    *trained, label, more, weight = names = unique_names(
        [*(given or default_names(dim)), "label", "more_labels", "weight"], []
    )

    def batches(numeric: Collection[str]) -> Iterator[Batch]:
        for lines in text.lines(line if header else 0):
            batch, rest = as_words(lines, trained, exactly=False, gap="x")
            labels = rest.list.filter(~pl.element().str.contains(_QUALIFIER))
            weights = rest.list.join(" ").str.extract(r"(?:^| )weight=(\S+)")
            if weights.count():
                text.notes.append(f"the weight= entries count only with row_weights = {weight!r}")
            frame = batch.frame.with_columns(
                labels.list.first().alias(label),
                labels.list.slice(1).list.join(" ").replace("", None).alias(more),
                weights.fill_null("1").alias(weight),
            )
            yield batch._replace(frame=frame)

    cells = Cells(str(text.path), names, given is not None, batches, text.notes, {"label": label})
    cells.trained, cells.decimal, cells.optional = trained, ".", {label, more, weight}
    return cells


def read_map(path: Path) -> SompakMap:
    text = Text(path)
    (_, first), _ = _first_lines(text)
    header = _HEADER.fullmatch(first)
    if not header or not header["rows"]:
        raise SomsimError(
            f"{path} is neither a somsim network nor a SOM_PAK map, which starts with a line "
            "such as '5 hexa 12 8 bubble'"
        )
    cells = open_sompak(text)
    rows, columns = int(header["rows"]), int(header["columns"])
    *trained, label, more, _ = cells.names
    batches = list(cells.batches(()))
    if (units := sum(len(batch.lines) for batch in batches)) != rows * columns or not units:
        raise SomsimError(
            f"{path} has {units} rows where its map of {columns} x {rows} needs {rows * columns}. "
            "It is cut short, or holds data and not a map."
        )
    conversion = Conversion(cells, TableOptions(columns=trained))
    weights = np.vstack([conversion.table(batch).values for batch in batches])
    if np.isnan(weights).any():
        raise SomsimError(f"{path} has gaps, so it holds data and not a map")
    words = pl.concat(batch.frame for batch in batches).select(label, more).fill_null("")
    labels = [" ".join(row).split() for row in words.rows()]
    hexagonal = header["grid"].lower() == "hexa"
    names = trained if cells.named else None
    return SompakMap(weights, rows, columns, hexagonal, labels, names, "bubble" in first.lower())
