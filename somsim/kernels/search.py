"""The exact bulk winner search: which strategy serves, and what all of them promise."""

from typing import NamedTuple

import numpy as np

from somsim.arrays import Array
from somsim.errors import SomsimError
from somsim.kernels.sweep import frame, sweep_all


class Match(NamedTuple):
    """For each signal its winner and the squared distance to it, and on request the runner-up.

    A signal with no values has the winner -1 and a NaN error, as has a missing runner-up.
    """

    winners: Array
    errors: Array
    runners_up: Array | None = None
    runner_up_errors: Array | None = None


class Search:
    """A codebook made ready for signals. Threads may share it."""

    def __init__(self, weights: Array, rows: int, dim: int) -> None:
        self.weights = np.require(weights, np.float64, "CWE")
        if self.weights.shape[1:] != (dim,) or not len(self.weights):
            raise SomsimError(
                f"the weights must have the shape (units, {dim}), as the signals have {dim} "
                f"columns, not {self.weights.shape}"
            )
        self._frame = frame(self.weights)
        if not self._frame.radius < np.inf and not np.isfinite(self.weights).all():
            raise SomsimError("the weights must be finite numbers, without gaps")

    def __call__(self, signals: Array, second: bool = False) -> tuple[Array, Array]:
        """Return the winners and errors of signals as `matrix` returns them, a row for a place."""
        shape = (1 + second, len(signals))
        units, errors = np.full(shape, -1), np.full(shape, np.nan)
        numbers = np.arange(max(len(signals), len(self.weights)))
        sweep_all(signals, self._frame, numbers, units, errors)
        if (errors[0] == np.inf).any() and np.isinf(signals).any():
            raise SomsimError(
                "the data holds an infinite value. Replace it, or make it a gap (NaN)"
            )
        return units, errors
