"""Uniform distributions on boxes."""

from typing import Annotated, Self

import numpy as np
from pydantic import BeforeValidator, model_validator

from somsim.plugin import Array, BadOption, Generated, Options, Range, listed
from somsim_plugins.distributions.mixture import Mixture

Corner = Annotated[list[float], BeforeValidator(listed)]


class Uniform(Generated):
    """Uniform on one box; by default the unit square."""

    kind = "uniform"

    dim: Annotated[int, Range(1, 10_000)] | None = None
    """The number of coordinates. Unset, that of the corners, or else 2."""
    low: Corner = [0.0]
    """The lowest corner, or one number for every coordinate."""
    high: Corner = [1.0]
    """The highest corner, or one number for every coordinate."""

    @property
    def _dim(self) -> int:
        return self.dim or max(len(self.low), len(self.high), 2)

    @model_validator(mode="after")
    def _check_corners(self) -> Self:
        for key, corner in (("low", self.low), ("high", self.high)):
            if len(corner) not in (1, self._dim):
                raise BadOption(key, f"needs 1 or {self._dim} numbers, not {len(corner)}")
        _check_order(self.low, self.high)
        return self

    def draw(self, rng: np.random.Generator, count: int) -> Array:
        return self.low + np.subtract(self.high, self.low) * rng.random((count, self._dim))


class Box(Options):
    """A box, by two corners."""

    low: Corner
    """The lowest corner."""
    high: Corner
    """The highest corner."""


class Boxes(Mixture):
    """Uniform within each of several boxes."""

    kind = "boxes"

    boxes: list[Box] = [Box(low=[0, 0], high=[0.4, 0.4]), Box(low=[0.6, 0.6], high=[1, 1])]
    """Each as { low = [...], high = [...] }."""

    @model_validator(mode="after")
    def _check_boxes(self) -> Self:
        corners = [corner for box in self.boxes for corner in (box.low, box.high)]
        self._check_parts("boxes", corners, len(self.boxes))
        for box in self.boxes:
            _check_order(box.low, box.high, "boxes")
        return self

    def draw(self, rng: np.random.Generator, count: int) -> Array:
        corners = np.array([(box.low, box.high) for box in self.boxes])
        low, high = corners[self._pick(rng, len(corners), count)].swapaxes(0, 1)
        return low + (high - low) * rng.random(low.shape)


def _check_order(low: list[float], high: list[float], key: str = "high") -> None:
    if np.less(high, low).any():
        raise BadOption(key, f"the corner {high} must not lie below {low}")
