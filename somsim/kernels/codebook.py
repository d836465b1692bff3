"""The weights of an online model, and the operations that its kernel applies to them.

    @kernel
    def compete(book, signals, rate):
        for signal in signals:
            winner, error = nearest(book, signal)
            move(book, winner, rate)

A search presents a signal, and the moves that follow go toward it. Distances and moves skip its
gaps. Errors are squared distances, and a tie goes to the lowest unit. A unit keeps its number until
it is removed. Unit numbers are not checked.
"""

from typing import Any

import numpy as np

from somsim.arrays import Array
from somsim.kernels import unit_tree
from somsim.kernels.jit import inlined, subroutine
from somsim.kernels.tiles import BACKWARDS, END, FARTHEST, FREE, SWEEPS, Codebook, tree_from
from somsim.kernels.vectors import (
    TILE,
    absolute,
    first_at_most,
    load_tile,
    lowest,
    minimum,
    multiply_add,
    splat_tile,
    store,
    tile_numbers,
    where_less,
)
from somsim.kernels.wide import prefetch


@inlined
def nearest(book: Codebook, signal: Array) -> tuple[int, float]:
    """Present a signal. Return the winner and its error."""
    winner, error, _, _ = _search(book, signal, np.bool_(False))
    return winner, error


@inlined
def nearest_two(book: Codebook, signal: Array) -> tuple[int, float, int, float]:
    """Present a signal. Return the winner, its error, the runner-up (-1 if none) and its error."""
    return _search(book, signal, np.bool_(True))


@inlined
def all_errors(book: Codebook, signal: Array, out: Array) -> None:
    """Present a signal, and write every unit's error to `out`: NaN for a removed unit."""
    _present(book, signal)
    for tile in range(_tiles_in_use(book)):
        _measure(book, tile)
    for unit in range(book.counts[END]):
        out[unit] = _unscaled(book, book.errors[unit])


