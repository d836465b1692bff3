"""What a picture consists of, apart from the medium: matplotlib, a web page or a terminal.

Places are in the coordinates of the panel's axes, with y upward. Sizes are in points.
"""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from somsim.arrays import Array
from somsim.views.axis import Axis
from somsim.views.colours import MUTED, Ramp
from somsim.views.sheet import Sheet

SIDE = 230.0
FONT = 8.0
LETTER = 0.62
"""The width of an average letter, as a share of the font's size."""


class Dots(NamedTuple):
    points: Array
    colour: str
    size: float
    opacity: float = 1.0


class Lines(NamedTuple):
    paths: Array
    """(lines, points, 2)."""
    colour: str
    width: float
    opacity: float = 1.0


class Cells(NamedTuple):
    """A coloured cell for each unit."""

    sheet: Sheet
    values: Array
    ramp: Ramp


class Words(NamedTuple):
    points: Array
    texts: Sequence[str]
    colours: Sequence[str]
    size: float = FONT
    backing: Sequence[str] = ()
    """A colour to lay behind each text."""


Mark = Dots | Lines | Cells | Words


def scattered(count: int) -> Array:
    """Return numbers from 0 to 1, the first in the middle, that keep dots in a strip apart."""
    return (0.5 + np.arange(count) * (5**0.5 - 1) / 2) % 1


@dataclass
class Panel:
    title: str
    marks: list[Mark]
    """From the back to the front."""
    x: Axis = field(default_factory=Axis)
    y: Axis = field(default_factory=Axis)
    size: tuple[float, float] = (SIDE, SIDE)
    """The width and height that it is designed for."""
    framed: bool = True
    """Whether the axes are drawn."""
    true_shape: bool = False
    """A step along x must look as long as a step along y."""
    key: Ramp | None = None
    legend: dict[str, str] = field(default_factory=dict)
    """Names and their colours."""

    @classmethod
    def saying(cls, title: str, message: str) -> "Panel":
        """Stand in for a panel that cannot be drawn."""
        lines = textwrap.wrap(message, 42, max_lines=6)
        points = np.array([(0.5, 0.8 - 0.12 * number) for number in range(len(lines))])
        words = Words(points, lines, [MUTED] * len(lines))
        return cls(title, [words], size=(SIDE, 100), framed=False)

    @property
    def margins(self) -> tuple[float, float]:
        """The room that the axes need at the left and at the bottom."""
        if not self.framed:
            return 0, 0
        widest = max(map(len, self.ticks[1].values()), default=0)
        return 8 + widest * FONT * LETTER + 14 * bool(self.y.label), 17 + 14 * bool(self.x.label)

    @property
    def ticks(self) -> tuple[dict[float, str], dict[float, str]]:
        return self.x.ticks(self.size[0] / FONT / LETTER), self.y.ticks()

    @property
    def key_width(self) -> float:
        return float(np.clip(0.8 * self.size[0], 100, 180))

    @property
    def key_ticks(self) -> dict[float, str]:
        return self.key.axis.ticks(self.key_width / (FONT + 2) / LETTER) if self.key else {}

    def fractions(self, points: Array) -> Array:
        """Return where points lie, from (0, 0) at the top left to (1, 1)."""
        return np.stack([self.x.fraction(points[..., 0]), 1 - self.y.fraction(points[..., 1])], -1)
