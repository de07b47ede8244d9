"""`ttnn.experimental`."""

from __future__ import annotations

from typing import Any

import numpy as np

from tilewright.errors import UsageError
from tilewright.ttnn import _layers
from tilewright.ttnn._memory import MemoryConfig
from tilewright.ttnn._missing import module_getattr, refuse_options
from tilewright.ttnn._spec import TILE_SIZE
from tilewright.ttnn._stock import device_of, from_library, on_host
from tilewright.ttnn._tensor import Array, Tensor

__getattr__ = module_getattr(__name__)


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
    device, kv_heads = device_of(op, [input, input_kv]), num_kv_heads or num_heads
    if len(input.shape) != 4 or input.shape[1] != 1:
        raise UsageError(f"ttnn.{op} takes [B, 1, S, width], not {list(input.shape)}")
    if device and input_kv is None and kv_heads == num_heads and not transpose_k_heads:
        batches = input.view((input.shape[0], *input.shape[2:]))
        result = from_library("split_heads", batches, num_heads, memory_config=memory_config or input.memory_config())
        if result is not None:
            return tuple(result)

    def part(first: int, count: int, transposed: bool) -> Tensor:
        def compute(x: Array, kv: Array | None) -> Array:
            x = x if kv is None else np.concatenate([x, kv], -1)
            heads = x.reshape(x.shape[0], x.shape[2], num_heads + 2 * kv_heads, -1)[:, :, first : first + count]
            return heads.transpose(0, 2, 3, 1) if transposed else heads.transpose(0, 2, 1, 3)

        return on_host(op, compute, [input, input_kv], memory_config=memory_config)

    k = part(num_heads, kv_heads, transpose_k_heads)
    return part(0, num_heads, False), k, part(num_heads + kv_heads, kv_heads, False)


def nlp_concat_heads(input_tensor: Tensor, *, memory_config: MemoryConfig | None = None) -> Tensor:
    """[B, H, S, D] to [B, 1, S, H * D]."""
    op = "experimental.nlp_concat_heads"
    device = device_of(op, [input_tensor])
    if len(input_tensor.shape) != 4:
        raise UsageError(f"ttnn.{op} takes [B, H, S, D], not {list(input_tensor.shape)}")
    batch, heads, rows, width = input_tensor.shape
    shape = batch, 1, rows, heads * width
    memory = memory_config or MemoryConfig(buffer_type=input_tensor.memory_config().buffer_type)
    result: Tensor | None = from_library("merge_heads", input_tensor, memory_config=memory) if device else None
    if result is not None:
        return result.view(shape)
    return on_host(op, lambda x: x.swapaxes(1, 2).reshape(shape), [input_tensor], memory_config=memory)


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

    def compute(x: Array, cos: Array, sin: Array) -> Any:
        count = x.shape[-2]
        rows = slice(count) if token_index is None else [token_index]
        first, second = np.split(x, 2, -1)
        y = x * cos[..., rows, :] + np.concatenate([-second, first], -1) * sin[..., rows, :]
        return np.pad(y, [(0, 0)] * (y.ndim - 2) + [(0, -count % TILE_SIZE), (0, 0)])

    return on_host(op, compute, [input_tensor, cos_cache, sin_cache], memory_config=memory_config)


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
    return _layers.linear(
        input_tensor, weight_tensor, bias=bias_tensor, activation=fused_activation, memory_config=memory, **options
    )
