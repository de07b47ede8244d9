"""Stock ops that work element by element, computed on the host."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tilewright.ttnn._activations import FUNCTIONS, WITH_PARAMETER, activated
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


def _activated_operand(values: Any, operand: Tensor | float, activations: Sequence[object]) -> Any:
    """The card packs an activated operand, so it is rounded before the operation. Fused kernels copy that."""
    values = activated(values, activations)
    if activations and isinstance(operand, Tensor) and operand.dtype in (DataType.BFLOAT16, DataType.FLOAT32):
        import ml_dtypes

        return values.astype(np.float32 if operand.dtype is DataType.FLOAT32 else ml_dtypes.bfloat16).astype(float)
    return values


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
            a = _activated_operand(a, input_tensor_a, input_tensor_a_activations)
            b = _activated_operand(b, input_tensor_b, input_tensor_b_activations)
            return activated(function(a, b), activations)

        inputs: list[Any] = [input_tensor_a, input_tensor_b] if scalar is None else [input_tensor_a]
        return on_host(name, compute, inputs, dtype=dtype, memory_config=memory_config, out=output_tensor)

    return op


def _of_operands(name: str, function: Callable[..., Any], operands: Sequence[Any], **options: Any) -> Tensor:
    """Any operand may be a number, or None. The first tensor gives the result's type."""
    tensors = [operand for operand in operands if isinstance(operand, Tensor)]
    output = {"memory_config": options.pop("memory_config", None), "out": options.pop("output_tensor", None)}
    refuse_options(name, options)

    def compute(*arrays: Array) -> Any:
        values = iter(arrays)
        return function(*(next(values) if isinstance(operand, Tensor) else operand for operand in operands))

    return on_host(name, compute, tensors or operands, **output)


def _in_place(op: _Op) -> _Op:
    return lambda input_a, input_b, **options: op(input_a, input_b, output_tensor=input_a, **options)


abs = _unary("abs", "ABS")
acos = _unary("acos", "ACOS")
acosh = _unary("acosh", "ACOSH")
asin = _unary("asin", "ASIN")
asinh = _unary("asinh", "ASINH")
atan = _unary("atan", "ATAN")
atanh = _unary("atanh", "ATANH")
ceil = _unary("ceil", "CEIL")
cos = _unary("cos", "COS")
cosh = _unary("cosh", "COSH")
erf = _unary("erf", "ERF")
erfc = _unary("erfc", "ERFC")
exp = _unary("exp", "EXP")
exp2 = _unary("exp2", "EXP2")
expm1 = _unary("expm1", "EXPM1")
floor = _unary("floor", "FLOOR")
gelu = _unary("gelu", "GELU")
hardsigmoid = _unary("hardsigmoid", "HARDSIGMOID")
hardswish = _unary("hardswish", "HARDSWISH")
isfinite = _unary("isfinite", "ISFINITE")
isinf = _unary("isinf", "ISINF")
isnan = _unary("isnan", "ISNAN")
log = _unary("log", "LOG")
log10 = _unary("log10", "LOG10")
log1p = _unary("log1p", "LOG1P")
log2 = _unary("log2", "LOG2")
neg = _unary("neg", "NEG")
reciprocal = _unary("reciprocal", "RECIP")
relu = _unary("relu", "RELU")
relu6 = _unary("relu6", "RELU6")
rsqrt = _unary("rsqrt", "RSQRT")
sigmoid = _unary("sigmoid", "SIGMOID")
sign = _unary("sign", "SIGN")
silu = _unary("silu", "SILU")
sin = _unary("sin", "SIN")
sinh = _unary("sinh", "SINH")
sqrt = _unary("sqrt", "SQRT")
square = _unary("square", "SQUARE")
tan = _unary("tan", "TAN")
tanh = _unary("tanh", "TANH")
trunc = _unary("trunc", "TRUNC")

add = _binary("add", np.add)
sub = subtract = _binary("subtract", np.subtract)
mul = multiply = _binary("multiply", np.multiply)
div = divide = _binary("divide", np.divide)
rsub = _binary("rsub", lambda a, b: b - a)
maximum = _binary("maximum", np.maximum)
minimum = _binary("minimum", np.minimum)
hypot = _binary("hypot", np.hypot)
eq = _binary("eq", np.equal)
ne = _binary("ne", np.not_equal)
lt = _binary("lt", np.less)
le = _binary("le", np.less_equal)
gt = _binary("gt", np.greater)
ge = _binary("ge", np.greater_equal)
add_ = _in_place(add)
sub_ = subtract_ = _in_place(subtract)
mul_ = multiply_ = _in_place(multiply)


def pow(input_tensor: Tensor | float, exponent: Tensor | float, **options: Any) -> Tensor:
    return _of_operands("pow", np.float_power, [input_tensor, exponent], **options)


def elu(input_tensor: Tensor, *, alpha: float = 1, **options: Any) -> Tensor:
    return _of_operands("elu", WITH_PARAMETER["ELU"], [input_tensor, alpha], **options)


def leaky_relu(input_tensor: Tensor, negative_slope: float, **options: Any) -> Tensor:
    return _of_operands("leaky_relu", WITH_PARAMETER["LEAKY_RELU"], [input_tensor, negative_slope], **options)


def clamp(
    input_tensor: Tensor, min: Tensor | float | None = None, max: Tensor | float | None = None, **options: Any
) -> Tensor:
    return _of_operands("clamp", np.clip, [input_tensor, min, max], **options)


def where(predicate: Tensor, true_value: Tensor | float, false_value: Tensor | float, **options: Any) -> Tensor:
    operands = [true_value, false_value, predicate]
    return _of_operands("where", lambda yes, no, holds: np.where(holds != 0, yes, no), operands, **options)


def addcmul(input_a: Tensor, input_b: Tensor, input_c: Tensor, *, value: float = 1, **options: Any) -> Tensor:
    return _of_operands("addcmul", lambda a, b, c: a + value * b * c, [input_a, input_b, input_c], **options)


def lerp(input: Tensor, end: Tensor, weight: Tensor | float, **options: Any) -> Tensor:
    return _of_operands("lerp", lambda a, b, share: a + share * (b - a), [input, end, weight], **options)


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


def _gated(name: str, function: str) -> _Op:
    def op(input_tensor: Tensor, dim: int = -1, *, memory_config: MemoryConfig | None = None) -> Tensor:
        def compute(x: Array) -> Any:
            value, gate = np.split(x, 2, dim)
            return value * FUNCTIONS[function](gate)

        return on_host(name, compute, [input_tensor], memory_config=memory_config)

    return op


geglu = _gated("geglu", "GELU")
swiglu = _gated("swiglu", "SILU")
