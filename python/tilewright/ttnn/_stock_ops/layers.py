"""Stock matmuls and norms, as a reference."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tilewright.ttnn._enums import DataType, Layout
from tilewright.ttnn._missing import refuse_options
from tilewright.ttnn._stock_ops.activations import activated
from tilewright.ttnn._stock_ops.blocks import in_blocks, product
from tilewright.ttnn._stock_ops.running import FLOAT_TYPES, check_operands, reference, require
from tilewright.ttnn._tensors.memory import DRAM_MEMORY_CONFIG, MemoryConfig
from tilewright.ttnn._tensors.spec import TILE_SIZE, Dims
from tilewright.ttnn._tensors.tensor import Array, Tensor


def _check_batches(op: str, a: Dims, b: Dims) -> None:
    """ttnn broadcasts a whole operand or nothing."""
    fits = a == b or math.prod(b) == 1 or (len(a) == len(b) and math.prod(a) == 1)
    require(op, fits, f"the same batch dimensions in both operands, or ones in either, not {list(a)} and {list(b)}")


def product_op(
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
    optional_output_tensor: Tensor | None = None,
    output_tile: object = None,
    **options: object,
) -> Tensor:
    refuse_options(op, options)
    inputs = [input_tensor_a, input_tensor_b, bias]
    asked = (getattr(program_config, "fused_activation", None), activation)
    activations = [each for each in asked if each is not None]
    activated(np.zeros(1), activations)  # names one that is not modelled before any work is done
    check_operands(op, inputs, FLOAT_TYPES)
    check_operands(op, inputs[:2], tiled=True)
    _check_batches(op, input_tensor_a.dims[:-2], input_tensor_b.dims[:-2])

    def compute(a: Array, b: Array, addend: Array | None) -> Any:
        a, b = (a.swapaxes(-1, -2) if transpose_a else a), (b.swapaxes(-1, -2) if transpose_b else b)
        vector_axes = (-2,) * (a.ndim == 1) + (-1,) * (b.ndim == 1)
        a, b = np.atleast_2d(a), b[:, None] if b.ndim == 1 else b
        addend = np.zeros(1) if addend is None else addend.reshape(addend.shape[-max(a.ndim, b.ndim) :])
        return product(a, b, addend, lambda total: activated(total, activations)).squeeze(vector_axes)

    memory = memory_config or DRAM_MEMORY_CONFIG
    return reference(op, compute, inputs, dtype=dtype, memory_config=memory, out=optional_output_tensor)


def matmul(input_tensor_a: Tensor, input_tensor_b: Tensor, **options: Any) -> Tensor:
    return product_op("matmul", input_tensor_a, input_tensor_b, **options)


def linear(input_tensor_a: Tensor, input_tensor_b: Tensor, **options: Any) -> Tensor:
    return product_op("linear", input_tensor_a, input_tensor_b, **options)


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
    check_operands(op, inputs, (DataType.FLOAT32, DataType.BFLOAT16, DataType.BFLOAT8_B))
    check_operands(op, [input_tensor], tiled=not centred)
    dims = input_tensor.dims
    require(op, residual_input_tensor is None or residual_input_tensor.dims == dims, f"a residual of {list(dims)}")
    for vector in filter(None, (weight, bias)):
        width = dims[-1] if vector.layout is Layout.TILE else TILE_SIZE
        fits = vector.dims[-1] >= width and -(-vector.dims[-1] // TILE_SIZE) == -(-width // TILE_SIZE)
        need = f"a weight and a bias of {dims[-1]} values, in a row of tiles or rows of 32, not {list(vector.dims)}"
        require(op, fits and vector.logical_volume() >= dims[-1], need)

    def of_rows(x: Array, gamma: Array, beta: Array, residual: Array) -> Any:
        x = x + residual
        x = x - x.mean(-1, keepdims=True) if centred else x
        return x / np.sqrt(np.square(x).mean(-1, keepdims=True) + epsilon) * gamma + beta

    def compute(x: Array, gamma: Array | None, beta: Array | None, residual: Array | None) -> Array:
        gamma = np.ones(1) if gamma is None else gamma.reshape(-1)[: dims[-1]]
        beta = np.zeros(1) if beta is None else beta.reshape(-1)[: dims[-1]]
        return in_blocks(of_rows, x, gamma, beta, np.zeros(1) if residual is None else residual, whole_rows=True)

    return reference(op, compute, inputs, memory_config=memory_config)


def layer_norm(input_tensor: Tensor, **options: Any) -> Tensor:
    return _norm("layer_norm", input_tensor, **options)


def rms_norm(input_tensor: Tensor, **options: Any) -> Tensor:
    return _norm("rms_norm", input_tensor, **options)
