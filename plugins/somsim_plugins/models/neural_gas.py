"""Martinetz and Schulten's neural gas: the options."""

from typing import Annotated, Self

from somsim.plugin import (
    Count,
    FirstAndLast,
    Learner,
    Model,
    Positive,
    Range,
    Setup,
    Units,
)

Rate = Annotated[float, Range(0, 1, above=True)]


class NeuralGas(Model):
    """Neural gas: a signal draws every unit by its rank in distance, and joins the two nearest."""

    kind = "neural_gas"

    units: Units | None = None
    """How many units there are. Unset, about 5 sqrt(rows), or 100 on a generated distribution."""
    signals: Count | None = None
    """How many signals to learn from. Unset, 200 for each unit and at least 10,000."""
    reach: Annotated[tuple[Positive, Positive], FirstAndLast] = (3.0, 0.01)
    """The first and last lambda: the unit of rank k learns by exp(-k / lambda). A long reach
    strands units between clusters. Like `rate` and `max_age`, it changes exponentially."""
    rate: Annotated[tuple[Rate, Rate], FirstAndLast] = (0.5, 0.005)
    """The first and last learning rate."""
    max_age: Annotated[tuple[Positive, Positive], FirstAndLast] = (20.0, 200.0)
    """An edge goes once its ends have won this often without being the two nearest units."""

    def resolve(self, setup: Setup) -> Self:
        units = self.units or setup.default_units()
        setup.check_size(units)
        signals = self.signals or max(200 * units, 10_000)
        return self.replace(units=units, signals=signals)

    def most_units(self) -> int | None:
        return self.units

    def build(self, setup: Setup) -> Learner:
        from somsim_plugins.models.neural_gas_learner import NeuralGasLearner

        return NeuralGasLearner(self, setup)
