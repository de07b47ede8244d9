"""Heads and attention; see docs/ops/attention.md."""

from __future__ import annotations

import numbers
from collections.abc import Hashable, Sequence
from typing import Any

from tilewright._native import lib
from tilewright.errors import UsageError
from tilewright.ops._launch import launch
from tilewright.ops._stack import Tensor, stack_of


def _count(op: str, name: str, count: int) -> int:
    if not isinstance(count, numbers.Integral) or not 1 <= count < 2**32:
        raise UsageError(f"{op}: {name} is {count!r} and must be a whole number, at least 1")
    return int(count)


def _options(op: str, first: Tensor, scale: float | None, causal: bool, fidelity: Any) -> dict[str, Hashable]:
    if scale is not None and not isinstance(scale, numbers.Real):
        raise UsageError(f"{op}: scale is {scale!r} and must be a number or None")
    options: dict[str, Hashable] = {"has_scale": scale is not None, "scale": float(scale or 0), "causal": bool(causal)}
    if fidelity is not None:
        options["fidelity"] = stack_of(first, f"{op}: its first argument").fidelities.code(fidelity, f"{op}: fidelity")
    return options


def split_heads(
    qkv: Tensor, heads: int, *, parts: int = 3, memory_config: Any = None, out: Tensor | Sequence[Tensor] | None = None
) -> Any:
    """[..., S, parts * heads * D] to a tuple of `parts` tensors, each [..., heads, S, D]. D is a multiple of 32.

    With `parts=1` the result is the one tensor.
    """
    op = "split_heads"
    options = {"heads": _count(op, "heads", heads), "parts": _count(op, "parts", parts)}
    names = ["q", "k", "v", *(f"more[{i}]" for i in range(lib.TW_MAX_MORE_PARTS))][:parts]
    results = launch(op, {"qkv": qkv}, options, names, memory_config=memory_config, out=out)
    return results[0] if parts == 1 else tuple(results)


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
    causal: bool = False,
    fidelity: Any = None,
    memory_config: Any = None,
    out: Tensor | None = None,
) -> Tensor:
    """softmax(q k^T * scale + mask) v, for q [B, H, S, D], k [B, G, T, D] and v [B, G, T, E]. G divides H.

    `scale` is 1 / sqrt(D) by default. `mask` is [B, H, S, T], with 1 or nothing for any dimension but T.
    `causal` closes the keys after a query's own position. `fidelity` is a `ttnn.MathFidelity`; one below HiFi4 also
    brings a 16-bit Dest and the approximate exponential.
    """
    inputs = {"q": q, "k": k, "v": v, "mask": mask}
    options = _options("attention", q, scale, causal, fidelity)
    return launch("attention", inputs, options, ["y"], memory_config=memory_config, out=out)[0]


def self_attention(
    qkv: Tensor,
    heads: int,
    *,
    scale: float | None = None,
    mask: Tensor | None = None,
    causal: bool = False,
    fidelity: Any = None,
    memory_config: Any = None,
    out: Tensor | None = None,
) -> Tensor:
    """`merge_heads(attention(*split_heads(qkv, heads)))` in one launch, with the same bits."""
    op = "self_attention"
    options = {"heads": _count(op, "heads", heads), **_options(op, qkv, scale, causal, fidelity)}
    return launch(op, {"qkv": qkv, "mask": mask}, options, ["y"], memory_config=memory_config, out=out)[0]
