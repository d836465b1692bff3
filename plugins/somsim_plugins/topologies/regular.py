"""What all regular topologies share: a shape, given or chosen from the data, and its splits."""

import math
from collections.abc import Iterator
from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import BeforeValidator, model_validator

from somsim.plugin import MAX_UNITS, BadOption, Count, Setup, Split, Topology, Units, listed

MAX_AXES = 24
# A sheet that is much longer than this would in effect be a chain.
MAX_ASPECT = 3.0


class Regular(Topology):
    """Units on the cells of a grid, numbered with the last axis fastest."""

    axes: ClassVar[int | None] = 2
    """How many sides the shape has; None for any number."""

    shape: Annotated[tuple[Count, ...] | None, BeforeValidator(listed)] = None
    """The units along each axis, such as [rows, columns]."""
    units: Units | None = None
    """In place of `shape`: about this many units, with sides in the ratio of the data's spreads.
    With neither, about 5 sqrt(rows) units, at most 2,500."""

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        if self.shape is None:
            return self
        if self.units is not None:
            raise BadOption("units", "give either `units` or `shape`")
        if len(self.shape) != (self.axes or len(self.shape)) or not 0 < len(self.shape) <= MAX_AXES:
            sides = self.axes or f"1 to {MAX_AXES}"
            raise BadOption("shape", f"a {self.kind} takes {sides} side(s), not {list(self.shape)}")
        if math.prod(self.shape) > MAX_UNITS:
            raise BadOption("shape", f"{list(self.shape)} is past the limit of {MAX_UNITS:,} units")
        return self

    def resolve(self, setup: Setup) -> Self:
        shape = self.shape or self._shape_for(self.units or setup.default_units(), setup)
        setup.check_size(math.prod(shape))
        return self.replace(shape=shape, units=None)

    def _shape_for(self, units: int, setup: Setup) -> tuple[int, ...]:
        if self.axes == 1:
            return (units,)
        aspect = 1.0
        if not setup.generated:
            (first, second), _ = setup.rows.principal_axes(2)
            aspect = first / second if first < MAX_ASPECT * second else MAX_ASPECT
        rows = max(1, round(math.sqrt(units / aspect)))
        return rows, max(1, round(units / rows))

    @property
    def sides(self) -> tuple[int, ...]:
        """The shape of a resolved topology."""
        if self.shape is None:
            raise BadOption("shape", "is required where there is no data to choose it from")
        return self.shape

    def splits(self) -> Iterator[Split]:
        """Split the axis along which the cells are longest, so that they stay about square."""
        final, shape = self.sides, [1] * len(self.sides)
        while tuple(shape) != final:
            axis = max(range(len(shape)), key=lambda a: (final[a] / shape[a], -shape[a], a))
            units, old = np.arange(math.prod(shape)).reshape(shape), shape[axis]
            new = shape[axis] = _next_side(old, final[axis])
            layout = self.replace(shape=tuple(shape)).layout()
            parents = units.take(np.arange(new) * old // new, axis).ravel()
            if old == 1:
                yield Split(layout, parents)
                continue
            ahead, behind = np.roll(units, -1, axis), np.roll(units, 1, axis)
            if layout.grid is None or not layout.grid.periods[axis]:
                ahead.swapaxes(0, axis)[-1] = behind.swapaxes(0, axis)[0] = -1
            yield Split(layout, parents, ahead.ravel(), behind.ravel())


def _next_side(side: int, final: int) -> int:
    """Double, but stop once at the odd part of `final`: later training smooths that split out."""
    odd = final // (final & -final)
    return min(2 * side, odd) if side < odd else 2 * side
