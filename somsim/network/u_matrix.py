"""Ultsch's U-matrix: how far each unit's weight lies from its neighbours' weights."""

from typing import TYPE_CHECKING

import numpy as np

from somsim.arrays import Array
from somsim.errors import SomsimError
from somsim.network.layout import Layout

if TYPE_CHECKING:
    from somsim.network.network import Network


def u_matrix(net: "Network", neighbours: int = 8) -> Array:
    """Return each unit's mean distance to its neighbours in the training space; NaN without any."""
    if neighbours not in (4, 8):
        raise SomsimError(f"neighbours: must be 4 or 8, not {neighbours!r}")
    weights = net.scaled_weights
    pairs = _with_diagonals(net.layout) if neighbours == 8 else net.edges
    pieces = np.array_split(pairs, 1 + len(pairs) * weights.shape[1] // 2**20)
    lengths = [np.linalg.norm(weights[p[:, 0]] - weights[p[:, 1]], axis=1) for p in pieces]
    totals = np.bincount(pairs.ravel(), np.concatenate(lengths).repeat(2), len(weights))
    degrees = np.bincount(pairs.ravel(), minlength=len(weights))
    return totals / np.where(degrees > 0, degrees, np.nan)


def _with_diagonals(layout: Layout) -> Array:
    """Return the edges, and on a sheet of squares the diagonals too."""
    grid = layout.grid
    if grid is None or len(grid.shape) != 2 or not grid.square:
        return layout.edges
    units = np.arange(layout.size).reshape(grid.shape)
    below = [np.roll(units, (-1, side), (0, 1)).ravel() for side in (-1, 1)]
    pairs = np.column_stack([np.tile(units.ravel(), 2), np.concatenate(below)])
    diagonals = pairs[(grid.offsets(*pairs.T) == 1).all(axis=1)]
    return Layout(layout.size, np.vstack([layout.edges, diagonals])).edges
