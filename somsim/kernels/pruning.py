"""Rule out units for whole boxes of signals, so that the sweep meets only a few.

The signals' points are divided again and again, and a unit that cannot win in a box is dropped
for all boxes within it (the filtering of Kanungo et al., 2002). With many columns, each batch is
also screened signal by signal.
"""

from typing import NamedTuple

import numpy as np

from somsim.arrays import Array
from somsim.kernels.batches import GROUP
from somsim.kernels.bounds import enclose, filter_box, screen, to_batches
from somsim.kernels.frame import Frame
from somsim.kernels.jit import inlined, kernel, subroutine
from somsim.kernels.projection import Projection, project
from somsim.kernels.sweep import Room, room_for, sweep
from somsim.kernels.vectors import maximum, minimum, store
from somsim.kernels.wide import BATCH, OCTET, entry, index, load_eight
from somsim.kernels.workspace import borrowed

_DEEPEST = 40
# Filtering pays once a box has kept no more than this share of the rows since the last time.
_SHRUNK = 0.1
# A smaller box would leave fewer units, but cost more to filter than that saves.
_SMALLEST = 192


def prune_and_sweep(
    signals: Array, frame: Frame, onto: Projection, units: Array, errors: Array
) -> tuple[int, int, Array]:
    """Fill the places of the signals that have points.

    Return what `sweep` does, the pairs of a signal and a unit that it met, and the other rows.
    """
    size, width = onto.terms.shape
    room, rows = room_for(*frame.weights.shape), np.arange(len(signals))
    points = borrowed("points", (len(rows) + BATCH) * width, np.float32).reshape(-1, width)
    project(signals, rows, frame, onto, room, points)
    # Each box's list of units follows that of the box around it.
    lists = borrowed("lists", (_DEEPEST + 3) * (size + GROUP), np.int64)
    lists[: size + GROUP] = frame.everyone
    work = _Work(
        points,
        rows,
        borrowed("spare", len(rows), np.int64),
        lists,
        borrowed("batches", (size + BATCH) * width, np.float32),
        np.empty(2 * width, np.float32),
        np.empty((_DEEPEST + 3, 6), np.int64),
    )
    infinite, pairs, served = _descend(signals, frame, onto, work, room, units, errors)
    return infinite, pairs, rows[served:]


class _Work(NamedTuple):
    points: Array
    rows: Array
    spare: Array
    lists: Array
    batches: Array
    box: Array
    stack: Array


@subroutine
def _split(points: Array, rows: Array, axis: int, middle: float, spare: Array) -> int:
    """Move the rows below `middle` on an axis to the front, and count them."""
    below, bar = 0, np.float32(middle)
    for at in range(len(rows)):
        row = rows[at]
        rows[np.uintp(below)] = spare[np.uintp(at - below)] = row
        below += points[np.uintp(row), np.uintp(axis)] < bar
    for at in range(len(rows) - below):
        rows[np.uintp(below + at)] = spare[at]
    return below


@subroutine
def _choose_cut(
    points: Array, rows: Array, terms: Array, units: Array, count: int, axes: int, work: Array
) -> tuple[int, float]:
    """Return an axis along which both the points and the units are spread, and a middle on it."""
    width, best, widest = points.shape[1], 0, 0.0
    for j in range(0, width, OCTET):
        low = high = load_eight(terms, units[0] * width + j)
        lower = upper = load_eight(points, rows[0] * width + j)
        for pick in range(1, 16):
            unit = load_eight(terms, index(units, pick * count >> 4) * width + j)
            point = load_eight(points, index(rows, pick * len(rows) >> 4) * width + j)
            low, high = minimum(low, unit), maximum(high, unit)
            lower, upper = minimum(lower, point), maximum(upper, point)
        store(work, j, (upper - lower) * (high - low))
        store(work, width + j, lower + upper)
    for j in range(axes + 1):
        if work[j] > widest:
            best, widest = j, work[j]
    return best, entry(work, width + best) / 2


@inlined
def _put(stack: Array, height: int, box: tuple[int, ...]) -> None:
    for field in range(len(box)):
        stack[height, field] = box[field]


@kernel(allocates=False)
def _descend(
    signals: Array,
    frame: Frame,
    onto: Projection,
    work: _Work,
    room: Room,
    units: Array,
    errors: Array,
) -> tuple[int, int, int]:
    points, rows, spare, lists, batches, box, stack = work
    terms, axes, second = onto.terms, len(onto.axes), len(units) > 1
    (size, width), batch, scores = terms.shape, room.batch, room.scores
    screened = signals.shape[1] > 3 * width
    undivided = 2 * BATCH if screened else _SMALLEST
    # A row with gaps, or too far out for float32, has no point.
    plain = _split(points, rows, axes, 2.0**48, spare)
    infinite, pairs, gathered, height = 0, 0, -1, 1
    # A box: its rows, its list's start and length, its rows when last filtered, and its depth.
    _put(stack, 0, (0, plain, 0, size, plain, 0))
    while height:
        height -= 1
        start, stop, first = stack[height, 0], stack[height, 1], stack[height, 2]
        count, filtered, depth = stack[height, 3], stack[height, 4], stack[height, 5]
        inside, below = rows[start:stop], 0
        shrunk = filtered > _SMALLEST and len(inside) <= max(_SMALLEST, _SHRUNK * filtered)
        if shrunk and count > GROUP:
            enclose(points, inside, box)
            if gathered != first:
                to_batches(terms, lists[first:], count, batches)
            gathered, after = first, first + count + GROUP
            count = filter_box(
                box, batches, axes, second, lists[first:], count, scores, lists[after:]
            )
            first, filtered = after, len(inside)
        listed = lists[first:]
        if len(inside) > undivided and count > 2 * GROUP and depth < _DEEPEST:
            axis, middle = _choose_cut(points, inside, terms, listed, count, axes, scores)
            below = _split(points, inside, axis, middle, spare)
        if 0 < below < len(inside):
            _put(stack, height, (start + below, stop, first, count, filtered, depth + 1))
            _put(stack, height + 1, (start, start + below, first, count, filtered, depth + 1))
            height += 2
            continue
        step, kept, left = BATCH if screened else len(inside), listed, count
        for at in range(0, len(inside), max(step, 1)):
            some = inside[at : at + step]
            if screened:
                to_batches(points, some, len(some), batch)
                kept, lanes = listed[count + GROUP :], (1 << len(some)) - 1
                left = screen(
                    batch, lanes, terms, frame.norms[0], axes, second, listed, count, scores, kept
                )
            infinite += sweep(signals, some, frame, kept, left, room, units, errors)
            pairs += left * (len(some) + BATCH - 1 & -BATCH)
    return infinite, pairs, plain
