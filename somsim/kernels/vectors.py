"""Vectors of floats for use in kernels, and the primitives on them.

Each primitive is one portable LLVM operation. Vectors also add, subtract and multiply with the
usual operators. Whole numbers, such as unit indices, ride in lanes exactly up to 2**24.

A tile is a vector of TILE float32 on every processor, for data whose layout must not vary with the
machine. LANES is the width of this processor's registers.
"""

import operator
import os
from functools import partial
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen

from somsim.kernels.intrinsics import (
    FLOAT32S,
    FLOATS,
    Vector,
    broadcast,
    define,
    llvm_call,
    primitive,
    read,
    reduce,
    smaller,
    write,
)


def _features() -> set[str]:
    chosen = config.CPU_FEATURES
    return set((codegen.get_host_cpu_features() if chosen is None else chosen).split(","))


_FEATURES = _features()
_NATIVE_LANES = 16 if "+avx512f" in _FEATURES else 8 if "+avx" in _FEATURES else 4
# LLVM splits a vector that is too wide, so any machine can test any width.
LANES = int(os.environ.get("SOMSIM_LANES", _NATIVE_LANES))
TILE = 16

_tile = Vector(TILE)


define(operator.add, ir.IRBuilder.fadd, Vector, (Vector, Vector))
define(operator.sub, ir.IRBuilder.fsub, Vector, (Vector, Vector))
define(operator.mul, ir.IRBuilder.fmul, Vector, (Vector, Vector))


@primitive(types.void, FLOATS, types.intp, Vector)
def store(builder: Any, data: Any, index: Any, value: Any) -> None:
    """store(array, index, vector): write the lanes from a flat index on."""
    write(builder, data, index, value)


@primitive(Vector, Vector, Vector, Vector)
def multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    """multiply_add(a, b, c): a * b + c, fused where the processor can."""
    return llvm_call(builder, "fmuladd", a, b, c)


@primitive(Vector, Vector, Vector, Vector, Vector)
def where_less(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """where_less(a, b, then, otherwise): lane by lane, `then if a < b else otherwise`."""
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


@primitive(Vector, Vector, Vector)
def minimum(builder: Any, a: Any, b: Any) -> Any:
    """minimum(a, b): lane by lane; b where either is NaN."""
    return smaller(builder, a, b)


@primitive(Vector, Vector, Vector)
def maximum(builder: Any, a: Any, b: Any) -> Any:
    """maximum(a, b): lane by lane; b where either is NaN."""
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@primitive(types.float32, Vector)
def lowest(builder: Any, value: Any) -> Any:
    """lowest(vector): the smallest lane."""
    return reduce(builder, value, partial(smaller, builder))


@primitive(Vector, Vector)
def square_root(builder: Any, value: Any) -> Any:
    """square_root(vector): lane by lane."""
    return llvm_call(builder, "sqrt", value)


@primitive(_tile, FLOAT32S, types.intp)
def load_tile(builder: Any, data: Any, index: Any) -> Any:
    """load_tile(array, index): the TILE values from a flat index on, without a bounds check."""
    return read(builder, data, index, TILE)


@primitive(_tile, types.float32)
def splat_tile(builder: Any, value: Any) -> Any:
    """splat_tile(number): the number in every lane of a tile."""
    return broadcast(builder, value, TILE)


@primitive(_tile)
def tile_numbers(builder: Any) -> Any:
    """tile_numbers(): 0, 1, 2 and so on, as a tile."""
    return ir.Constant(_tile.llvm, [float(lane) for lane in range(TILE)])


@primitive(types.intp, Vector, Vector)
def first_at_most(builder: Any, a: Any, b: Any) -> Any:
    """first_at_most(a, b): the first lane in which a <= b, or else the number of lanes."""
    bits = builder.bitcast(builder.fcmp_ordered("<=", a, b), ir.IntType(a.type.count))
    return builder.zext(builder.cttz(bits, ir.IntType(1)(0)), cgutils.intp_t)


@primitive(Vector, Vector)
def absolute(builder: Any, value: Any) -> Any:
    """absolute(vector): lane by lane."""
    return llvm_call(builder, "fabs", value)


@primitive(Vector, Vector)
def exp2(builder: Any, power: Any) -> Any:
    """exp2(vector): 2 to the power of each lane, from -126 to 127, within 2 parts in 10**7."""

    def constant(value: Any, kind: Any = power.type) -> Any:
        return ir.Constant(kind, [value] * kind.count)

    # Adding 1.5 * 2**23 rounds to a whole number, and leaves that number in the low bits.
    shifted = builder.fadd(power, constant(1.5 * 2**23))
    rest = builder.fsub(power, builder.fsub(shifted, constant(1.5 * 2**23)))
    series = constant(1.32647272e-3)
    for term in (9.67151298e-3, 5.55073358e-2, 2.40222424e-1, 6.93147004e-1, 1.0):
        series = llvm_call(builder, "fmuladd", series, rest, constant(term))
    integers = ir.VectorType(ir.IntType(32), power.type.count)
    exponent = builder.shl(builder.bitcast(shifted, integers), constant(23, integers))
    return builder.bitcast(builder.add(builder.bitcast(series, integers), exponent), power.type)
