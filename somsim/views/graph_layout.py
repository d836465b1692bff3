"""Lay a graph out so that distances on the page follow the number of edges between units.

Classical scaling against a few pivots gives the start, and stress majorization refines it.
Points are complex numbers here.
"""

from typing import Any

import numpy as np

from somsim.arrays import Array
from somsim.network.layout import Layout


def graph_positions(layout: Layout, guide: Array) -> Array:
    """Return (units, 2) places about one step apart, each piece turned to resemble `guide`."""
    pieces = layout.pieces()
    members = np.split(np.argsort(pieces, kind="stable"), np.bincount(pieces).cumsum()[:-1])
    members.sort(key=len, reverse=True)
    shapes = [
        _turned(_spread(layout.adjacency[units][:, units]), guide[units] @ (1, 1j))
        if len(units) > 2
        else np.arange(len(units)) + 0j
        for units in members
    ]
    points = np.empty(layout.size, complex)
    points[np.concatenate(members)] = np.concatenate(_shelved(shapes))
    return np.column_stack([points.real, points.imag])


def _spread(adjacency: Any) -> Array:
    from scipy.sparse.csgraph import dijkstra

    count = adjacency.shape[0]
    pivots = np.random.default_rng(0).permutation(count)[: max(16, 60_000 // count)]
    hops = dijkstra(adjacency, indices=pivots, unweighted=True).T
    centred = hops**2 - (hops**2).mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    strengths, axes = np.linalg.eigh(centred.T @ centred)
    points = centred @ axes[:, -2:] / np.maximum(strengths[-2:], 1e-9 * strengths[-1]) ** 0.25
    # Units with the same neighbours start at the same place, and must be able to part.
    points += np.random.default_rng(0).normal(0, 1e-3 * points.std() / count**0.5, points.shape)
    points = points @ (1j, 1)
    a, b = adjacency.nonzero()
    points /= np.abs(points[a] - points[b]).mean()

    pull = np.divide(1, hops**2, out=np.zeros(hops.shape), where=hops > 1)
    total_pull = pull.sum(axis=1) + np.bincount(a)
    for _ in range(int(np.clip(2e6 / hops.size, 3, 80))):
        moves = (pull * _shortfall(points[:, None] - points[pivots], hops)).sum(axis=1)
        np.add.at(moves, a, _shortfall(points[a] - points[b], 1))
        points += 0.8 * moves / total_pull
    nearest = np.partition(np.abs(points[pivots, None] - points), 1, axis=1)[:, 1]
    return points / max(np.quantile(nearest, 0.25), 0.1)


def _shortfall(apart: Array, wanted: Any) -> Array:
    """Return the move that would bring two points to the wanted distance."""
    return apart * (wanted / (np.abs(apart) + 1e-12) - 1)


def _turned(points: Array, guide: Array) -> Array:
    points = points - points.mean()
    best = max((points, points.conj()), key=lambda option: abs(np.vdot(option, guide)))
    return best * np.exp(1j * np.angle(np.vdot(best, guide)))


def _shelved(shapes: list[Array]) -> list[Array]:
    """Set the pieces in rows that fill about a square."""
    sizes = np.array([(np.ptp(shape.real), np.ptp(shape.imag)) for shape in shapes]) + 1.6
    width = max(sizes[:, 0].max(), 1.2 * sizes.prod(axis=1).sum() ** 0.5)
    placed, x, y, tallest = [], 0.0, 0.0, 0.0
    for shape, (across, down) in zip(shapes, sizes, strict=True):
        if x + across > width:
            x, y, tallest = 0.0, y - tallest, 0.0
        placed.append(shape + complex(x - shape.real.min(), y - shape.imag.max()))
        x, tallest = x + across, max(tallest, down)
    return placed
