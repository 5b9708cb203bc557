"""Arithmetic on 32 single-precision numbers at once, held in vector registers.

numba vectorises simple loops only, and keeps their sums in memory. With these LLVM vectors the
sums stay in registers. LLVM splits them to suit the CPU, so the same code runs on any.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 32

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)


class Vector(types.Type):
    """The numba type of one such vector."""


_VECTOR = Vector("Vector")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def _row_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    table = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(builder.bitcast(table.data, _FLOATS.as_pointer()), [arguments[1]])


@intrinsic
def load(_: Any, table: Any, row: Any) -> Any:
    """Read a row of a contiguous float32 table that is LANES wide."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_row_pointer(context, builder, signature, arguments), align=4)

    return _VECTOR(table, types.intp), emit


@intrinsic
def store(_: Any, table: Any, row: Any, value: Any) -> Any:
    """Write a row of such a table."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _row_pointer(context, builder, signature, arguments), align=4)
        return context.get_dummy_value()

    return types.none(table, types.intp, _VECTOR), emit


@intrinsic
def repeat(_: Any, number: Any) -> Any:
    """Put one number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_FLOATS(ir.Undefined), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, _INTEGERS(None))

    return _VECTOR(types.float32), emit


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """Return a·b + c, rounded once or twice as the CPU allows."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        shape = ir.FunctionType(_FLOATS, [_FLOATS] * 3)
        name = f"llvm.fmuladd.v{LANES}f32"
        return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), arguments)

    return _VECTOR(_VECTOR, _VECTOR, _VECTOR), emit


def _on_two(operation: Callable[[Any, Any, Any], Any]) -> Any:
    @intrinsic
    def on_two(_: Any, a: Any, b: Any) -> Any:
        return _VECTOR(_VECTOR, _VECTOR), lambda _, builder, __, pair: operation(builder, *pair)

    return on_two


def _on_bits(operation: Callable[[Any, Any, Any], Any]) -> Any:
    def on_bits(builder: Any, a: Any, b: Any) -> Any:
        bits = operation(builder, builder.bitcast(a, _INTEGERS), builder.bitcast(b, _INTEGERS))
        return builder.bitcast(bits, _FLOATS)

    return _on_two(on_bits)


add = _on_two(lambda builder, a, b: builder.fadd(a, b))
subtract = _on_two(lambda builder, a, b: builder.fsub(a, b))

# Comparing bits as integers leaves the multipliers free. It misorders only two negative numbers.
smaller = _on_bits(lambda builder, a, b: builder.select(builder.icmp_signed("<", a, b), a, b))
larger = _on_bits(lambda builder, a, b: builder.select(builder.icmp_signed("<", a, b), b, a))

# Adding WHOLE rounds a number to an integer n and leaves n in the low bits. halve(a, b) takes
# such a sum as b, and returns a / 2ⁿ.
WHOLE = 1.5 * 2**23
halve = _on_bits(lambda builder, a, b: builder.sub(a, builder.shl(b, _INTEGERS([23] * LANES))))
