"""SOM_PAK's data and map files."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from somsim.arrays import Array
from somsim.errors import SomsimError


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


def read_sompak(path: Path) -> tuple[list[str], Array, list[list[str]], list[str] | None]:
    lines = [line.split() for line in path.read_text().splitlines() if line.strip()]
    names = next((words[1:] for words in lines if words[0] == "#n"), None)
    header, *rows = (words for words in lines if not words[0].startswith("#"))
    dim = int(header[0])
    values = np.array([[np.nan if w == "x" else float(w) for w in row[:dim]] for row in rows])
    return header, values, [row[dim:] for row in rows], names


def read_sompak_map(path: str | Path) -> SompakMap:
    header, weights, labels, names = read_sompak(Path(path))
    if len(header) < 4:
        raise SomsimError(f"{path} is not a SOM_PAK map")
    return SompakMap(weights, int(header[3]), int(header[2]), header[1] == "hexa", labels, names)
