"""Fritzke's growing grid: the options."""

from typing import Annotated, Self

from somsim.plugin import (
    MAX_UNITS,
    Count,
    FirstAndLast,
    Learner,
    Model,
    NonNegative,
    Range,
    Setup,
)
from somsim_plugins.models.neural_gas import Rate


class GrowingGrid(Model):
    """A lattice that finds its own shape, by inserting rows and columns where signals fall."""

    kind = "growing_grid"

    units: Annotated[int, Range(4, MAX_UNITS)] | None = None
    """Growth starts from 2 x 2, and stops at the first size that is at least this. Unset, about
    5 sqrt(rows), or 100 on a generated distribution."""
    interval: Count = 30
    """The signals for each unit between two insertions."""
    tuning: Count = 100
    """The signals for each unit after the last insertion."""
    sigma: NonNegative = 0.7
    """The constant width of the Gaussian neighbourhood."""
    rate: Annotated[tuple[Rate, Rate], FirstAndLast] = (0.1, 0.005)
    """The learning rate during growth, and the one to which it falls exponentially in tuning."""

    def resolve(self, setup: Setup) -> Self:
        units = self.units or max(setup.default_units(), 4)
        setup.check_size(units)
        return self.replace(units=units)

    def build(self, setup: Setup) -> Learner:
        from somsim_plugins.models.growing_grid_learner import GrowingGridLearner

        return GrowingGridLearner(self, setup)
