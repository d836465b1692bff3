"""What the edges of a network show."""

import numpy as np

from somsim.plugin import Metric, Trial, Undefined


class MeanEdgeLength(Metric):
    """The mean distance between the weights of neighbouring units."""

    kind = "mean_edge_length"

    def measure(self, trial: Trial) -> float:
        trial.require_edges()
        edges, weights = trial.layout.edges, trial.weights
        # A dense graph has many more edges than units, so take them a share at a time.
        parts = np.array_split(edges, -(-len(edges) // len(weights)))
        lengths = (np.linalg.norm(weights[p[:, 0]] - weights[p[:, 1]], axis=1) for p in parts)
        return sum(part.sum() for part in lengths) / len(edges)


class Components(Metric):
    """The number of separate pieces that the network consists of."""

    kind = "components"
    better = "neither"

    def measure(self, trial: Trial) -> float:
        if trial.layout.kind == "none":
            raise Undefined("this model does not join its units")
        return int(trial.layout.pieces().max()) + 1
