"""The exact bulk winner search: which strategy serves which signals.

Every strategy gives the winners and errors of a brute-force search in float64, bit for bit, so
the choice among them may depend on anything, even on how threads happened to run.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from somsim.arrays import Array, matrix
from somsim.errors import SomsimError
from somsim.kernels.cells import MOST_COLUMNS, CellGrid, cells_for, look_up
from somsim.kernels.distances import measure_all
from somsim.kernels.frame import frame
from somsim.kernels.pivots import Pivots, pivot_and_sweep, pivots
from somsim.kernels.projection import Projection, projection
from somsim.kernels.pruning import prune_and_sweep
from somsim.kernels.sweep import room_for, sweep
from somsim.kernels.threads import in_order
from somsim.kernels.wide import BATCH
from somsim.kernels.workspace import kept

FEW_ROWS = 4
"""So many rows are measured sooner than a codebook is made ready."""
WORTH_A_THREAD = 15_000_000
"""Work, counted as rows x units x (columns + 3), of which a core sweeps 50 million in 1 ms."""
WORTH_AN_INDEX = 30_000_000
"""Smaller searches neither build an index nor wait for its kernels to compile."""


class Match(NamedTuple):
    """For each signal its winner and the squared distance to it, and on request the runner-up.

    A signal with no values has the winner -1 and a NaN error, as has a missing runner-up.
    """

    winners: Array
    errors: Array
    runners_up: Array | None = None
    runner_up_errors: Array | None = None


class Search:
    """A codebook made ready for so many rows in all. Threads may share it."""

    def __init__(
        self, weights: Array, rows: int, dim: int, second: bool, measure: bool, threads: int = 1
    ) -> None:
        self.weights = weights = np.require(weights, np.float64, ["C", "W", "E"])
        if weights.shape[1:] != (dim,) or not len(weights):
            raise SomsimError(
                f"the signals have {dim} columns, so the weights must have the shape "
                f"(units, {dim}) with at least one unit, not {weights.shape}"
            )
        self.second, self.measure = second, measure
        self._rows, self._threads, self._row_work = rows, threads, len(weights) * (dim + 3)
        self._direct = rows <= FEW_ROWS
        if not self._direct:
            self._frame = frame(weights)
            self._direct = not self._frame.radius < 2.0**60
        if self._direct:
            if not np.isfinite(weights).all():
                raise SomsimError("the weights must be finite numbers, without gaps")
            return
        indexed = rows * self._row_work >= WORTH_AN_INDEX and self._frame.radius < 2.0**48
        self._looks_up = indexed and not second and dim <= MOST_COLUMNS and self._cells_pay()
        self._prunes = indexed and self._pruning_pays()
        self._identity = object()
        self._onto: Projection | None = None
        self._around: Pivots | None = None
        if self._prunes and not self._looks_up:
            self._onto = projection(self._frame)

    def __call__(self, signals: Array) -> tuple[Array, Array]:
        """Return winners and errors for signals as `matrix` makes them, with a row for a place.

        Without `measure`, the errors have no columns.
        """
        if self._direct:
            return self._measure_all(signals)
        # A table of few leaves would leave threads idle.
        share = len(signals) / self._rows
        wanted = self._threads if share == 1 else math.ceil(1.6 * self._threads * share)
        parts = min(wanted, len(signals) * self._row_work // WORTH_A_THREAD)
        if parts < 2 or self._threads == 1:
            return self._search(signals)
        found = in_order(self._search, np.array_split(signals, parts), self._threads)
        units, errors = map(np.hstack, zip(*found, strict=True))
        return units, errors

    def _cells_pay(self) -> bool:
        return len(self.weights) >= 48 * self.weights.shape[1] and self._rows >= 2048

    def _pruning_pays(self) -> bool:
        """Tell whether the units are many, and far nearer to their neighbours than to the rest."""
        units, dim = self.weights.shape
        if self._row_work < 3000 + 90 * dim or self._rows < 512:
            return False
        some = np.arange(BATCH) * units // BATCH
        places, errors = np.empty((2, BATCH), np.int64), np.empty((2, BATCH))
        self._sweep(matrix(self.weights[some]), places, errors)
        spread = self._frame.norms[0, some] / self._frame.scale / self._frame.scale
        return bool(np.sort(errors[1])[BATCH // 4] < 0.15 * spread.mean())

    def _search(self, signals: Array) -> tuple[Array, Array]:
        units, errors = self._places_for(signals)
        if self._looks_up and (cells := self._own_cells(signals)):
            left = np.empty(len(signals), np.int64)
            centre = np.empty(signals.shape[1])
            left = left[: look_up(signals, self.weights, cells, centre, units, errors, left)]
            if len(left):
                if len(left) > len(signals) / 2:
                    self._looks_up = False
                found = self._prune(matrix(signals[left]), *self._places_for(left))
                units[:, left] = found[0]
                if self.measure:
                    errors[:, left] = found[1]
            return units, errors
        return self._prune(signals, units, errors)

    def _places_for(self, signals: Array) -> tuple[Array, Array]:
        places, rows = 1 + self.second, len(signals)
        return np.empty((places, rows), np.int64), np.empty((places, rows * self.measure))

    def _own_cells(self, signals: Array) -> CellGrid | None:
        """Return this thread's grid. It fills as it is used, so threads cannot share one."""
        units = len(self.weights)
        count = min(8 * units, max(self._rows // 16, units // 2))
        return kept("cells", self._identity, partial(cells_for, signals, self.weights, count))

    def _prune(self, signals: Array, units: Array, errors: Array) -> tuple[Array, Array]:
        if self._prunes and len(signals) >= 256:
            self._onto = self._onto or projection(self._frame)
            infinite, pairs, left = prune_and_sweep(signals, self._frame, self._onto, units, errors)
            if len(left) >= 256:
                self._around = self._around or pivots(self._frame)
                more = pivot_and_sweep(signals, left, self._frame, self._around, units, errors)
                infinite, pairs = infinite + more[0], pairs + more[1]
            elif len(left):
                infinite += self._sweep(signals, units, errors, left)
            if pairs > 0.7 * len(signals) * len(self.weights):
                self._prunes = False
        else:
            infinite = self._sweep(signals, units, errors)
        if infinite:
            _refuse_infinite(signals)
        return units, errors

    def _sweep(self, signals: Array, units: Array, errors: Array, rows: Array | None = None) -> int:
        rows, count = np.arange(len(signals)) if rows is None else rows, len(self.weights)
        room = room_for(*self.weights.shape)
        return sweep(signals, rows, self._frame, self._frame.everyone, count, room, units, errors)

    def _measure_all(self, signals: Array) -> tuple[Array, Array]:
        _refuse_infinite(signals)
        units, errors = np.full(2 * len(signals), -1), np.full(2 * len(signals), np.nan)
        measure_all(signals, self.weights, units, errors)
        units, errors = (found.reshape(-1, 2).T[: 1 + self.second] for found in (units, errors))
        return units.copy(), errors[:, : len(signals) * self.measure].copy()


def _refuse_infinite(signals: Array) -> None:
    if np.isinf(signals).any():
        raise SomsimError("the data holds an infinite value. Replace it, or make it a gap (NaN)")
