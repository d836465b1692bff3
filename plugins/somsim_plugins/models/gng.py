"""Fritzke's Growing Neural Gas: the options."""

from typing import Annotated, Self

from somsim.plugin import Fraction, Learner, Positive, Range, Setup
from somsim_plugins.models.growth.options import Growing


class GNG(Growing):
    """Growing Neural Gas: units grow where the error is, and edges join the two nearest."""

    kind = "gng"

    max_age: Annotated[int, Range(0, 10**9)] = 50
    """An edge goes once its ends have won this often without being the two nearest units."""
    error_kept: Fraction = 0.5
    """The share of their error that the two units beside a new one keep."""
    utility: Positive | None = None
    """For a distribution that moves: when the network is full, the least useful unit is replaced
    if the largest error is more than this many times its utility. 3 is a good start. Unless
    `signals` is given, training then takes four times as long as growth."""

    @property
    def first_units(self) -> int:
        return 2

    def resolve(self, setup: Setup) -> Self:
        resolved = super().resolve(setup)
        assert resolved.units
        if self.utility and not self.signals:
            return resolved.replace(signals=4 * resolved.units * self.interval)
        return resolved

    def build(self, setup: Setup) -> Learner:
        from somsim_plugins.models.gng_learner import GNGLearner

        return GNGLearner(self, setup)
