"""How metrics over all pairs stay affordable: exact up to a size, and from a sample above it."""

import numpy as np

from somsim.plugin import Array, Trial

EXACT_UNITS = 2500
FEWEST_ORIGINS = 100
PAIRS_AT_ONCE = 2**16


def sample(trial: Trial, size: int, count: int, role: str) -> Array:
    """Return `count` different numbers below `size`, or all of them."""
    return np.arange(size) if count >= size else trial.rng(role).choice(size, count, replace=False)


def affordable_origins(targets: int, exact: int) -> int:
    """Return how many origins give about as many pairs as the largest exact case has."""
    return max(exact**2 // targets, FEWEST_ORIGINS)
