"""Teaches numba a vector type, and turns a few lines of LLVM into a function for kernels."""

from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer, infer_global
from numba.extending import lower_builtin, models, register_model


class Vector(types.Type):
    """So many floats, held in registers."""

    def __init__(self, lanes: int, bits: int = 32) -> None:
        self.lanes, self.bits = lanes, bits
        super().__init__(f"float{bits}x{lanes}")

    @property
    def llvm(self) -> Any:
        return ir.VectorType(ir.FloatType() if self.bits == 32 else ir.DoubleType(), self.lanes)


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


# A parameter that is a C-ordered array of these types. It arrives as a pointer to the first entry.
FLOAT32S = (types.float32,)
FLOATS = (types.float32, types.float64)
INDICES = (types.intp,)


def primitive(result: Any, *parameters: Any) -> Callable[[Any], Any]:
    """Turn `emit(builder, *arguments)` into a function that kernels can call.

    The class `Vector`, as a parameter or the result, stands for any one type of vector.
    """

    def declare(emit: Any) -> Any:
        def stub(*arguments: Any) -> Any:
            raise TypeError(f"{emit.__name__} can only be called from a kernel")

        stub.__name__ = stub.__qualname__ = emit.__name__
        stub.__doc__, stub.__module__ = emit.__doc__, emit.__module__
        define(stub, emit, result, parameters)
        return stub

    return declare


def define(function: Any, emit: Any, result: Any, parameters: tuple[Any, ...]) -> None:
    """Compile calls of `function` with such parameters to what `emit` builds."""

    def family(wanted: Any) -> Any:
        if isinstance(wanted, tuple):
            return types.Array
        return Vector if wanted is Vector else types.Number

    def fits(given: Any, wanted: Any) -> bool:
        return isinstance(given, family(wanted)) and (
            not isinstance(wanted, tuple) or (given.dtype in wanted and given.layout == "C")
        )

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = [
            context.make_array(given)(context, builder, value).data
            if isinstance(wanted, tuple)
            else context.cast(builder, value, given, given if wanted is Vector else wanted)
            for value, given, wanted in zip(values, signature.args, parameters, strict=True)
        ]
        value = emit(builder, *arguments)
        return context.get_dummy_value() if result == types.void else value

    class Template(AbstractTemplate):
        key = staticmethod(function)

        def generic(self, given: Any, keywords: Any) -> Any:
            vectors = {kind for kind in given if isinstance(kind, Vector)}
            if len(given) != len(parameters) or len(vectors) > 1:
                return None
            if not all(map(fits, given, parameters)):
                return None
            return (vectors.pop() if result is Vector else result)(*given)

    infer_global(function, types.Function(infer(Template)))
    lower_builtin(function, *map(family, parameters))(generate)


def llvm_call(builder: Any, name: str, *arguments: Any) -> Any:
    """Call the LLVM intrinsic that maps vectors to a vector of the same type."""
    kind = arguments[0].type
    name = f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}"
    shape = ir.FunctionType(kind, [kind] * len(arguments))
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), arguments)


def read(builder: Any, data: Any, index: Any, lanes: int) -> Any:
    kind = ir.VectorType(data.type.pointee, lanes)
    address = builder.bitcast(builder.gep(data, [index]), kind.as_pointer())
    return builder.load(address, align=4, typ=kind)


def write(builder: Any, data: Any, index: Any, value: Any) -> None:
    value = convert(builder, value, data.type.pointee)
    address = builder.bitcast(builder.gep(data, [index]), value.type.as_pointer())
    builder.store(value, address, align=4)


def convert(builder: Any, value: Any, element: Any) -> Any:
    if value.type.element == element:
        return value
    change = builder.fpext if element == ir.DoubleType() else builder.fptrunc
    return change(value, ir.VectorType(element, value.type.count))


def shuffle(builder: Any, a: Any, b: Any, lanes: Iterable[int]) -> Any:
    order = list(lanes)
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(order)), order)
    return builder.shuffle_vector(a, b, mask)


def broadcast(builder: Any, value: Any, lanes: int) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, lanes), None)
    first = builder.insert_element(empty, value, ir.IntType(32)(0))
    return shuffle(builder, first, first, [0] * lanes)


def smaller(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def reduce(builder: Any, value: Any, combine: Callable[[Any, Any], Any]) -> Any:
    """Combine the two halves of a vector until one lane is left."""
    while (lanes := value.type.count) > 1:
        halves = range(lanes // 2), range(lanes // 2, lanes)
        value = combine(*(shuffle(builder, value, value, half) for half in halves))
    return builder.extract_element(value, ir.IntType(32)(0))
