"""The search in few dimensions: a grid whose cells list the units that may win in them.

A cell gets its list when the first signal falls into it, by filtering that of the cell of twice
its side. A list holds blocks of eight units, coordinate by coordinate and then their numbers, so
a signal meets them all in a few float64 vector operations.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from somsim.arrays import Array, matrix
from somsim.kernels.jit import inlined, kernel, subroutine
from somsim.kernels.vectors import absolute, minimum, where_less
from somsim.kernels.wide import (
    OCTET,
    entry,
    index,
    load_octet,
    lowest_bit,
    not_above,
    octet_lowest,
    prefetch,
    splat_octet,
)
from somsim.kernels.workspace import borrowed

MOST_COLUMNS = 3
# Longer lists, such as that for signals outside the grid, serve only a few signals. The others
# are left to another strategy.
_CROWDED = 12
_SAMPLE = 512
_AHEAD = 8
# An entry of the table has a list's start above these bits, and its number of blocks in them.
_BITS = 28
_BLOCKS = 2**_BITS - 1


class CellGrid(NamedTuple):
    """One thread's grid. Its tuples make the number of columns a constant for the compiler."""

    low: tuple[float, ...]
    sides: tuple[int, ...]
    step: float
    table: Array
    """For each cell, level after level from the finest: where its list starts, and its blocks.
    The last row has the cell that holds all others."""
    lists: Array
    """Its first entry tells how much of it is in use."""


