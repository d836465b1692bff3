"""Kohonen's online rule, compiled, for any layout."""

from typing import NamedTuple

import numpy as np

from somsim.kernels import Codebook, aligned, codebook, inlined, kernel, subroutine
from somsim.kernels.vectors import (
    TILE,
    absolute,
    exp2,
    load_tile,
    minimum,
    multiply_add,
    splat_tile,
    store,
    where_less,
)
from somsim.plugin import Array, Layout, Neighbourhood

# A Gaussian below 2**-32 is far under float32's resolution of a weight, and counts as zero.
_FAINTEST = -32.0
# The squared distances from recent winners are kept, in this many float32. A grid's are quicker to
# compute again than to fetch from beyond the processor's nearest caches.
_KEPT_ON_GRID, _KEPT_ON_GRAPH = 2**16, 2**24


class TiledGrid(NamedTuple):
    """A grid, arranged for computing distances from a unit to a tile of units."""

    cells: Array
    squared_steps: Array
    periods: Array
    hamming: bool


class Graph(NamedTuple):
    starts: Array
    neighbours: Array
    queue: Array


class KohonenRule:
    """Moves every unit toward a signal by rate * h(unit, winner) of the way.

    It needs no saving. The codebook must have as many units as the layout, with none removed.
    """

    def __init__(self, layout: Layout, neighbourhood: Neighbourhood) -> None:
        self._bubble = neighbourhood == "bubble"
        self._grid = self._graph = None
        size, padded = layout.size, -(-layout.size // TILE) * TILE
        if (grid := layout.grid) is not None:
            cells = aligned((len(grid.periods), padded))
            cells[:, :size] = grid.cells.T
            steps, periods = grid.squared_steps.astype(np.float32), grid.periods.astype(np.float32)
            self._grid = TiledGrid(cells, steps, periods, grid.hamming)
            kept = size if size * padded <= _KEPT_ON_GRID else 1
        else:
            lists = layout.adjacency.indptr, layout.adjacency.indices, np.arange(size)
            self._graph = Graph(*(numbers.astype(np.int64) for numbers in lists))
            kept = max(1, _KEPT_ON_GRAPH // padded)
        kept = 2 ** (min(kept, size) - 1).bit_length()
        self._kept = aligned((kept, padded)), np.full(kept, -1)

    def apply(self, book: Codebook, signals: Array, rates: Array, sigmas: Array) -> Array:
        """Learn from each signal with its own rate and width. Return the winners."""
        winners = np.empty(len(signals), np.int64)
        around = self._grid, self._graph, self._bubble, *self._kept
        _learn(book, signals, rates, sigmas, *around, book.per_unit(), winners)
        return winners


@kernel(allocates=False)
def _learn(
    book: Codebook,
    signals: Array,
    rates: Array,
    sigmas: Array,
    grid: TiledGrid | None,
    graph: Graph | None,
    bubble: bool,
    kept: Array,
    origins: Array,
    strengths: Array,
    winners: Array,
) -> None:
    for t in range(len(signals)):
        # One sweep applies the last signal and searches for this one.
        winner, _ = codebook.move_all_and_search(book, strengths, signals[t])
        winners[t], row = winner, winner & (len(origins) - 1)
        squares = kept[row]
        if origins[row] != winner:
            origins[row] = winner
            if grid is not None:
                _squares_on_grid(grid, winner, squares)
            if graph is not None:
                _squares_on_graph(graph, winner, squares)
        if bubble:
            _bubble(squares, rates[t], sigmas[t], strengths)
        else:
            _gaussian(squares, rates[t], sigmas[t], strengths)
    codebook.move_all(book, strengths)


@inlined
def _gaussian(squares: Array, rate: float, sigma: float, out: Array) -> None:
    slope = splat_tile(-0.5 / np.log(2) / (sigma * sigma + 1e-30))
    for at in range(0, len(squares), TILE):
        power = load_tile(squares, at) * slope
        strength = exp2(power) * splat_tile(rate)
        store(out, at, where_less(splat_tile(_FAINTEST), power, strength, splat_tile(0)))


@inlined
def _bubble(squares: Array, rate: float, sigma: float, out: Array) -> None:
    # The least squared distance that is outside, so that g <= sigma is decided as in float64.
    outside = np.float32(sigma * sigma)
    if np.sqrt(np.float64(outside)) <= sigma:
        outside = np.float32(outside * (1 + 2.0**-23) + 1e-30)
    for at in range(0, len(squares), TILE):
        square = load_tile(squares, at)
        store(out, at, where_less(square, splat_tile(outside), splat_tile(rate), splat_tile(0)))


@inlined
def _squares_on_grid(grid: TiledGrid, winner: int, squares: Array) -> None:
    for axis in range(len(grid.cells)):
        cells = grid.cells[axis]
        origin, period = splat_tile(cells[winner]), grid.periods[axis]
        step = splat_tile(grid.squared_steps[axis])
        for at in range(0, len(squares), TILE):
            apart = load_tile(cells, at) - origin
            if period:
                apart = minimum(absolute(apart), splat_tile(period) - absolute(apart))
            so_far = load_tile(squares, at) if axis else splat_tile(0)
            store(squares, at, multiply_add(apart * apart, step, so_far))
    if grid.hamming:
        _square(squares)


@subroutine
def _squares_on_graph(graph: Graph, winner: int, hops: Array) -> None:
    """Search breadth first. NaN is out of reach, and gets no strength."""
    for at in range(0, len(hops), TILE):
        store(hops, at, splat_tile(np.nan))
    queue, done, queued = graph.queue, 0, 1
    hops[winner], queue[0] = 0, winner
    while done < queued:
        unit, done = queue[done], done + 1
        for neighbour in graph.neighbours[graph.starts[unit] : graph.starts[unit + 1]]:
            if np.isnan(hops[neighbour]):
                hops[neighbour], queue[queued], queued = hops[unit] + 1, neighbour, queued + 1
    _square(hops)


@inlined
def _square(values: Array) -> None:
    for at in range(0, len(values), TILE):
        store(values, at, load_tile(values, at) * load_tile(values, at))
