"""linear, and what fuses with it."""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from typing import Any

from tilewright._native import ffi, lib
from tilewright.errors import UsageError
from tilewright.ops import _launch
from tilewright.ops._prefetch import Arguments, Prefetch, fill_arguments, weight_arguments
from tilewright.ops._stack import Tensor, stack_of

_ACTIVATIONS = {"gelu": lib.TW_GELU, "gelu_tanh": lib.TW_GELU_TANH, "silu": lib.TW_SILU, "relu": lib.TW_RELU}


def _product(op: str, x: Tensor, weight: Tensor | Prefetch, bias: Tensor | None, fidelity: Any) -> Arguments:
    inputs, options = weight_arguments(weight)
    if fidelity is not None:
        options["fidelity"] = stack_of(x, f"{op}: x").fidelities.code(fidelity, f"{op}: fidelity")
    return {"x": x, **inputs, "bias": bias}, options


def _filling(op: str, prefetch: Prefetch | None, room: Tensor | None) -> Arguments:
    arguments = fill_arguments(op, prefetch)
    if prefetch is not None and prefetch.room is room:
        raise UsageError(f"{op}: prefetch must have another room than weight, which is read meanwhile")
    return arguments


def linear(
    x: Tensor,
    weight: Tensor | Prefetch,
    bias: Tensor | None = None,
    *,
    activation: str | None = None,
    residual: Tensor | None = None,
    gate: Tensor | None = None,
    fidelity: Any = None,
    dtype: Any = None,
    prefetch: Prefetch | None = None,
    memory_config: Any = None,
    out: Tensor | None = None,
) -> Tensor:
    """`residual + gate * activation(x @ weight + bias)`, for `x` of [..., K] and `weight` of [K, N], summed in fp32.

    `activation` is "gelu", "gelu_tanh", "silu" or "relu". `fidelity` is a `ttnn.MathFidelity`; the default loses no bit
    that the matrix unit can use. `out` may be `residual`.
    """
    inputs, options = _product("linear", x, weight, bias, fidelity)
    if activation is not None:
        options["activation"] = _launch.choice("linear", "activation", activation, _ACTIVATIONS)
    if dtype is not None:
        code = stack_of(x, "linear: x").dtypes.code(dtype, "linear: dtype")
        options["dtype"] = _launch.Keyed(code, ffi.new("tw_dtype *", code))
    if residual is not None or gate is not None or prefetch is not None:
        fill_inputs, fill_options = _filling("linear", prefetch, inputs["room"])
        inputs |= {"residual": residual, "gate": gate} | fill_inputs
        options |= fill_options
    (y,) = _launch.launch("linear", inputs, options, ["y"], memory_config=memory_config, out=out, in_place=["residual"])
    if prefetch is not None:
        prefetch.filled = True
    return y


def linear_layer_norm(
    x: Tensor,
    weight: Tensor | Prefetch,
    bias: Tensor | None,
    residual: Tensor,
    gamma: Tensor | None = None,
    beta: Tensor | None = None,
    *,
    eps: float = 1e-5,
    gate: Tensor | None = None,
    fidelity: Any = None,
    prefetch: Prefetch | None = None,
    memory_config: Any = None,
    out: Tensor | Sequence[Tensor | None] | None = None,
) -> tuple[Tensor, Tensor]:
    """`(layer_norm(h, gamma, beta), h)` for `h = residual + gate * (x @ weight + bias)`. The product never leaves L1.

    `out` is y, or `(y, h)`. That h may be `residual` itself, or have its type.
    """
    op = "linear_layer_norm"
    if not isinstance(eps, numbers.Real):
        raise UsageError(f"{op}: eps is {eps!r} and must be a number")
    inputs, options = _product(op, x, weight, bias, fidelity)
    fill_inputs, fill_options = _filling(op, prefetch, inputs["room"])
    inputs |= {"residual": residual, "gamma": gamma, "beta": beta, "gate": gate} | fill_inputs
    options |= {"eps": float(eps)} | fill_options
    y, h = _launch.launch(op, inputs, options, ["y", "h"], memory_config=memory_config, out=out, in_place=["residual"])
    if prefetch is not None:
        prefetch.filled = True
    return y, h
