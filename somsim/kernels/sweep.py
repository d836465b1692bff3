"""Score a batch of signals against units in float32, and measure the few that may have won.

The score |w|^2 - 2 x.w orders the units as the distance does, at one multiply-add a coordinate.
Its rounding error has a known bound, so every unit that could be first (or second) in float64
is on a shortlist, and only those are measured.
"""

from typing import Any, NamedTuple

import numpy as np

from somsim.arrays import Array
from somsim.kernels.distances import offer, squared_distance
from somsim.kernels.jit import kernel
from somsim.kernels.vectors import (
    LANES,
    maximum,
    minimum,
    multiply_add,
    square_root,
    store,
    where_less,
)
from somsim.kernels.wide import (
    BATCH,
    OCTET,
    entry,
    load_batch,
    load_octet,
    lowest_bit,
    not_above,
    splat_batch,
    splat_entry,
    splat_octet,
    transpose,
)

GROUP = 6
"""The units scored together. Their twelve registers keep two multiply-add pipes full."""
ROUNDING = 2.0**-24
UNDERFLOW = 2.0**-100
"""Covers what float32 loses near zero. Weights are scaled to about 2**20, far above it."""


class Frame(NamedTuple):
    """A codebook, centred and scaled so that float32 serves data of any offset and size."""

    weights: Array
    """(units, dim), as they were given."""
    centre: Array
    scale: float
    terms: Array
    """(units, 2 dim): -2 w, and then w^2, which a signal with gaps needs."""
    norms: Array
    """(units,): |w|^2."""
    radius: float
    """The largest |w|."""


def frame(weights: Array) -> Frame:
    units, dim = weights.shape
    centre, norms = np.empty(dim), np.empty(units, np.float32)
    terms = np.empty((units, 2 * dim), np.float32)
    scale, radius = _fill_frame(weights, centre, terms, norms)
    return Frame(weights, centre, scale, terms, norms, radius)


@kernel(allocates=False, fastmath={"reassoc", "nsz"})
def _fill_frame(weights: Array, centre: Array, terms: Array, norms: Array) -> tuple[float, float]:
    units, dim = weights.shape
    for j in range(dim):
        centre[j] = 0.0
    for unit in range(units):
        for j in range(dim):
            centre[j] += weights[unit, j] * (1 / units)
    spread = 0.0
    for unit in range(units):
        for j in range(dim):
            spread += abs(weights[unit, j] - centre[j])
    scale = 2.0**20 * units / spread if 1e-290 < spread < 1e300 else 1.0
    largest = 0.0
    for unit in range(units):
        norm = 0.0
        for j in range(dim):
            weight = (weights[unit, j] - centre[j]) * scale
            terms[unit, j], terms[unit, np.uintp(dim + j)] = -2 * weight, weight * weight
            norm += weight * weight
        norms[unit] = norm
        largest = norm if not norm <= largest else largest
    return scale, np.sqrt(largest)


@kernel(allocates=False, forceinline=True)
def padded(count: int) -> int:
    return (count + LANES - 1) & -LANES


@kernel(allocates=False)
def centre_rows(signals: Array, rows: Array, centre: Array, scale: float, staged: Array) -> None:
    """Take the listed signals into the frame, as float32 rows of whole vectors."""
    dim = signals.shape[1]
    stride, scales = padded(dim), splat_octet(scale)
    for place in range(len(rows)):
        source, target, j = rows[place] * dim, place * stride, 0
        while j + OCTET <= dim:
            steps = load_octet(signals, source + j) - load_octet(centre, j)
            store(staged, target + j, steps * scales)
            j += OCTET
        while j < dim:
            staged[np.uintp(target + j)] = (entry(signals, source + j) - entry(centre, j)) * scale
            j += 1


