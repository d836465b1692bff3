"""The frame in which float32 can stand in for float64: centred on a codebook, and rescaled."""

from functools import partial
from typing import NamedTuple

import numpy as np

from somsim.arrays import Array
from somsim.kernels.batches import GROUP
from somsim.kernels.jit import kernel, subroutine

ROUNDING = 2.0**-24
UNDERFLOW = 2.0**-100
"""Covers what float32 loses near zero. Weights are scaled to about 2**20, far above it."""


class Frame(NamedTuple):
    """A codebook, centred and scaled so that float32 serves data of any offset and size."""

    weights: Array
    """(units, dim), as they were given."""
    centre: Array
    scale: float
    terms: Array
    """(units, 2 dim): -2 w, and then w^2, which a signal with gaps needs."""
    norms: Array
    """(2, units): |w|^2, and zeros for a signal with gaps."""
    radius: float
    """The largest |w|. It is huge or NaN if the weights have no such frame."""
    everyone: Array
    """The list of all units, filled up to whole groups."""


def frame(weights: Array) -> Frame:
    units, dim = weights.shape
    centres, norms = np.zeros((2, dim)), np.zeros((2, units), np.float32)
    terms = np.empty((units, 2 * dim), np.float32)
    everyone = np.zeros(units + GROUP, np.int64)
    scale, radius = _fill_frame(weights, centres, terms, norms, everyone)
    return Frame(weights, centres[1], scale, terms, norms, radius, everyone)


def spread_over(units: int, count: int) -> Array:
    """Pick some units. Steps of the golden ratio spread them over a map of any width."""
    return (np.arange(min(units, count)) * 0.6180339887 % 1 * units).astype(int)


@partial(subroutine, fastmath={"reassoc", "nsz"})
def _apart(weights: Array, unit: int, centre: Array) -> float:
    apart = 0.0
    for j in range(len(centre)):
        apart += abs(weights[unit, j] - centre[j])
    return apart


@kernel(allocates=False, fastmath={"reassoc", "nsz"})
def _fill_frame(
    weights: Array, centres: Array, terms: Array, norms: Array, everyone: Array
) -> tuple[float, float]:
    (units, dim), mean, centre = weights.shape, centres[0], centres[1]
    for unit in range(units):
        for j in range(dim):
            mean[j] += weights[unit, j] * (1 / units)
    spread, near = 0.0, 0
    for unit in range(units):
        spread += _apart(weights, unit, mean) / units
    # An outlier would drag the mean away, and so cost all other units their precision.
    for unit in range(units):
        if _apart(weights, unit, mean) <= 3 * spread:
            near += 1
            for j in range(dim):
                centre[j] += weights[unit, j]
    for j in range(dim):
        centre[j] /= near
    scale = 2.0**20 / spread if 1e-290 < spread < 1e300 else 1.0
    largest = 0.0
    for unit in range(units):
        norm = 0.0
        for j in range(dim):
            weight = (weights[unit, j] - centre[j]) * scale
            terms[unit, j], terms[unit, np.uintp(dim + j)] = -2 * weight, weight * weight
            norm += weight * weight
        norms[0, unit], everyone[unit] = norm, unit
        largest = norm if not norm <= largest else largest
    return scale, np.sqrt(largest)
