"""Stock ops that reduce along dimensions, computed on the host."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tilewright.ttnn._enums import DataType, Layout
from tilewright.ttnn._memory import MemoryConfig
from tilewright.ttnn._missing import refuse_options
from tilewright.ttnn._stock import on_host
from tilewright.ttnn._tensor import Array, Tensor


def _reduction(name: str, function: Callable[..., Any]) -> Callable[..., Tensor]:
    def op(
        input_tensor: Tensor,
        dim: int | Sequence[int] | None = None,
        keepdim: bool = False,
        *,
        memory_config: MemoryConfig | None = None,
        scalar: float = 1,
        **options: object,
    ) -> Tensor:
        refuse_options(name, options)
        axis = (tuple(dim) or None) if isinstance(dim, Sequence) else dim
        return on_host(
            name, lambda x: function(x * scalar, axis, keepdims=keepdim), [input_tensor], memory_config=memory_config
        )

    return op


max = _reduction("max", np.max)
mean = _reduction("mean", np.mean)
min = _reduction("min", np.min)
sum = _reduction("sum", np.sum)


def argmax(
    input_tensor: Tensor,
    dim: int | None = None,
    keepdim: bool = False,
    *,
    memory_config: MemoryConfig | None = None,
    **options: object,
) -> Tensor:
    refuse_options("argmax", options)
    output: dict[str, Any] = {"dtype": DataType.UINT32, "layout": Layout.ROW_MAJOR, "memory_config": memory_config}
    return on_host("argmax", lambda x: x.argmax(dim, keepdims=keepdim), [input_tensor], **output)


def cumsum(
    input: Tensor,
    dim: int,
    *,
    dtype: DataType | None = None,
    memory_config: MemoryConfig | None = None,
    **options: object,
) -> Tensor:
    refuse_options("cumsum", options)
    return on_host("cumsum", lambda x: x.cumsum(dim), [input], dtype=dtype, memory_config=memory_config)


def softmax_values(x: Array, axis: int = -1) -> Any:
    powers = np.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def softmax(
    input_tensor: Tensor, dim: int = -1, *, memory_config: MemoryConfig | None = None, **options: object
) -> Tensor:
    refuse_options("softmax", options)
    return on_host("softmax", lambda x: softmax_values(x, dim), [input_tensor], memory_config=memory_config)


def softmax_in_place(input_tensor: Tensor, dim: int = -1, **options: object) -> Tensor:
    refuse_options("softmax_in_place", options)
    return on_host("softmax_in_place", lambda x: softmax_values(x, dim), [input_tensor], out=input_tensor)
