"""The kernel library, on tensors of the stand-in or of the real `ttnn`. Each op is one launch; see docs/ops.md."""

from tilewright.ops._all_gather import all_gather
from tilewright.ops._attention import attention, merge_heads, self_attention, split_heads
from tilewright.ops._axes import concat_rows, mean, transpose
from tilewright.ops._descriptor import KERNELS
from tilewright.ops._layer_norm import layer_norm, rms_norm, split_kcat
from tilewright.ops._linear import linear, linear_layer_norm
from tilewright.ops._prefetch import Prefetch
from tilewright.ops._weights import fold_affine, pack_kcat

__all__ = [
    "KERNELS",
    "Prefetch",
    "all_gather",
    "attention",
    "concat_rows",
    "fold_affine",
    "layer_norm",
    "linear",
    "linear_layer_norm",
    "mean",
    "merge_heads",
    "pack_kcat",
    "rms_norm",
    "self_attention",
    "split_heads",
    "split_kcat",
    "transpose",
]
