"""The cost that Kohonen's rule lowers."""

import numpy as np

from somsim.plugin import Metric, Neighbourhood, NonNegative, Pass, Trial, smooth, unit_sums


class Distortion(Metric):
    """The mean over signals of the squared distances to all units, weighted by h(unit, winner)."""

    kind = "distortion"

    sigma: NonNegative = 1.0
    """The width of h. With 0 this is the mean squared error."""
    neighbourhood: Neighbourhood = "gaussian"
    """The shape of h, as for `kfm`."""

    def measure(self, trial: Trial) -> float:
        trial.require_edges()
        size, masses = len(trial.weights), trial.row_weights
        errors = np.bincount(trial.winners, trial.errors * (1 if masses is None else masses), size)
        won = unit_sums(trial.rows, Pass(trial.weights, errors=False))
        residuals = won.sums - won.observed * trial.weights
        w = trial.weights - trial.weights.mean(axis=0)
        moments = np.column_stack([np.ones(size), w, w * w])
        smoothed = smooth(trial.layout, self.neighbourhood, self.sigma, moments)
        h, (first, second) = smoothed[:, :1], np.hsplit(smoothed[:, 1:], 2)
        # For a winner w and a unit v: |x - v|^2 = |x - w|^2 + 2 (x - w) (w - v) + |w - v|^2.
        steps, squared_steps = h * w - first, h * w * w - 2 * w * first + second
        added = 2 * residuals * steps + won.observed * squared_steps
        return (errors @ h[:, 0] + added.sum()) / won.counts.sum()
