"""transpose, mean and concat_rows; see docs/ops/axes.md."""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from typing import Any

from tilewright._native import lib
from tilewright.errors import UsageError
from tilewright.ops._launch import launch
from tilewright.ops._stack import Tensor, stack_of


def transpose(x: Tensor, *, memory_config: Any = None, out: Tensor | None = None) -> Tensor:
    """[..., T, W] to [..., W, T], exactly."""
    return launch("transpose", {"x": x}, {}, ["y"], memory_config=memory_config, out=out)[0]


def mean(x: Tensor, dim: int, *, memory_config: Any = None, out: Tensor | None = None) -> Tensor:
    """The mean over dimension -1 or -2, which is kept with size 1. It is summed in fp32."""
    if not isinstance(dim, numbers.Integral) or not -(2**31) <= dim < 2**31:
        raise UsageError(f"mean: dim is {dim!r} and must be -1 or -2")
    return launch("mean", {"x": x}, {"dim": int(dim)}, ["y"], memory_config=memory_config, out=out)[0]


def concat_rows(parts: Sequence[Tensor], *, memory_config: Any = None, out: Tensor | None = None) -> Tensor:
    """Tensors of [..., W] to one [R, W] that has all their rows in order, exactly."""
    if not isinstance(parts, (list, tuple)):
        raise UsageError(f"concat_rows: parts is a {type(parts).__name__} and must be a list of tensors")
    if not 1 <= len(parts) <= lib.TW_MAX_CONCAT_PARTS:
        raise UsageError(f"concat_rows: parts has {len(parts)} tensors and must have 1 to {lib.TW_MAX_CONCAT_PARTS}")
    inputs = {f"parts[{index}]": part for index, part in enumerate(parts)}
    for name, part in inputs.items():
        stack_of(part, f"concat_rows: {name}")  # a None at the end would pass for a shorter list
    return launch("concat_rows", inputs, {}, ["y"], memory_config=memory_config, out=out)[0]
