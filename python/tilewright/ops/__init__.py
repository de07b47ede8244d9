"""The kernel library, on tensors of the stand-in or of the real `ttnn`. Each op is one launch; see docs/ops.md."""

from tilewright.ops._all_gather import all_gather
from tilewright.ops._attention import attention, merge_heads, self_attention, split_heads

__all__ = [
    "all_gather",
    "attention",
    "merge_heads",
    "self_attention",
    "split_heads",
]
