import numpy as np

from somsim.plugin import Count, Model, OnlineLearner, Units, hookimpl


class Competitive(Model):
    """Only the winner learns, by a step that shrinks as it wins more."""

    kind = "example"

    units: Units = 20
    """How many units there are."""
    signals: Count = 5000
    """How many signals to learn from."""

    def build(self, setup):
        return Learner(self, setup)


class Learner(OnlineLearner):
    cuttable = True

    def __init__(self, options, setup):
        self.weights, self.length = setup.sample(options.units), options.signals
        self.wins, self._setup = np.ones(options.units), setup

    def learn(self, block):
        for signal, mass in zip(block.signals, self._setup.relative_weights(block), strict=True):
            steps = np.where(np.isnan(signal), 0, signal - self.weights)  # NaN is a gap
            winner = (steps**2).sum(axis=1).argmin()
            self.wins[winner] += mass
            self.weights[winner] += steps[winner] * mass / self.wins[winner]


@hookimpl
def register_models():
    return [Competitive]
