"""Supervised Growing Cell Structures: the options."""

from typing import Annotated, Self

from somsim.plugin import Fraction, Learner, Positive, Range, Setup
from somsim_plugins.models.gcs import CellStructure


class SupervisedGCS(CellStructure):
    """A radial basis function network whose centres are cells, which grow where it errs.

    It predicts the data's `target` column, or else classifies by its `label`. Unless `units` is
    given, it grows to at least 200 of them, or one for each row.
    """

    kind = "supervised_gcs"

    interval: Annotated[int, Range(1, 10**9)] = 400
    """The signals between two insertions."""
    width: Positive = 1.0
    """A unit's Gaussian width, in mean lengths of its edges. Wider gives smoother answers."""
    output_rate: Fraction = 0.7
    """The learning rate of the output weights. Once the network has its size, it falls to 0 over
    half as many signals again, unless `signals` or `until` ends the training."""

    def resolve(self, setup: Setup) -> Self:
        if self.units or self.until:
            return super().resolve(setup)
        # A border between classes needs more units than a map of the same rows.
        units = max(setup.default_units(), setup.distinct_rows(200), self.first_units)
        return self.replace(units=units).resolve(setup)

    def build(self, setup: Setup) -> Learner:
        from somsim_plugins.models.supervised_gcs_learner import SupervisedLearner

        return SupervisedLearner(self, setup)
