"""A float32 vector as wide as the processor's, and the primitives on it, for use in kernels.

Each primitive is one portable LLVM operation. Vectors also add, subtract and multiply with the
usual operators. Whole numbers, such as unit indices, ride in lanes exactly up to 2**24.

A tile is a vector of TILE lanes on every processor, for data whose layout must not vary with the
machine. The primitives that take vectors take tiles as well.
"""

import operator
import os
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen
from numba.core.typing.templates import AbstractTemplate, infer, infer_global
from numba.extending import lower_builtin, models, register_model


def _features() -> set[str]:
    chosen = config.CPU_FEATURES
    return set((codegen.get_host_cpu_features() if chosen is None else chosen).split(","))


_FEATURES = _features()
_NATIVE_LANES = 16 if "+avx512f" in _FEATURES else 8 if "+avx" in _FEATURES else 4
# LLVM splits a vector that is too wide, so any machine can test any width.
LANES = int(os.environ.get("SOMSIM_LANES", _NATIVE_LANES))
REGISTERS = 32 if LANES == 16 or "+neon" in _FEATURES else 16
TILE = 16

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)
_TILE_FLOATS = ir.VectorType(ir.FloatType(), TILE)


class _Vector(types.Type):
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(f"float32x{lanes}")


_vector, _tile = _Vector(LANES), _Vector(TILE)


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, ir.VectorType(ir.FloatType(), numba_type.lanes))


def _primitive(result: Any, *parameters: Any) -> Callable[[Any], Any]:
    """Turn `emit(builder, *arguments)` into a function that kernels can call.

    An array parameter, written `types.Array`, arrives as a pointer to its first float32.
    """

    def declare(emit: Any) -> Any:
        def stub(*arguments: Any) -> Any:
            raise TypeError(f"{emit.__name__} can only be called from a kernel")

        stub.__name__ = stub.__qualname__ = emit.__name__
        stub.__doc__ = emit.__doc__
        _define(stub, emit, result, parameters)
        return stub

    return declare


def _define(function: Any, emit: Any, result: Any, parameters: tuple[Any, ...]) -> None:
    def fits(given: Any, wanted: Any) -> bool:
        if wanted is types.Array:
            return isinstance(given, wanted) and (given.dtype, given.layout) == (types.float32, "C")
        return isinstance(given, _Vector if wanted == _vector else types.Number)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = [
            context.make_array(given)(context, builder, value).data
            if wanted is types.Array
            else context.cast(builder, value, given, given if wanted == _vector else wanted)
            for value, given, wanted in zip(values, signature.args, parameters, strict=True)
        ]
        value = emit(builder, *arguments)
        return context.get_dummy_value() if result == types.void else value

    class Template(AbstractTemplate):
        key = staticmethod(function)

        def generic(self, given: Any, keywords: Any) -> Any:
            widths = {kind for kind in given if isinstance(kind, _Vector)}
            if (
                len(given) == len(parameters)
                and all(map(fits, given, parameters))
                and len(widths) < 2
            ):
                return (widths.pop() if widths and result == _vector else result)(*given)
            return None

    infer_global(function, types.Function(infer(Template)))
    kinds = [
        p if p is types.Array else _Vector if p == _vector else types.Number for p in parameters
    ]
    lower_builtin(function, *kinds)(generate)


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    shape = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), arguments)


def _address(builder: Any, data: Any, index: Any, floats: Any = _FLOATS) -> Any:
    return builder.bitcast(builder.gep(data, [index]), floats.as_pointer())


def _shuffle(builder: Any, a: Any, b: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(_integers(a), list(lanes)))


def _integers(like: Any) -> Any:
    return ir.VectorType(ir.IntType(32), like.type.count)


def _splat(builder: Any, value: Any, floats: Any) -> Any:
    first = builder.insert_element(ir.Constant(floats, None), value, ir.IntType(32)(0))
    return _shuffle(builder, first, first, [0] * floats.count)


