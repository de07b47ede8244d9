"""Stock ops that work element by element, computed on the host."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tilewright.ttnn._activations import FUNCTIONS, activated
from tilewright.ttnn._enums import DataType
from tilewright.ttnn._memory import MemoryConfig
from tilewright.ttnn._missing import refuse_options
from tilewright.ttnn._stock import on_host
from tilewright.ttnn._tensor import Array, Tensor

_Op = Callable[..., Tensor]


def _unary(name: str, function: str) -> _Op:
    def op(
        input_tensor: Tensor,
        *,
        memory_config: MemoryConfig | None = None,
        output_tensor: Tensor | None = None,
        **options: object,
    ) -> Tensor:
        refuse_options(name, options)
        return on_host(name, FUNCTIONS[function], [input_tensor], memory_config=memory_config, out=output_tensor)

    return op


def _binary(name: str, function: Callable[[Any, Any], Array]) -> _Op:
    def op(
        input_tensor_a: Tensor,
        input_tensor_b: Tensor | float,
        *,
        dtype: DataType | None = None,
        memory_config: MemoryConfig | None = None,
        output_tensor: Tensor | None = None,
        activations: Sequence[object] = (),
        input_tensor_a_activations: Sequence[object] = (),
        input_tensor_b_activations: Sequence[object] = (),
        **options: object,
    ) -> Tensor:
        refuse_options(name, options)
        scalar = input_tensor_b if isinstance(input_tensor_b, numbers.Real) else None

        def compute(a: Array, b: Any = scalar) -> Any:
            operands = activated(a, input_tensor_a_activations), activated(b, input_tensor_b_activations)
            return activated(function(*operands), activations)

        inputs: list[Any] = [input_tensor_a, input_tensor_b] if scalar is None else [input_tensor_a]
        return on_host(name, compute, inputs, dtype=dtype, memory_config=memory_config, out=output_tensor)

    return op


def _in_place(op: _Op) -> _Op:
    return lambda input_a, input_b, **options: op(input_a, input_b, output_tensor=input_a, **options)


abs = _unary("abs", "ABS")
cos = _unary("cos", "COS")
exp = _unary("exp", "EXP")
gelu = _unary("gelu", "GELU")
log = _unary("log", "LOG")
neg = _unary("neg", "NEG")
reciprocal = _unary("reciprocal", "RECIP")
relu = _unary("relu", "RELU")
rsqrt = _unary("rsqrt", "RSQRT")
sigmoid = _unary("sigmoid", "SIGMOID")
silu = _unary("silu", "SILU")
sin = _unary("sin", "SIN")
sqrt = _unary("sqrt", "SQRT")
square = _unary("square", "SQUARE")
tanh = _unary("tanh", "TANH")

add = _binary("add", np.add)
sub = subtract = _binary("subtract", np.subtract)
mul = multiply = _binary("multiply", np.multiply)
div = divide = _binary("divide", np.divide)
rsub = _binary("rsub", lambda a, b: b - a)
add_ = _in_place(add)
sub_ = subtract_ = _in_place(subtract)
mul_ = multiply_ = _in_place(multiply)


def typecast(
    input_tensor: Tensor,
    dtype: DataType,
    output_dtype: DataType | None = None,
    *,
    memory_config: MemoryConfig | None = None,
    output_tensor: Tensor | None = None,
    **options: object,
) -> Tensor:
    """With two types, the first names the input's."""
    refuse_options("typecast", options)
    dtype = output_dtype or dtype
    return on_host("typecast", np.asarray, [input_tensor], dtype=dtype, memory_config=memory_config, out=output_tensor)


def geglu(input_tensor: Tensor, dim: int = -1, *, memory_config: MemoryConfig | None = None) -> Tensor:
    def compute(x: Array) -> Any:
        value, gate = np.split(x, 2, dim)
        return value * FUNCTIONS["GELU"](gate)

    return on_host("geglu", compute, [input_tensor], memory_config=memory_config)