@inlined
def move(book: Codebook, unit: int, rate: float) -> None:
    """Move a unit by the share `rate` of the way to the presented signal."""
    tiles, signal = book.tiles, book.signal
    for j in range(tiles.shape[1]):
        weight = tiles[unit // TILE, j, unit % TILE]
        step = weight * signal[1, j] + signal[0, j]
        tiles[unit // TILE, j, unit % TILE] = weight + np.float32(rate) * step
    if unit_tree.is_usable(book.tree):
        unit_tree.follow(book.tree, tiles, np.intp(unit))


@inlined
def expect(book: Codebook, unit: int) -> None:
    """Start to fetch a unit that will soon be moved. It changes nothing but the time."""
    at = unit // TILE * book.tiles.shape[1] * TILE
    prefetch(book.tiles, at)
    prefetch(book.tiles, at + TILE)
    prefetch(book.tree.slot_of, unit)


@inlined
def move_all_and_search(book: Codebook, rates: Array, signal: Array) -> tuple[int, float]:
    """Move every unit by its own rate, then do as `nearest` for the next signal, in one sweep.

    `rates` comes from `Codebook.per_unit`. With all rates zero this starts a run of signals.
    """
    signals, dim = book.signal, book.tiles.shape[1]
    for j in range(dim):
        signals[2, j], signals[3, j] = signals[0, j], signals[1, j]
    _present(book, signal)
    gaps = False
    for j in range(dim):
        gaps |= signals[1, j] * signals[3, j] == 0
    # Constants let the compiler make a copy of the sweep for each case.
    if gaps:
        _sweep(book, rates, dim, np.bool_(True))
    elif dim == 2:
        _sweep(book, rates, np.intp(2), np.bool_(False))
    else:
        _sweep(book, rates, dim, np.bool_(False))
    book.counts[SWEEPS] = 0
    unit_tree.discard(book.tree)
    winner, error = _least(book.errors, _tiles_in_use(book))
    return winner, _unscaled(book, error)


@inlined
def move_all(book: Codebook, rates: Array) -> None:
    """Move every unit toward the presented signal. `rates` comes from `Codebook.per_unit`."""
    tiles, signal, dim = book.tiles, book.signal, book.tiles.shape[1]
    for tile in range(_tiles_in_use(book)):
        rate = load_tile(rates, tile * TILE)
        for j in range(dim):
            at = (tile * dim + j) * TILE
            weight = load_tile(tiles, at)
            step = multiply_add(weight, splat_tile(signal[1, j]), splat_tile(signal[0, j]))
            store(tiles, at, multiply_add(rate, step, weight))
    book.counts[SWEEPS] = 0
    unit_tree.discard(book.tree)


@inlined
def add(book: Codebook, a: int, b: int, share: float) -> int:
    """Add a unit at that share of the way from unit a to unit b. Return it, or -1 if full.

    To put it elsewhere, present that place and move the unit with the rate 1.
    """
    tiles, counts = book.tiles, book.counts
    if counts[FREE] == 0:
        return -1
    counts[FREE] -= 1
    unit = book.free[counts[FREE]]
    counts[END] = max(counts[END], unit + 1)
    for j in range(tiles.shape[1]):
        start, stop = tiles[a // TILE, j, a % TILE], tiles[b // TILE, j, b % TILE]
        tiles[unit // TILE, j, unit % TILE] = start + share * (stop - start)
    if unit_tree.is_usable(book.tree):
        unit_tree.insert(book.tree, unit, a)
        unit_tree.follow(book.tree, tiles, unit)
    return unit


@inlined
def remove(book: Codebook, unit: int) -> None:
    """Remove a unit. The others keep their numbers."""
    for j in range(book.tiles.shape[1]):
        book.tiles[unit // TILE, j, unit % TILE] = np.nan
    book.free[book.counts[FREE]] = unit
    book.counts[FREE] += 1
    if unit_tree.is_usable(book.tree):
        unit_tree.erase(book.tree, unit)


@inlined
def size(book: Codebook) -> int:
    """Return the number of units."""
    return len(book.free) - book.counts[FREE]


@inlined
def end(book: Codebook) -> int:
    """Return a number above every unit's."""
    return book.counts[END]


@inlined
def squared_distance(book: Codebook, a: int, b: int) -> float:
    """Return the squared distance between two units."""
    total = 0.0
    for j in range(book.tiles.shape[1]):
        step = np.float64(book.tiles[a // TILE, j, a % TILE]) - book.tiles[b // TILE, j, b % TILE]
        total += step * step
    return _unscaled(book, total)


@inlined
def _search(book: Codebook, signal: Array, two: bool) -> tuple[int, float, int, float]:
    _present(book, signal)
    counts, errors, tree = book.counts, book.errors, book.tree
    if counts[END] >= tree_from(book.tiles.shape[1]) and not unit_tree.is_usable(tree):
        # A model that moves all units between searches would never earn back a tree.
        counts[SWEEPS] += 1
        if counts[SWEEPS] > 64:
            unit_tree.build(tree, book.tiles, counts[END], errors)
    if unit_tree.is_usable(tree):
        first, least, second, next_least = unit_tree.search(tree, book.signal, two)
    else:
        count = _tiles_in_use(book)
        for tile in range(count):
            _measure(book, tile)
        first, least = second, next_least = _least(errors, count)
        if two:
            errors[first] = np.inf
            second, next_least = _least(errors, count)
    if size(book) < 2:
        second, next_least = -1, np.float32(np.inf)
    return first, _unscaled(book, least), second, _unscaled(book, next_least)


@inlined
def _present(book: Codebook, signal: Array) -> None:
    frame, out = book.frame, book.signal
    dim = out.shape[1]
    scale = frame[dim]
    for j in range(dim):
        value = (signal[j] - frame[j]) * scale
        value = FARTHEST if value > FARTHEST else value
        value = -FARTHEST if value < -FARTHEST else value
        out[0, j] = value if value == value else 0.0
        out[1, j] = -1.0 if value == value else 0.0


@inlined
def _measure(book: Codebook, tile: int) -> None:
    dim, signal = book.tiles.shape[1], book.signal
    total = splat_tile(0)
    for j in range(dim):
        weight = load_tile(book.tiles, (tile * dim + j) * TILE)
        step = multiply_add(weight, splat_tile(signal[1, j]), splat_tile(signal[0, j]))
        total = multiply_add(step, step, total)
    store(book.errors, tile * TILE, total)


@subroutine
def _least(errors: Array, tiles: int) -> tuple[int, float]:
    least, where, numbers = splat_tile(np.inf), splat_tile(0), tile_numbers()
    for tile in range(tiles):
        error = load_tile(errors, tile * TILE)
        where, least = where_less(error, least, numbers, where), minimum(error, least)
        numbers = numbers + splat_tile(TILE)
    value = lowest(least)
    return int(lowest(where_less(splat_tile(value), least, splat_tile(np.inf), where))), value


@inlined
def _tiles_in_use(book: Codebook) -> int:
    return (book.counts[END] + TILE - 1) // TILE


@inlined
def _unscaled(book: Codebook, error: float) -> float:
    return error * book.frame[-1] * book.frame[-1]


@inlined
def _sweep(book: Codebook, rates: Array, dim: int, gaps: bool) -> None:
    """Move toward the signal before, and measure the errors for the latest."""
    tiles, signal, count = book.tiles, book.signal, _tiles_in_use(book)
    # Sweeping to and fro starts with the tiles that are still in the cache.
    backwards = book.counts[BACKWARDS] = 1 - book.counts[BACKWARDS]
    for turn in range(count):
        tile = count - 1 - turn if backwards else turn
        rate = load_tile(rates, tile * TILE)
        if dim > 4 and first_at_most(splat_tile(1e-37), absolute(rate)) == TILE:
            _measure(book, tile)
            continue
        total = splat_tile(0)
        for j in range(dim):
            at = (tile * dim + j) * TILE
            weight = load_tile(tiles, at)
            weight = multiply_add(rate, _step(weight, signal[2, j], signal[3, j], gaps), weight)
            store(tiles, at, weight)
            step = _step(weight, signal[0, j], signal[1, j], gaps)
            total = multiply_add(step, step, total)
        store(book.errors, tile * TILE, total)


@inlined
def _step(weight: Any, value: float, sign: float, gaps: bool) -> Any:
    """Both forms round alike, but a subtraction leaves the multipliers free."""
    if gaps:
        return multiply_add(weight, splat_tile(sign), splat_tile(value))
    return splat_tile(value) - weight
