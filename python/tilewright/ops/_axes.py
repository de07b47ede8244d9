"""transpose and mean; see docs/ops/axes.md."""

from __future__ import annotations

import numbers
from typing import Any

from tilewright.errors import UsageError
from tilewright.ops._launch import launch
from tilewright.ops._stack import Tensor


def transpose(x: Tensor, *, memory_config: Any = None, out: Tensor | None = None) -> Tensor:
    """[..., T, W] to [..., W, T], exactly."""
    return launch("transpose", {"x": x}, {}, ["y"], memory_config=memory_config, out=out)[0]


def mean(x: Tensor, dim: int, *, memory_config: Any = None, out: Tensor | None = None) -> Tensor:
    """The mean over dimension -1 or -2, which is kept with size 1. It is summed in fp32."""
    if not isinstance(dim, numbers.Integral) or not -(2**31) <= dim < 2**31:
        raise UsageError(f"mean: dim is {dim!r} and must be -1 or -2")
    return launch("mean", {"x": x}, {"dim": int(dim)}, ["y"], memory_config=memory_config, out=out)[0]
