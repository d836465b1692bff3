"""Which units may still win, for a box of signals or for a batch of them, judged by their points.

Lists of units are in rising order, and are filled up to a whole group.
"""

import numpy as np

from somsim.arrays import Array
from somsim.kernels.batches import GROUP, score, second_lowest
from somsim.kernels.frame import UNDERFLOW
from somsim.kernels.jit import inlined, subroutine
from somsim.kernels.vectors import absolute, lowest, maximum, minimum, multiply_add, store
from somsim.kernels.wide import (
    BATCH,
    OCTET,
    entry,
    gather,
    index,
    load_batch,
    load_eight,
    lowest_bit,
    not_above,
    splat_batch,
    splat_entry,
)

# Rounding that a point's last coordinate does not cover: as a share of a score, and, for ties
# in float64 far from all units, as a share of that coordinate's square.
_SCORE_SLACK, _FAR_SLACK = 2.0**-18, 2.0**-27


@subroutine
def enclose(points: Array, rows: Array, box: Array) -> None:
    """Store the lowest coordinates of the listed points in `box`, and after them the highest."""
    width, last = points.shape[1], len(rows) - 1
    for j in range(0, width, OCTET):
        low = high = load_eight(points, rows[0] * width + j)
        for at in range(last // 2 + 1):
            a = load_eight(points, index(rows, at) * width + j)
            b = load_eight(points, index(rows, last - at) * width + j)
            low, high = minimum(low, minimum(a, b)), maximum(high, maximum(a, b))
        store(box, j, low)
        store(box, width + j, high)


@subroutine
def to_batches(table: Array, rows: Array, count: int, batches: Array) -> None:
    """Turn the first `count` listed rows of a table into batches, one after the other."""
    width = table.shape[1]
    for first in range(0, count, BATCH):
        for j in range(0, width, OCTET):
            for lane in range(0, BATCH, OCTET):
                at = first * width + j * BATCH + lane
                gather(table, width, j, rows, first + lane, count - 1, batches, at)


@subroutine
def filter_box(
    box: Array,
    batches: Array,
    axes: int,
    second: bool,
    units: Array,
    count: int,
    scores: Array,
    kept: Array,
) -> int:
    """List the units that may win somewhere in a box, and count them. `batches` has their terms.

    A unit is ruled out if the best one at the box's centre is nearer at every corner too.
    """
    width, rest = len(box) // 2, entry(box, len(box) // 2 + axes)
    half, least = splat_batch(0.5), splat_batch(np.inf)
    for first in range(0, count, BATCH):
        value = load_batch(batches, first * width + (axes + 1) * BATCH)
        for j in range(axes):
            centre = (splat_entry(box, width + j) + splat_entry(box, j)) * half
            value = multiply_add(centre, load_batch(batches, first * width + j * BATCH), value)
        store(scores, first, value)
        least = minimum(least, value)
    best = 0
    while not not_above(load_batch(scores, best), splat_batch(lowest(least))):
        best += BATCH
    best += lowest_bit(not_above(load_batch(scores, best), splat_batch(lowest(least))))
    other = best
    if second:
        other = 1 if best == 0 else 0
        for at in range(count):
            other = at if at != best and scores[at] < entry(scores, other) else other

    listed = 0
    for first in range(0, count, BATCH):
        near = 0
        for turn in range(1 + second):
            rival = other if turn else best
            terms, rival_terms = first * width, (rival & -BATCH) * width + (rival & (BATCH - 1))
            rests = load_batch(batches, terms + axes * BATCH)
            rests = rests + splat_entry(batches, rival_terms + axes * BATCH)
            gain = rests * splat_batch(2 * rest)
            for j in range(axes):
                own = load_batch(batches, terms + j * BATCH)
                apart = absolute(own - splat_entry(batches, rival_terms + j * BATCH))
                gain = multiply_add(apart, splat_entry(box, width + j) - splat_entry(box, j), gain)
            limit = entry(scores, rival)
            limit += abs(limit) * _SCORE_SLACK + rest * rest * _FAR_SLACK + UNDERFLOW
            near |= not_above(load_batch(scores, first) - gain * half, splat_batch(limit))
        near &= (1 << min(BATCH, count - first)) - 1
        while near:
            kept[np.uintp(listed)] = index(units, first + lowest_bit(near))
            listed, near = listed + 1, near & (near - 1)
    fill_group(kept, listed)
    return listed


@subroutine
def screen(
    batch: Array,
    lanes: int,
    terms: Array,
    norms: Array,
    axes: int,
    second: bool,
    units: Array,
    count: int,
    scores: Array,
    kept: Array,
) -> int:
    """List the units that may win one of a batch of points, and count them."""
    # These scores are upper bounds. The lower bounds lie 4 r(x) r(w) below them.
    least = score(batch, axes + 1, terms, norms, units, count, scores)
    if second:
        least = second_lowest(scores, count)
    rest, listed = load_batch(batch, axes * BATCH), 0
    limit = multiply_add(absolute(least), splat_batch(_SCORE_SLACK), least + splat_batch(UNDERFLOW))
    limit = multiply_add(rest * rest, splat_batch(_FAR_SLACK), limit)
    rest = rest * splat_batch(-2.0)
    for at in range(count):
        rests = splat_entry(terms, units[at] * terms.shape[1] + axes)
        lower = multiply_add(rest, rests, load_batch(scores, at * BATCH))
        kept[np.uintp(listed)] = units[at]
        listed += not_above(lower, limit) & lanes != 0
    fill_group(kept, listed)
    return listed


@inlined
def fill_group(units: Array, count: int) -> None:
    for extra in range(GROUP):
        units[np.uintp(count + extra)] = units[0]
