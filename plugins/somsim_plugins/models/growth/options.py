"""The options that all growing networks have."""

from typing import Annotated, Self

from pydantic import model_validator

from somsim.plugin import (
    BadOption,
    Count,
    Fraction,
    Metric,
    Model,
    Options,
    Range,
    Setup,
    Units,
)

MOST_UNITS_UNTIL = 10_000


class Until(Options):
    """A stopping rule."""

    metric: Metric
    """Any metric. It is measured on the training rows, never on the holdout."""
    value: float
    """Growth stops when the metric is at least this good."""

    @model_validator(mode="after")
    def _check_direction(self) -> Self:
        if self.metric.better == "zero" and self.value < 0:
            raise BadOption("value", f"is a distance from zero, so it cannot be {self.value}")
        return self

    def is_met_by(self, measured: float) -> bool:
        if self.metric.better == "zero":
            return abs(measured) <= self.value
        # A metric with no better side, such as `components`, is one to count up to.
        return measured <= self.value if self.metric.better == "lower" else measured >= self.value


class Growing(Model):
    """A network that inserts a unit at fixed intervals. No constant changes over time."""

    units: Units | None = None
    """The size at which growth stops. Unset, about 5 sqrt(rows), or 100 on a generated
    distribution; with `until`, up to 10,000."""
    until: Until | None = None
    """Stop early, as in { metric = "mean_squared_error", value = 0.001 }."""
    signals: Count | None = None
    """Learn from this many signals, replacing removed units. Unset, stop when growth does."""
    interval: Annotated[int, Range(1, 10**9)] = 100
    """The signals between two insertions."""
    winner_rate: Fraction = 0.06
    """The share of the way to the signal that the winner goes."""
    neighbour_rate: Fraction = 0.002
    """The share of the way that its neighbours go."""
    decay: Annotated[float, Range(0, 0.5)] | None = None
    """The share that all counters lose with each signal. Unset, 0.0005, and less in proportion
    beyond 100 units, so that each unit remembers as many wins at any size."""

    @property
    def first_units(self) -> int:
        """The size at which the network starts."""
        raise NotImplementedError

    @model_validator(mode="after")
    def _check_units(self) -> Self:
        if self.units and self.units < self.first_units:
            raise BadOption("units", f"must be at least the {self.first_units} it starts with")
        return self

    def resolve(self, setup: Setup) -> Self:
        units = self.units or setup.default_units()
        if self.until and not self.units:
            most = min(MOST_UNITS_UNTIL, 2**24 // setup.dim)
            units = max(units, most if setup.generated else setup.distinct_rows(most))
        units = max(units, self.first_units)
        setup.check_size(units)
        return self.replace(units=units)

    def most_units(self) -> int | None:
        return self.units
