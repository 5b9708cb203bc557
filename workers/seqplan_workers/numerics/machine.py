"""Processor instructions that numba does not name. Each gives the same bits on every CPU."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import intrinsic


@intrinsic
def fma(_typing: Any, a: Any, b: Any, c: Any) -> Any:
    """Return a·b + c with one rounding; a CPU without the instruction emulates it exactly."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.fma(*arguments)

    return a(a, a, a), generate


def _reinterpreter(source: Any, target: Any) -> Callable[[Any], Any]:
    @intrinsic
    def reinterpret(_typing: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return builder.bitcast(arguments[0], context.get_value_type(target))

        return target(source), generate

    return reinterpret


bits_of_double = _reinterpreter(types.float64, types.uint64)
double_of_bits = _reinterpreter(types.uint64, types.float64)
bits_of_single = _reinterpreter(types.float32, types.int32)
single_of_bits = _reinterpreter(types.int32, types.float32)
