"""Stock ops that work element by element, as a reference."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from tilewright.ttnn._enums import DataType, Layout
from tilewright.ttnn._missing import refuse_options
from tilewright.ttnn._stock_ops.activations import FUNCTIONS, WITH_PARAMETER, activated
from tilewright.ttnn._stock_ops.blocks import in_blocks
from tilewright.ttnn._stock_ops.running import ANY_TYPE, FLOAT_TYPES, check_operands, device_of, reference, require
from tilewright.ttnn._tensors.memory import MemoryConfig
from tilewright.ttnn._tensors.tensor import INTEGER_TYPES, Array, Tensor

_Op = Callable[..., Tensor]
_Operand = Tensor | float

_INTEGER_FUNCTIONS = {"ABS", "NEG", "RELU", "RELU6", "SQUARE"}
_COMPARISONS = {"eq", "ne", "lt", "le", "gt", "ge"}
# These turn integers into floats where the other operand is one.
_PROMOTING = {"multiply", "divide", "rdiv"}


def _of_operands(
    name: str,
    function: Callable[..., Any],
    operands: Sequence[_Operand | None],
    dtypes: Collection[DataType] = FLOAT_TYPES,
    /,
    *,
    dtype: DataType | None = None,
    memory_config: MemoryConfig | None = None,
    output_tensor: Tensor | None = None,
    **options: object,
) -> Tensor:
    """Any operand may be a number, or None. The first tensor gives the result's type."""
    refuse_options(name, options)
    tensors: list[Any] = [each for each in operands if not isinstance(each, numbers.Real | None)]
    check_operands(name, tensors or [None], dtypes)

    def of_block(*arrays: Array) -> Any:
        values = iter(arrays)
        return function(*(next(values) if isinstance(operand, Tensor) else operand for operand in operands))

    layout = Layout.TILE if any(tensor.layout is Layout.TILE for tensor in tensors) else None
    output = {"dtype": dtype, "layout": layout, "memory_config": memory_config, "out": output_tensor}
    return reference(name, lambda *arrays: in_blocks(of_block, *arrays), tensors, **output)


def _unary(name: str, function: str) -> _Op:
    dtypes = ANY_TYPE if function in _INTEGER_FUNCTIONS else FLOAT_TYPES
    return lambda input_tensor, **options: _of_operands(name, FUNCTIONS[function], [input_tensor], dtypes, **options)


def _rounded(values: Any, dtype: DataType) -> Any:
    import ml_dtypes

    return np.asarray(values).astype(np.float32 if dtype is DataType.FLOAT32 else ml_dtypes.bfloat16).astype(float)


def _activated_operand(values: Any, operand: _Operand, activations: Sequence[object]) -> Any:
    """The card packs an activated operand, so it is rounded before the operation. Fused kernels copy that."""
    values = activated(values, activations)
    if activations and isinstance(operand, Tensor) and operand.dtype in (DataType.BFLOAT16, DataType.FLOAT32):
        return _rounded(values, operand.dtype)
    return values


def _result_type(name: str, a: Tensor, b: _Operand) -> DataType:
    floats = [each.dtype for each in (a, b) if isinstance(each, Tensor) and each.dtype in FLOAT_TYPES]
    if isinstance(b, Tensor) and b.dtype is not a.dtype:
        can_mix = len(floats) == 2 or (floats and name in _PROMOTING)
        require(name, can_mix, f"operands of one type, or of two float types, not {a.dtype.name} and {b.dtype.name}")
    if floats:
        return floats[0]
    if name in ("divide", "rdiv"):
        check_operands(name, [a], (*FLOAT_TYPES, DataType.INT32))
        return DataType.FLOAT32
    return DataType.FLOAT32 if name in _PROMOTING and not isinstance(b, Tensor | numbers.Integral) else a.dtype


def _scalar_beside(name: str, tensor: Tensor, scalar: float, result_type: DataType) -> float:
    """A comparison rounds it as the tensor was rounded, so that 0.1 equals 0.1."""
    if result_type not in INTEGER_TYPES:
        return float(_rounded(scalar, tensor.dtype) if name in _COMPARISONS else scalar)
    if name not in ("maximum", "minimum"):
        limits = np.iinfo(INTEGER_TYPES[result_type])
        fits = limits.min <= scalar <= limits.max and scalar == int(scalar)
        require(name, fits, f"a scalar that {result_type.name} can hold, not {scalar}")
    return int(scalar)


