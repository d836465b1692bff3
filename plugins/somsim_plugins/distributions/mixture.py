"""What distributions made of several parts share."""

import numpy as np

from somsim.plugin import Array, BadOption, Generated, Positive


class Mixture(Generated):
    """Picks a part by its mass, then draws from that part."""

    masses: list[Positive] | None = None
    """The relative share of the signals that each part gets. Unset, the shares are equal."""

    def _check_parts(self, key: str, points: list[list[float]], parts: int) -> None:
        if len({len(point) for point in points}) != 1 or not points[0]:
            raise BadOption(key, "needs at least one entry, and the same dimension in each")
        if self.masses is not None and len(self.masses) != parts:
            raise BadOption("masses", f"needs {parts} values, not {len(self.masses)}")

    def _pick(self, rng: np.random.Generator, parts: int, count: int) -> Array:
        masses = np.array(self.masses or [1.0] * parts)
        return rng.choice(parts, count, p=masses / masses.sum())
