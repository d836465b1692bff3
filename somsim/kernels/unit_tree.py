"""The codebook's private index: an exact tree of bounding boxes over units that keep moving.

Every node is a tile. A leaf's lanes are copies of units, and an inner node's lanes are its
children's boxes. A box only widens, so it stays true between rebuilds. Rounding is monotonic, so a
box is never computed to be farther than a unit within it: the tree never changes a result.
"""

from typing import Any, NamedTuple

import numpy as np

from somsim.arrays import Array, aligned
from somsim.kernels.jit import inlined, subroutine
from somsim.kernels.vectors import (
    TILE,
    absolute,
    first_at_most,
    load_tile,
    lowest,
    maximum,
    minimum,
    multiply_add,
    splat_tile,
    store,
    tile_numbers,
    where_less,
)
from somsim.kernels.wide import prefetch

_FILL = 13  # units in a new leaf; the other lanes wait for insertions
_LEVELS = 8
# Places in `shape`, after each level's first node
_DEPTH, _LEAVES, _INNER, _WEAR_LEFT = range(_LEVELS, _LEVELS + 4)


class UnitTree(NamedTuple):
    bounds: Array
    """(rows, dim, TILE): the inner nodes' high corners, then every node's low; NaN if empty."""
    unit_at: Array
    slot_of: Array
    pending: Array
    """For each level, the distances to the children that a search has yet to visit."""
    shape: Array

    @classmethod
    def empty(cls, capacity: int, dim: int) -> "UnitTree":
        leaves = capacity // _FILL + 1
        inner = leaves // (TILE - 1) + _LEVELS if capacity else 0
        return cls(
            aligned((leaves + 2 * inner, dim, TILE)),
            np.zeros(leaves * TILE, np.int32),
            np.zeros(capacity, np.int32),
            aligned((_LEVELS, TILE)),
            np.zeros(_WEAR_LEFT + 1, np.int64),
        )


@inlined
def is_usable(tree: UnitTree) -> bool:
    return tree.shape[_WEAR_LEFT] > 0


@inlined
def discard(tree: UnitTree) -> None:
    tree.shape[_WEAR_LEFT] = 0


@subroutine
def search(tree: UnitTree, signal: Array, two: bool) -> tuple[Any, Any, Any, Any]:
    """Return the nearest unit and its distance, then (if `two`) the next. Nearest box first."""
    bounds, pending, shape = tree.bounds, tree.pending, tree.shape
    dim, depth, inner = bounds.shape[1], shape[_DEPTH], shape[_INNER]
    shape[_WEAR_LEFT] -= 1
    first = second = np.intp(-1)
    least = next_least = reach = np.float32(3e38)
    level = index = np.intp(0)
    while True:
        node = shape[level] + index
        low = (inner + node) * dim * TILE
        high = node * dim * TILE if level < depth else low
        if level == depth:
            prefetch(tree.unit_at, index * TILE)
        left = splat_tile(0)
        for j in range(dim):
            x = splat_tile(signal[0, j])
            closest = maximum(x, load_tile(bounds, low + j * TILE))
            closest = minimum(closest, load_tile(bounds, high + j * TILE))
            step = multiply_add(closest, splat_tile(signal[1, j]), x)
            left = multiply_add(step, step, left)
        left = minimum(left, splat_tile(np.inf))
        while True:
            while first_at_most(left, splat_tile(reach)) == TILE:
                if level == 0:
                    return first, least, second, next_least
                level, index = level - 1, index // TILE
                left = load_tile(pending, level * TILE)
            distance = lowest(left)
            lane = first_at_most(left, splat_tile(distance))
            apart = absolute(tile_numbers() - splat_tile(lane))
            left = where_less(apart, splat_tile(0.5), splat_tile(np.inf), left)
            if level < depth:
                break
            unit = np.intp(tree.unit_at[index * TILE + lane])
            if distance < least or (distance == least and unit < first):
                first, least, second, next_least = unit, distance, first, least
            elif distance < next_least or unit < second:
                second, next_least = unit, distance
            reach = next_least if two else least
        store(pending, level * TILE, left)
        level, index = level + 1, index * TILE + lane


