"""Values that change in the course of training."""

from typing import Any, Literal

import numpy as np

Schedule = Literal["exponential", "linear"]


def scheduled(ends: tuple[float, float], schedule: Schedule, fraction: Any) -> Any:
    """Return the value at a fraction of the way, or at each of an array of fractions."""
    first, last = ends
    if schedule == "linear" or first == last:
        return first + (last - first) * fraction
    return first * np.exp(np.log(last / first) * fraction)


def weighted_rate(rate: Any, weight: Any) -> Any:
    """Return the rate of one step that goes as far as `weight` steps at `rate` would."""
    return 1 - (1 - rate) ** weight
