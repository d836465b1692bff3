"""Values that change in the course of training."""

from typing import Any, Literal

Schedule = Literal["exponential", "linear"]


def scheduled(ends: tuple[float, float], schedule: Schedule, fraction: Any) -> Any:
    """Return the value at a fraction of the way, or at each of an array of fractions."""
    first, last = ends
    if schedule == "linear" or first == last:
        return first + (last - first) * fraction
    return first * (last / first) ** fraction
