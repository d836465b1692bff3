"""The range of a coordinate, and the round numbers that mark it."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np

from somsim.arrays import Array

_MOST_TICKS = 6


class Axis(NamedTuple):
    low: float = 0.0
    high: float = 1.0
    label: str = ""
    log: bool = False
    names: Sequence[str] = ()
    """What stands at 0, 1, 2, ... in place of numbers."""
    whole: bool = False
    """Only whole numbers have a meaning."""

    @classmethod
    def around(cls, values: Any, label: str = "", log_beyond: float = math.inf) -> "Axis":
        """Hold the values with a small margin. If they span a factor beyond that, in logarithms."""
        values = np.asarray(values, np.float64)
        known = values[np.isfinite(values)]
        low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)
        if low > 0 and high > log_beyond * low:
            factor = (high / low) ** 0.04
            return cls(low / factor, high * factor, label, True)
        whole = bool((known % 1 == 0).all())
        alone = max(abs(high) / 10, whole)
        margin = 0.04 * (high - low) if high - low > 1e-13 * abs(high) else alone
        return cls(low - margin, high + margin, label, whole=whole)

    @property
    def span(self) -> float:
        return self.high - self.low

    def widened(self, span: float) -> "Axis":
        margin = (span - self.span) / 2
        return self._replace(low=self.low - margin, high=self.high + margin)

    def fraction(self, values: Any) -> Array:
        """Return where values lie, from 0 at `low` to 1 at `high`."""
        if self.log:
            return np.log(np.divide(values, self.low)) / math.log(self.high / self.low)
        return np.subtract(values, self.low) / self.span

    def ticks(self, letters: float = math.inf) -> dict[float, str]:
        """Return round places with texts that stand apart on an axis so many letters long."""
        if self.names:
            return dict(enumerate(self.names))
        choices = self._log_ticks() if self.log else self._linear_ticks()
        return next(ticks for ticks in choices if self._fit(ticks, letters))

    def _fit(self, ticks: dict[float, str], letters: float) -> bool:
        lengths = np.array([len(text) for text in ticks.values()])
        gaps = np.diff(self.fraction(list(ticks))) * letters - (lengths[1:] + lengths[:-1]) / 2
        return len(ticks) <= _MOST_TICKS and bool((gaps >= 1.5).all())

    def _linear_ticks(self) -> Iterator[dict[float, str]]:
        """Yield ever fewer."""
        for power in count(math.floor(math.log10(self.span / _MOST_TICKS))):
            for factor in (1, 2, 5):
                step = max(factor * 10.0**power, self.whole)
                steps = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
                yield {n * step: _text(n * step, step, max(-self.low, self.high)) for n in steps}

    def _log_ticks(self) -> Iterator[dict[float, str]]:
        """Yield ever fewer."""
        powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)))
        for factors, stride in chain([((1, 2, 5), 1), ((1, 3), 1)], (((1,), n) for n in count(1))):
            places = [factor * 10.0**power for power in powers for factor in factors]
            places = [place for place in places if self.low <= place <= self.high]
            yield {place: _text(place, place, place) for place in places[::stride]}


def _text(value: float, step: float, largest: float) -> str:
    """Write a tick with just the digits that tell it from the next."""
    if value == 0:
        return "0"
    finest = math.floor(math.log10(step) + 1e-9)
    if not 1e-5 <= largest < 1e15:
        return f"{value:.{max(1, math.floor(math.log10(largest)) - finest + 1)}g}"
    for power, suffix in ((12, "T"), (9, "G"), (6, "M"), (3, "k")):
        if finest >= power - 1 and max(10**power, 10_000) <= largest < 10**power * 10_000:
            return f"{value / 10**power:.12g}{suffix}"
    return f"{value:,.{max(0, -finest)}f}"