@kernel(allocates=False)
def to_lanes(staged: Array, dim: int, batch: Array) -> None:
    """Turn BATCH staged rows into one vector for each coordinate."""
    stride = padded(dim)
    for step in range(2 * stride // LANES):
        first, j = (step & 1) * LANES, (step >> 1) * LANES
        transpose(staged, first * stride + j, stride, batch, j * BATCH + first)


@kernel(allocates=False)
def score(
    batch: Array,
    dim: int,
    terms: Array,
    stride: int,
    norms: Array,
    share: float,
    units: Array,
    scores: Array,
) -> Any:
    """Store `share` norms[u] + terms[u] . x for each listed unit, and return the lowest.

    `scores` needs room for a whole last group.
    """
    last, shares = len(units) - 1, splat_batch(share)
    least = splat_batch(np.inf)
    for group in range((last + GROUP) // GROUP):
        at = group * GROUP
        u0, u1 = units[at], units[np.uintp(at + 1 if at + 1 < last else last)]
        u2 = units[np.uintp(at + 2 if at + 2 < last else last)]
        u3 = units[np.uintp(at + 3 if at + 3 < last else last)]
        u4 = units[np.uintp(at + 4 if at + 4 < last else last)]
        u5 = units[np.uintp(at + 5 if at + 5 < last else last)]
        s0, s1 = splat_entry(norms, u0) * shares, splat_entry(norms, u1) * shares
        s2, s3 = splat_entry(norms, u2) * shares, splat_entry(norms, u3) * shares
        s4, s5 = splat_entry(norms, u4) * shares, splat_entry(norms, u5) * shares
        for j in range(dim):
            x = load_batch(batch, j * BATCH)
            s0 = multiply_add(x, splat_entry(terms, u0 * stride + j), s0)
            s1 = multiply_add(x, splat_entry(terms, u1 * stride + j), s1)
            s2 = multiply_add(x, splat_entry(terms, u2 * stride + j), s2)
            s3 = multiply_add(x, splat_entry(terms, u3 * stride + j), s3)
            s4 = multiply_add(x, splat_entry(terms, u4 * stride + j), s4)
            s5 = multiply_add(x, splat_entry(terms, u5 * stride + j), s5)
        store(scores, at * BATCH, s0)
        store(scores, (at + 1) * BATCH, s1)
        store(scores, (at + 2) * BATCH, s2)
        store(scores, (at + 3) * BATCH, s3)
        store(scores, (at + 4) * BATCH, s4)
        store(scores, (at + 5) * BATCH, s5)
        lowest = minimum(minimum(minimum(s0, s1), minimum(s2, s3)), minimum(s4, s5))
        least = minimum(lowest, least)
    return least


@kernel(allocates=False)
def second_lowest(scores: Array, count: int) -> Any:
    first = second = splat_batch(np.inf)
    for at in range(count):
        value = load_batch(scores, at * BATCH)
        first, second = minimum(value, first), minimum(maximum(value, first), second)
    return second


@kernel(allocates=False)
def _norms(batch: Array, dim: int) -> Any:
    norms = splat_batch(0.0)
    for j in range(dim):
        x = load_batch(batch, j * BATCH)
        norms = multiply_add(x, x, norms)
    return norms


@kernel(allocates=False)
def _open_gaps(batch: Array, dim: int) -> int:
    """Put 0 in each gap, and after the values a 1 for each that is there. Tell who has any."""
    zero, one, present = splat_batch(0.0), splat_batch(1.0), splat_batch(0.0)
    for j in range(dim):
        x = load_batch(batch, j * BATCH)
        there = where_less(zero - one, x * x, one, zero)
        store(batch, j * BATCH, where_less(zero, there, x, zero))
        store(batch, (dim + j) * BATCH, there)
        present = present + there
    return not_above(one, present)


@kernel(allocates=False)
def _shortlist(
    batch: Array,
    frame: Frame,
    units: Array,
    second: bool,
    lanes: int,
    scores: Array,
    shortlist: Array,
) -> int:
    """List the units that may win in one of the `lanes`, each above the bits of those lanes."""
    dim = terms = len(frame.centre)
    norms, zero = _norms(batch, dim), splat_batch(0.0)
    if not_above(norms, splat_batch(-1.0)):
        lanes, terms = lanes & _open_gaps(batch, dim), 2 * dim
        norms = _norms(batch, dim)
    least = score(
        batch, terms, frame.terms, 2 * dim, frame.norms, 1.0 if terms == dim else 0.0, units, scores
    )
    if second:
        least = second_lowest(scores, len(units))
    # A score is wrong by at most (terms + 4) roundings of |w|^2 + 2 |x| |w|. A unit that scores
    # no more than `least` has |w| <= 2 |x| + sqrt(least), so a far unit does not widen the bound.
    twice = square_root(norms) * splat_batch(2.0)
    reach = minimum(twice + square_root(maximum(least, zero)), splat_batch(frame.radius))
    slack = reach * (reach + twice) * splat_batch(np.expm1(4.2 * (terms + 4) * ROUNDING) / 2)
    # Far from all units, the rounding of float64 itself makes ties.
    slack = multiply_add(norms, splat_batch((dim + 4) * 2.0**-51), slack)
    limit, count = least + slack + splat_batch(UNDERFLOW), 0
    for at in range(len(units)):
        near = not_above(load_batch(scores, at * BATCH), limit) & lanes
        shortlist[np.uintp(count)] = at << BATCH | near
        count += near != 0
    return count


class Room(NamedTuple):
    """A thread's working memory."""

    staged: Array
    batch: Array
    scores: Array
    shortlist: Array


@kernel
def make_room(units: int, dim: int) -> Room:
    return Room(
        np.zeros(BATCH * padded(dim), np.float32),
        np.zeros(BATCH * padded(2 * dim), np.float32),
        np.zeros(BATCH * (units + GROUP), np.float32),
        np.zeros(units, np.int64),
    )


@kernel(allocates=False)
def sweep(
    signals: Array,
    rows: Array,
    frame: Frame,
    candidates: Array,
    room: Room,
    units: Array,
    errors: Array,
) -> None:
    """Fill the places of up to BATCH `rows` from the `candidates`, which are in rising order."""
    centre_rows(signals, rows, frame.centre, frame.scale, room.staged)
    to_lanes(room.staged, signals.shape[1], room.batch)
    lanes = (1 << len(rows)) - 1
    count = _shortlist(
        room.batch, frame, candidates, len(units) > 1, lanes, room.scores, room.shortlist
    )
    for at in range(count):
        unit, near = candidates[np.uintp(room.shortlist[at] >> BATCH)], room.shortlist[at] & lanes
        while near:
            row = rows[np.uintp(lowest_bit(near))]
            offer(units, errors, row, unit, squared_distance(signals, row, frame.weights, unit))
            near &= near - 1


@kernel
def sweep_all(signals: Array, frame: Frame, numbers: Array, units: Array, errors: Array) -> None:
    """Sweep every row against every unit. `numbers` counts from 0 to the larger of the two."""
    room, candidates = make_room(len(frame.norms), signals.shape[1]), numbers[: len(frame.norms)]
    rows = numbers[: len(signals)]
    for start in range(0, len(rows), BATCH):
        sweep(signals, rows[start : start + BATCH], frame, candidates, room, units, errors)
