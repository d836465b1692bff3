"""Kohonen's batch map."""

from typing import TYPE_CHECKING

import numpy as np

from somsim.plugin import Array, BatchLearner, Layout, Pass, Sums, scheduled, smooth

if TYPE_CHECKING:
    from somsim_plugins.models.kfm import KFM

_UNREACHED = 1e-200


class BatchKFM(BatchLearner):
    """Each epoch puts every unit at the mean of the rows, weighted by h(unit, winner)."""

    def __init__(self, options: "KFM", layout: Layout, weights: Array) -> None:
        assert options.epochs and options.sigma
        self.options, self._layout, self._widths = options, layout, options.sigma
        self.weights, self.length, self.epoch = weights, options.epochs, 0

    @property
    def layout(self) -> Layout:
        return self._layout

    @property
    def sigma(self) -> float:
        last = self.length - 1
        fraction = self.epoch / last if self.epoch < last else 1.0
        return scheduled(self._widths, self.options.schedule, fraction)

    def ask(self) -> Pass | None:
        return Pass(self.weights, errors=False) if self.epoch < self.length else None

    def learn(self, sums: Sums) -> None:
        both = np.concatenate([sums.sums, sums.observed], axis=1)
        spread = smooth(self.layout, self.options.neighbourhood, self.sigma, both)
        dim = self.weights.shape[1]
        pull, mass = spread[:, :dim], spread[:, dim:]
        before, self.weights = self.weights, pull / np.maximum(mass, _UNREACHED)
        if (unreached := mass <= _UNREACHED).any():
            np.copyto(self.weights, before, where=unreached)
        self.epoch += 1

    def status(self) -> dict[str, float]:
        return {"sigma": self.sigma}