def _binary(name: str, function: Callable[[Any, Any], Array], dtypes: Collection[DataType] = ANY_TYPE) -> _Op:
    def op(
        input_tensor_a: Tensor,
        input_tensor_b: _Operand,
        *,
        dtype: DataType | None = None,
        activations: Sequence[object] = (),
        input_tensor_a_activations: Sequence[object] = (),
        input_tensor_b_activations: Sequence[object] = (),
        **options: Any,
    ) -> Tensor:
        first, second = input_tensor_a, input_tensor_b
        if not isinstance(second, Tensor | numbers.Real):
            raise TypeError(f"ttnn.{name} takes a ttnn.Tensor or a number, not a {type(second).__name__}")
        device_of(name, [first, second] if isinstance(second, Tensor) else [first])
        result_type = _result_type(name, first, second)
        if not isinstance(second, Tensor):
            second = _scalar_beside(name, first, second, result_type)

        def compute(a: Array, b: Any) -> Any:
            a = _activated_operand(a, first, input_tensor_a_activations)
            b = _activated_operand(b, second, input_tensor_b_activations)
            return activated(function(a, b), activations)

        return _of_operands(name, compute, [first, second], dtypes, dtype=dtype or result_type, **options)

    return op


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
rdiv = _binary("rdiv", lambda a, b: b / a)
rsub = _binary("rsub", lambda a, b: b - a)
maximum = _binary("maximum", np.maximum)
minimum = _binary("minimum", np.minimum)
hypot = _binary("hypot", np.hypot, FLOAT_TYPES)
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
    return _of_operands("pow", np.power, [input_tensor, exponent], ANY_TYPE, **options)


def elu(input_tensor: Tensor, *, alpha: float = 1, **options: Any) -> Tensor:
    return _of_operands("elu", WITH_PARAMETER["ELU"], [input_tensor, alpha], **options)


def leaky_relu(input_tensor: Tensor, negative_slope: float, **options: Any) -> Tensor:
    return _of_operands("leaky_relu", WITH_PARAMETER["LEAKY_RELU"], [input_tensor, negative_slope], **options)


def clamp(
    input_tensor: Tensor, min: Tensor | float | None = None, max: Tensor | float | None = None, **options: Any
) -> Tensor:
    return _of_operands("clamp", np.clip, [input_tensor, min, max], ANY_TYPE, **options)


def where(predicate: Tensor, true_value: Tensor | float, false_value: Tensor | float, **options: Any) -> Tensor:
    operands = [true_value, false_value, predicate]
    tensors = [each for each in operands if isinstance(each, Tensor)]
    check_operands("where", [predicate, *tensors], tiled=not any(each.is_sharded() for each in tensors))
    if len(tensors) == 1 and predicate.dtype in INTEGER_TYPES and float in map(type, operands):
        options["dtype"] = DataType.FLOAT32
    return _of_operands("where", lambda yes, no, holds: np.where(holds != 0, yes, no), operands, ANY_TYPE, **options)


def addcmul(input_a: Tensor, input_b: Tensor, input_c: Tensor, *, value: float = 1, **options: Any) -> Tensor:
    return _of_operands("addcmul", lambda a, b, c: a + value * b * c, [input_a, input_b, input_c], ANY_TYPE, **options)


def lerp(input: Tensor, end: Tensor, weight: Tensor | float, **options: Any) -> Tensor:
    return _of_operands("lerp", lambda a, b, share: a + share * (b - a), [input, end, weight], **options)


def _gated(name: str, function: str) -> _Op:
    def op(input_tensor: Tensor, dim: int = -1, *, memory_config: MemoryConfig | None = None) -> Tensor:
        check_operands(name, [input_tensor], FLOAT_TYPES)
        require(name, len(input_tensor.dims) == 4, f"four dimensions, not {list(input_tensor.dims)}")

        def compute(x: Array) -> Array:
            return in_blocks(lambda value, gate: value * FUNCTIONS[function](gate), *np.split(x, 2, dim))

        return reference(name, compute, [input_tensor], memory_config=memory_config)

    return op


geglu = _gated("geglu", "GELU")
swiglu = _gated("swiglu", "SILU")
