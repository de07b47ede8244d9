"""`ttnn.experimental`."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from tilewright.errors import NotModelledError
from tilewright.ttnn._enums import DataType, Layout
from tilewright.ttnn._missing import module_getattr, refuse_options
from tilewright.ttnn._stock_ops.blocks import in_blocks
from tilewright.ttnn._stock_ops.layers import product_op
from tilewright.ttnn._stock_ops.running import (
    FLOAT_TYPES,
    add_untimed_step,
    check_operands,
    move,
    reference,
    require,
    run,
    store_moved,
)
from tilewright.ttnn._tensors.memory import MemoryConfig
from tilewright.ttnn._tensors.spec import TILE_SIZE
from tilewright.ttnn._tensors.tensor import Array, Tensor

__getattr__ = module_getattr(__name__)
_HEAD_TYPES = (DataType.FLOAT32, DataType.BFLOAT16, DataType.BFLOAT8_B)


def nlp_create_qkv_heads(
    input: Tensor,
    input_kv: Tensor | None = None,
    *,
    num_heads: int,
    num_kv_heads: int | None = None,
    transpose_k_heads: bool = True,
    memory_config: MemoryConfig | None = None,
    **options: object,
) -> tuple[Tensor, ...]:
    """[B, 1, S, (heads + 2 * kv heads) * D] to q, k and v, each [B, its heads, S, D]."""
    op = "experimental.nlp_create_qkv_heads"
    refuse_options(op, options)
    inputs, kv_heads = [input, input_kv], num_kv_heads or num_heads
    check_operands(op, inputs, _HEAD_TYPES, tiled=True)
    require(op, len(input.dims) == 4 and input.dims[1] == 1, f"[B, 1, S, width], not {list(input.dims)}")
    width, heads = sum(each.dims[-1] for each in filter(None, inputs)), num_heads + 2 * kv_heads
    require(op, num_heads > 0 and width % (heads * TILE_SIZE) == 0, f"{heads} heads of whole tiles in {width} columns")
    store = functools.partial(store_moved, op, None)

    def part(first: int, count: int, transposed: bool) -> Tensor:
        def compute(x: Array, kv: Array | None) -> Array:
            x = x if kv is None else np.concatenate([x, kv], -1)
            own = x.reshape(x.shape[0], x.shape[2], heads, -1)[:, :, first : first + count]
            return own.transpose(0, 2, 3, 1) if transposed else own.transpose(0, 2, 1, 3)

        return run(op, compute, inputs, memory_config=memory_config, store=store)

    q, k = part(0, num_heads, False), part(num_heads, kv_heads, transpose_k_heads)
    results = q, k, part(num_heads + kv_heads, kv_heads, False)
    add_untimed_step(op, results, inputs)
    return results


def nlp_concat_heads(input_tensor: Tensor, *, memory_config: MemoryConfig | None = None) -> Tensor:
    """[B, H, S, D] to [B, 1, S, H * D]."""
    op = "experimental.nlp_concat_heads"
    check_operands(op, [input_tensor], _HEAD_TYPES, tiled=True)
    require(op, len(input_tensor.dims) == 4, f"[B, H, S, D], not {list(input_tensor.dims)}")
    batch, heads, rows, width = input_tensor.dims
    if width % TILE_SIZE:
        raise NotModelledError(f"ttnn.{op} of heads of size {width}, which have padding, is not modelled by Tilewright")
    shape = batch, 1, rows, heads * width
    memory = memory_config or MemoryConfig(buffer_type=input_tensor.memory_config().buffer_type)
    return move(op, lambda x: x.swapaxes(1, 2).reshape(shape), [input_tensor], memory_config=memory)


def rotary_embedding(
    input_tensor: Tensor,
    cos_cache: Tensor,
    sin_cache: Tensor,
    token_index: int | None = None,
    *,
    memory_config: MemoryConfig | None = None,
    **options: object,
) -> Tensor:
    """Pairs the two halves of each row. As in ttnn, the result's rows are rounded up to whole tiles."""
    op = "experimental.rotary_embedding"
    refuse_options(op, options)
    inputs = [input_tensor, cos_cache, sin_cache]
    check_operands(op, inputs, FLOAT_TYPES)

    def of_rows(x: Array, cos: Array, sin: Array) -> Any:
        first, second = np.split(x, 2, -1)
        return x * cos + np.concatenate([-second, first], -1) * sin

    def compute(x: Array, cos: Array, sin: Array) -> Any:
        count = x.shape[-2]
        rows = slice(count) if token_index is None else [token_index]
        y = in_blocks(of_rows, x, cos[..., rows, :], sin[..., rows, :], whole_rows=True)
        return np.pad(y, [(0, 0)] * (y.ndim - 2) + [(0, -count % TILE_SIZE), (0, 0)])

    return reference(op, compute, inputs, layout=Layout.TILE, memory_config=memory_config)


def minimal_matmul(
    input_tensor: Tensor,
    weight_tensor: Tensor,
    *,
    bias_tensor: Tensor | None = None,
    fused_activation: object = None,
    memory_config: MemoryConfig | None = None,
    **options: Any,
) -> Tensor:
    memory = memory_config or input_tensor.memory_config()
    options |= {"bias": bias_tensor, "activation": fused_activation, "memory_config": memory}
    return product_op("experimental.minimal_matmul", input_tensor, weight_tensor, **options)
