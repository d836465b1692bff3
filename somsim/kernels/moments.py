"""Column statistics of a block of rows, in float64 and eight columns at a time.

`row_weights` may be empty, for all ones. Outputs have their columns filled up to whole octets.
"""

from typing import Any

import numpy as np

from somsim.arrays import Array
from somsim.kernels.jit import inlined, kernel
from somsim.kernels.vectors import maximum, minimum, multiply_add, store
from somsim.kernels.wide import (
    OCTET,
    entry,
    load_last,
    load_octet,
    octet_total,
    prefetch,
    splat_octet,
    unless_gap,
)

# So many rows stay in the cache while their columns are gone through.
_ROWS = 16


@inlined
def _columns(values: Array, row: int, j: int) -> Any:
    """Load eight columns from `j` on. Those past the row's end hold anything."""
    at = row * values.shape[1] + j
    return (
        load_octet(values, at) if at + OCTET <= values.size else load_last(values, at, values.size)
    )


@kernel(allocates=False)
def column_moments(values: Array, row_weights: Array, out: Array) -> None:
    """Fill the rows of `out` with each column's mass, mean, summed squared deviation, low, high.

    It starts as zeros. Gaps are skipped.
    """
    (rows, dim), width = values.shape, out.shape[1]
    for j in range(width):
        out[3, j], out[4, j] = np.inf, -np.inf
    for first in range(0, rows, _ROWS):
        for j in range(0, width, OCTET):
            mass, total = load_octet(out, j), load_octet(out, width + j)
            low, high = load_octet(out, 3 * width + j), load_octet(out, 4 * width + j)
            for row in range(first, min(first + _ROWS, rows)):
                weight = splat_octet(entry(row_weights, row) if len(row_weights) else 1.0)
                prefetch(values, (row + _ROWS) * dim + j)
                x = _columns(values, row, j)
                mass, total = mass + unless_gap(x, weight), total + unless_gap(x, weight * x)
                low, high = minimum(x, low), maximum(x, high)
            store(out, j, mass)
            store(out, width + j, total)
            store(out, 3 * width + j, low)
            store(out, 4 * width + j, high)
    for j in range(width):
        # The clamp gives a constant column its exact value, and so a spread of exactly zero.
        out[1, j] = min(max(out[1, j] / out[0, j], out[3, j]), out[4, j]) if out[0, j] > 0 else 0.0
    for first in range(0, rows, _ROWS):
        for j in range(0, width, OCTET):
            mean, squares = load_octet(out, width + j), load_octet(out, 2 * width + j)
            for row in range(first, min(first + _ROWS, rows)):
                weight = splat_octet(entry(row_weights, row) if len(row_weights) else 1.0)
                prefetch(values, (row + _ROWS) * dim + j)
                step = _columns(values, row, j) - mean
                squares = squares + unless_gap(step, weight * step * step)
            store(out, 2 * width + j, squares)


@kernel(allocates=False)
def scatter_times(
    values: Array, row_weights: Array, mean: Array, directions: Array, centred: Array, out: Array
) -> None:
    """Add to `out` the rows' scatter matrix about `mean` times each direction. A gap counts as 0.

    `mean` is filled up with NaN. `centred` is room for four rows, which share their loads.
    Without directions, `out` gets the scatter matrix itself.
    """
    rows, width, zero = len(values), len(mean), splat_octet(0.0)
    for first in range(0, rows, 4):
        for place in range(4):
            row = min(first + place, rows - 1)
            weight = entry(row_weights, row) if len(row_weights) else 1.0
            root = splat_octet(np.sqrt(weight) if first + place < rows else 0.0)
            for j in range(0, width, OCTET):
                step = _columns(values, row, j) - load_octet(mean, j)
                store(centred, place * width + j, unless_gap(step, step * root))
        for axis in range(len(out)):
            if len(directions):
                a = b = c = d = zero
                for j in range(0, width, OCTET):
                    along = load_octet(directions, axis * width + j)
                    a = multiply_add(along, load_octet(centred, j), a)
                    b = multiply_add(along, load_octet(centred, width + j), b)
                    c = multiply_add(along, load_octet(centred, 2 * width + j), c)
                    d = multiply_add(along, load_octet(centred, 3 * width + j), d)
                a, b = splat_octet(octet_total(a)), splat_octet(octet_total(b))
                c, d = splat_octet(octet_total(c)), splat_octet(octet_total(d))
            else:
                a, b = splat_octet(centred[0, axis]), splat_octet(centred[1, axis])
                c, d = splat_octet(centred[2, axis]), splat_octet(centred[3, axis])
            for j in range(0, width, OCTET):
                total = multiply_add(a, load_octet(centred, j), load_octet(out, axis * width + j))
                total = multiply_add(b, load_octet(centred, width + j), total)
                total = multiply_add(c, load_octet(centred, 2 * width + j), total)
                total = multiply_add(d, load_octet(centred, 3 * width + j), total)
                store(out, axis * width + j, total)
