"""How near the units lie to the signals."""

import numpy as np

from somsim.plugin import Metric, Trial, Undefined


class QuantizationError(Metric):
    """The mean distance from a signal to its winner."""

    kind = "quantization_error"

    def measure(self, trial: Trial) -> float:
        return trial.mean(np.sqrt(trial.errors))


class MeanSquaredError(Metric):
    """The mean squared distance from a signal to its winner."""

    kind = "mean_squared_error"

    def measure(self, trial: Trial) -> float:
        return trial.mean(trial.errors)


class ExplainedVariance(Metric):
    """The share of the signals' variance that remains when each is replaced by its winner."""

    kind = "explained_variance"
    better = "higher"

    def measure(self, trial: Trial) -> float:
        total = trial.rows.moments.squares.sum()
        if total == 0:
            raise Undefined("the rows do not vary")
        return 1 - trial.mean(trial.errors) * trial.hits.sum() / total
