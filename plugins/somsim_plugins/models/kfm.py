"""Kohonen's feature map: its options and their defaults."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from somsim.plugin import (
    BadOption,
    Count,
    FirstAndLast,
    Fraction,
    Layout,
    Learner,
    Model,
    Neighbourhood,
    NonNegative,
    Schedule,
    Setup,
    Start,
    Topology,
    starting_weights,
)

LAST_WIDTHS = {"gaussian": 0.435, "bubble": 1.0}


class KFM(Model):
    """Kohonen's feature map: a signal draws its winner, and the units near it on a fixed grid."""

    kind = "kfm"

    topology: Topology = Field(default="lattice", validate_default=True)
    """How the units are arranged. A shape that is not given is chosen from the data."""
    mode: Literal["online", "batch"] | None = None
    """Unset: online if `rate` or `signals` is given or the distribution is generated."""
    signals: Count | None = None
    """Online: how many signals to learn from. Unset, 100 for each unit and at least 10,000."""
    epochs: Count | None = None
    """How often to go through the rows. Unset in batch mode: 400, and down to 10 on large data."""
    neighbourhood: Neighbourhood = "gaussian"
    """At grid distance g: exp(-g^2 / 2 sigma^2), or for the bubble 1 where g <= sigma."""
    sigma: Annotated[tuple[NonNegative, NonNegative], FirstAndLast] | None = None
    """The first and last width. Unset, from a third of the longest side to 0.435 (bubble: from
    half of it, or less where it wraps, to 1). A smaller last width lowers quantization error and
    raises topographic error."""
    rate: Annotated[tuple[Fraction, Fraction], FirstAndLast] | None = None
    """Online: the first and last learning rate. Unset, 0.5 to 0.01."""
    schedule: Schedule = "exponential"
    """How `sigma` and `rate` get from first to last."""
    init: Start = "pca"
    """"pca", "sample", "uniform", a network file, or in Python weights in the data's own units."""

    @model_validator(mode="before")
    @classmethod
    def _size_is_the_topologys(cls, given: Any) -> Any:
        for key in ("shape", "units"):
            if isinstance(given, dict) and key in given:
                raise BadOption(key, f"is an option of the topology. Set topology.{key} instead.")
        return given

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if self.signals and self.epochs:
            raise BadOption("epochs", "give either `signals` or `epochs`")
        for key in ("rate", "signals"):
            if self.mode == "batch" and self.given(key):
                raise BadOption(
                    key, 'does not apply in batch mode. Remove it, or set mode = "online".'
                )
        for key, ends in (("sigma", self.sigma), ("rate", self.rate)):
            if self.schedule == "exponential" and ends and min(ends) == 0 < max(ends):
                raise BadOption(key, 'must be above 0, unless schedule = "linear"')
        return self

    def resolve(self, setup: Setup) -> Self:
        topology = self.topology.resolve(setup)
        layout = topology.layout()
        mode = self.mode or ("online" if self.rate or self.signals or setup.generated else "batch")
        resolved = self.replace(
            topology=topology, mode=mode, sigma=self.sigma or self._widths(layout)
        )
        if mode == "batch":
            # Epochs beyond 100 gain about 1%, so they are spent only where they cost little.
            most = np.clip(10**10 // (setup.rows.count * layout.size * setup.dim), 100, 400)
            epochs = self.epochs or int(np.clip(2_000_000 // setup.rows.count, 10, most))
            return resolved.replace(epochs=epochs)
        signals = self.epochs * setup.rows.count if self.epochs else self.signals
        signals = signals or max(100 * layout.size, 10_000)
        return resolved.replace(signals=signals, epochs=None, rate=self.rate or (0.5, 0.01))

    def at_random(self) -> Self:
        return self if self.given("init") else self.replace(init="sample")

    def _widths(self, layout: Layout) -> tuple[float, float]:
        across = float(np.nan_to_num(layout.distances([0]), posinf=0).max() + 1)
        side = max(layout.grid.shape) if layout.grid and not layout.grid.hamming else across
        # A bubble that holds all of a ring would make its units the same, never to part again.
        first = min(side, across) / 2 if self.neighbourhood == "bubble" else side / 3
        last = LAST_WIDTHS[self.neighbourhood]
        return max(first, last), last

    def most_units(self) -> int:
        return self.topology.layout().size

    def build(self, setup: Setup) -> Learner:
        layout = self.topology.layout()
        weights = starting_weights(self.init, layout, setup)
        if self.mode == "batch":
            from somsim_plugins.models.kfm_batch import BatchKFM

            return BatchKFM(self, layout, weights)
        from somsim_plugins.models.kfm_online import OnlineKFM

        return OnlineKFM(self, layout, weights, setup)
