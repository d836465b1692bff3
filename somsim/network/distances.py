"""The distance from each row to each unit, for callers that need more than the winner."""

import numpy as np

from somsim.arrays import Array, matrix
from somsim.kernels.distances import squared_distance
from somsim.kernels.jit import kernel
from somsim.kernels.threads import in_order


def squared_distances(signals: Array, weights: Array, threads: int = 1) -> Array:
    """Return a (rows, units) table in which gaps are skipped. A row with no values is NaN."""
    signals, weights = matrix(signals), np.array(weights, np.float64, order="C")
    table, step = np.empty((len(signals), len(weights))), max(1, 2**22 // weights.size)
    parts = [slice(start, start + step) for start in range(0, len(signals), step)]
    list(in_order(lambda part: _all_pairs(signals[part], weights, table[part]), parts, threads))
    table[np.isnan(signals).all(axis=1)] = np.nan
    return table


@kernel(allocates=False)
def _all_pairs(signals: Array, weights: Array, table: Array) -> None:
    for row in range(len(signals)):
        for unit in range(len(weights)):
            table[row, unit] = squared_distance(signals, row, weights, unit)
