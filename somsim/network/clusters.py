"""Clusters of units: a graph's own pieces, or groups of similar weights."""

import math
import numbers
from typing import TYPE_CHECKING

import numpy as np

from somsim.arrays import Array
from somsim.errors import SomsimError
from somsim.network.layout import Layout
from somsim.signals.passes import match
from somsim.signals.rows import Rows
from somsim.signals.seeds import generator

if TYPE_CHECKING:
    from somsim.network.network import Network

MAX_CLUSTERS = 1000
MAX_CHOSEN = 20
# Ward's method needs all pairs, so of a larger network it sees this many units.
_SAMPLE = 1000
_ROWS_PER_UNIT, _MAX_ROWS = 20, 50_000


def clusters(net: "Network", count: int | None = None) -> Array:
    """Return the cluster of each unit. They are numbered from 0, the one with most units first."""
    units = net.layout.size
    if count is not None and not (isinstance(count, numbers.Integral) and count >= 1):
        raise SomsimError(f"clusters: must be a whole number of at least 1, not {count!r}")
    own = net.arrays.get("clusters")
    if own is None and net.layout.grid is None:
        joined = np.vstack([net.edges, net.arrays.get("bridges", net.edges[:0])])
        own = _by_size(Layout(units, joined).pieces())
    if own is not None and count in (None, own.max() + 1):
        return own.copy()
    if count is not None:
        check_cluster_count(count, units)
    return _by_size(_similar(net.scaled_weights, count, net.seed or 0))


def check_cluster_count(count: int, units: int) -> None:
    if count > (most := min(units, MAX_CLUSTERS)):
        raise SomsimError(
            f"clusters: {count:,} are too many for {units:,} units. Ask for at most {most:,}."
        )


def bridges(net: "Network", rows: Rows) -> Array:
    """Return the pairs of units that are some row's two nearest, though no edge joins them.

    Growing networks break more often than the data does, and these mend the false breaks.
    A sample serves, or else in a large table a few stray rows would join everything.
    """
    size = min(_ROWS_PER_UNIT * net.layout.size, _MAX_ROWS)
    if rows.count > size:
        chosen = generator(net.seed or 0, "bridges").choice(rows.count, size, replace=False)
        rows = Rows(rows.take(np.sort(chosen)).signals, threads=rows.threads)
    found = match(rows, net.scaled_weights, second=True)
    assert found.runners_up is not None
    pairs = np.column_stack([found.winners, found.runners_up])[found.runners_up >= 0]
    return Layout(net.layout.size, pairs[~net.layout.joined(*pairs.T)]).edges


def _similar(weights: Array, count: int | None, seed: int) -> Array:
    """Cut Ward's tree of the weights, and give each unit to the nearest cluster's centre."""
    from scipy.cluster.hierarchy import ward
    from scipy.spatial.distance import pdist, squareform

    if count == 1 or (count is None and len(weights) < 3) or len(weights) == count:
        return np.arange(len(weights)) % (count or len(weights))
    sample = np.sort(generator(seed, "clusters").permutation(len(weights))[:_SAMPLE])
    distances = pdist(weights[sample])
    merges = ward(distances)[:, :2].astype(np.int64)
    if count is None:
        square, most = squareform(distances), min(MAX_CHOSEN, math.isqrt(len(weights)) + 1)
        count = max(range(2, most + 1), key=lambda k: _silhouette(square, _cut(merges, k)))
    cut = _cut(merges, count)
    centres = np.array([weights[sample[cut == cluster]].mean(axis=0) for cluster in range(count)])
    nearest = match(Rows(weights), centres).winners
    emptied = ~np.isin(cut, nearest)
    nearest[sample[emptied]] = cut[emptied]
    return nearest


def _cut(merges: Array, count: int) -> Array:
    """Return each leaf's group after the merges that leave `count`, even where heights tie."""
    leaves = len(merges) + 1
    parents = np.arange(2 * leaves - count)
    parents[merges[: leaves - count]] = parents[leaves:, None]
    for _ in range(leaves.bit_length()):
        parents = parents[parents]
    return np.unique(parents[:leaves], return_inverse=True)[1]


def _silhouette(distances: Array, groups: Array) -> float:
    """Return Rousseeuw's mean of (b - a) / max(a, b), for the own and the next nearest group."""
    sizes, own = np.bincount(groups), (np.arange(len(groups)), groups)
    totals = np.column_stack([distances[groups == g].sum(axis=0) for g in range(len(sizes))])
    within = totals[own] / np.maximum(sizes[groups] - 1, 1)
    totals[own] = np.inf
    between = (totals / sizes).min(axis=1)
    wider = np.maximum(within, between)
    counted = (sizes[groups] > 1) & (wider > 0)
    return float(((between - within)[counted] / wider[counted]).sum() / len(groups))


def _by_size(groups: Array) -> Array:
    _, firsts, groups, sizes = np.unique(groups, True, True, True)
    return np.argsort(np.lexsort((firsts, -sizes)))[groups]
