"""LayerNorm, RMSNorm and the split for `kcat`. See docs/ops/layer-norm.md."""

from __future__ import annotations

import numbers
from typing import Any

from tilewright._native import lib
from tilewright.errors import UsageError
from tilewright.ops._launch import choice, launch
from tilewright.ops._prefetch import Prefetch, fill_arguments
from tilewright.ops._stack import Tensor

STRATEGIES = {name: getattr(lib, f"TW_NORM_{name.upper()}") for name in ("auto", "rows", "columns", "sharded")}


def _normalise(
    op: str,
    inputs: dict[str, Tensor | None],
    *,
    eps: float,
    residual_transposed: bool,
    return_sum: bool,
    strategy: str,
    cores_per_row: int | None,
    kcat: bool,
    prefetch: Prefetch | None,
    memory_config: Any,
    out: Any,
) -> Any:
    if not isinstance(eps, numbers.Real):
        raise UsageError(f"{op}: eps is {eps!r} and must be a number")
    if cores_per_row is not None and cores_per_row not in range(1, lib.TW_MAX_CORES + 1):
        raise UsageError(f"{op}: cores_per_row is {cores_per_row!r} and must be from 1 to {lib.TW_MAX_CORES}")
    options = {
        "eps": float(eps),
        "residual_transposed": bool(residual_transposed),
        "return_sum": bool(return_sum),
        "kcat": bool(kcat),
        "strategy": choice(op, "strategy", strategy, STRATEGIES),
        "cores_per_row": int(cores_per_row or 0),
    }
    fetched, split = fill_arguments(op, prefetch)
    results = launch(
        op,
        {**inputs, **fetched},
        {**options, **split},
        ("y", "h") if return_sum else ("y",),
        memory_config=memory_config,
        out=out,
        in_place=("x",) if residual_transposed else ("x", "residual"),
    )
    if prefetch is not None:
        prefetch.filled = True
    return tuple(results) if return_sum else results[0]


def layer_norm(
    x: Tensor,
    gamma: Tensor | None = None,
    beta: Tensor | None = None,
    *,
    eps: float = 1e-5,
    residual: Tensor | None = None,
    gate: Tensor | None = None,
    residual_transposed: bool = False,
    return_sum: bool = False,
    strategy: str = "auto",
    cores_per_row: int | None = None,
    kcat: bool = False,
    prefetch: Prefetch | None = None,
    memory_config: Any = None,
    out: Any = None,
) -> Any:
    """`y = (h - mean(h)) / sqrt(var(h) + eps) * gamma + beta` over the last dimension, where `h = x + gate * residual`.

    Returns `y`, or `(y, h)` with `return_sum`; `out` has the same form.
    """
    return _normalise(
        "layer_norm",
        {"x": x, "gamma": gamma, "beta": beta, "residual": residual, "gate": gate},
        eps=eps,
        residual_transposed=residual_transposed,
        return_sum=return_sum,
        strategy=strategy,
        cores_per_row=cores_per_row,
        kcat=kcat,
        prefetch=prefetch,
        memory_config=memory_config,
        out=out,
    )


def rms_norm(
    x: Tensor,
    gamma: Tensor | None = None,
    *,
    eps: float = 1e-5,
    residual: Tensor | None = None,
    gate: Tensor | None = None,
    residual_transposed: bool = False,
    return_sum: bool = False,
    strategy: str = "auto",
    cores_per_row: int | None = None,
    kcat: bool = False,
    prefetch: Prefetch | None = None,
    memory_config: Any = None,
    out: Any = None,
) -> Any:
    """`y = h / sqrt(mean(h * h) + eps) * gamma`; the rest is as for `layer_norm`."""
    return _normalise(
        "rms_norm",
        {"x": x, "gamma": gamma, "beta": None, "residual": residual, "gate": gate},
        eps=eps,
        residual_transposed=residual_transposed,
        return_sum=return_sum,
        strategy=strategy,
        cores_per_row=cores_per_row,
        kcat=kcat,
        prefetch=prefetch,
        memory_config=memory_config,
        out=out,
    )


def split_kcat(x: Tensor, *, memory_config: Any = None, out: Tensor | None = None) -> Tensor:
    """An fp32 tensor as `[x_hi | x_hi | x_lo | 1 1 0 ...]`, for a `linear` with a weight from `pack_kcat`."""
    return launch("split_kcat", {"x": x}, {}, ("y",), memory_config=memory_config, out=out)[0]