def cells_for(signals: Array, weights: Array, cells: int) -> CellGrid | None:
    """Lay about so many cells over these signals and units, unless their size is extreme.

    The grid takes over the memory of the thread's last one.
    """
    dim, blocks = signals.shape[1], -(-len(weights) // OCTET)
    ends = np.array([[np.inf] * dim, [-np.inf] * dim])
    _widen(ends, signals)
    _widen(ends, matrix(weights))
    lows, highs = ends.tolist()
    extents = [high - low for low, high in zip(lows, highs, strict=True)]
    if max(*highs, -min(lows)) > 1e100 or max(extents) < 1e-100:
        return None
    shares = [max(extent / max(extents), 1 / 4096) for extent in extents]
    step = (math.prod(shares) / cells) ** (1 / dim)
    sides = tuple(math.ceil(share / step) for share in shares)
    step *= 1.1 * max(extents)
    corner = tuple(
        (low + high - side * step) / 2 for low, high, side in zip(lows, highs, sides, strict=True)
    )
    levels = (max(sides) - 1).bit_length() + 1
    size = sum(math.prod((side - 1 >> level) + 1 for side in sides) for level in range(levels))
    lists = borrowed("cell lists", (1 + 3 * size + 3 * levels * blocks) * (dim + 1) * OCTET, float)
    return CellGrid(corner, sides, step, np.zeros(size, np.int64), lists)


@kernel(allocates=False)
def _widen(ends: Array, table: Array) -> None:
    for row in range(0, len(table), 1 + len(table) // _SAMPLE):
        for j in range(table.shape[1]):
            if table[row, j] < ends[0, j]:
                ends[0, j] = table[row, j]
            if table[row, j] > ends[1, j]:
                ends[1, j] = table[row, j]


@inlined
def _list_everyone(cells: CellGrid, weights: Array) -> None:
    dim, blocks = len(cells.low), (len(weights) + OCTET - 1) // OCTET
    block = (dim + 1) * OCTET
    for place in range(blocks * OCTET):
        unit, at = min(place, len(weights) - 1), (1 + (place >> 3)) * block + (place & 7)
        for j in range(dim):
            cells.lists[at + j * OCTET] = weights[unit, j]
        cells.lists[at + dim * OCTET] = unit
    cells.lists[0], cells.table[-1] = (1 + blocks) * block, block << _BITS | blocks


@inlined
def _squared_distances(cells: CellGrid, point: Array, at: int, start: int) -> Any:
    lists = cells.lists
    steps = splat_octet(entry(point, at)) - load_octet(lists, start)
    errors = steps * steps
    for j in range(1, len(cells.low)):
        steps = splat_octet(entry(point, at + j)) - load_octet(lists, start + j * OCTET)
        errors = errors + steps * steps
    return errors


@inlined
def _nearest(cells: CellGrid, point: Array, at: int, listed: int) -> tuple[int, float]:
    """Return the winner in a list for the coordinates from `at` on, and its error."""
    dim, lists, start, blocks = len(cells.low), cells.lists, listed >> _BITS, listed & _BLOCKS
    least = _squared_distances(cells, point, at, start)
    numbers = load_octet(lists, start + dim * OCTET)
    while blocks > 1:
        start, blocks = start + (dim + 1) * OCTET, blocks - 1
        errors = _squared_distances(cells, point, at, start)
        numbers = where_less(errors, least, load_octet(lists, start + dim * OCTET), numbers)
        least = minimum(errors, least)
    error = octet_lowest(least)
    numbers = where_less(splat_octet(error), least, splat_octet(np.inf), numbers)
    return int(octet_lowest(numbers)), error


@inlined
def _narrow(
    cells: CellGrid, weights: Array, centre: Array, reach: float, parent: int, child: int
) -> None:
    """List the parent's units that are not behind the best at the centre in all of a cube."""
    dim, lists = len(cells.low), cells.lists
    block = (dim + 1) * OCTET
    start, blocks = cells.table[parent] >> _BITS, cells.table[parent] & _BLOCKS
    target = int(lists[0])
    if blocks == 1 or target + blocks * block > len(lists):
        cells.table[child] = cells.table[parent]
        return
    best, least = _nearest(cells, centre, 0, cells.table[parent])
    limit, listed, latest = splat_octet(least + 1e-12 * (least + reach * reach)), 0, start
    for at in range(start, start + blocks * block, block):
        gain = splat_octet(0.0)
        for j in range(dim):
            apart = load_octet(lists, at + j * OCTET) - splat_octet(entry(weights, best * dim + j))
            gain = gain + absolute(apart)
        errors = _squared_distances(cells, centre, 0, at) * splat_octet(1 - 1e-12)
        near = not_above(errors - gain * splat_octet(2 * reach), limit)
        while near:
            source, place = at + lowest_bit(near), target + (listed >> 3) * block + (listed & 7)
            for j in range(dim + 1):
                lists[np.uintp(place + j * OCTET)] = entry(lists, source + j * OCTET)
            listed, near = listed + 1, near & (near - 1)
            # The last unit of a list is repeated to fill its block.
            repeated = entry(lists, source + dim * OCTET) == entry(lists, latest + dim * OCTET)
            listed -= repeated and listed > 1
            latest = source
    while listed & 7:
        place = target + (listed >> 3) * block + (listed & 7)
        for j in range(dim + 1):
            lists[np.uintp(place + j * OCTET)] = entry(lists, latest + j * OCTET)
        listed += 1
    cells.table[child] = target << _BITS | listed >> 3
    lists[0] = target + (listed >> 3) * block


@subroutine
def _open(cells: CellGrid, signals: Array, row: int, weights: Array, centre: Array) -> None:
    """Give lists to the cells that hold a signal, from the largest that has none."""
    dim, level, first = len(cells.low), 0, len(cells.table) - 1
    for j in range(dim):
        while cells.sides[j] - 1 >> level:
            level += 1
    parent = first
    while level:
        level, child, count = level - 1, 0, 1
        side = cells.step * (1 << level)
        reach = side * (0.5 + 1e-9)
        for j in range(dim):
            place = int(_place(cells, signals, row, j)) >> level
            child, count = child + place * count, count * ((cells.sides[j] - 1 >> level) + 1)
            centre[j] = cells.low[j] + (place + 0.5) * side
            reach += abs(centre[j]) * 1e-15
        first -= count
        if not cells.table[first + child]:
            _narrow(cells, weights, centre, reach, parent, first + child)
        parent = first + child


@inlined
def _place(cells: CellGrid, signals: Array, row: int, j: int) -> float:
    return (entry(signals, row * len(cells.low) + j) - cells.low[j]) * (1 / cells.step)


@kernel(allocates=False)
def look_up(
    signals: Array,
    weights: Array,
    cells: CellGrid,
    centre: Array,
    units: Array,
    errors: Array,
    left: Array,
) -> int:
    """Find the winners that the grid can. List the other rows in `left`, and count them."""
    dim, count, lists, rows = len(cells.low), 0, units[0], len(signals)
    if not cells.table[-1]:
        _list_everyone(cells, weights)
    for row in range(rows):
        cell, stride, inside = 0, 1, True
        for j in range(dim):
            place = _place(cells, signals, row, j)
            inside &= (place >= 0) & (place < cells.sides[j])
            cell, stride = cell + int(place if inside else 0) * stride, stride * cells.sides[j]
        if inside and not index(cells.table, cell):
            _open(cells, signals, row, weights, centre)
        lists[row] = index(cells.table, cell) if inside else cells.table[-1]
    patience = 2 * rows
    for row in range(rows):
        # The lists outgrow the fast caches, and would be waited for most of the time.
        coming = index(lists, row + _AHEAD if row + _AHEAD < rows else row) >> _BITS
        for line in range((dim + 1) * (dim - 1 or 1)):
            prefetch(cells.lists, coming + line * OCTET)
        error, blocks = np.nan, lists[row] & _BLOCKS
        patience -= blocks if blocks > _CROWDED else 0
        if blocks <= _CROWDED or patience >= 0:
            units[0, row], error = _nearest(cells, signals, row * dim, lists[row])
        if not error < np.inf:
            left[count] = row
            count += 1
        elif errors.shape[1]:
            errors[0, row] = error
    return count
