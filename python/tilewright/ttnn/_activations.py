"""Functions of one element, by the names under which ops take them as activations."""

from __future__ import annotations

import enum
import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from tilewright.errors import NotModelledError
from tilewright.ttnn._missing import refuse_name
from tilewright.ttnn._tensor import Array

_erfc = np.vectorize(math.erfc, otypes=[float])

FUNCTIONS: dict[str, Callable[[Any], Array]] = {
    "ABS": np.abs,
    "COS": np.cos,
    "EXP": np.exp,
    "GELU": lambda x: x / 2 * _erfc(-x / math.sqrt(2)),
    "GELU_TANH": lambda x: x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))),
    "IDENTITY": np.positive,
    "LOG": np.log,
    "NEG": np.negative,
    "RECIP": lambda x: 1 / x,
    "RELU": lambda x: np.maximum(x, 0),
    "RSQRT": lambda x: 1 / np.sqrt(x),
    "SIGMOID": lambda x: 1 / (1 + np.exp(-x)),
    "SILU": lambda x: x / (1 + np.exp(-x)),
    "SIN": np.sin,
    "SQRT": np.sqrt,
    "SQUARE": np.square,
    "TANH": np.tanh,
}


class _RefusingEnumType(enum.EnumMeta):
    def __getattr__(cls, name: str) -> Any:
        members = cls.__dict__.get("_member_map_", {})
        return members[name] if name in members else refuse_name(f"ttnn.{cls.__name__}", name)


class _RefusingEnum(enum.Enum, metaclass=_RefusingEnumType):
    pass


UnaryOpType: Any = _RefusingEnum("UnaryOpType", list(FUNCTIONS), module=__name__)  # type: ignore[call-arg]


class UnaryWithParam:
    """The parameters of these functions only choose an approximation, and are not used."""

    def __init__(self, op_type: Any, *params: float) -> None:
        self.op_type, *self.params = op_type if isinstance(op_type, tuple) else (op_type, *params)


def activation_name(activation: Any) -> str:
    """The key in `FUNCTIONS` of a string, a `UnaryOpType`, a `UnaryWithParam` or a pair that stands for one."""
    if isinstance(activation, (tuple, list)):
        activation = activation[0]
    activation = getattr(activation, "op_type", activation)
    name = activation.upper().removesuffix("_APPROX") if isinstance(activation, str) else activation.name
    if name not in FUNCTIONS:
        raise NotModelledError(f"the activation {activation!r} is not modelled by Tilewright")
    return str(name)


def activated(values: Any, activations: Iterable[Any]) -> Any:
    for activation in activations:
        values = FUNCTIONS[activation_name(activation)](values)
    return values
