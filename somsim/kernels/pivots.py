"""Rule out units for signals with gaps, by the triangle inequality.

A gap tells nothing of where a signal lies on the codebook's axes, so boxes on them cannot hold it.
But skipping columns only brings a unit nearer to its pivot, so the distance to the pivot less the
unit's own distance from it is a lower bound whatever the gaps.
"""

import math
from typing import NamedTuple

import numpy as np

from somsim.arrays import Array, matrix
from somsim.kernels.batches import (
    GROUP,
    fill_batch,
    open_gaps,
    score,
    second_lowest,
    squared_norms,
)
from somsim.kernels.bounds import fill_group
from somsim.kernels.frame import ROUNDING, UNDERFLOW, Frame, spread_over
from somsim.kernels.jit import kernel
from somsim.kernels.sweep import Room, room_for, sweep
from somsim.kernels.vectors import lowest, maximum, square_root
from somsim.kernels.wide import BATCH, load_batch, not_above, splat_batch


class Pivots(NamedTuple):
    units: Array
    """The list of the pivots, filled up to whole groups."""
    nearest: Array
    """For each unit, the place of its pivot in that list."""
    apart: Array
    """For each unit, at least its distance from its pivot in the frame."""


def pivots(frame: Frame) -> Pivots:
    size = len(frame.weights)
    chosen = np.unique(spread_over(size, 2 * math.isqrt(size)))
    listed = np.append(chosen, chosen[:1].repeat(GROUP))
    units, errors = np.empty((1, size), np.int64), np.empty((1, size))
    room = room_for(*frame.weights.shape)
    sweep(matrix(frame.weights), np.arange(size), frame, listed, len(chosen), room, units, errors)
    apart = np.sqrt(errors[0] + 1e-300) * frame.scale * (1 + 1e-6)
    return Pivots(listed, chosen.searchsorted(units[0]).astype(np.uint16), apart.astype(np.float32))


def pivot_and_sweep(
    signals: Array, rows: Array, frame: Frame, around: Pivots, units: Array, errors: Array
) -> tuple[int, int]:
    """Fill the places of the listed rows. Return what `sweep` does, and the pairs that it met."""
    room, count = room_for(*frame.weights.shape), len(around.units) - GROUP
    # Signals that share a pivot share most of their candidates, so they go in one batch.
    sweep(signals, rows, frame, around.units, count, room, units[:1], errors[:1, :0].copy())
    rows = rows[around.nearest[units[0, rows]].argsort(kind="stable")]
    margins, kept = np.empty(count, np.float32), np.empty_like(frame.everyone)
    return _sweep_near(signals, rows, frame, around, room, margins, kept, units, errors)


@kernel(allocates=False)
def _sweep_near(
    signals: Array,
    rows: Array,
    frame: Frame,
    around: Pivots,
    room: Room,
    margins: Array,
    kept: Array,
    units: Array,
    errors: Array,
) -> tuple[int, int]:
    dim, count, infinite, pairs = signals.shape[1], len(margins), 0, 0
    batch, scores = room.batch, room.scores
    rounding = splat_batch(2 * (2 * dim + 16) * ROUNDING)
    for first in range(0, len(rows), BATCH):
        some = rows[first : first + BATCH]
        fill_batch(signals, rows, first, len(rows) - 1, frame.centre, frame.scale, batch)
        open_gaps(batch, dim)
        norms = squared_norms(batch, dim)
        least = score(batch, 2 * dim, frame.terms, frame.norms[1], around.units, count, scores)
        if len(units) > 1:
            least = second_lowest(scores, count)
        reach = square_root(norms) + splat_batch(frame.radius)
        wrong = reach * reach * rounding + splat_batch(UNDERFLOW)
        farthest = square_root(least + norms + wrong)
        overflows = not_above(splat_batch(2.0**96), norms)
        for pivot in range(count):
            squares = load_batch(scores, pivot * BATCH) + norms - wrong
            margin = lowest(square_root(maximum(squares, splat_batch(0.0))) - farthest)
            margins[pivot] = 0.0 if overflows else margin
        listed = 0
        for unit in range(len(around.apart)):
            kept[np.uintp(listed)] = unit
            listed += not around.apart[unit] < margins[around.nearest[unit]]
        fill_group(kept, listed)
        infinite += sweep(signals, some, frame, kept, listed, room, units, errors)
        pairs += (listed + 2 * count) * BATCH
    return infinite, pairs
