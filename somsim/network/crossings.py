"""Edges that cross in the plane, found through a tree of boxes instead of pair by pair."""

import numpy as np

from somsim.arrays import Array

PAIRS_AT_ONCE = 2**14
PARALLEL = 1e-9
"""An angle below this is rounding noise, as between the edges of a map of collinear data."""


def crossings(points: Array, edges: Array, enough: int) -> Array:
    """Return pairs of places in `edges` that cross; all of them, or at least `enough`."""
    from scipy.spatial import KDTree

    found, count = [np.empty((0, 2), np.int64)], 0
    if len(edges) < 2:
        return found[0]
    ends = (points - points.min(axis=0))[edges] / (np.ptp(points, axis=0).clip(1e-300))
    order = KDTree(ends.mean(axis=1)).indices
    ends = ends[order]
    levels = _boxes(ends)
    # Depth first, so that few pairs wait at a time and a tangled map is soon known to be one.
    waiting: list[tuple[int, Array]] = [(len(levels) - 1, np.zeros((1, 2), np.int64))]
    while waiting and count < enough:
        level, pairs = waiting.pop()
        if level == 0:
            a, b = ends[pairs[:, 0]], ends[pairs[:, 1]]
            found.append(order[pairs[_straddles(a, b) & _straddles(b, a)]])
            count += len(found[-1])
            continue
        pairs = (2 * pairs[:, None] + [(0, 0), (0, 1), (1, 0), (1, 1)]).reshape(-1, 2)
        (low, high), (a, b) = levels[level - 1], pairs.T
        pairs = pairs[(a <= b) & ((low[a] <= high[b]) & (low[b] <= high[a])).all(axis=1)]
        for start in range(0, len(pairs), PAIRS_AT_ONCE):
            waiting.append((level - 1, pairs[start : start + PAIRS_AT_ONCE]))
    return np.concatenate(found)


def _boxes(ends: Array) -> list[tuple[Array, Array]]:
    """Return the corners of the boxes around each edge, each two, each four, and so on."""
    padding = ((0, 2 ** (len(ends) - 1).bit_length() - len(ends)), (0, 0))
    low = np.pad(ends.min(axis=1), padding, constant_values=np.inf)
    high = np.pad(ends.max(axis=1), padding, constant_values=-np.inf)
    levels = [(low, high)]
    while len(low) > 1:
        low, high = np.minimum(low[::2], low[1::2]), np.maximum(high[::2], high[1::2])
        levels.append((low, high))
    return levels


def _straddles(edges: Array, others: Array) -> Array:
    """Tell whether the other edge has an end on each side of the edge's line."""
    along, to = edges[:, 1:] - edges[:, :1], others - edges[:, :1]
    side = along[..., 0] * to[..., 1] - along[..., 1] * to[..., 0]
    noise = PARALLEL * np.abs(along).sum(axis=2) * np.abs(to).sum(axis=2)
    return (side > noise).any(axis=1) & (side < -noise).any(axis=1)
