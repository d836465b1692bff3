"""How an online model's weights lie in memory. `codebook` has the operations on them."""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from somsim.arrays import Array, aligned
from somsim.kernels.unit_tree import UnitTree
from somsim.kernels.vectors import TILE

FARTHEST = 2.0**50  # scaled coordinates stop here, so that squared distances stay finite
# Places in `counts`
END, FREE, SWEEPS, BACKWARDS = range(4)


class Codebook(NamedTuple):
    """Weights laid out for vector search. Make one with `of`; the fields are private."""

    tiles: Array
    """(tiles, dim, TILE), centred and scaled. An empty lane holds NaN, which never wins."""
    frame: Array
    """The centre, then the scale (a power of two) and its inverse."""
    signal: Array
    """The latest signal with 0 for a gap, then -1 for a value and 0 for a gap; then the same for
    the signal before. So `w * signal[1] + signal[0]` is the step from w, with gaps skipped."""
    errors: Array
    free: Array
    counts: Array
    tree: UnitTree

    @classmethod
    def of(cls, weights: Array, sample: Array | None = None, capacity: int = 0) -> "Codebook":
        """Hold (units, dim) weights, with room for `capacity` units.

        `sample` is a few typical signals. Give it unless the weights themselves show where the
        signals lie and how far they spread, since float32 is spent on that region.
        """
        weights = np.asarray(weights, np.float64)
        units, dim = weights.shape
        capacity = max(capacity, units)
        frame = _frame(weights, weights if sample is None else np.asarray(sample, np.float64))
        tiles = aligned((-(-capacity // TILE), dim, TILE))
        tiles.fill(np.nan)
        unit = np.arange(units)
        scaled = (weights - frame[:dim]) * frame[dim]
        tiles[unit // TILE, :, unit % TILE] = scaled.clip(-FARTHEST, FARTHEST)
        return cls(
            tiles,
            frame,
            np.zeros((4, dim), np.float32),
            aligned((len(tiles) * TILE,)),
            np.arange(capacity - 1, -1, -1),
            np.array([units, capacity - units, 0, 0]),
            UnitTree.empty(capacity if capacity >= tree_from(dim) else 0, dim),
        )

    @property
    def size(self) -> int:
        return len(self.free) - int(self.counts[FREE])

    @property
    def units(self) -> Array:
        """The numbers of the units, rising. Removals leave holes, which additions fill."""
        present = np.ones(len(self.free), bool)
        present[self.free[: self.counts[FREE]]] = False
        return np.flatnonzero(present)

    @property
    def weights(self) -> Array:
        """A float64 copy of the weights, one row for each of `units`."""
        unit = self.units
        return self.tiles[unit // TILE, :, unit % TILE] * self.frame[-1:] + self.frame[:-2]

    def per_unit(self) -> Array:
        """Return float32 zeros, one for each unit and padded to whole tiles, to hold rates."""
        return aligned(self.errors.shape)


@register_jitable
def tree_from(dim: int) -> int:
    """Return the units from which the tree beats a sweep, even on structureless data."""
    return min(192 * dim, 8192)


def _frame(weights: Array, sample: Array) -> Array:
    # The median is the centre, because an outlier would drag the mean away from all other signals.
    few = np.sort(sample[:: len(sample) // 64 + 1], axis=0)
    centre = few[(few == few).sum(axis=0) // 2, np.arange(few.shape[1])]
    centre = np.where(np.isnan(centre), weights[0], centre)
    extent = max(np.fmax.reduce(np.abs(rows - centre), None) for rows in (weights, sample))
    power = np.clip(np.frexp(extent or np.abs(centre).max())[1], -1000, 1000)
    return np.append(centre, [2.0**-power, 2.0**power])
