"""The growing grid: the rule."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from somsim.plugin import (
    Array,
    Block,
    Layout,
    OnlineLearner,
    Setup,
    scheduled,
    square_layout,
    starting_weights,
    weighted_rate,
)
from somsim_plugins.models.kohonen_rule import KohonenRule

if TYPE_CHECKING:
    from somsim_plugins.models.growing_grid import GrowingGrid


class GrowingGridLearner(OnlineLearner):
    """Learns by Kohonen's rule in rounds. Each but the last ends with a new row or column."""

    cuttable = True

    def __init__(self, options: "GrowingGrid", setup: Setup) -> None:
        assert options.units
        self.options, self._setup, self._units = options, setup, options.units
        self._lattice = lru_cache(1)(_lattice)
        self.seen, self.shape = 0, (2, 2)
        self._start_round(starting_weights("pca", self.layout, setup).reshape(2, 2, -1))

    @property
    def weights(self) -> Array:
        return self.book.weights

    @property
    def layout(self) -> Layout:
        return self._lattice(self.shape)[0]

    @property
    def growing(self) -> bool:
        return len(self.wins) < self._units

    def learn(self, block: Block) -> None:
        while self.seen < min(block.first + len(block), self.length):
            part = block.cut(self.seen - block.first, self.round_ends - block.first)
            masses = self._setup.relative_weights(part) * ~np.isnan(part.signals).all(axis=1)
            rates = self._rate(np.arange(self.seen, self.seen + len(part), dtype=float))
            if part.row_weights is not None:
                rates = weighted_rate(rates, masses)
            sigmas = np.full(len(part), float(self.options.sigma))
            winners = self._lattice(self.shape)[1].apply(self.book, part.signals, rates, sigmas)
            np.add.at(self.wins, winners, masses)
            self.seen += len(part)
            if self.seen == self.round_ends and self.growing:
                self._insert()

    def _insert(self) -> None:
        """Put a line between the unit with most wins and its most different neighbour."""
        weights, edges, busiest = self.weights, self.layout.edges, self.wins.argmax()
        own = edges[(edges == busiest).any(axis=1)]
        low, high = own[np.square(weights[own[:, 0]] - weights[own[:, 1]]).sum(axis=1).argmax()]
        axis = int(high - low == 1)
        after = np.unravel_index(high, self.shape)[axis]
        grid = weights.reshape(*self.shape, -1)
        middle = (grid.take(after - 1, axis) + grid.take(after, axis)) / 2
        self._start_round(np.insert(grid, after, middle, axis))

    def _start_round(self, grid: Array) -> None:
        rows, columns = self.shape = grid.shape[:2]
        self.book = self._setup.codebook(grid.reshape(rows * columns, -1))
        self.wins = np.zeros(rows * columns)
        rounds = []
        while rows * columns < self._units:  # Until it is known, expect the shape to be square.
            rounds.append(rows * columns * self.options.interval)
            rows, columns = min(rows, columns) + 1, max(rows, columns)
        rounds.append(rows * columns * self.options.tuning)
        self.round_ends, self.length = self.seen + rounds[0], self.seen + sum(rounds)

    def _rate(self, signal: Any) -> Any:
        tuning = len(self.wins) * self.options.tuning
        fraction = 0.0 * signal if self.growing else 1 - (self.length - signal) / tuning
        return scheduled(self.options.rate, "exponential", fraction)

    def status(self) -> dict[str, float]:
        return {"rate": self._rate(self.seen), "rows": self.shape[0], "columns": self.shape[1]}


def _lattice(shape: tuple[int, ...]) -> tuple[Layout, KohonenRule]:
    layout = square_layout(shape, (False, False))
    return layout, KohonenRule(layout, "gaussian")
