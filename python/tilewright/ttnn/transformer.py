"""`ttnn.transformer`."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tilewright.errors import UsageError
from tilewright.ttnn._memory import DRAM_MEMORY_CONFIG, MemoryConfig
from tilewright.ttnn._missing import module_getattr, refuse_options
from tilewright.ttnn._reductions import softmax_values
from tilewright.ttnn._stock import device_of, from_library, on_host
from tilewright.ttnn._tensor import Array, Tensor

__getattr__ = module_getattr(__name__)


def scaled_dot_product_attention(
    input_tensor_q: Tensor,
    input_tensor_k: Tensor,
    input_tensor_v: Tensor,
    *,
    attn_mask: Tensor | None = None,
    is_causal: bool = True,
    scale: float | None = None,
    memory_config: MemoryConfig | None = None,
    **options: object,
) -> Tensor:
    """Keys and values may have fewer heads than queries."""
    op = "transformer.scaled_dot_product_attention"
    refuse_options(op, options)
    if is_causal and attn_mask is not None:
        raise UsageError(f"ttnn.{op} takes a mask only with is_causal=False")
    inputs = [input_tensor_q, input_tensor_k, input_tensor_v, attn_mask]
    memory = memory_config or DRAM_MEMORY_CONFIG
    if device_of(op, inputs) and not is_causal:
        result: Tensor | None = from_library(
            "attention", *inputs[:3], scale=scale, mask=attn_mask, memory_config=memory
        )
        if result is not None:
            return result

    def compute(q: Array, k: Array, v: Array, mask: Array | None) -> Any:
        k, v = (each.repeat(q.shape[-3] // each.shape[-3], -3) for each in (k, v))
        scores = q @ k.swapaxes(-1, -2) * (1 / math.sqrt(q.shape[-1]) if scale is None else scale)
        if is_causal:
            mask = np.triu(np.full(scores.shape[-2:], -np.inf), 1)
        return softmax_values(scores if mask is None else scores + mask) @ v

    return on_host(op, compute, inputs, memory_config=memory)
