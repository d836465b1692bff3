"""Signals and units as points on the codebook's leading axes, where bounds are cheap and tight.

A point's coordinate after the axes is an upper bound on the length of what they leave out. It is
widened to cover float32 rounding as well, so that x.w always lies within r(x) r(w) of the product
of the other coordinates. A signal with gaps has no point: its coordinates are NaN.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from somsim.arrays import Array, aligned, matrix
from somsim.kernels.batches import GROUP, fill_batch, score, squared_norms
from somsim.kernels.frame import ROUNDING, UNDERFLOW, Frame, spread_over
from somsim.kernels.jit import kernel, subroutine
from somsim.kernels.sweep import Room, room_for
from somsim.kernels.vectors import maximum, multiply_add, square_root, store
from somsim.kernels.wide import (
    BATCH,
    OCTET,
    scatter,
    splat_batch,
    whole_octets,
)

_MOST_AXES = 30
_SAMPLE = 96


class Projection(NamedTuple):
    axes: Array
    """(axes, dim): orthonormal or zero."""
    numbers: Array
    """The list of all axes, filled up to whole groups."""
    zeros: Array
    terms: Array
    """(units, width): -2 times each unit's coordinates, then +2 r, |w|^2 and zeros."""


def projection(frame: Frame) -> Projection:
    units, dim = frame.weights.shape
    width = min(whole_octets(dim), _MOST_AXES + 2)
    count = min(dim, width - 2)
    axes = np.zeros((count, dim))
    chosen = spread_over(units, _SAMPLE)
    _leading_axes(frame.terms[chosen, :dim], np.empty((2, dim), np.float32), axes)
    terms = aligned((units + BATCH, width), make=np.empty)
    made = Projection(
        axes.astype(np.float32),
        np.arange(count + GROUP) % count,
        np.zeros(count, np.float32),
        terms,
    )
    project(matrix(frame.weights), np.arange(units), frame, made, room_for(units, dim), terms)
    terms = terms[:units]
    terms *= np.where(np.arange(width) == count, np.float32(2), np.float32(-2))
    terms[:, count + 1] = frame.norms[0]
    return made._replace(terms=terms)


@partial(subroutine, fastmath={"reassoc", "contract"})
def _dot(a: Array, b: Array) -> float:
    product = a[0] * b[0]
    for j in range(len(a) - 1):
        product += a[j + 1] * b[j + 1]
    return product


@subroutine
def _add(total: Array, times: float, values: Array) -> None:
    for j in range(len(total)):
        total[j] += times * values[j]


@kernel(allocates=False)
def _leading_axes(sample: Array, work: Array, axes: Array) -> None:
    """Take the longest row through one step of the power method, remove that axis, and repeat.

    Rough axes only loosen the bounds. LAPACK would be no faster, and leaves threads spinning.
    """
    direction, pull = work[0], work[1]
    for count in range(len(axes)):
        axis, longest, length = axes[count], 0, 0.0
        for row in range(len(sample)):
            if count:
                _add(sample[row], -_dot(sample[row], direction), direction)
            norm = _dot(sample[row], sample[row])
            if norm > length:
                longest, length = row, norm
        if not length > 0:
            break
        for j in range(len(pull)):
            pull[j] = 0
        for row in range(len(sample)):
            _add(pull, np.float32(_dot(sample[row], sample[longest]) / length), sample[row])
        for j in range(len(pull)):
            axis[j] = pull[j]
        before = _dot(axis, axis)
        for earlier in range(2 * count):
            _add(axis, -_dot(axis, axes[earlier % count]), axes[earlier % count])
        after = _dot(axis, axis)
        factor = 1 / np.sqrt(after) if after > 1e-6 * before else 0.0
        for j in range(len(pull)):
            axis[j] = direction[j] = axis[j] * factor


@kernel(allocates=False)
def project(
    signals: Array, rows: Array, frame: Frame, onto: Projection, room: Room, points: Array
) -> None:
    """Write the points of the listed rows, in their order, and up to BATCH more."""
    (count, dim), width = onto.axes.shape, points.shape[1]
    batch, scores = room.batch, room.scores
    zero, rounding = splat_batch(0.0), splat_batch(8 * np.sqrt(count) * (dim + 8) * ROUNDING)
    for start in range(0, len(rows), BATCH):
        fill_batch(signals, rows, start, len(rows) - 1, frame.centre, frame.scale, batch)
        norms = squared_norms(batch, dim)
        score(batch, dim, onto.axes, onto.zeros, onto.numbers, count, scores)
        rest = maximum(zero, norms - squared_norms(scores, count)) + splat_batch(UNDERFLOW)
        store(scores, count * BATCH, square_root(multiply_add(norms, rounding, rest)))
        for j in range(count + 1, width):
            store(scores, j * BATCH, zero)
        for j in range(0, width, OCTET):
            for lane in range(0, BATCH, OCTET):
                scatter(scores, j * BATCH + lane, points, (start + lane) * width + j, width)
