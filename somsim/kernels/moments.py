"""Column statistics of a block of rows, in float64."""

import numpy as np

from somsim.arrays import Array
from somsim.kernels.jit import kernel


@kernel(allocates=False)
def column_moments(values: Array, row_weights: Array, out: Array) -> None:
    """Fill the rows of `out` with each column's mass, mean, summed squared deviation, low, high.

    `row_weights` may be empty, for all ones. Gaps are skipped.
    """
    mass, mean, squares, low, high = out[0], out[1], out[2], out[3], out[4]
    rows, dim = values.shape
    for j in range(dim):
        mass[j], mean[j], squares[j], low[j], high[j] = 0.0, 0.0, 0.0, np.inf, -np.inf
    for i in range(rows):
        weight = row_weights[i] if len(row_weights) else 1.0
        for j in range(dim):
            value = np.float64(values[i, j])
            mass[j] += weight if value == value else 0.0
            mean[j] += weight * value if value == value else 0.0
        for j in range(dim):
            value = np.float64(values[i, j])
            low[j] = value if value < low[j] else low[j]
            high[j] = value if value > high[j] else high[j]
    for j in range(dim):
        # The clamp gives a constant column its exact value, and so a spread of exactly zero.
        mean[j] = min(max(mean[j] / mass[j], low[j]), high[j]) if mass[j] > 0 else 0.0
    for i in range(rows):
        weight = row_weights[i] if len(row_weights) else 1.0
        for j in range(dim):
            deviation = values[i, j] - mean[j]
            squares[j] += weight * deviation * deviation if deviation == deviation else 0.0


@kernel(allocates=False, fastmath={"reassoc", "contract"})
def scatter_times(
    values: Array, row_weights: Array, mean: Array, directions: Array, row: Array, out: Array
) -> None:
    """Add to `out` the rows' scatter matrix about `mean` times each direction. A gap counts as 0.

    `row` is room for one centred row.
    """
    for i in range(len(values)):
        weight = row_weights[i] if len(row_weights) else 1.0
        for j in range(len(row)):
            deviation = values[i, j] - mean[j]
            row[j] = deviation if deviation == deviation else 0.0
        for axis in range(len(directions)):
            along = 0.0
            for j in range(len(row)):
                along += row[j] * directions[axis, j]
            along *= weight
            for j in range(len(row)):
                out[axis, j] += along * row[j]
