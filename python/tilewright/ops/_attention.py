"""Heads and attention; see docs/ops/attention.md."""

from __future__ import annotations

import numbers
from collections.abc import Hashable, Sequence
from typing import Any

from tilewright.ops._launch import launch
from tilewright.ops._stack import Tensor


def _head_count(op: str, heads: int) -> int:
    if not isinstance(heads, numbers.Integral) or not 1 <= heads < 2**32:
        raise ValueError(f"{op}: heads is {heads!r} and must be a whole number, at least 1")
    return int(heads)


def _scale_options(op: str, scale: float | None) -> dict[str, Hashable]:
    if scale is not None and not isinstance(scale, numbers.Real):
        raise ValueError(f"{op}: scale is {scale!r} and must be a number or None")
    return {"has_scale": scale is not None, "scale": float(scale or 0)}


def split_heads(
    qkv: Tensor, heads: int, *, memory_config: Any = None, out: Sequence[Tensor] | None = None
) -> tuple[Tensor, Tensor, Tensor]:
    """[..., S, 3 * heads * D] to q, k and v, each [..., heads, S, D]. D is a multiple of 32."""
    options = {"heads": _head_count("split_heads", heads)}
    q, k, v = launch("split_heads", {"qkv": qkv}, options, ["q", "k", "v"], memory_config=memory_config, out=out)
    return q, k, v


def merge_heads(x: Tensor, *, memory_config: Any = None, out: Tensor | None = None) -> Tensor:
    """[..., H, S, D] to [..., S, H * D]. D is a multiple of 32."""
    return launch("merge_heads", {"x": x}, {}, ["y"], memory_config=memory_config, out=out)[0]


def attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    *,
    scale: float | None = None,
    mask: Tensor | None = None,
    memory_config: Any = None,
    out: Tensor | None = None,
) -> Tensor:
    """softmax(q k^T * scale + mask) v, for q [B, H, S, D], k [B, H, T, D] and v [B, H, T, E]. B may be left out.

    `scale` is 1 / sqrt(D) by default. `mask` is [B, H, S, T], with 1 or nothing for any dimension but T.
    """
    inputs = {"q": q, "k": k, "v": v, "mask": mask}
    return launch("attention", inputs, _scale_options("attention", scale), ["y"], memory_config=memory_config, out=out)[
        0
    ]


def self_attention(
    qkv: Tensor,
    heads: int,
    *,
    scale: float | None = None,
    mask: Tensor | None = None,
    memory_config: Any = None,
    out: Tensor | None = None,
) -> Tensor:
    """`merge_heads(attention(*split_heads(qkv, heads)))` in one launch, with the same bits."""
    op = "self_attention"
    options = {"heads": _head_count(op, heads), **_scale_options(op, scale)}
    return launch(op, {"qkv": qkv, "mask": mask}, options, ["y"], memory_config=memory_config, out=out)[0]
