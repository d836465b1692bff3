"""Kohonen's online rule."""

from typing import TYPE_CHECKING

import numpy as np

from somsim.plugin import Array, Block, Layout, OnlineLearner, Setup, scheduled

if TYPE_CHECKING:
    from somsim_plugins.models.kfm import KFM


class OnlineKFM(OnlineLearner):
    """Each signal moves every unit toward it by rate * h(unit, winner) of the way."""

    cuttable = True

    def __init__(self, options: "KFM", layout: Layout, weights: Array, setup: Setup) -> None:
        assert options.signals
        self.options, self.layout, self.weights = options, layout, weights
        self.length, self.seen = options.signals, 0

    def learn(self, block: Block) -> None:
        for signal in block.signals:
            now = self.status()
            steps = np.nan_to_num(signal - self.weights)
            g = self.layout.distances([(steps**2).sum(axis=1).argmin()])[0]
            if self.options.neighbourhood == "bubble":
                h = g <= now["sigma"]
            else:
                h = np.exp(-0.5 * (g / now["sigma"]) ** 2)
            self.weights += now["rate"] * h[:, None] * steps
            self.seen += 1

    def status(self) -> dict[str, float]:
        options, fraction = self.options, self.seen / self.length
        assert options.rate and options.sigma
        return {
            "rate": scheduled(options.rate, options.schedule, fraction),
            "sigma": scheduled(options.sigma, options.schedule, fraction),
        }
