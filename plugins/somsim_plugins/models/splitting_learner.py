"""Andrew's rule, and where a split puts the copies."""

from typing import TYPE_CHECKING

import numpy as np

from somsim.plugin import Array, BatchLearner, Layout, Pass, Setup, Split, Sums, scheduled, smooth
from somsim_plugins.models.cell_axes import (
    SHARE_OF_THE_WAY,
    centred_scatter,
    power_step,
    random_axes,
)

if TYPE_CHECKING:
    from somsim_plugins.models.splitting import Splitting

SIGNALS_PER_UNIT = 32
SMALLEST_BATCH = 2048
SMALL_OFFSET = 0.1
"""As a share of the root mean squared distance from a signal to its winner."""


class SplittingLearner(BatchLearner):
    """A batch moves each unit toward the mean of the signals that it and its neighbours won."""

    def __init__(self, options: "Splitting", setup: Setup) -> None:
        assert options.final_batches
        self.options, self.rng, moments = options, setup.rng("splits"), setup.rows.moments
        self._rows = None if setup.generated else setup.rows.count
        self._splits = list(options.topology.splits()) if options.splits else []
        self._growth = options.interval * len(self._splits)
        first = Layout(1) if self._splits else options.topology.layout()
        self._layouts = [first, *(split.layout for split in self._splits)]
        self.length, self.batches = self._growth + options.final_batches, 0
        spread = 0.01 * (moments.high - moments.low)
        self.weights = moments.mean + spread * self.rng.uniform(-1, 1, (first.size, setup.dim))
        self.axes = random_axes(self.rng, 1, setup.dim)
        """The direction of greatest variance: of each cell, or one for all cells together."""

    @property
    def stage(self) -> int:
        """The number of splits so far."""
        return min(self.batches // self.options.interval, len(self._splits))

    @property
    def layout(self) -> Layout:
        return self._layouts[self.stage]

    def status(self) -> dict[str, float]:
        options, last = self.options, self.length - 1
        restart = self.stage * options.interval if options.rate == "restarting" else 0
        fraction = max(self.batches - self._growth, 0) / max(last - self._growth, 1)
        shape = "exponential" if min(options.interaction) else "linear"
        return {
            "rate": 1.0 if options.rate == "full" else 2 / (3 + self.batches - restart),
            "interaction": scheduled(
                options.interaction, shape, fraction if self.batches < last else 1
            ),
        }

    def ask(self) -> Pass | None:
        if self.batches == self.length:
            return None
        axes = self.axes if self._needs_axes() else None
        return Pass(self.weights, self._batch(), errors=self._split_is_due(), directions=axes)

    def learn(self, sums: Sums) -> None:
        now, measured = self.status(), self.weights
        both = np.hstack([sums.sums, sums.observed])
        if now["interaction"]:
            around = smooth(self.layout, "bubble", 1.5 if self.options.neighbours == 8 else 1, both)
            both += now["interaction"] * (around - both)
        pull, mass = np.hsplit(both, [measured.shape[1]])
        means = np.divide(pull, mass, out=measured.copy(), where=mass > 0)
        self.weights = measured + now["rate"] * (means - measured)
        if sums.scatter is not None:
            self._follow_axes(sums, measured)
        if self._split_is_due():
            assert sums.errors is not None
            self._split(
                self._splits[self.stage], np.sqrt(sums.errors.sum() / (sums.counts.sum() or 1))
            )
        self.batches += 1

    def _batch(self) -> int | None:
        """Return the signals in the next batch; None for all rows."""
        if self.options.batch:
            return self.options.batch
        wanted = max(SIGNALS_PER_UNIT * len(self.weights), SMALLEST_BATCH)
        if self._rows and (2 * wanted >= self._rows or self.batches >= self.length - 3):
            return None
        return wanted

    def _split_is_due(self) -> bool:
        return self.batches < self._growth and (self.batches + 1) % self.options.interval == 0

    def _needs_axes(self) -> bool:
        direction = self.options.direction
        if self.batches >= self._growth or direction in ("random", "common"):
            return False
        split = self._splits[self.stage]
        return direction == "variance" or not _flanked(split)

    def _follow_axes(self, sums: Sums, measured: Array) -> None:
        assert sums.scatter is not None
        drift = sums.sums - sums.observed * measured
        image = centred_scatter(sums.scatter, drift, sums.counts, self.axes)
        if self.options.direction != "variance":
            image = image.sum(axis=0, keepdims=True)
        self.axes, _ = power_step(image, self.rng)

    def _split(self, split: Split, radius: float) -> None:
        offsets = self._offsets(split, radius)
        copies = np.ones(len(split.parents), bool)
        copies[np.unique(split.parents, return_index=True)[1]] = False
        self.weights = self.weights[split.parents]
        self.weights[copies] += offsets[split.parents[copies]]
        count = len(self.weights) if self.options.direction == "variance" else 1
        self.axes = random_axes(self.rng, count, self.weights.shape[1])

    def _offsets(self, split: Split, radius: float) -> Array:
        """Return for each old unit how far from it a copy would start."""
        direction, (size, dim) = self.options.direction, self.weights.shape
        if direction in ("random", "common"):
            axes = random_axes(self.rng, size if direction == "random" else 1, dim)
            return np.broadcast_to(SMALL_OFFSET * radius * axes, (size, dim))
        if _flanked(split):
            way = self._way_ahead(split)
        else:
            way = np.tile(radius * self.axes[0], (size, 1))
            if split.ahead is not None:
                # In a loop of two, the copies go to opposite sides, or the loop would be twisted.
                way[split.ahead < np.arange(size)] *= -1
        if direction != "variance":
            return SHARE_OF_THE_WAY[direction] * way
        # An axis has two ends; the one that points ahead keeps the map in order.
        signs = np.where((self.axes * way).sum(axis=1, keepdims=True) < 0, -1, 1)
        return SMALL_OFFSET * radius * signs * self.axes

    def _way_ahead(self, split: Split) -> Array:
        """Return the step to the next unit; at an open end, half the last step once more."""
        assert split.ahead is not None and split.behind is not None
        weights, inner = self.weights, split.ahead[:, None] >= 0
        return np.where(
            inner, weights[split.ahead] - weights, (weights - weights[split.behind]) / 2
        )


def _flanked(split: Split) -> bool:
    """Tell whether the units along the axis give a copy its direction."""
    return split.ahead is not None and not np.array_equal(split.ahead, split.behind)
