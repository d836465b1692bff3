"""Convolving a float64 array along one axis."""

import math

import numpy as np

from somsim.arrays import Array
from somsim.kernels.jit import kernel
from somsim.kernels.vectors import multiply_add, store
from somsim.kernels.wide import OCTET, entry, load_octet, splat_octet
from somsim.kernels.workspace import borrowed

_CHUNK = 4 * OCTET


def convolve(values: Array, axis: int, first: int, taps: Array, wraps: bool) -> Array:
    """Return the sum over t of taps[t] times the values that lie first + t further along."""
    inner = math.prod(values.shape[axis + 1 :])
    size = values.shape[axis] * inner
    before, after = (-first * inner, (first + len(taps)) * inner) if wraps else (0, 0)
    line = borrowed("line", before + size + after + 2 * _CHUNK, np.float64)
    line[:_CHUNK] = line[-_CHUNK:] = 0
    out = np.empty(values.size + _CHUNK)
    lines = np.ascontiguousarray(values, np.float64).reshape(-1, size)
    _convolve(lines, inner, first, taps, before, after, line, out)
    return out[: values.size].reshape(values.shape)


@kernel(allocates=False)
def _convolve(
    lines: Array,
    inner: int,
    first: int,
    taps: Array,
    before: int,
    after: int,
    line: Array,
    out: Array,
) -> None:
    """Treat each line as flat, so that a step is `inner` entries and vectors are always full."""
    size, origin = lines.shape[1], _CHUNK + before
    span = max(inner, _CHUNK // inner * inner)
    for number in range(len(lines)):
        values = lines[number]
        head, middle, tail = line[_CHUNK:], line[origin:], line[origin + size :]
        for at in range(size):
            middle[at] = values[at]
        for at in range(before):
            head[at] = values[np.uintp(size - before + at)]
        for at in range(after):
            tail[at] = values[at]
        # Chunks a whole step apart read the same entries, so they follow each other.
        for column in range(0, span, _CHUNK):
            for start in range(column, size, span):
                lowest = max(0, (-before - _CHUNK - start) // inner + 1 - first)
                highest = min(len(taps) - 1, (size + after - 1 - start) // inner - first)
                a = b = c = d = splat_octet(0.0)
                for tap in range(lowest, highest + 1):
                    strength = splat_octet(entry(taps, tap))
                    at = origin + start + (first + tap) * inner
                    a = multiply_add(strength, load_octet(line, at), a)
                    b = multiply_add(strength, load_octet(line, at + OCTET), b)
                    c = multiply_add(strength, load_octet(line, at + 2 * OCTET), c)
                    d = multiply_add(strength, load_octet(line, at + 3 * OCTET), d)
                at = number * size + start
                store(out, at, a)
                store(out, at + OCTET, b)
                store(out, at + 2 * OCTET, c)
                store(out, at + 3 * OCTET, d)
