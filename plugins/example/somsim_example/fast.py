import numpy as np

from somsim.kernels import codebook, kernel
from somsim.plugin import Count, Model, OnlineLearner, Units, hookimpl


class FastCompetitive(Model):
    """Only the winner learns, in a compiled loop."""

    kind = "example_fast"

    units: Units = 20
    """How many units there are."""
    signals: Count = 5000
    """How many signals to learn from."""

    def build(self, setup):
        return Learner(self, setup)


class Learner(OnlineLearner):
    cuttable = True

    def __init__(self, options, setup):
        self.book, self.length = setup.codebook(setup.sample(options.units)), options.signals
        self.wins, self._setup = np.ones(options.units), setup

    @property
    def weights(self):
        return self.book.weights

    def learn(self, block):
        compete(self.book, self.wins, block.signals, self._setup.relative_weights(block))


@kernel(allocates=False)
def compete(book, wins, signals, masses):
    for t in range(len(signals)):
        winner, _error = codebook.nearest(book, signals[t])
        wins[winner] += masses[t]
        codebook.move(book, winner, masses[t] / wins[winner])


@hookimpl
def register_models():
    return [FastCompetitive]
