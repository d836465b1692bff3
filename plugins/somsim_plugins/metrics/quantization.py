"""How near the units lie to the signals."""

import numpy as np

from somsim.plugin import Tallied, Trial, Undefined


class QuantizationError(Tallied):
    """The mean distance from a signal to its winner."""

    kind = "quantization_error"

    def tally(self, trial: Trial) -> float:
        return trial.sum(np.sqrt(trial.errors))


class MeanSquaredError(Tallied):
    """The mean squared distance from a signal to its winner."""

    kind = "mean_squared_error"

    def tally(self, trial: Trial) -> float:
        return trial.sum(trial.errors)


class ExplainedVariance(Tallied):
    """The share of the signals' variance that remains when each is replaced by its winner."""

    kind = "explained_variance"
    better = "higher"

    def tally(self, trial: Trial) -> float:
        return trial.sum(trial.errors)

    def finish(self, tally: float, trial: Trial) -> float:
        total = trial.rows.moments.squares.sum()
        if total == 0:
            raise Undefined("the rows do not vary")
        return 1 - tally / total
