"""SOM_PAK's map and data files, with the SOM Toolbox's line of column names."""

from collections.abc import Iterable
from typing import IO

import numpy as np
import polars as pl

from somsim.network.export.request import Request, lines


def write_cod(request: Request, file: IO[bytes]) -> None:
    net, weights, (rows, columns) = request.net, request.weights(), request.sheet()
    request.lose_answers("labels")
    grid = "hexa" if request.hexagonal else "rect"
    neighbourhood = "bubble" if net.model.get("neighbourhood") == "bubble" else "gaussian"
    file.write(f"{weights.shape[1]} {grid} {columns} {rows} {neighbourhood}\n".encode())
    file.write(_names(request))
    file.write(lines(weights, " ", None if net.labels is None else _words(request, net.labels)))


def write_dat(request: Request, file: IO[bytes]) -> None:
    table, scaled = request.table, request.scaled()
    assert table is not None
    if table.carried or table.ids is not None or table.targets is not None:
        request.lose("other columns than the network's, the label and the row weights")
    file.write(f"{len(table.columns)}\n".encode() + _names(request))
    step = max(1, 2**20 // len(table.columns))
    for start in range(0, len(table.values), step):
        rows = slice(start, start + step)
        values = request.net.scaling.apply(table.values[rows]) if scaled else table.values[rows]
        words = None if table.labels is None else _words(request, table.labels[rows])
        if table.row_weights is not None:
            counts = np.rint(table.row_weights[rows]).astype(np.int64)
            if (counts != table.row_weights[rows]).any():
                request.lose("fractions of row weights, so they are rounded")
            weighted = "weight=" + pl.Series(counts).cast(pl.String)
            words = weighted if words is None else (words + " " + weighted).str.strip_chars()
        file.write(lines(values, " ", words))


def _names(request: Request) -> bytes:
    names = request.net.columns
    return f"#n {' '.join(_words(request, names).replace('', '_'))}\n".encode() if names else b""


def _words(request: Request, texts: Iterable[str]) -> pl.Series:
    """Make each text one word, which SOM_PAK does not take for a qualifier such as weight=2."""
    given = pl.Series([str(text) for text in texts], dtype=pl.String)
    words = given.str.replace_all(r"[\s\p{Cc}]", "_").str.replace("^(weight|fixed)=", "${1}_")
    if not words.equals(given):
        request.lose("blanks or qualifiers in names and labels, so they get underscores")
    return words
