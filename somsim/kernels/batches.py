"""Batches of signals, with a vector for each coordinate, and their products with units."""

from typing import Any

import numpy as np

from somsim.arrays import Array
from somsim.kernels.jit import inlined, subroutine
from somsim.kernels.vectors import maximum, minimum, multiply_add, store, where_less
from somsim.kernels.wide import (
    BATCH,
    OCTET,
    entry,
    gather_centred,
    index,
    load_batch,
    load_octet,
    not_above,
    prefetch,
    splat_batch,
    splat_entry,
    splat_octet,
)

GROUP = 6
"""The units scored together. Their twelve registers keep two multiply-add pipes full."""
RUN = 128
"""The products summed in one go. Short runs keep the rounding error low with many columns."""
# Rows up to this width are fetched a whole batch ahead, and wider ones eight rows ahead.
_NARROW = 64


@inlined
def whole_groups(count: int) -> int:
    return (count + GROUP - 1) // GROUP


@subroutine
def fill_batch(
    signals: Array, rows: Array, first: int, last: int, centre: Array, scale: float, batch: Array
) -> None:
    """Fill a batch with the signals listed from `first` up to and with `last`, in a frame."""
    dim, scales = signals.shape[1], splat_octet(scale)
    for coming in range(first + BATCH, min(first + 2 * BATCH, len(rows)) * (dim <= _NARROW)):
        for j in range(0, dim, 64 // signals.itemsize):
            prefetch(signals, index(rows, coming) * dim + j)
    if dim < OCTET:
        for j in range(dim):
            offset = entry(centre, j)
            for lane in range(BATCH):
                row = index(rows, first + lane if first + lane < last else last)
                batch[j * BATCH + lane] = (entry(signals, row * dim + j) - offset) * scale
        return
    for lane in range(0, BATCH, OCTET):
        for octet in range((dim + OCTET - 1) // OCTET):
            # The last eight columns overlap those before them, so no read leaves its row.
            j = octet * OCTET if (octet + 1) * OCTET < dim else dim - OCTET
            if dim > _NARROW and not octet & 1:
                for coming in range(OCTET):
                    row = index(rows, min(first + lane + OCTET + coming, len(rows) - 1))
                    prefetch(signals, row * dim + j)
            offsets, at = load_octet(centre, j), j * BATCH + lane
            gather_centred(offsets, scales, signals, dim, j, rows, first + lane, last, batch, at)


@subroutine
def score(
    batch: Array, dim: int, terms: Array, norms: Array, units: Array, count: int, scores: Array
) -> Any:
    """Store norms[u] + terms[u] . x for the first `count` listed units, and return the lowest.

    Any units must fill up the last group of the list. Each group's lowest score goes after the
    scores of all groups.
    """
    groups, stride = whole_groups(count), terms.shape[1]
    least, zero = splat_batch(np.inf), splat_batch(0.0)
    for run in range((dim + RUN - 1) // RUN):
        start, length, least = run * RUN, min(RUN, dim - run * RUN), splat_batch(np.inf)
        for group in range(groups):
            at = group * GROUP
            u0, u1, u2 = index(units, at), index(units, at + 1), index(units, at + 2)
            u3, u4, u5 = index(units, at + 3), index(units, at + 4), index(units, at + 5)
            s0, s1, s2 = splat_entry(norms, u0), splat_entry(norms, u1), splat_entry(norms, u2)
            s3, s4, s5 = splat_entry(norms, u3), splat_entry(norms, u4), splat_entry(norms, u5)
            if run:
                s0 = s1 = s2 = s3 = s4 = s5 = zero
            for step in range(length):
                j = start + step
                x = load_batch(batch, j * BATCH)
                s0 = multiply_add(x, splat_entry(terms, u0 * stride + j), s0)
                s1 = multiply_add(x, splat_entry(terms, u1 * stride + j), s1)
                s2 = multiply_add(x, splat_entry(terms, u2 * stride + j), s2)
                s3 = multiply_add(x, splat_entry(terms, u3 * stride + j), s3)
                s4 = multiply_add(x, splat_entry(terms, u4 * stride + j), s4)
                s5 = multiply_add(x, splat_entry(terms, u5 * stride + j), s5)
            at *= BATCH
            if run:
                s0, s1 = s0 + load_batch(scores, at), s1 + load_batch(scores, at + BATCH)
                s2 = s2 + load_batch(scores, at + 2 * BATCH)
                s3 = s3 + load_batch(scores, at + 3 * BATCH)
                s4 = s4 + load_batch(scores, at + 4 * BATCH)
                s5 = s5 + load_batch(scores, at + 5 * BATCH)
            store(scores, at, s0)
            store(scores, at + BATCH, s1)
            store(scores, at + 2 * BATCH, s2)
            store(scores, at + 3 * BATCH, s3)
            store(scores, at + 4 * BATCH, s4)
            store(scores, at + 5 * BATCH, s5)
            lowest = minimum(minimum(minimum(s0, s1), minimum(s2, s3)), minimum(s4, s5))
            store(scores, (groups * GROUP + group) * BATCH, lowest)
            least = minimum(lowest, least)
    return least


@subroutine
def second_lowest(scores: Array, count: int) -> Any:
    first = second = splat_batch(np.inf)
    for at in range(count):
        value = load_batch(scores, at * BATCH)
        first, second = minimum(value, first), minimum(maximum(value, first), second)
    return second


@subroutine
def squared_norms(batch: Array, dim: int) -> Any:
    even = odd = splat_batch(0.0)
    for pair in range(dim // 2):
        x, y = load_batch(batch, 2 * pair * BATCH), load_batch(batch, (2 * pair + 1) * BATCH)
        even, odd = multiply_add(x, x, even), multiply_add(y, y, odd)
    if dim & 1:
        x = load_batch(batch, (dim - 1) * BATCH)
        even = multiply_add(x, x, even)
    return even + odd


@subroutine
def open_gaps(batch: Array, dim: int) -> int:
    """Put 0 in each gap, and after the values a 1 for each that is there. Tell who has any."""
    zero, one, present = splat_batch(0.0), splat_batch(1.0), splat_batch(0.0)
    for j in range(dim):
        x = load_batch(batch, j * BATCH)
        there = where_less(zero - one, x * x, one, zero)
        store(batch, j * BATCH, where_less(zero, there, x, zero))
        store(batch, (dim + j) * BATCH, there)
        present = present + there
    return not_above(one, present)
