"""The three distributions of Fritzke (1993). The squares' places are our reconstruction."""

from typing import ClassVar

import numpy as np

from somsim.plugin import Array, Generated
from somsim_plugins.distributions.boxes import Box, Boxes


class Squares(Generated):
    """Uniform within fixed squares."""

    squares: ClassVar[list[tuple[float, float, float, float]]]
    """The centre's x and y, the side and the relative mass of each."""

    def draw(self, rng: np.random.Generator, count: int) -> Array:
        boxes = [
            Box(low=[x - side / 2, y - side / 2], high=[x + side / 2, y + side / 2])
            for x, y, side, _ in self.squares
        ]
        return Boxes(boxes=boxes, masses=[mass for *_, mass in self.squares]).draw(rng, count)


class FritzkeA(Squares):
    """Fritzke's distribution A: the unit square."""

    kind = "fritzke_a"
    squares = [(0.5, 0.5, 1, 1)]


class FritzkeB(Squares):
    """Fritzke's distribution B: a large square and a small one that is 100 times as dense."""

    kind = "fritzke_b"
    squares = [(19 / 30, 19 / 30, 20 / 30, 1), (2 / 30, 2 / 30, 2 / 30, 1)]


class FritzkeC(Squares):
    """Fritzke's distribution C: seven small squares below two that are ten times as dense."""

    kind = "fritzke_c"
    squares = [
        *[(x, 0.925, 0.05, 10) for x in (0.075, 0.925)],
        *[(x, 0.375, 0.05, 1) for x in (0.225, 0.5, 0.775)],
        *[(x, 0.075, 0.05, 1) for x in (0.075, 0.375, 0.625, 0.925)],
    ]
