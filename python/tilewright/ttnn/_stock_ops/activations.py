"""Functions of one element, by the names under which ops take them as activations."""

from __future__ import annotations

import enum
import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from tilewright.errors import NotModelledError, UsageError
from tilewright.ttnn._missing import refuse_name
from tilewright.ttnn._tensors.tensor import Array

_erfc = np.vectorize(math.erfc, otypes=[float])

FUNCTIONS: dict[str, Callable[[Any], Array]] = {
    "ABS": np.abs,
    "ACOS": np.arccos,
    "ACOSH": np.arccosh,
    "ASIN": np.arcsin,
    "ASINH": np.arcsinh,
    "ATAN": np.arctan,
    "ATANH": np.arctanh,
    "CEIL": np.ceil,
    "COS": np.cos,
    "COSH": np.cosh,
    "ERF": np.vectorize(math.erf, otypes=[float]),
    "ERFC": _erfc,
    "EXP": np.exp,
    "EXP2": np.exp2,
    "EXPM1": np.expm1,
    "FLOOR": np.floor,
    "GELU": lambda x: x / 2 * _erfc(-x / math.sqrt(2)),
    "GELU_TANH": lambda x: x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))),
    "HARDSIGMOID": lambda x: np.clip(x / 6 + 0.5, 0, 1),
    "HARDSWISH": lambda x: x * np.clip(x / 6 + 0.5, 0, 1),
    "IDENTITY": np.positive,
    "ISFINITE": np.isfinite,
    "ISINF": np.isinf,
    "ISNAN": np.isnan,
    "LOG": np.log,
    "LOG10": np.log10,
    "LOG1P": np.log1p,
    "LOG2": np.log2,
    "NEG": np.negative,
    "RECIP": lambda x: 1 / x,
    "RELU": lambda x: np.maximum(x, 0),
    "RELU6": lambda x: np.clip(x, 0, 6),
    "RSQRT": lambda x: 1 / np.sqrt(x),
    "SIGMOID": lambda x: 1 / (1 + np.exp(-x)),
    "SIGN": np.sign,
    "SILU": lambda x: x / (1 + np.exp(-x)),
    "SIN": np.sin,
    "SINH": np.sinh,
    "SQRT": np.sqrt,
    "SQUARE": np.square,
    "TAN": np.tan,
    "TANH": np.tanh,
    "TRUNC": np.trunc,
}

# These take one parameter. Those of the others only choose an approximation.
WITH_PARAMETER: dict[str, Callable[[Any, Any], Array]] = {
    "ADD_UNARY_SFPU": np.add,
    "ELU": lambda x, alpha: np.where(x > 0, x, alpha * np.expm1(x)),
    "LEAKY_RELU": lambda x, slope: np.where(x > 0, x, slope * x),
    "MUL_UNARY_SFPU": np.multiply,
    "POWER": np.power,
    "SUB_UNARY_SFPU": np.subtract,
}


class _RefusingEnumType(enum.EnumMeta):
    def __getattr__(cls, name: str) -> Any:
        members = cls.__dict__.get("_member_map_", {})
        return members[name] if name in members else refuse_name(f"ttnn.{cls.__name__}", name)


class _RefusingEnum(enum.Enum, metaclass=_RefusingEnumType):
    pass


UnaryOpType: Any = _RefusingEnum("UnaryOpType", [*FUNCTIONS, *WITH_PARAMETER], module=__name__)  # type: ignore[call-arg]


class UnaryWithParam:
    def __init__(self, op_type: Any, *params: float) -> None:
        self.op_type, *self.params = op_type if isinstance(op_type, tuple) else (op_type, *params)


def _name_and_parameters(activation: Any) -> tuple[str, list[float]]:
    """Of a string, a `UnaryOpType`, a `UnaryWithParam` or a pair that stands for one."""
    if isinstance(activation, (tuple, list)):
        activation = UnaryWithParam(*activation)
    kind = getattr(activation, "op_type", activation)
    name = kind.upper().removesuffix("_APPROX") if isinstance(kind, str) else kind.name
    if name not in UnaryOpType.__members__:
        raise NotModelledError(f"the activation {kind!r} is not modelled by Tilewright")
    parameters = getattr(activation, "params", [])
    if name in WITH_PARAMETER and len(parameters) != 1:
        raise UsageError(f"the activation {name} takes one parameter, in a ttnn.UnaryWithParam")
    return name, parameters


def activated(values: Any, activations: Iterable[Any]) -> Any:
    for name, parameters in map(_name_and_parameters, activations):
        if name in WITH_PARAMETER:
            values = WITH_PARAMETER[name](values, np.float32(parameters[0]).item())
        else:
            values = FUNCTIONS[name](values)
    return values
