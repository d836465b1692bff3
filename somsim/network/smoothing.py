"""Spreading per-unit sums over a neighbourhood, without a units x units table."""

import math
from typing import Literal

import numpy as np

from somsim.arrays import Array
from somsim.kernels.convolution import convolve
from somsim.network.layout import Grid, Layout

Neighbourhood = Literal["gaussian", "bubble"]

# Smaller Gaussian factors count as zero, before their products become slow denormal numbers.
_NEGLIGIBLE = 1e-100
_REACH = math.sqrt(-2 * math.log(_NEGLIGIBLE))


def smooth(layout: Layout, neighbourhood: Neighbourhood, sigma: float, values: Array) -> Array:
    """Return for each unit i the sum over units j of h(distance(i, j)) * values[j].

    Where h reaches no other unit, that may be `values` itself.
    """
    grid = layout.grid
    if grid is None:
        return _on_graph(layout, neighbourhood, sigma, values)
    if grid.hamming:
        return _on_hypercube(_by_hops(neighbourhood, sigma, len(grid.shape) + 1), values)
    spread = _gaussian if neighbourhood == "gaussian" else _bubble
    if not grid.hexagonal:
        return spread(grid, sigma, values.reshape(*grid.shape, -1)).reshape(values.shape)
    cells = tuple(grid.cells.T)
    dense = np.zeros((*np.maximum(grid.cells.max(axis=0) + 1, grid.periods), values.shape[1]))
    dense[cells] = values
    return spread(grid, sigma, dense)[cells]


def _by_hops(neighbourhood: Neighbourhood, sigma: float, count: int) -> Array:
    """Return h for 0, 1, 2 ... hops, up to the last that is not zero."""
    if neighbourhood == "bubble" or sigma == 0:
        return np.ones(int(min(count, sigma + 1)))
    return np.exp(-0.5 * (np.arange(int(min(count, _REACH * sigma + 1))) / sigma) ** 2)


def _on_graph(layout: Layout, neighbourhood: Neighbourhood, sigma: float, values: Array) -> Array:
    size, strengths = layout.size, _by_hops(neighbourhood, sigma, layout.size)
    if len(strengths) <= 2:
        return values + strengths[1:].sum() * (layout.adjacency @ values)
    total, strengths = np.empty(values.shape), np.append(strengths, 0.0)
    step = max(1, 2**16 // size)
    for start in range(0, size, step):
        units = np.arange(start, min(start + step, size))
        total[units] = strengths.take(layout.hops(units), mode="clip") @ values
    return total


def _on_hypercube(strengths: Array, values: Array) -> Array:
    """Take in one bit after the other. Row h holds what a unit gets if h more bits differ."""
    size, bits = len(values), len(values).bit_length() - 1
    spread = np.append(strengths, 0.0)[:, None, None] * values
    for bit in range(bits):
        pairs = spread.reshape(len(spread), size >> bit + 1, 2, -1)
        pairs[:-1] += pairs[1:, :, ::-1]
        spread = spread[: bits - bit]
    return spread[0]


def _gaussian(grid: Grid, sigma: float, dense: Array) -> Array:
    """A Gaussian is a product over the axes, so convolve one axis after the other."""
    axes = zip(dense.shape, grid.squared_steps.tolist(), grid.periods.tolist(), strict=False)
    for axis, (side, squared_step, period) in enumerate(axes):
        width = sigma / squared_step**0.5
        first, last = _shifts(side, period, _REACH * width)
        if last:
            taps = np.exp(np.square(np.arange(first, last + 1.0)) * (-0.5 / width / width))
            dense = convolve(dense, axis, first, taps, bool(period))
    return dense


def _bubble(grid: Grid, sigma: float, dense: Array) -> Array:
    """A ball is a stack of runs along the first axis: grow one run, and add it where it fits."""
    steps, periods = grid.squared_steps, grid.periods
    ends = map(_shifts, dense.shape, periods)
    along, *across = (
        [o for o in range(first, last + 1) if np.sqrt(o * o * step) <= sigma]
        for (first, last), step in zip(ends, steps, strict=True)
    )
    along.sort(key=abs, reverse=True)
    run, total = np.zeros(dense.shape), np.zeros(dense.shape)
    shifts: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
    for offsets, step in zip(across, steps[1:], strict=True):
        longer = (
            (squared + o * o * step, (*shift, o)) for squared, shift in shifts for o in offsets
        )
        shifts = [(squared, shift) for squared, shift in longer if np.sqrt(squared) <= sigma]
    for squared, shift in sorted(shifts, reverse=True):
        while along and np.sqrt(squared + along[-1] ** 2 * steps[0]) <= sigma:
            _add_shifted(run, dense, (along.pop(),), periods)
        _add_shifted(total, run, (0, *shift), periods)
    return total


def _shifts(side: int, period: int, reach: float = math.inf) -> tuple[int, int]:
    """Return the first and last distinct shift along an axis, the short way round if it wraps."""
    back, forth = ((side - 1) // 2, side // 2) if period else (side - 1, side - 1)
    return -int(min(back, reach)), int(min(forth, reach))


def _add_shifted(total: Array, values: Array, shift: tuple[int, ...], periods: Array) -> None:
    target, source = [], []
    for axis, (offset, side) in enumerate(zip(shift, values.shape, strict=False)):
        if periods[axis] and offset:
            values, offset = np.roll(values, offset, axis), 0
        target.append(slice(max(offset, 0), side + min(offset, 0)))
        source.append(slice(max(-offset, 0), side + min(-offset, 0)))
    total[tuple(target)] += values[tuple(source)]
