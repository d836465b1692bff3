"""The frame in which float32 can stand in for float64: centred on a codebook, and rescaled."""

from typing import NamedTuple

import numpy as np

from somsim.arrays import Array
from somsim.kernels.batches import GROUP
from somsim.kernels.jit import kernel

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
    """The largest |w|."""
    everyone: Array
    """The list of all units, filled up to whole groups."""


def frame(weights: Array) -> Frame:
    units, dim = weights.shape
    centre, norms = np.empty(dim), np.zeros((2, units), np.float32)
    terms = np.empty((units, 2 * dim), np.float32)
    scale, radius = _fill_frame(weights, centre, terms, norms)
    return Frame(weights, centre, scale, terms, norms, radius, np.arange(units + GROUP) % units)


@kernel(allocates=False, fastmath={"reassoc", "nsz"})
def _fill_frame(weights: Array, centre: Array, terms: Array, norms: Array) -> tuple[float, float]:
    units, dim = weights.shape
    for j in range(dim):
        centre[j] = 0.0
    for unit in range(units):
        for j in range(dim):
            centre[j] += weights[unit, j] * (1 / units)
    spread = 0.0
    for unit in range(units):
        for j in range(dim):
            spread += abs(weights[unit, j] - centre[j])
    scale = 2.0**20 * units / spread if 1e-290 < spread < 1e300 else 1.0
    largest = 0.0
    for unit in range(units):
        norm = 0.0
        for j in range(dim):
            weight = (weights[unit, j] - centre[j]) * scale
            terms[unit, j], terms[unit, np.uintp(dim + j)] = -2 * weight, weight * weight
            norm += weight * weight
        norms[0, unit] = norm
        largest = norm if not norm <= largest else largest
    return scale, np.sqrt(largest)