def _smaller(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


_define(operator.add, ir.IRBuilder.fadd, _vector, (_vector, _vector))
_define(operator.sub, ir.IRBuilder.fsub, _vector, (_vector, _vector))
_define(operator.mul, ir.IRBuilder.fmul, _vector, (_vector, _vector))


@_primitive(_vector, types.Array, types.intp)
def load(builder: Any, data: Any, index: Any) -> Any:
    """load(array, index): the LANES values from a flat index on, without a bounds check."""
    return builder.load(_address(builder, data, index), align=4, typ=_FLOATS)


@_primitive(types.void, types.Array, types.intp, _vector)
def store(builder: Any, data: Any, index: Any, value: Any) -> None:
    """store(array, index, vector): write LANES values from a flat index on."""
    builder.store(value, _address(builder, data, index, value.type), align=4)


@_primitive(_vector, types.float32)
def splat(builder: Any, value: Any) -> Any:
    """splat(number): the number in every lane."""
    return _splat(builder, value, _FLOATS)


@_primitive(_vector)
def lane_numbers(builder: Any) -> Any:
    """lane_numbers(): 0, 1, 2 and so on."""
    return ir.Constant(_FLOATS, [float(lane) for lane in range(LANES)])


@_primitive(_vector, _vector, _vector, _vector)
def multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    """multiply_add(a, b, c): a * b + c, fused where the processor can."""
    return _call(builder, f"llvm.fmuladd.v{a.type.count}f32", a.type, a, b, c)


@_primitive(_vector, _vector, _vector, _vector, _vector)
def where_less(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """where_less(a, b, then, otherwise): lane by lane, `then if a < b else otherwise`."""
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


@_primitive(_vector, _vector, _vector)
def minimum(builder: Any, a: Any, b: Any) -> Any:
    """minimum(a, b): lane by lane; b where either is NaN."""
    return _smaller(builder, a, b)


@_primitive(_vector, _vector, _vector)
def maximum(builder: Any, a: Any, b: Any) -> Any:
    """maximum(a, b): lane by lane; b where either is NaN."""
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@_primitive(types.float32, _vector)
def lowest(builder: Any, value: Any) -> Any:
    """lowest(vector): the smallest lane."""
    lanes = value.type.count
    step = lanes // 2
    while step:
        swapped = _shuffle(builder, value, value, (lane ^ step for lane in range(lanes)))
        value, step = _smaller(builder, value, swapped), step // 2
    return builder.extract_element(value, ir.IntType(32)(0))


@_primitive(_tile, types.Array, types.intp)
def load_tile(builder: Any, data: Any, index: Any) -> Any:
    """load_tile(array, index): the TILE values from a flat index on, without a bounds check."""
    return builder.load(_address(builder, data, index, _TILE_FLOATS), align=4, typ=_TILE_FLOATS)


@_primitive(_tile, types.float32)
def splat_tile(builder: Any, value: Any) -> Any:
    """splat_tile(number): the number in every lane of a tile."""
    return _splat(builder, value, _TILE_FLOATS)


@_primitive(_tile)
def tile_numbers(builder: Any) -> Any:
    """tile_numbers(): 0, 1, 2 and so on, as a tile."""
    return ir.Constant(_TILE_FLOATS, [float(lane) for lane in range(TILE)])


@_primitive(types.intp, _vector, _vector)
def first_at_most(builder: Any, a: Any, b: Any) -> Any:
    """first_at_most(a, b): the first lane in which a <= b, or else the number of lanes."""
    bits = builder.bitcast(builder.fcmp_ordered("<=", a, b), ir.IntType(a.type.count))
    return builder.zext(builder.cttz(bits, ir.IntType(1)(0)), cgutils.intp_t)


@_primitive(_vector, _vector)
def absolute(builder: Any, value: Any) -> Any:
    """absolute(vector): lane by lane."""
    return _call(builder, f"llvm.fabs.v{value.type.count}f32", value.type, value)


@_primitive(_vector, _vector)
def exp2(builder: Any, power: Any) -> Any:
    """exp2(vector): 2 to the power of each lane, from -126 to 127, within 2 parts in 10**7."""

    def constant(value: Any, kind: Any = power.type) -> Any:
        return ir.Constant(kind, [value] * kind.count)

    # Adding 1.5 * 2**23 rounds to a whole number, and leaves that number in the low bits.
    shifted = builder.fadd(power, constant(1.5 * 2**23))
    rest = builder.fsub(power, builder.fsub(shifted, constant(1.5 * 2**23)))
    series = constant(1.32647272e-3)
    for term in (9.67151298e-3, 5.55073358e-2, 2.40222424e-1, 6.93147004e-1, 1.0):
        name = f"llvm.fmuladd.v{power.type.count}f32"
        series = _call(builder, name, power.type, series, rest, constant(term))
    integers = _integers(power)
    exponent = builder.shl(builder.bitcast(shifted, integers), constant(23, integers))
    return builder.bitcast(builder.add(builder.bitcast(series, integers), exponent), power.type)
