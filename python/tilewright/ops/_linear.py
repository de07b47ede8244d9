"""linear, and what fuses with it."""

from __future__ import annotations

from typing import Any

from tilewright._native import ffi, lib
from tilewright.ops import _launch
from tilewright.ops._prefetch import Arguments, Prefetch, weight_arguments
from tilewright.ops._stack import Tensor, stack_of

_ACTIVATIONS = {"gelu": lib.TW_GELU, "silu": lib.TW_SILU, "relu": lib.TW_RELU}


def _product(op: str, x: Tensor, weight: Tensor | Prefetch, bias: Tensor | None, fidelity: Any) -> Arguments:
    inputs, options = weight_arguments(weight)
    if fidelity is not None:
        options["fidelity"] = stack_of(x, f"{op}: x").fidelities.code(fidelity, f"{op}: fidelity")
    return {"x": x, **inputs, "bias": bias}, options


def linear(
    x: Tensor,
    weight: Tensor | Prefetch,
    bias: Tensor | None = None,
    *,
    activation: str | None = None,
    fidelity: Any = None,
    dtype: Any = None,
    memory_config: Any = None,
    out: Tensor | None = None,
) -> Tensor:
    """`activation(x @ weight + bias)`, for `x` of [..., K] and `weight` of [K, N], summed in fp32.

    `activation` is "gelu", "silu" or "relu". `fidelity` is a `ttnn.MathFidelity`; the default loses no bit that the
    matrix unit can use.
    """
    inputs, options = _product("linear", x, weight, bias, fidelity)
    if activation is not None:
        options["activation"] = _launch.choice("linear", "activation", activation, _ACTIVATIONS)
    if dtype is not None:
        code = stack_of(x, "linear: x").dtypes.code(dtype, "linear: dtype")
        options["dtype"] = _launch.Keyed(code, ffi.new("tw_dtype *", code))
    return _launch.launch("linear", inputs, options, ["y"], memory_config=memory_config, out=out)[0]
