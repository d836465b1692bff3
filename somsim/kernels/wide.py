"""The two vector types of the bulk search: a batch of signals, and eight float64 values.

A batch is two registers of float32 with one signal in each lane. The primitives in `vectors` that
take vectors take these as well.
"""

from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from somsim.kernels.intrinsics import (
    FLOAT32S,
    FLOATS,
    INDICES,
    Vector,
    broadcast,
    convert,
    primitive,
    read,
    reduce,
    shuffle,
    smaller,
    write,
)
from somsim.kernels.vectors import LANES

BATCH = 2 * LANES
OCTET = 8


def whole_octets(count: int) -> int:
    return -(-count // OCTET) * OCTET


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


@primitive(Vector(OCTET), FLOAT32S, types.intp)
def load_eight(builder: Any, data: Any, index: Any) -> Any:
    """load_eight(array, index): eight values from a flat index on, as float32."""
    return read(builder, data, index, OCTET)


@primitive(_octet, FLOATS, types.intp, types.intp)
def load_last(builder: Any, data: Any, index: Any, size: Any) -> Any:
    """load_last(array, index, size): like `load_octet`, but it repeats the array's last value."""
    octet = ir.Constant(ir.VectorType(data.type.pointee, OCTET), None)
    for lane in range(OCTET):
        at = _clamped(builder, index, lane, builder.sub(size, cgutils.intp_t(1)))
        value = builder.load(builder.gep(data, [at]))
        octet = builder.insert_element(octet, value, cgutils.int32_t(lane))
    return convert(builder, octet, ir.DoubleType())


@primitive(Vector, Vector, Vector)
def unless_gap(builder: Any, tested: Any, value: Any) -> Any:
    """unless_gap(tested, value): lane by lane, 0 where `tested` is NaN and else `value`."""
    there = builder.fcmp_ordered("ord", tested, tested)
    return builder.select(there, value, ir.Constant(value.type, None))


@primitive(_octet, types.float64)
def splat_octet(builder: Any, value: Any) -> Any:
    """splat_octet(number): the number eight times."""
    return broadcast(builder, value, OCTET)


@primitive(types.float64, Vector)
def octet_total(builder: Any, value: Any) -> Any:
    """octet_total(octet): the sum of the lanes, neighbours first, as numpy adds them."""
    return reduce(builder, shuffle(builder, value, value, [0, 4, 2, 6, 1, 5, 3, 7]), builder.fadd)


@primitive(types.float64, Vector)
def octet_lowest(builder: Any, value: Any) -> Any:
    """octet_lowest(octet): the smallest lane."""
    return reduce(builder, value, partial(smaller, builder))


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


@primitive(types.intp, INDICES, types.intp)
def index(builder: Any, data: Any, at: Any) -> Any:
    """index(array, at): an entry of an array of indices, with no check of any kind."""
    return builder.load(builder.gep(data, [at]))


@primitive(types.void, (*FLOATS, types.int32), types.intp)
def prefetch(builder: Any, data: Any, index: Any) -> None:
    """prefetch(array, index): start to bring an entry into the cache. Any index is safe."""
    address = builder.bitcast(builder.gep(data, [index]), cgutils.voidptr_t)
    hints = [cgutils.int32_t(hint) for hint in (0, 3, 1)]  # to be read, kept near, and data
    shape = ir.FunctionType(ir.VoidType(), [address.type, *(hint.type for hint in hints)])
    function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
    builder.call(function, [address, *hints])


_GATHER = (FLOATS, types.intp, types.intp, INDICES, types.intp, types.intp, FLOAT32S, types.intp)


@primitive(types.void, *_GATHER)
def gather(builder: Any, *arguments: Any) -> None:
    """gather(table, stride, column, rows, first, last, target, at): turn rows into lanes.

    Eight columns of the rows listed from `first` on go to `target`, BATCH apart from `at` on.
    The row listed at `last` stands in for those after it.
    """
    _gather(builder, lambda row: row, *arguments)


@primitive(types.void, Vector, Vector, *_GATHER)
def gather_centred(builder: Any, centre: Any, scale: Any, *arguments: Any) -> None:
    """gather_centred(centre, scale, ...): gather (row - centre) * scale, computed in float64."""

    def centred(row: Any) -> Any:
        return builder.fmul(builder.fsub(convert(builder, row, ir.DoubleType()), centre), scale)

    _gather(builder, centred, *arguments)


@primitive(types.void, FLOAT32S, types.intp, FLOAT32S, types.intp, types.intp)
def scatter(builder: Any, batch: Any, start: Any, table: Any, at: Any, stride: Any) -> None:
    """scatter(batch, start, table, at, stride): turn eight lanes of eight batches into rows."""
    columns = [read(builder, batch, _nth(builder, start, j), OCTET) for j in range(OCTET)]
    for row, value in enumerate(_transposed(builder, columns)):
        write(builder, table, _nth(builder, at, row, stride), value)


def _gather(
    builder: Any,
    change: Any,
    table: Any,
    stride: Any,
    column: Any,
    listed: Any,
    first: Any,
    last: Any,
    target: Any,
    at: Any,
) -> None:
    rows = []
    for lane in range(OCTET):
        place = _clamped(builder, first, lane, last)
        start = builder.mul(builder.load(builder.gep(listed, [place])), stride)
        row = read(builder, table, builder.add(start, column), OCTET)
        rows.append(convert(builder, change(row), ir.FloatType()))
    for j, value in enumerate(_transposed(builder, rows)):
        write(builder, target, _nth(builder, at, j), value)


def _clamped(builder: Any, first: Any, count: int, last: Any) -> Any:
    place = builder.add(first, cgutils.intp_t(count))
    return builder.select(builder.icmp_signed("<", place, last), place, last)


def _nth(builder: Any, first: Any, count: int, apart: Any = None) -> Any:
    return builder.add(first, builder.mul(apart or cgutils.intp_t(BATCH), cgutils.intp_t(count)))


def _transposed(builder: Any, rows: list[Any]) -> list[Any]:
    """Transpose 8 x 8 by the three rounds of shuffles that are single x86 instructions."""
    for step, low, up in (
        (1, [0, 8, 1, 9, 4, 12, 5, 13], 2),
        (2, [0, 1, 8, 9, 4, 5, 12, 13], 2),
        (4, [0, 1, 2, 3, 8, 9, 10, 11], 4),
    ):
        high = [lane + up for lane in low]
        rows = [
            shuffle(builder, rows[row & ~step], rows[row | step], high if row & step else low)
            for row in range(OCTET)
        ]
    return [rows[row] for row in (0, 2, 1, 3, 4, 6, 5, 7)]
