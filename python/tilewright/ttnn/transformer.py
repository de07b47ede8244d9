"""`ttnn.transformer`."""

from __future__ import annotations

import functools
import math

from tilewright.ttnn._enums import DataType
from tilewright.ttnn._missing import module_getattr, refuse_options
from tilewright.ttnn._stock_ops.blocks import attention
from tilewright.ttnn._stock_ops.running import check_operands, reference, require
from tilewright.ttnn._tensors.memory import DRAM_MEMORY_CONFIG, MemoryConfig
from tilewright.ttnn._tensors.spec import BLOCK_FLOATS, TILE_SIZE
from tilewright.ttnn._tensors.tensor import Tensor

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
    """Keys and values may have fewer heads than queries. As in 0.81, the mask is added after the scale."""
    op = "transformer.scaled_dot_product_attention"
    refuse_options(op, options)
    require(op, not is_causal or attn_mask is None, "is_causal=False with a mask")
    inputs = [input_tensor_q, input_tensor_k, input_tensor_v, attn_mask]
    check_operands(op, inputs, (DataType.BFLOAT16, *BLOCK_FLOATS), tiled=True)
    q, k, v = input_tensor_q.dims, input_tensor_k.dims, input_tensor_v.dims
    fits = len(q) == len(k) == len(v) == 4 and (q[0], q[3]) == (k[0], k[3]) and k[:3] == v[:3] and q[1] % k[1] == 0
    require(op, fits, f"q, k and v of [B, H, S, D] that fit each other, not {list(q)}, {list(k)} and {list(v)}")
    require(op, q[3] % TILE_SIZE == 0, f"heads whose size is a multiple of 32, not {q[3]}")
    require(op, not is_causal or q[2] == k[2], f"as many keys as queries if it is causal, not {k[2]} and {q[2]}")
    require(op, attn_mask is None or attn_mask.dims[2:] == (q[2], k[2]), f"a mask of [B or 1, H or 1, {q[2]}, {k[2]}]")
    compute = functools.partial(attention, scale=1 / math.sqrt(q[3]) if scale is None else scale, is_causal=is_causal)
    return reference(op, compute, inputs, memory_config=memory_config or DRAM_MEMORY_CONFIG)
