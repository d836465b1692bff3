"""Kohonen's map, trained signal by signal."""

from typing import TYPE_CHECKING

from somsim.plugin import (
    Array,
    Block,
    Layout,
    OnlineLearner,
    Setup,
    scheduled,
    scheduled_steps,
    weighted_rate,
)
from somsim_plugins.models.kohonen_rule import KohonenRule

if TYPE_CHECKING:
    from somsim_plugins.models.kfm import KFM


class OnlineKFM(OnlineLearner):
    """Each signal moves every unit toward it by rate * h(unit, winner) of the way."""

    cuttable = True

    def __init__(self, options: "KFM", layout: Layout, weights: Array, setup: Setup) -> None:
        assert options.signals and options.rate and options.sigma
        self.options, self._layout, self._setup = options, layout, setup
        self._ends = {"rate": options.rate, "sigma": options.sigma}
        self._rule = KohonenRule(layout, options.neighbourhood)
        self.book = setup.codebook(weights)
        self.length, self.seen = options.signals, 0

    @property
    def weights(self) -> Array:
        return self.book.weights

    @property
    def layout(self) -> Layout:
        return self._layout

    def learn(self, block: Block) -> None:
        steps = self.options.schedule, self.seen, self.seen + len(block), self.length
        rates, sigmas = (scheduled_steps(ends, *steps) for ends in self._ends.values())
        if block.row_weights is not None:
            rates = weighted_rate(rates, self._setup.relative_weights(block))
        self._rule.apply(self.book, block.signals, rates, sigmas)
        self.seen += len(block)

    def status(self) -> dict[str, float]:
        schedule, fraction = self.options.schedule, self.seen / self.length
        return {name: scheduled(ends, schedule, fraction) for name, ends in self._ends.items()}
