"""How well distances in the network agree with distances between the weights."""

from collections.abc import Iterator

import numpy as np

from somsim.plugin import Array, Metric, Trial, Undefined
from somsim_plugins.metrics.sampling import EXACT_UNITS, PAIRS_AT_ONCE, affordable_origins, sample


class TopographicProduct(Metric):
    """Bauer and Pawelzik's product: 0 is ideal, below 0 the network has too few dimensions."""

    kind = "topographic_product"
    better = "zero"

    def measure(self, trial: Trial) -> float:
        units = np.arange(len(trial.weights))
        # A term of rank l counts 1/2k for each k from l to n, which is (H(n) - H(l - 1)) / 2 in
        # harmonic numbers. Each unit's term enters at both its ranks with opposite signs, so
        # H(n) cancels.
        worth = -0.5 * np.append(0, np.cumsum(1 / units[1:]))
        total, pairs = 0.0, 0
        for origins, along, apart in _distances(trial, units):
            counted = np.isfinite(along) & (origins != units)
            if not apart[counted].all():
                raise Undefined("two units have the same weight, and log 0 has no value")
            by_network, by_weight = (
                _by_rank(np.where(counted, distances, np.inf), worth)
                for distances in (along, apart)
            )
            total += ((by_network - by_weight)[counted] * np.log((along * apart)[counted])).sum()
            pairs += int(counted.sum())
        if not pairs:
            raise Undefined("no sampled unit has a neighbour")
        return total / pairs


class GlobalOrder(Metric):
    """Spearman's correlation of network distance and weight distance over all pairs of units."""

    kind = "global_order"
    better = "higher"

    def measure(self, trial: Trial) -> float:
        targets = sample(trial, len(trial.weights), EXACT_UNITS, "targets")
        parts = []
        for origins, along, apart in _distances(trial, targets):
            counted = np.isfinite(along) & (origins < targets)
            parts.append((along[counted], apart[counted]))
        scores = []
        for place, pieces in zip(("network", "data"), zip(*parts, strict=True), strict=True):
            distances = np.concatenate(pieces)
            if not (distances != distances[:1]).any():
                raise Undefined(f"all pairs of units are equally far apart in the {place}")
            [ranks] = _by_rank(
                distances[None], np.arange(len(distances)) - (len(distances) - 1) / 2
            )
            scores.append(ranks / np.sqrt(np.square(ranks).sum()))
        return np.clip((scores[0] * scores[1]).sum(), -1, 1)


def _distances(trial: Trial, targets: Array) -> Iterator[tuple[Array, Array, Array]]:
    """Yield a column of origins with their network and weight distances to the targets."""
    from scipy.spatial.distance import cdist

    trial.require_edges()
    size = len(trial.weights)
    origins = sample(trial, size, affordable_origins(size, EXACT_UNITS), "origins")
    if len(origins) < size:
        trial.notes.append(f"from {len(origins):,} sampled units to {len(targets):,} of {size:,}")
    if trial.layout.grid is None and trial.layout.pieces().any():
        trial.notes.append("counting only pairs within a piece")
    weights, step = trial.weights[targets], max(1, PAIRS_AT_ONCE // size)
    for start in range(0, len(origins), step):
        some = origins[start : start + step]
        along = trial.layout.distances(some, targets)
        yield some[:, None], along, cdist(trial.weights[some], weights)


def _by_rank(values: Array, scores: Array) -> Array:
    """Replace each value by the score of its rank in its row. Tied values get their mean score."""
    order = values.argsort(axis=1)
    rising = np.take_along_axis(values, order, axis=1)
    new = np.ones(values.shape, bool)
    new[:, 1:] = rising[:, 1:] != rising[:, :-1]
    starts = np.flatnonzero(new)
    sizes = np.diff(starts, append=values.size)
    means = np.add.reduceat(np.tile(scores, len(values)), starts) / sizes
    np.put_along_axis(rising, order, np.repeat(means, sizes).reshape(values.shape), axis=1)
    return rising
