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
FEWEST_SIGNALS = 2048
MOST_VALUES = 2**24
POLISHING_BATCHES = 3
"""The last batches are larger, since no later one evens out their noise."""
SMALL_OFFSET = 0.15
"""In standard deviations of a cell."""


class SplittingLearner(BatchLearner):
    """A batch moves each unit toward the mean of the signals that it and its neighbours won."""

    def __init__(self, options: "Splitting", setup: Setup) -> None:
        self.options, self.rng, moments = options, setup.rng("splits"), setup.rows.moments
        self._rows = None if setup.generated else setup.rows.count
        self._shuffled = setup.shuffled
        self._splits = list(options.topology.splits()) if options.splits else []
        self._growth = options.interval * len(self._splits)
        first = Layout(1) if self._splits else options.topology.layout()
        self._layouts = [first, *(split.layout for split in self._splits)]
        self.length, self.batches = self._growth + options.final_batches, 0
        spread = 0.01 * (moments.high - moments.low)
        self.weights = moments.mean + spread * self.rng.uniform(-1, 1, (first.size, setup.dim))
        self._draw_axes()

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
        fraction = 1.0
        if self.batches < last:
            fraction = max(self.batches - self._growth, 0) / max(last - self._growth, 1)
        schedule = "exponential" if min(options.interaction) else "linear"
        return {
            "rate": 1.0 if options.rate == "full" else 2 / (3 + self.batches - restart),
            "interaction": scheduled(options.interaction, schedule, fraction),  # type: ignore[arg-type]
        }

    def ask(self) -> Pass | None:
        if self.batches == self.length:
            return None
        axes = self.axes if self._needs_axes() else None
        return Pass(self.weights, self._batch(), errors=self._split_is_due(), directions=axes)

    def learn(self, sums: Sums) -> None:
        if sums.scatter is not None:
            self._follow_axes(sums)
        self._move(sums, **self.status())
        if self._split_is_due():
            self._split(self._splits[self.stage], sums)
        self.batches += 1

    def _move(self, sums: Sums, rate: float, interaction: float) -> None:
        both = np.hstack([sums.sums, sums.observed])
        if interaction:
            reach = 1.5 if self.options.neighbours == 8 else 1
            both += interaction * (smooth(self.layout, "bubble", reach, both) - both)
        pull, mass = np.hsplit(both, [self.weights.shape[1]])
        means = np.divide(pull, mass, out=self.weights.copy(), where=mass > 0)
        self.weights = means if rate == 1 else self.weights + rate * (means - self.weights)

    def _batch(self) -> int | None:
        """Return the number of signals in the next batch; None for all rows."""
        if self.options.batch:
            return self.options.batch
        size, dim = self.weights.shape
        polishing = self.batches >= self.length - POLISHING_BATCHES
        wanted = max(SIGNALS_PER_UNIT * size, FEWEST_SIGNALS) * (4 if polishing else 1)
        if self._rows and (polishing or 2 * wanted >= self._rows or not self._shuffled):
            return None
        return min(wanted, max(MOST_VALUES // dim, 4 * size))

    def _split_is_due(self) -> bool:
        return self.batches < self._growth and (self.batches + 1) % self.options.interval == 0

    def _needs_axes(self) -> bool:
        direction = self.options.direction
        if self.batches >= self._growth or direction in ("random", "common"):
            return False
        return direction == "variance" or not _flanked(self._splits[self.stage])

    def _draw_axes(self) -> None:
        """Start each cell's axis anew, or the one that all cells share."""
        size, dim = self.weights.shape
        count = size if self.options.direction in ("variance", "random") else 1
        self.axes, self.spreads = random_axes(self.rng, count, dim), np.zeros(count)

    def _follow_axes(self, sums: Sums) -> None:
        """Turn the axes toward the direction of greatest variance."""
        image = centred_scatter(sums, self.weights, self.axes)
        self.axes, self.spreads = power_step(self._per_axis(image), self.rng)

    def _per_axis(self, values: Array) -> Array:
        return values.sum(axis=0, keepdims=True) if len(self.axes) == 1 else values

    def _split(self, split: Split, sums: Sums) -> None:
        offsets = np.broadcast_to(self._offsets(split, sums), self.weights.shape)
        copies = np.ones(len(split.parents), bool)
        copies[np.unique(split.parents, return_index=True)[1]] = False
        self.weights = self.weights[split.parents]
        self.weights[copies] += offsets[split.parents[copies]]
        self._draw_axes()

    def _offsets(self, split: Split, sums: Sums) -> Array:
        """Return for each old unit how far from it a copy would start."""
        assert sums.errors is not None
        direction, (size, dim) = self.options.direction, self.weights.shape
        if direction in ("random", "common"):
            return SMALL_OFFSET * self._along_axes(self._per_axis(sums.errors) / dim, sums)
        steps = self._along_axes(self.spreads, sums)
        way = self._way_ahead(split) if _flanked(split) else np.tile(steps[0], (size, 1))
        if split.ahead is not None and not _flanked(split):
            # In a loop of two the copies go to opposite sides, or the loop would be twisted.
            way[split.ahead < np.arange(size)] *= -1
        if direction != "variance":
            return SHARE_OF_THE_WAY[direction] * way
        # An axis has two ends; the one that points ahead keeps the map in order.
        backward = (self.axes * way).sum(axis=1, keepdims=True) < 0
        return SMALL_OFFSET * np.where(backward, -steps, steps)

    def _along_axes(self, spreads: Array, sums: Sums) -> Array:
        """Return one standard deviation along each axis; the mean one if its cell shows none."""
        variances = np.full(len(spreads), spreads.sum() / (sums.counts.sum() or 1))
        np.divide(spreads, self._per_axis(sums.counts), out=variances, where=spreads > 0)
        return np.sqrt(variances)[:, None] * self.axes

    def _way_ahead(self, split: Split) -> Array:
        """Return the step to the next unit; at an open end, half the last step once more."""
        assert split.ahead is not None and split.behind is not None
        ahead = self.weights[split.ahead] - self.weights
        behind = self.weights[split.behind] - self.weights
        return np.where(split.ahead[:, None] >= 0, ahead, -behind / 2)


def _flanked(split: Split) -> bool:
    """Tell whether the units along the axis give a copy its direction."""
    return split.ahead is not None and bool((split.ahead != split.behind).any())
