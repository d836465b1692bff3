"""More training for a saved network."""

from typing import Annotated, Self

import numpy as np

from somsim.plugin import (
    Array,
    BadOption,
    Count,
    FirstAndLast,
    Fraction,
    FromNetwork,
    Learner,
    Model,
    Neighbourhood,
    NonNegative,
    Setup,
    starting_weights,
)
from somsim_plugins.models.kfm import KFM, LAST_WIDTHS
from somsim_plugins.models.kfm_online import OnlineKFM

# These describe the earlier training rows, not the units.
_OUTDATED = ("hits", "density", "signal_share")


class Continued(FromNetwork, Model):
    """Kohonen's online rule on any saved network. Its units, edges and answers stay."""

    kind = "continued"

    epochs: Count | None = None
    """How often to go through the rows. Unset, 10, and down to 1 on large data."""
    neighbourhood: Neighbourhood | None = None
    """Unset, the network's own."""
    sigma: Annotated[tuple[NonNegative, NonNegative], FirstAndLast] | None = None
    """The first and last width. Unset, the one at which its training ended. A network that had
    none gets the default last width of a map if it has a grid, and otherwise 0."""
    rate: Annotated[tuple[Fraction, Fraction], FirstAndLast] = (0.05, 0.01)
    """The first and last learning rate. Both it and `sigma` change linearly."""

    def resolve(self, setup: Setup) -> Self:
        net = self.trained
        if net.dim != setup.dim:
            raise BadOption("network", f"has other columns than the data's {setup.dim}")
        own = net.model if net.model.get("kind", "kfm") in ("kfm", self.kind) else {}
        neighbourhood = self.neighbourhood or own.get("neighbourhood", "gaussian")
        on_grid = net.layout.grid is not None and not net.layout.grid.hamming
        width = own["sigma"][-1] if "sigma" in own else LAST_WIDTHS[neighbourhood] * on_grid
        return self.replace(
            epochs=self.epochs or int(np.clip(1_000_000 // setup.rows.count, 1, 10)),
            neighbourhood=neighbourhood,
            sigma=self.sigma or (width, width),
        )

    def build(self, setup: Setup) -> Learner:
        return ContinuedLearner(self, setup)


class ContinuedLearner(OnlineKFM):
    def __init__(self, options: Continued, setup: Setup) -> None:
        assert options.epochs
        net = options.trained
        rule = {key: getattr(options, key) for key in ("neighbourhood", "sigma", "rate")}
        kfm = KFM.parse(rule | {"signals": options.epochs * setup.rows.count, "schedule": "linear"})
        super().__init__(kfm, net.layout, starting_weights(net, net.layout, setup), setup)
        self._kept = {name: array for name, array in net.arrays.items() if name not in _OUTDATED}

    def arrays(self) -> dict[str, Array]:
        return self._kept
