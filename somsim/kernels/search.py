"""The exact bulk winner search."""

from typing import NamedTuple

import numpy as np

from somsim.arrays import Array
from somsim.kernels.jit import kernel


class Match(NamedTuple):
    """For each signal its winner and the squared distance to it, and on request the runner-up.

    A signal with no values has the winner -1 and a NaN error, as has a missing runner-up.
    """

    winners: Array
    errors: Array
    runners_up: Array | None = None
    runner_up_errors: Array | None = None


def search(signals: Array, weights: Array, second: bool = False) -> Match:
    """Match a block of signals, as `matrix` returns it, against float64 weights."""
    units = np.empty((2, len(signals)), np.int64)
    errors = np.empty((2, len(signals)))
    _brute_force(signals, weights, units, errors)
    return Match(units[0], errors[0], *((units[1], errors[1]) if second else ()))


@kernel(allocates=False)
def _brute_force(signals: Array, weights: Array, units: Array, errors: Array) -> None:
    for i in range(len(signals)):
        first, second, least, next_least = -1, -1, np.inf, np.inf
        for unit in range(len(weights)):
            error, seen = 0.0, False
            for j in range(signals.shape[1]):
                step = signals[i, j] - weights[unit, j]
                if step == step:
                    error, seen = error + step * step, True
            if seen and error < least:
                first, second, least, next_least = unit, first, error, least
            elif seen and error < next_least:
                second, next_least = unit, error
        units[0, i], errors[0, i] = first, least if first >= 0 else np.nan
        units[1, i], errors[1, i] = second, next_least if second >= 0 else np.nan
