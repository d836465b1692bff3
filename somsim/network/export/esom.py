"""The files of the Databionic ESOM tools, which somoclu writes too."""

from typing import IO

import numpy as np
import polars as pl

from somsim.errors import SomsimError
from somsim.network.export.request import Request, lines


def write_wts(request: Request, file: IO[bytes]) -> None:
    weights = request.weights()
    request.lose_answers()
    if request.net.columns:
        request.lose("the names of the columns")
    file.write(_size(request) + f"%{weights.shape[1]}\n".encode() + lines(weights, "\t"))


def write_umx(request: Request, file: IO[bytes]) -> None:
    heights = request.net.u_matrix()
    if np.isnan(heights).any():
        raise SomsimError("the network has units without neighbours, so it has no U-matrix")
    file.write(_size(request) + lines(heights.reshape(request.sheet()), "\t"))


def write_bm(request: Request, file: IO[bytes]) -> None:
    table = request.table
    assert table is not None
    winners = request.net.winners(table)
    keys = np.arange(len(winners)) + 1
    if table.ids is not None:
        ids = pl.Series(table.ids[:], dtype=pl.String).cast(pl.Int64, strict=False)
        if ids.has_nulls():
            request.lose("ids that are not whole numbers, so the rows are numbered from 1")
        else:
            keys = ids.to_numpy()
    if (empty := winners < 0).any():
        request.lose(f"rows with no values, so they are left out: {empty.sum():,}")
    places = np.column_stack(np.divmod(winners, request.sheet()[1])) + request.base
    matches = np.column_stack([keys, places])[~empty]
    file.write(_size(request) + f"%{len(matches)}\n".encode() + lines(matches, "\t"))


def _size(request: Request) -> bytes:
    if request.hexagonal:
        request.lose("the kind of grid, so tell the program that reads it that it is hexagonal")
    return "%{} {}\n".format(*request.sheet()).encode()
