"""Colours that the colour-blind can tell apart, and that keep their order in grey print."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from somsim.arrays import Array
from somsim.views.axis import Axis

INK, MUTED, FAINT, BLANK = "#1f2933", "#616e7c", "#b8c1cb", "#eef0f3"
SIGNAL, EDGE, UNIT = "#7fb2dc", "#3e4c59", "#d55e00"

# The first seven are Okabe and Ito's, the rest Paul Tol's.
CLASSES = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"),
    *("#332288", "#999933", "#882255", "#44aa99", "#bbbbbb"),
)
BEST, OTHER = CLASSES[5], CLASSES[0]
# Tol's light scheme, for groups whose names are written on them.
TINTS = ("#77aadd", "#ee8866", "#eedd88", "#44bb99", "#ffaabb", "#99ddff", "#bbcc33", "#aaaa00")

# Evenly spaced stops of viridis and of reversed magma, both CC0.
_STOPS = {
    "level": "440154 482475 414487 355f8d 2a788e 21918c 22a884 44bf70 7ad151 bddf26 fde725",
    "depth": "fcfdbf fed395 fea772 f97b5d e85362 c73d73 a02f7f 7b2382 56147d 2f1163 0e0b2b",
    "count": "deebf7 9ecae1 4292c6 08519c 08306b",
}
_LEVELS = 128


def channels(colours: Sequence[str]) -> Array:
    """Return (colours, 3) bytes for colours written as #rrggbb."""
    digits = "".join(colours).replace("#", "")
    return np.frombuffer(bytes.fromhex(digits), np.uint8).reshape(-1, 3)


def class_colour(number: int) -> str:
    return CLASSES[number % len(CLASSES)]


def readable_on(colour: str) -> str:
    return INK if channels([colour])[0] @ (0.3, 0.59, 0.11) > 128 else "#ffffff"


@cache
def _shades(name: str) -> tuple[str, ...]:
    stops = channels(_STOPS[name].split())
    places = np.linspace(0, len(stops) - 1, _LEVELS)
    shades = np.column_stack([np.interp(places, range(len(stops)), c) for c in stops.T])
    return tuple(f"#{bytes(shade).hex()}" for shade in shades.round().astype(np.uint8))


class Ramp(NamedTuple):
    """Colours that share the range from `low` to `high` evenly."""

    colours: tuple[str, ...]
    low: float
    high: float

    @classmethod
    def over(cls, values: Array, name: str) -> "Ramp":
        known = values[~np.isnan(values)]
        low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)
        # Differences as small as rounding errors are not a pattern.
        if high - low <= 1e-13 * abs(high):
            low, high = low - (abs(low) or 1) / 2, high + (abs(high) or 1) / 2
        return cls(_shades(name), low, high)

    @property
    def axis(self) -> Axis:
        return Axis(self.low, self.high)

    @property
    def table(self) -> tuple[str, ...]:
        return (*self.colours, BLANK)

    def levels(self, values: Array) -> Array:
        """Return each value's place in `table`. NaN is blank."""
        count = len(self.colours)
        levels = ((values - self.low) / (self.high - self.low) * count).clip(0, count - 1)
        return np.nan_to_num(levels, nan=count).astype(np.int64)
