"""Values that change in the course of training."""

from typing import Any, Literal

import numpy as np

from somsim.arrays import Array

Schedule = Literal["exponential", "linear"]


def scheduled(ends: tuple[float, float], schedule: Schedule, fraction: Any) -> Any:
    """Return the value at a fraction of the way, or at each of an array of fractions."""
    first, last = ends
    if schedule == "linear" or first == last:
        return first + (last - first) * fraction
    return first * np.exp(np.log(last / first) * fraction)


def scheduled_steps(
    ends: tuple[float, float], schedule: Schedule, start: int, stop: int, length: int
) -> Array:
    """Return the values for the steps from `start` up to `stop`, of `length` steps in all."""
    first, last = ends
    if schedule == "linear" or first == last:
        return scheduled(ends, schedule, np.arange(start, stop, dtype=float) / length)
    # A power for each step would cost a tenth of a small map's time, so multiply two short tables.
    span, skipped = min(128, length), start % min(128, length)
    coarse = scheduled(ends, schedule, np.arange(start - skipped, stop, span) / length)
    fine = scheduled((1.0, last / first), schedule, np.arange(span) / length)
    return np.outer(coarse, fine).ravel()[skipped : skipped + stop - start]


def weighted_rate(rate: Any, weight: Any) -> Any:
    """Return the rate of one step that goes as far as `weight` steps at `rate` would."""
    return 1 - (1 - rate) ** weight
