"""A picture as a density."""

from functools import cached_property
from typing import Literal

import numpy as np

from somsim.plugin import Array, Generated, InputPath, SomsimError
from somsim_plugins.pictures import WHITE, read_picture


class Picture(Generated):
    """Points as dense as a picture is dark. It stands upright, its longer side from 0 to 1."""

    kind = "picture"

    path: InputPath
    """The picture, relative to the scenario."""
    dense: Literal["dark", "light"] = "dark"
    """Where the signals fall."""

    @cached_property
    def _ink(self) -> Array:
        """The running total of the density, pixel by pixel from the bottom left."""
        greys = read_picture(self.path)[::-1, :, 0]
        ink = np.cumsum(WHITE - greys if self.dense == "dark" else greys, dtype=np.int64)
        if ink[-1] == 0:
            raise SomsimError(f"{self.path} has no {self.dense} pixel. Set `dense` the other way.")
        return ink.reshape(greys.shape)

    def draw(self, rng: np.random.Generator, count: int) -> Array:
        ink = self._ink
        pixels = ink.ravel().searchsorted(rng.integers(ink[-1, -1], size=count), side="right")
        y, x = np.unravel_index(pixels, ink.shape)
        return (np.column_stack([x, y]) + rng.random((count, 2))) / max(ink.shape)
