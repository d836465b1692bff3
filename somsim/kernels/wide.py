"""The two vector types of the bulk search: a batch of signals, and eight float64 values.

A batch is two registers of float32 with one signal in each lane. The primitives in `vectors` that
take vectors take these as well.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from somsim.kernels.intrinsics import (
    FLOAT32S,
    FLOATS,
    Vector,
    broadcast,
    convert,
    primitive,
    read,
    reduce,
    shuffle,
    write,
)
from somsim.kernels.vectors import LANES

BATCH = 2 * LANES
OCTET = 8

_batch, _octet = Vector(BATCH), Vector(OCTET, bits=64)


@primitive(_batch, FLOAT32S, types.intp)
def load_batch(builder: Any, data: Any, index: Any) -> Any:
    """load_batch(array, index): BATCH values from a flat index on, without a bounds check."""
    return read(builder, data, index, BATCH)


@primitive(_batch, types.float32)
def splat_batch(builder: Any, value: Any) -> Any:
    """splat_batch(number): the number in every lane."""
    return broadcast(builder, value, BATCH)


@primitive(_batch, FLOAT32S, types.intp)
def splat_entry(builder: Any, data: Any, index: Any) -> Any:
    """splat_entry(array, index): the value at a flat index in every lane of a batch."""
    return broadcast(builder, builder.load(builder.gep(data, [index])), BATCH)


@primitive(_octet, FLOATS, types.intp)
def load_octet(builder: Any, data: Any, index: Any) -> Any:
    """load_octet(array, index): eight values from a flat index on, as float64."""
    return convert(builder, read(builder, data, index, OCTET), ir.DoubleType())


@primitive(_octet, types.float64)
def splat_octet(builder: Any, value: Any) -> Any:
    """splat_octet(number): the number eight times."""
    return broadcast(builder, value, OCTET)


@primitive(types.float64, Vector)
def octet_total(builder: Any, value: Any) -> Any:
    """octet_total(octet): the sum of the lanes, added pairwise."""
    return reduce(builder, value, builder.fadd)


@primitive(types.float64, FLOATS, types.intp)
def entry(builder: Any, data: Any, index: Any) -> Any:
    """entry(array, index): the value at a flat index, as float64."""
    value = builder.load(builder.gep(data, [index]))
    return value if value.type == ir.DoubleType() else builder.fpext(value, ir.DoubleType())


@primitive(types.intp, Vector, Vector)
def not_above(builder: Any, a: Any, b: Any) -> Any:
    """not_above(a, b): a bit for each lane, set unless a > b. So a NaN sets it."""
    bits = builder.bitcast(builder.fcmp_unordered("<=", a, b), ir.IntType(a.type.count))
    return builder.zext(bits, cgutils.intp_t)


@primitive(types.intp, types.intp)
def lowest_bit(builder: Any, bits: Any) -> Any:
    """lowest_bit(bits): the position of the lowest bit that is set."""
    return builder.cttz(bits, ir.IntType(1)(1))


@primitive(types.void, FLOAT32S, types.intp, types.intp, FLOAT32S, types.intp)
def transpose(builder: Any, source: Any, start: Any, stride: Any, target: Any, at: Any) -> None:
    """transpose(source, start, stride, target, at): turn LANES rows of LANES values into columns.

    The rows are `stride` apart in `source`, and the columns go BATCH apart in `target`.
    """
    number = cgutils.intp_t
    rows = [
        read(builder, source, builder.add(start, builder.mul(stride, number(row))), LANES)
        for row in range(LANES)
    ]
    step = 1
    while step < LANES:
        # Swap the off-diagonal squares of side `step`.
        low = [lane if not lane & step else LANES + lane - step for lane in range(LANES)]
        high = [lane + step for lane in low]
        rows = [
            shuffle(builder, rows[row & ~step], rows[row | step], high if row & step else low)
            for row in range(LANES)
        ]
        step *= 2
    for column, value in enumerate(rows):
        write(builder, target, builder.add(at, number(column * BATCH)), value)