@subroutine
def follow(tree: UnitTree, tiles: Array, unit: int) -> None:
    """Copy a unit's weight to its leaf, and widen the boxes above it."""
    bounds, shape = tree.bounds, tree.shape
    inner, slot = shape[_INNER], np.intp(tree.slot_of[unit])
    for j in range(tiles.shape[1]):
        weight = tiles[unit // TILE, j, unit % TILE]
        level, index = shape[_DEPTH], slot // TILE
        bounds[inner + shape[level] + index, j, slot % TILE] = weight
        while level > 0:
            level, index, lane = level - 1, index // TILE, index % TILE
            node = shape[level] + index
            low, high = bounds[inner + node, j, lane], bounds[node, j, lane]
            if low <= weight <= high:
                break
            bounds[inner + node, j, lane] = low if low < weight else weight
            bounds[node, j, lane] = high if high > weight else weight


@inlined
def insert(tree: UnitTree, unit: int, beside: int) -> None:
    """Give a new unit the first free slot from its neighbour's leaf on. `follow` comes next."""
    slot = tree.slot_of[beside] // TILE * TILE
    while tree.unit_at[slot] >= 0 and is_usable(tree):
        slot = (slot + 1) % (tree.shape[_LEAVES] * TILE)
        # A slot far along stretches its leaf's box, which slows searches until the next rebuild.
        tree.shape[_WEAR_LEFT] -= 4
    tree.unit_at[slot], tree.slot_of[unit] = unit, slot


@inlined
def erase(tree: UnitTree, unit: int) -> None:
    slot, shape = tree.slot_of[unit], tree.shape
    tree.unit_at[slot] = -1
    for j in range(tree.bounds.shape[1]):
        tree.bounds[shape[_INNER] + shape[shape[_DEPTH]] + slot // TILE, j, slot % TILE] = np.nan


@subroutine
def build(tree: UnitTree, tiles: Array, end: int, keys: Array) -> None:
    """Index the units below `end`, halving groups of leaves along their widest axis."""
    order, shape = tree.unit_at, tree.shape
    count = 0
    for unit in range(end):
        order[count] = unit
        count += not np.isnan(tiles[unit // TILE, 0, unit % TILE])
    leaves = count // _FILL + 1
    depth, span = 0, 1
    while span < leaves:
        depth, span = depth + 1, span * TILE
    for level in range(depth):
        shape[level + 1] = shape[level] + (leaves - 1) // (span >> 4 * level) + 1
    shape[_DEPTH], shape[_LEAVES], shape[_INNER] = depth, leaves, shape[depth]
    shape[_WEAR_LEFT] = 24 * count + 1
    group = span * _FILL
    while group > _FILL:
        for start in range(0, count - group // 2, group):
            _halve(order, keys, tiles, start, start + group // 2, min(start + group, count))
        group //= 2
    for row in range(leaves + 2 * shape[depth]):
        for j in range(tiles.shape[1]):
            store(tree.bounds, (row * tiles.shape[1] + j) * TILE, splat_tile(np.nan))
    # Backwards, so that the units spread out in place.
    for slot in range(leaves * TILE - 1, -1, -1):
        rank = slot // TILE * _FILL + slot % TILE
        order[slot] = order[rank] if slot % TILE < _FILL and rank < count else -1
        if order[slot] >= 0:
            tree.slot_of[order[slot]] = slot
            follow(tree, tiles, np.intp(order[slot]))


@subroutine
def _halve(order: Array, keys: Array, tiles: Array, start: int, middle: int, stop: int) -> None:
    """Reorder units so that, along their widest axis, those before `middle` come first."""
    axis, widest = 0, -1.0
    for j in range(tiles.shape[1]):
        low, high = np.inf, -np.inf
        for i in range(start, stop, (stop - start) // 32 + 1):
            weight = tiles[order[i] // TILE, j, order[i] % TILE]
            low, high = weight if weight < low else low, weight if weight > high else high
        if high - low > widest:
            axis, widest = j, high - low
    for i in range(start, stop):
        keys[i] = tiles[order[i] // TILE, axis, order[i] % TILE]
    last = stop - 1
    while start < last:  # Hoare's selection
        pivot, i, j = keys[middle], start, last
        while i <= j:
            while keys[i] < pivot:
                i += 1
            while keys[j] > pivot:
                j -= 1
            if i <= j:
                keys[i], keys[j], order[i], order[j] = keys[j], keys[i], order[j], order[i]
                i, j = i + 1, j - 1
        start, last = i if j < middle else start, j if middle < i else last
