"""The binary hypercube."""

import math
from typing import Annotated, Self

from pydantic import model_validator

from somsim.plugin import BadOption, Layout, Range, Setup, square_layout
from somsim_plugins.topologies.regular import MAX_AXES, Regular


class Hypercube(Regular):
    """Units are neighbours if their numbers differ in one bit; distance is Hamming distance."""

    kind = "hypercube"
    axes = None

    dimension: Annotated[int, Range(1, MAX_AXES)] | None = None
    """In place of `shape` or `units`: the number of bits."""

    @model_validator(mode="after")
    def _check_bits(self) -> Self:
        if self.dimension and (self.shape or self.units):
            raise BadOption("dimension", "give one of `dimension`, `units` and `shape`")
        if self.shape and set(self.shape) != {2}:
            raise BadOption("shape", "every side of a hypercube is 2. Give `dimension` instead.")
        if self.units and (self.units.bit_count() != 1 or self.units == 1):
            raise BadOption("units", f"must be a power of two from 2 up, not {self.units}")
        return self

    def resolve(self, setup: Setup) -> Self:
        return super().resolve(setup).replace(dimension=None)

    def _shape_for(self, units: int, setup: Setup) -> tuple[int, ...]:
        return (2,) * (self.dimension or max(1, round(math.log2(units))))

    def layout(self) -> Layout:
        shape = (2,) * self.dimension if self.dimension else self.sides
        return square_layout(shape, (False,) * len(shape), self.kind, hamming=True)
