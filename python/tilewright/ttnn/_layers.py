"""Stock matmuls and norms. They run as ops of the library where those take the operands."""

from __future__ import annotations

from typing import Any

import numpy as np

from tilewright.ttnn._activations import activated, activation_name
from tilewright.ttnn._configs import WormholeComputeKernelConfig
from tilewright.ttnn._enums import DataType, MathFidelity
from tilewright.ttnn._memory import DRAM_MEMORY_CONFIG, MemoryConfig
from tilewright.ttnn._missing import refuse_options
from tilewright.ttnn._stock import device_of, from_library, on_host
from tilewright.ttnn._tensor import Array, Tensor


def _product(
    op: str,
    input_tensor_a: Tensor,
    input_tensor_b: Tensor,
    *,
    bias: Tensor | None = None,
    transpose_a: bool = False,
    transpose_b: bool = False,
    memory_config: MemoryConfig | None = None,
    dtype: DataType | None = None,
    program_config: object = None,
    activation: object = None,
    compute_kernel_config: WormholeComputeKernelConfig | None = None,
    optional_output_tensor: Tensor | None = None,
    output_tile: object = None,
    **options: object,
) -> Tensor:
    refuse_options(op, options)
    inputs = [input_tensor_a, input_tensor_b, bias]
    asked = (getattr(program_config, "fused_activation", None), activation)
    activations = [each for each in asked if each is not None]
    names = [activation_name(each).lower() for each in activations]
    output: dict[str, Any] = {"dtype": dtype, "memory_config": memory_config or DRAM_MEMORY_CONFIG}
    if optional_output_tensor is not None:
        output = {"out": optional_output_tensor}

    plain = not transpose_a and not transpose_b and len(activations) < 2
    if device_of(op, inputs) and plain and len(input_tensor_b.shape) <= len(input_tensor_a.shape):
        fidelity = compute_kernel_config.math_fidelity if compute_kernel_config else MathFidelity.Invalid
        result: Tensor | None = from_library(
            "linear",
            *inputs,
            activation=names[0] if names else None,
            fidelity=None if fidelity is MathFidelity.Invalid else fidelity,
            **output,
        )
        if result is not None:
            return result

    def compute(a: Array, b: Array, addend: Array | None) -> Any:
        product = (a.swapaxes(-1, -2) if transpose_a else a) @ (b.swapaxes(-1, -2) if transpose_b else b)
        if addend is not None:
            product = product + addend.reshape(addend.shape[-product.ndim :])
        return activated(product, activations)

    return on_host(op, compute, inputs, **output)


def matmul(input_tensor_a: Tensor, input_tensor_b: Tensor, **options: Any) -> Tensor:
    return _product("matmul", input_tensor_a, input_tensor_b, **options)


def linear(input_tensor_a: Tensor, input_tensor_b: Tensor, **options: Any) -> Tensor:
    return _product("linear", input_tensor_a, input_tensor_b, **options)


def _norm(
    op: str,
    input_tensor: Tensor,
    *,
    epsilon: float = 1e-12,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    residual_input_tensor: Tensor | None = None,
    memory_config: MemoryConfig | None = None,
    **options: object,
) -> Tensor:
    refuse_options(op, options)
    inputs = [input_tensor, weight, bias, residual_input_tensor]
    centred = op == "layer_norm"
    if device_of(op, inputs) and (centred or bias is None):
        result: Tensor | None = from_library(
            op,
            *inputs[: 3 if centred else 2],
            eps=epsilon,
            residual=residual_input_tensor,
            memory_config=memory_config or input_tensor.memory_config(),
        )
        if result is not None:
            return result

    def compute(x: Array, gamma: Array | None, beta: Array | None, residual: Array | None) -> Any:
        x = x if residual is None else x + residual
        x = x - x.mean(-1, keepdims=True) if centred else x
        y = x / np.sqrt(np.square(x).mean(-1, keepdims=True) + epsilon)
        # In row-major layout, ttnn wants these folded into rows of 32.
        y = y if gamma is None else y * gamma.reshape(-1)
        return y if beta is None else y + beta.reshape(-1)

    return on_host(op, compute, inputs, memory_config=memory_config)


def layer_norm(input_tensor: Tensor, **options: Any) -> Tensor:
    return _norm("layer_norm", input_tensor, **options)


def rms_norm(input_tensor: Tensor, **options: Any) -> Tensor:
    return _norm("rms_norm", input_tensor, **options)
