"""Lloyd's method, and the two ways in which LBG grows its codebook."""

import math
from abc import abstractmethod
from typing import TYPE_CHECKING

import numpy as np

from somsim.plugin import (
    Array,
    BadOption,
    BatchLearner,
    Layout,
    Pass,
    Rows,
    Setup,
    Sums,
    match,
    square_layout,
)
from somsim_plugins.models.cell_axes import (
    SHARE_OF_THE_WAY,
    centred_scatter,
    power_step,
    random_axes,
)

if TYPE_CHECKING:
    from somsim_plugins.models.lbg import LBG

MAX_PASSES = 300
"""Between two splits."""
OVERSHOOT = 1.7
"""Stepping past the centroid lowers the error for any factor below 2, and converges sooner."""


class Lloyd(BatchLearner):
    """Moves units to their centroids, refills empty cells, and says when the error has settled.

    The weights that it ends on have been measured by a pass, so none of their cells is empty.
    """

    def __init__(self, options: "LBG", setup: Setup) -> None:
        assert options.units and options.tolerance is not None
        self.options, self.units, self._tolerance = options, options.units, options.tolerance
        self.rng = setup.rng("splits")
        self.weights = setup.rows.moments.mean[None].copy()
        self.axes = self._random_axes(1)
        """Each cell's direction of greatest variance, improved by one power step in each pass."""
        self.spreads = np.zeros(1)
        """Each cell's summed squared deviation along its axis."""
        self.counts = np.ones(1)
        self.error, self.passes, self.done = math.inf, 0, False
        self.length = 20 + 2 * self.units.bit_length()

    def ask(self) -> Pass | None:
        return None if self.done else Pass(self.weights, directions=self.axes)

    def learn(self, sums: Sums) -> None:
        error = math.inf if sums.errors is None else float(sums.errors.sum())
        measured = self.weights
        gain, self.error = self.error - error, error
        self.passes += 1
        self.counts, self.weights = sums.counts, sums.means(measured)
        if sums.scatter is not None:
            image = centred_scatter(sums, measured, self.axes)
            self.axes, self.spreads = power_step(image, self.rng)
        if len(measured) <= self.units and (empty := np.flatnonzero(sums.counts == 0)).size:
            self._refill(empty)
        else:
            settled = 0 <= gain <= self._tolerance * error or self.passes >= MAX_PASSES
            self.step(measured, sums, settled)

    @abstractmethod
    def step(self, measured: Array, sums: Sums, settled: bool) -> None:
        """Decide what follows a pass over `measured` that left no wanted cell empty."""

    def widest(self, count: int) -> Array:
        return np.argsort(-self.spreads, kind="stable")[:count]

    def grow(self, parents: Array) -> None:
        """Append a copy of each parent."""
        copies = len(self.weights) + np.arange(len(parents))
        offsets = self._offsets(parents)
        self.keep(np.concatenate([np.arange(len(self.weights)), parents]))
        self._part(parents, copies, offsets)

    def keep(self, units: Array) -> None:
        """Make the codebook these units, and start to converge anew."""
        self.weights, self.axes = self.weights[units], self.axes[units]
        self.spreads, self.counts = self.spreads[units], self.counts[units]
        self.error, self.passes = math.inf, 0

    def nearest_others(self, units: Array) -> Array:
        found = match(Rows(self.weights[units]), self.weights, second=True)
        assert found.runners_up is not None
        return np.where(found.winners == units, found.runners_up, found.winners)

    def _refill(self, empty: Array) -> None:
        if self.passes > 2 * MAX_PASSES and not self.options._exact:
            self.keep(np.flatnonzero(self.counts))
            self.units = len(self.weights)
            return
        if self.passes > 2 * MAX_PASSES:
            raise BadOption(
                "units",
                f"only {len(self.weights) - len(empty):,} cells can be filled, because rows that "
                "differ only in gaps or in their last digits cannot be told apart. Ask for fewer.",
            )
        self.spreads[empty] = -1
        parents = self.widest(min(len(empty), len(self.weights) - len(empty)))
        self._part(parents, empty[: len(parents)], self._along_axes(parents))
        self.error = math.inf

    def _part(self, parents: Array, copies: Array, offsets: tuple[Array, Array]) -> None:
        self.weights[copies] = self.weights[parents] + offsets[1]
        self.weights[parents] += offsets[0]
        self.axes[copies] = self.axes[parents] = self._random_axes(len(parents))

    def _along_axes(self, parents: Array) -> tuple[Array, Array]:
        half = 0.5 * self._deviations(parents) * self.axes[parents]
        return -half, half

    def _offsets(self, parents: Array) -> tuple[Array, Array]:
        """Return how far the parents move, and how far from them the copies start."""
        direction = self.options.direction
        if direction == "variance":
            return self._along_axes(parents)
        if direction in SHARE_OF_THE_WAY and len(self.weights) > 1:
            way = self.weights[self.nearest_others(parents)] - self.weights[parents]
            offsets = way * SHARE_OF_THE_WAY[direction]
        else:
            axes = self._random_axes(len(parents) if direction == "random" else 1)
            offsets = 0.01 * self._deviations(parents).mean() * axes
        return np.zeros(offsets.shape), offsets

    def _deviations(self, units: Array) -> Array:
        return np.sqrt(self.spreads[units] / self.counts[units])[:, None]

    def _random_axes(self, count: int) -> Array:
        return random_axes(self.rng, count, self.weights.shape[1])


