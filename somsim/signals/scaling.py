"""The map between the data's own units and the space that is trained in."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from somsim.arrays import Array
from somsim.signals.statistics import Moments

Scale = Literal["standard", "range", "none"]


@dataclass(frozen=True, eq=False)
class Scaling:
    """Takes a column to (value - offset) / spread."""

    kind: str
    offset: Array
    spread: Array

    @classmethod
    def none(cls, dim: int) -> "Scaling":
        return cls("none", np.zeros(dim), np.ones(dim))

    @classmethod
    def fit(cls, kind: Scale, moments: Moments) -> "Scaling":
        if kind == "none":
            return cls.none(len(moments.mean))
        if kind == "range":
            offset, spread = moments.low, moments.high - moments.low
        else:
            offset, spread = moments.mean, np.sqrt(moments.variance)
        return cls(kind, offset, np.where(spread > 0, spread, 1.0))

    def apply(self, values: Array) -> Array:
        """Take rows to the training space."""
        if self.kind == "none":
            return values
        scaled = values - self.offset
        scaled /= self.spread
        return scaled

    def invert(self, values: Array) -> Array:
        """Take rows back to the data's own units."""
        return values if self.kind == "none" else values * self.spread + self.offset
