"""Score a batch of signals against units in float32, and measure the few that may have won.

The score |w|^2 - 2 x.w orders the units as the distance does, at one multiply-add a coordinate.
Its rounding error has a known bound, so every unit that could be first (or second) in float64
is on a shortlist, and only those are measured.
"""

from typing import Any, NamedTuple

import numpy as np

from somsim.arrays import Array
from somsim.kernels.batches import (
    GROUP,
    RUN,
    fill_batch,
    open_gaps,
    score,
    second_lowest,
    squared_norms,
    whole_groups,
)
from somsim.kernels.distances import offer, squared_distance
from somsim.kernels.frame import ROUNDING, UNDERFLOW, Frame
from somsim.kernels.jit import inlined, kernel
from somsim.kernels.vectors import maximum, minimum, multiply_add, square_root, store, where_less
from somsim.kernels.wide import BATCH, entry, index, load_batch, lowest_bit, not_above, splat_batch
from somsim.kernels.workspace import borrowed, kept


class Room(NamedTuple):
    """A thread's working memory."""

    batch: Array
    scores: Array
    near_groups: Array
    units: Array
    errors: Array


def room_for(units: int, dim: int) -> Room:
    """Return this thread's room. It also holds the scores of a projection's axes."""

    def make() -> Room:
        return Room(
            borrowed("batch", 2 * dim * BATCH, np.float32),
            borrowed("scores", (units // GROUP + 12) * (GROUP + 1) * BATCH, np.float32),
            np.empty(units, np.int64),
            np.empty(2 * BATCH, np.int64),
            np.empty(2 * BATCH, np.float64),
        )

    return kept("room", (units, dim), make)


@inlined
def _limit(least: Any, norms: Any, terms: int, radius: float) -> Any:
    """Return the highest score of a unit that may truly be no farther than one scoring `least`.

    A score may be off by one rounding of |w|^2 + 2 |x| |w| for each term of a run, each run and
    each input. Such a unit has |w| <= 2 |x| + sqrt(least), so a unit that lies far from the others
    does not widen the bound.
    """
    twice = square_root(norms) * splat_batch(2.0)
    wrong = (min(terms, RUN) + terms // RUN + 5) * ROUNDING
    reach = minimum(twice + square_root(maximum(least, splat_batch(0.0))), splat_batch(radius))
    slack = reach * (reach + twice) * splat_batch(2.1 * wrong / max(1 - 4 * terms * ROUNDING, 0.0))
    # Far from all units, the rounding of float64 itself makes ties.
    slack = multiply_add(norms, splat_batch((terms + 4) * 2.0**-51), slack)
    return least + slack + splat_batch(UNDERFLOW)


@inlined
def _near_groups(scores: Array, groups: int, limit: Any, lanes: int, near_groups: Array) -> int:
    """List where the groups begin that have a score within the limit, and count them."""
    listed = 0
    for group in range(groups):
        near_groups[np.uintp(listed)] = group * GROUP
        lowest = load_batch(scores, (groups * GROUP + group) * BATCH)
        listed += not_above(lowest, limit) & lanes != 0
    return listed


@inlined
def _sure_lanes(
    scores: Array, near_groups: Array, listed: int, limit: Any, wanted: int, places: Array
) -> int:
    """Store each lane's last two places within the limit. Tell where no more than `wanted` are."""
    zero, one = splat_batch(0.0), splat_batch(1.0)
    hits = last = before = zero
    for near_group in range(listed):
        first = index(near_groups, near_group)
        here = splat_batch(first)
        for member in range(GROUP):
            value = load_batch(scores, (first + member) * BATCH)
            hits = where_less(limit, value, hits, hits + one)
            before = where_less(limit, value, before, last)
            last, here = where_less(limit, value, last, here), here + one
    store(places, 0, last)
    store(places, BATCH, before)
    return not_above(hits, splat_batch(wanted)) & not_above(last, splat_batch(2.0**24 - 1))


@kernel(allocates=False)
def sweep(
    signals: Array,
    rows: Array,
    frame: Frame,
    candidates: Array,
    count: int,
    room: Room,
    units: Array,
    errors: Array,
) -> int:
    """Find the winners of the listed rows among the first `count` candidates, in rising order.

    `units` and `errors` have a row for each place; with one place `errors` may have no columns.
    Return how many of the distances that were measured are infinite.
    """
    batch, scores, near_groups, lane_units, lane_errors = room
    dim, second, groups, infinite = signals.shape[1], len(units) > 1, whole_groups(count), 0
    for first in range(0, len(rows), BATCH):
        size = min(BATCH, len(rows) - first)
        fill_batch(signals, rows, first, first + size - 1, frame.centre, frame.scale, batch)
        lanes, gaps, norms = (1 << size) - 1, 0, squared_norms(batch, dim)
        if not_above(norms, splat_batch(-1.0)):
            lanes, gaps = lanes & open_gaps(batch, dim), 1
            norms = squared_norms(batch, dim)
        least = score(batch, dim << gaps, frame.terms, frame.norms[gaps], candidates, count, scores)
        for spare in range(count, groups * GROUP):
            store(scores, spare * BATCH, splat_batch(np.inf))
        if second:
            least = second_lowest(scores, count)
        limit = _limit(least, norms, dim << gaps, frame.radius)
        listed = _near_groups(scores, groups, limit, lanes, near_groups)
        sure = lanes & _sure_lanes(scores, near_groups, listed, limit, len(units), batch)

        if sure != (1 << size) - 1:
            for lane in range(2 * BATCH):
                lane_units[lane], lane_errors[lane] = -1, np.nan
            for near_group in range(listed):
                start = index(near_groups, near_group)
                for at in range(start, min(start + GROUP, count)):
                    near = not_above(load_batch(scores, at * BATCH), limit) & lanes & ~sure
                    while near:
                        lane, unit = lowest_bit(near), index(candidates, at)
                        error = squared_distance(
                            signals, index(rows, first + lane), frame.weights, unit
                        )
                        offer(lane_units, lane_errors, np.uintp(2 * lane), unit, error)
                        infinite += error == np.inf
                        near &= near - 1
        for lane in range(size):
            row = index(rows, first + lane)
            if sure >> lane & 1:
                unit = index(candidates, np.int64(entry(batch, lane)))
                if errors.shape[1]:
                    error = squared_distance(signals, row, frame.weights, unit)
                    if second:
                        other = index(candidates, np.int64(entry(batch, BATCH + lane)))
                        its = squared_distance(signals, row, frame.weights, other)
                        unit, other = (unit, other) if error < its else (other, unit)
                        units[1, np.uintp(row)], errors[1, np.uintp(row)] = other, max(error, its)
                        error = min(error, its)
                    errors[0, np.uintp(row)] = error
                units[0, np.uintp(row)] = unit
            else:
                for place in range(len(units)):
                    units[place, np.uintp(row)] = lane_units[2 * lane + place]
                    if errors.shape[1]:
                        errors[place, np.uintp(row)] = lane_errors[2 * lane + place]
    return infinite