class Doubling(Lloyd):
    """Converge, then split every unit: the copy of unit u in split i is unit u + 2**i."""

    def step(self, measured: Array, sums: Sums, settled: bool) -> None:
        size = len(measured)
        if settled and size < self.units:
            self.grow(np.arange(min(size, self.units - size)))
        elif settled:
            self.weights, self.done = measured, True

    @property
    def layout(self) -> Layout:
        size = len(self.weights)
        bits = (size - 1).bit_length()
        if size == 2**bits > 1:
            return square_layout((2,) * bits, (False,) * bits, "hypercube", hamming=True)
        units = np.repeat(np.arange(size), bits)
        return Layout(size, np.column_stack([units, units & ~np.tile(1 << np.arange(bits), size)]))

    def arrays(self) -> dict[str, Array]:
        return {"tree_counts": self.counts}


class Ranked(Lloyd):
    """Split the widest cells a share at a time, converge, then breathe.

    A breath adds a few units in the widest cells and takes the least useful away again. It is
    kept if the error fell; if not, the next is shallower.
    """

    def __init__(self, options: "LBG", setup: Setup) -> None:
        super().__init__(options, setup)
        self.breaths = (options.relocations or 0) if self.units > 1 else 0
        self.depth = max(3, self.units // 16)
        self.best, self.least_error = self.weights, math.inf
        self.length += 10 * self.breaths

    def ask(self) -> Pass | None:
        if self.done:
            return None
        if len(self.weights) < self.units:
            return Pass(self.weights, errors=False, directions=self.axes)
        if len(self.weights) > self.units:
            return Pass(self.weights, errors=False, utility=self.passes >= 2)
        # Cells change little once they converge, so their axes can rest until one is empty.
        resting = self.passes >= 2 and self.counts.all()
        return Pass(self.weights, directions=None if resting else self.axes)

    def step(self, measured: Array, sums: Sums, settled: bool) -> None:
        size = len(measured)
        if size < self.units:
            if self.passes >= 2:
                # Few cells would all be split sooner or later, so ranking them gains nothing.
                splits = max(-(-size // 4), min(size, self.units // 8))
                self.grow(self.widest(min(splits, self.units - size)))
        elif size > self.units:
            if sums.utility is not None:
                self._breathe_out(sums.utility)
        elif settled:
            self._breathe_in(measured)
        elif self.passes > 1:
            self.weights = measured + OVERSHOOT * (self.weights - measured)

    def _breathe_in(self, measured: Array) -> None:
        if self.error >= self.least_error * (1 - self._tolerance):
            self.depth = self.depth * 2 // 3
        if self.error < self.least_error:
            self.best, self.least_error = measured, self.error
        depth = min(self.depth, self.units)
        if self.breaths and depth:
            self.breaths -= 1
            self.grow(self.widest(depth))
        else:
            self.weights, self.done = self.best, True

    def _breathe_out(self, utility: Array) -> None:
        # Two units that stand in for each other both look useless, so only one of them may go.
        surplus = len(utility) - self.units
        candidates = np.argsort(utility, kind="stable")[: 2 * surplus]
        kept, protected = np.ones(len(utility), bool), set()
        for unit, other in zip(candidates, self.nearest_others(candidates), strict=True):
            if surplus and unit not in protected:
                kept[unit], surplus = False, surplus - 1
                protected.add(other)
        self.keep(np.flatnonzero(kept))
