"""How the signals are shared among the units."""

import numpy as np

from somsim.plugin import Metric, Trial


class DeadUnits(Metric):
    """The number of units that win no signal."""

    kind = "dead_units"

    def measure(self, trial: Trial) -> float:
        return int(np.count_nonzero(trial.hits == 0))


class DistributionError(Metric):
    """The standard deviation of the units' win counts over their mean; 0 if all win equally."""

    kind = "distribution_error"

    def measure(self, trial: Trial) -> float:
        return trial.hits.std() / trial.hits.mean()


class HitEntropy(Metric):
    """The entropy of the winners, in bits. It reaches log2(units) if all win equally."""

    kind = "hit_entropy"
    better = "higher"

    def measure(self, trial: Trial) -> float:
        shares = trial.hits[trial.hits > 0] / trial.hits.sum()
        return (shares * np.log2(1 / shares)).sum()
