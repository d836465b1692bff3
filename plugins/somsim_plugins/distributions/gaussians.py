"""A mixture of round Gaussians."""

from typing import Annotated, Self

import numpy as np
from pydantic import BeforeValidator, model_validator

from somsim.plugin import Array, BadOption, NonNegative, listed
from somsim_plugins.distributions.mixture import Mixture


class Gaussians(Mixture):
    """Round normal clusters."""

    kind = "gaussians"

    centres: list[list[float]] = [[0.25, 0.25], [0.75, 0.3], [0.5, 0.75]]
    """The mean of each cluster."""
    spread: Annotated[list[NonNegative], BeforeValidator(listed)] = [0.05]
    """The standard deviation: one for all clusters, or one for each."""

    @model_validator(mode="after")
    def _check_clusters(self) -> Self:
        self._check_parts("centres", self.centres, len(self.centres))
        if len(self.spread) not in (1, len(self.centres)):
            raise BadOption(
                "spread", f"needs 1 or {len(self.centres)} values, not {len(self.spread)}"
            )
        return self

    def draw(self, rng: np.random.Generator, count: int) -> Array:
        cluster = self._pick(rng, len(self.centres), count)
        centres = np.array(self.centres)[cluster]
        spread = np.broadcast_to(self.spread, len(self.centres))[cluster, None]
        return centres + spread * rng.standard_normal(centres.shape)
