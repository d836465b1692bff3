"""A float32 vector as wide as the processor's, and the primitives on it, for use in kernels.

Each primitive is one portable LLVM operation. Vectors also add, subtract and multiply with the
usual operators. Whole numbers, such as unit indices, ride in lanes exactly up to 2**24.
"""

import operator
import os
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model


def _features() -> set[str]:
    chosen = config.CPU_FEATURES
    return set((codegen.get_host_cpu_features() if chosen is None else chosen).split(","))


_FEATURES = _features()
_NATIVE_LANES = 16 if "+avx512f" in _FEATURES else 8 if "+avx" in _FEATURES else 4
# LLVM splits a vector that is too wide, so any machine can test any width.
LANES = int(os.environ.get("SOMSIM_LANES", _NATIVE_LANES))
REGISTERS = 32 if LANES == 16 or "+neon" in _FEATURES else 16

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)


class _Vector(types.Type):
    def __init__(self) -> None:
        super().__init__(f"float32x{LANES}")


_vector = _Vector()


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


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
        return given == wanted or (wanted != _vector and isinstance(given, types.Number))

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = [
            context.make_array(given)(context, builder, value).data
            if wanted is types.Array
            else context.cast(builder, value, given, wanted)
            for value, given, wanted in zip(values, signature.args, parameters, strict=True)
        ]
        value = emit(builder, *arguments)
        return context.get_dummy_value() if result == types.void else value

    @infer_global(function)
    class Template(AbstractTemplate):
        def generic(self, given: Any, keywords: Any) -> Any:
            if len(given) == len(parameters) and all(map(fits, given, parameters)):
                return result(*given)
            return None

    kinds = [
        p if p is types.Array else _Vector if p == _vector else types.Number for p in parameters
    ]
    lower_builtin(function, *kinds)(generate)


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    shape = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), arguments)


def _address(builder: Any, data: Any, index: Any) -> Any:
    return builder.bitcast(builder.gep(data, [index]), _FLOATS.as_pointer())


def _shuffle(builder: Any, a: Any, b: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(_INTEGERS, list(lanes)))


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
    builder.store(value, _address(builder, data, index), align=4)


@_primitive(_vector, types.float32)
def splat(builder: Any, value: Any) -> Any:
    """splat(number): the number in every lane."""
    first = builder.insert_element(ir.Constant(_FLOATS, None), value, ir.IntType(32)(0))
    return _shuffle(builder, first, first, [0] * LANES)


@_primitive(_vector)
def lane_numbers(builder: Any) -> Any:
    """lane_numbers(): 0, 1, 2 and so on."""
    return ir.Constant(_FLOATS, [float(lane) for lane in range(LANES)])


@_primitive(_vector, _vector, _vector, _vector)
def multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    """multiply_add(a, b, c): a * b + c, fused where the processor can."""
    return _call(builder, f"llvm.fmuladd.v{LANES}f32", _FLOATS, a, b, c)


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
    step = LANES // 2
    while step:
        swapped = _shuffle(builder, value, value, (lane ^ step for lane in range(LANES)))
        value, step = _smaller(builder, value, swapped), step // 2
    return builder.extract_element(value, ir.IntType(32)(0))
