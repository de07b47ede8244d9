"""Stock ops that reduce along dimensions, as a reference."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from tilewright.ttnn._enums import DataType, Layout
from tilewright.ttnn._missing import refuse_options
from tilewright.ttnn._stock_ops.blocks import in_blocks, softmax_rows
from tilewright.ttnn._stock_ops.running import ANY_TYPE, check_operands, reference, require
from tilewright.ttnn._tensors.memory import MemoryConfig
from tilewright.ttnn._tensors.tensor import Array, Tensor

_USUAL_FLOATS = (DataType.FLOAT32, DataType.BFLOAT16, DataType.BFLOAT8_B)
_REDUCIBLE = (*_USUAL_FLOATS, DataType.INT32, DataType.UINT32)


def _wide(x: Array) -> type:
    return np.float64 if x.dtype.kind == "f" else np.int64


def _extreme(x: Array, axis: Any, keepdim: bool, largest: bool) -> Any:
    return (x.max if largest else x.min)(axis, keepdims=keepdim).astype(_wide(x))


def _reduction(
    name: str, function: Callable[..., Any], dtypes: Collection[DataType] = _REDUCIBLE
) -> Callable[..., Tensor]:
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
        check_operands(name, [input_tensor], dtypes)

        def compute(x: Array) -> Any:
            reduced = function(x, axis, keepdim, scalar >= 0)
            return reduced if scalar == 1 else reduced * scalar

        return reference(name, compute, [input_tensor], memory_config=memory_config)

    return op


# The scalar comes before the reduction, so a negative one turns a maximum into a minimum.
max = _reduction("max", _extreme)
min = _reduction("min", lambda x, axis, keepdim, positive: _extreme(x, axis, keepdim, not positive))
mean = _reduction("mean", lambda x, axis, keepdim, _: x.mean(axis, np.float64, keepdims=keepdim), _USUAL_FLOATS)
sum = _reduction("sum", lambda x, axis, keepdim, _: x.sum(axis, _wide(x), keepdims=keepdim))


def argmax(
    input_tensor: Tensor,
    dim: int | None = None,
    keepdim: bool = False,
    *,
    memory_config: MemoryConfig | None = None,
    **options: object,
) -> Tensor:
    refuse_options("argmax", options)
    is_tiled = getattr(input_tensor, "layout", None) is Layout.TILE
    check_operands("argmax", [input_tensor], (DataType.BFLOAT16, DataType.FLOAT32) if is_tiled else ANY_TYPE)
    output: dict[str, Any] = {"dtype": DataType.UINT32, "layout": Layout.ROW_MAJOR, "memory_config": memory_config}
    return reference("argmax", lambda x: x.argmax(dim, keepdims=keepdim), [input_tensor], **output)


def _along(function: Callable[[Array], Any], dim: int) -> Callable[[Array], Array]:
    return lambda x: in_blocks(function, x.swapaxes(dim, -1), whole_rows=True).swapaxes(dim, -1)


def cumsum(
    input: Tensor,
    dim: int,
    *,
    dtype: DataType | None = None,
    memory_config: MemoryConfig | None = None,
    **options: object,
) -> Tensor:
    refuse_options("cumsum", options)
    check_operands("cumsum", [input], tiled=True)
    return reference("cumsum", _along(lambda x: x.cumsum(-1), dim), [input], dtype=dtype, memory_config=memory_config)


def softmax(
    input_tensor: Tensor, dim: int = -1, *, memory_config: MemoryConfig | None = None, **options: object
) -> Tensor:
    refuse_options("softmax", options)
    check_operands("softmax", [input_tensor], _USUAL_FLOATS)
    output: dict[str, Any] = {"layout": Layout.TILE, "memory_config": memory_config}
    return reference("softmax", _along(softmax_rows, dim), [input_tensor], **output)


def softmax_in_place(input_tensor: Tensor, dim: int = -1, **options: object) -> Tensor:
    op = "softmax_in_place"
    refuse_options(op, options)
    check_operands(op, [input_tensor], _USUAL_FLOATS)
    require(op, dim in (-1, len(input_tensor.dims) - 1), f"the last dimension, not {dim}")
    return reference(op, _along(softmax_rows, dim), [input_tensor], out=input_tensor)
