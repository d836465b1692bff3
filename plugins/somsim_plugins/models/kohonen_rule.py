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
_CACHED_HOPS = 2**24


class Cells(NamedTuple):
    """A grid, arranged for computing distances from a unit to a tile of units."""

    cells: Array
    squared_steps: Array
    periods: Array
    hamming: bool


class Hops(NamedTuple):
    """A graph, with the distances from the units that have won lately."""

    starts: Array
    neighbours: Array
    distances: Array
    origins: Array
    queue: Array


class KohonenRule:
    """Moves every unit toward a signal by rate * h(unit, winner) of the way. It holds no state."""

    def __init__(self, layout: Layout, neighbourhood: Neighbourhood) -> None:
        self._bubble = neighbourhood == "bubble"
        self._cells = self._hops = None
        size, padded = layout.size, -(-layout.size // TILE) * TILE
        self._strengths = aligned((padded,))
        if (grid := layout.grid) is not None:
            cells = aligned((len(grid.periods), padded))
            cells[:, :size] = grid.cells.T
            periods = np.where(grid.periods > 0, grid.periods, np.inf).astype(np.float32)
            self._cells = Cells(cells, grid.squared_steps.astype(np.float32), periods, grid.hamming)
        else:
            rows = min(size, _CACHED_HOPS // padded)
            self._hops = Hops(
                layout.adjacency.indptr.astype(np.int64),
                layout.adjacency.indices.astype(np.int64),
                aligned((rows, padded)),
                np.full(rows, -1),
                np.empty(size, np.int64),
            )

    def apply(self, book: Codebook, signals: Array, rates: Array, sigmas: Array) -> Array:
        """Learn from each signal with its own rate and width. Return the winners."""
        winners = np.empty(len(signals), np.int64)
        self._strengths.fill(0)
        around = self._cells, self._hops, self._bubble, self._strengths
        _learn(book, signals, rates, sigmas, *around, winners)
        return winners


@kernel(allocates=False)
def _learn(
    book: Codebook,
    signals: Array,
    rates: Array,
    sigmas: Array,
    cells: Cells | None,
    hops: Hops | None,
    bubble: bool,
    strengths: Array,
    winners: Array,
) -> None:
    for t in range(len(signals)):
        # One sweep applies the last signal and searches for this one.
        winner, _ = codebook.move_all_and_search(book, strengths, signals[t])
        winners[t] = winner
        if cells is not None:
            _squares_on_grid(cells, winner, strengths)
        if hops is not None:
            _squares_on_graph(hops, winner, strengths)
        if bubble:
            _bubble(strengths, rates[t], sigmas[t])
        else:
            _gaussian(strengths, rates[t], sigmas[t])
    codebook.move_all(book, strengths)


@inlined
def _gaussian(squares: Array, rate: float, sigma: float) -> None:
    slope = splat_tile(-0.5 * np.log2(np.e) / (sigma * sigma + 1e-30))
    for at in range(0, len(squares), TILE):
        power = load_tile(squares, at) * slope
        strength = exp2(power) * splat_tile(rate)
        store(squares, at, where_less(splat_tile(_FAINTEST), power, strength, splat_tile(0)))


@inlined
def _bubble(squares: Array, rate: float, sigma: float) -> None:
    # The least squared distance that is outside, so that g <= sigma is decided as in float64.
    outside = np.float32(sigma * sigma)
    if np.sqrt(np.float64(outside)) <= sigma:
        outside = np.float32(outside * (1 + 2.0**-23) + 1e-30)
    for at in range(0, len(squares), TILE):
        square = load_tile(squares, at)
        store(squares, at, where_less(square, splat_tile(outside), splat_tile(rate), splat_tile(0)))


@inlined
def _squares_on_grid(grid: Cells, winner: int, squares: Array) -> None:
    for axis in range(len(grid.cells)):
        cells = grid.cells[axis]
        origin, period = splat_tile(cells[winner]), splat_tile(grid.periods[axis])
        step = splat_tile(grid.squared_steps[axis])
        for at in range(0, len(squares), TILE):
            apart = absolute(load_tile(cells, at) - origin)
            apart = minimum(apart, period - apart)
            so_far = load_tile(squares, at) if axis else splat_tile(0)
            store(squares, at, multiply_add(apart * apart, step, so_far))
    if grid.hamming:
        for at in range(0, len(squares), TILE):
            store(squares, at, load_tile(squares, at) * load_tile(squares, at))


@subroutine
def _squares_on_graph(graph: Hops, winner: int, squares: Array) -> None:
    """Search breadth first, unless the winner's row is cached. NaN is out of reach."""
    row = winner % len(graph.origins)
    hops, queue = graph.distances[row], graph.queue
    if graph.origins[row] != winner:
        for at in range(0, len(hops), TILE):
            store(hops, at, splat_tile(np.nan))
        graph.origins[row], hops[winner], queue[0] = winner, 0, winner
        done, queued = 0, 1
        while done < queued:
            unit, done = queue[done], done + 1
            for neighbour in graph.neighbours[graph.starts[unit] : graph.starts[unit + 1]]:
                if np.isnan(hops[neighbour]):
                    hops[neighbour], queue[queued], queued = hops[unit] + 1, neighbour, queued + 1
    for at in range(0, len(hops), TILE):
        store(squares, at, load_tile(hops, at) * load_tile(hops, at))
