"""Supervised Growing Cell Structures: the options."""

from typing import Annotated

from somsim.plugin import Fraction, Learner, Positive, Range, Setup
from somsim_plugins.models.gcs import CellStructure


class SupervisedGCS(CellStructure):
    """A radial basis function network whose centres are cells, which grow where it errs.

    It predicts the data's `target` column, or else classifies by its `label`.
    """

    kind = "supervised_gcs"

    interval: Annotated[int, Range(1, 10**9)] = 400
    """The signals between two insertions."""
    width: Positive = 0.8
    """A unit's Gaussian width, in mean lengths of its edges. Wider gives smoother answers."""
    output_rate: Fraction = 0.7
    """The learning rate of the output weights."""

    def build(self, setup: Setup) -> Learner:
        from somsim_plugins.models.supervised_gcs_learner import SupervisedLearner

        return SupervisedLearner(self, setup)
