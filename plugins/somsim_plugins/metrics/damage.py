"""The error of a network that is damaged: units are lost, or their numbers are garbled."""

from typing import Annotated

import numpy as np

from somsim.plugin import (
    Array,
    Fraction,
    Metric,
    Pass,
    Range,
    Rows,
    Trial,
    Undefined,
    match,
    unit_sums,
)


def index_bits(units: int) -> int:
    """Return the bits of a unit's number, if all that a noisy channel can deliver name a unit."""
    if units.bit_count() != 1:
        raise Undefined(f"{units:,} units are no power of two, so some numbers name no unit")
    return units.bit_length() - 1


class ErrorAfterLoss(Metric):
    """The mean squared error that remains when a random share of the units is lost."""

    kind = "error_after_loss"

    share: Annotated[float, Range(0, 1, below=True)] = 0.1
    """The share of the units that is lost, rounded to whole units."""
    draws: Annotated[int, Range(1, 10_000)] = 30
    """How many random losses to average over."""
    relative: bool = False
    """Divide by the error of the whole network."""

    def measure(self, trial: Trial) -> float:
        size, whole = len(trial.weights), trial.mean(trial.errors)
        count = round(self.share * size)
        if count == size:
            raise Undefined("no unit would be left")
        if self.relative and whole == 0:
            raise Undefined("the whole network has no error to compare with")
        trial.notes.append(f"losing {count:,} of {size:,} units, mean of {self.draws:,} draws")
        rng, total = trial.rng("loss"), 0.0
        for _ in range(self.draws):
            lost, errors = rng.permutation(size) < count, trial.errors.astype(np.float64)
            orphans = np.flatnonzero(lost[trial.winners])
            if len(orphans):
                rows = Rows(trial.signals[orphans], threads=trial.rows.threads)
                errors[orphans] = match(rows, trial.weights[~lost]).errors
            total += trial.mean(errors)
        return total / self.draws / (whole if self.relative else 1)


class ChannelDistortion(Metric):
    """The expected squared error when the winner's number crosses a channel that flips bits."""

    kind = "channel_distortion"

    flip: Fraction = 0.01
    """The probability with which each bit is flipped."""
    shuffled: bool = False
    """Average over all ways of numbering the units, to show what their order is worth."""

    def measure(self, trial: Trial) -> float:
        bits, weights = index_bits(len(trial.weights)), trial.weights - trial.weights.mean(axis=0)
        received = self._shuffled if self.shuffled and bits else self._in_order
        mean, variance = received(weights, bits)
        whole = trial.mean(trial.errors)
        # For a received weight r: |x - r|^2 = |x - w|^2 + 2 (x - w) (w - r) + |w - r|^2.
        won, bias = unit_sums(trial.rows, Pass(trial.weights, errors=False)), weights - mean
        residuals = won.sums - won.observed * trial.weights
        added = 2 * residuals * bias + won.observed * (bias**2 + variance)
        return whole + added.sum() / won.counts.sum()

    def _in_order(self, weights: Array, bits: int) -> tuple[Array, Array]:
        """Return the mean and variance of what arrives for each unit, taking one bit at a time."""
        mean, variance, flip = weights, np.zeros(weights.shape), self.flip
        for bit in range(bits):
            other = np.arange(len(weights)) ^ (1 << bit)
            step = mean[other] - mean
            variance = variance + flip * (variance[other] - variance + (1 - flip) * step**2)
            mean = mean + flip * step
        return mean, variance

    def _shuffled(self, weights: Array, bits: int) -> tuple[Array, Array]:
        """Any error now leads to each other unit alike. The weights are centred."""
        anywhere = (1 - (1 - self.flip) ** bits) * len(weights) / (len(weights) - 1)
        variance = anywhere * (weights.var(axis=0) + (1 - anywhere) * weights**2)
        return (1 - anywhere) * weights, variance
