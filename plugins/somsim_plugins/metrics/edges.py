"""What the edges of a network show."""

import numpy as np

from somsim.plugin import Array, Metric, Trial, Undefined


def lengths(weights: Array, a: Array, b: Array) -> Array:
    """Return the distances between the weights of units `a` and `b`."""
    # A column at a time, since there may be many more pairs than units.
    return np.sqrt(sum(np.square(column[a] - column[b]) for column in weights.T))


class MeanEdgeLength(Metric):
    """The mean distance between the weights of neighbouring units."""

    kind = "mean_edge_length"

    def measure(self, trial: Trial) -> float:
        trial.require_edges()
        return lengths(trial.weights, *trial.layout.edges.T).mean()


class Components(Metric):
    """The number of separate pieces that the network consists of."""

    kind = "components"
    better = "neither"

    def measure(self, trial: Trial) -> float:
        if trial.layout.kind == "none":
            raise Undefined("this model does not join its units")
        return int(trial.layout.pieces().max()) + 1
