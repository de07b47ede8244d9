"""Stock ops that give the same elements another shape or order. They return views where ttnn's do."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tilewright.errors import NotModelledError, UsageError
from tilewright.ttnn._enums import DataType, Layout
from tilewright.ttnn._missing import refuse_options
from tilewright.ttnn._stock_ops.moves import placed
from tilewright.ttnn._stock_ops.running import device_of, move, require, run
from tilewright.ttnn._tensors.memory import DRAM_MEMORY_CONFIG, MemoryConfig
from tilewright.ttnn._tensors.spec import TILE_SIZE, Dims, dims_of, padded_dims, with_rank
from tilewright.ttnn._tensors.tensor import Tensor, check_tensor


def axis_of(op: str, tensor: Tensor, dim: int) -> int:
    check_tensor(tensor, op)
    rank = len(tensor.dims)
    require(op, -rank <= dim < rank, f"a dimension of {list(tensor.dims)}, not {dim}")
    return dim % rank


def unsharded(tensor: Tensor) -> MemoryConfig:
    """Where some ops put their result by default."""
    return DRAM_MEMORY_CONFIG if tensor.is_sharded() else tensor.memory_config()


def _resolved(tensor: Tensor, shape: Dims) -> Dims:
    known = math.prod(size for size in shape if size != -1)
    resolved = tuple(tensor.logical_volume() // max(known, 1) if size == -1 else size for size in shape)
    if math.prod(resolved) != tensor.logical_volume() or shape.count(-1) > 1 or min(resolved, default=1) < 1:
        raise UsageError(f"ttnn.reshape cannot make {list(shape)} of {list(tensor.dims)}")
    return resolved


def _has_same_pages(tensor: Tensor, dims: Dims) -> bool:
    *_, old_height, old_width = (1, 1, *tensor.dims)
    *_, height, width = (1, 1, *dims)
    no_padded_rows = tensor.layout is Layout.ROW_MAJOR or (height % TILE_SIZE == old_height % TILE_SIZE == 0)
    return width == old_width and (height == old_height or no_padded_rows)


def _reshaped(
    op: str, tensor: Tensor, dims: Dims, memory: MemoryConfig | None = None, pad_value: float | None = None
) -> Tensor:
    given, asked = tensor.memory_config(), memory or tensor.memory_config()
    if tensor.device() and dims == tensor.dims:
        return placed(op, tensor, asked)
    same_kind = (given.buffer_type, given.is_sharded()) == (asked.buffer_type, asked.is_sharded())
    if _has_same_pages(tensor, dims) and (same_kind or not tensor.device()):
        return tensor.view(op, dims)
    if not tensor.device():
        return run(op, lambda x: x.reshape(dims), [tensor])
    return move(op, lambda x: x.reshape(dims), [tensor], pad_value, memory_config=memory)


def reshape(
    input_tensor: Tensor,
    shape: Iterable[int],
    *,
    memory_config: MemoryConfig | None = None,
    pad_value: float | None = None,
    **options: object,
) -> Tensor:
    check_tensor(input_tensor, "reshape")
    refuse_options("reshape", options)
    return _reshaped("reshape", input_tensor, _resolved(input_tensor, dims_of(shape)), memory_config, pad_value)


def unsqueeze(input_tensor: Tensor, dim: int) -> Tensor:
    check_tensor(input_tensor, "unsqueeze")
    shape = list(input_tensor.dims)
    if not -len(shape) - 1 <= dim <= len(shape):
        raise UsageError(f"ttnn.unsqueeze cannot put dimension {dim} into {shape}")
    shape.insert(dim % (len(shape) + 1), 1)
    return _reshaped("unsqueeze", input_tensor, tuple(shape))


def unsqueeze_to_4D(tensor: Tensor) -> Tensor:
    check_tensor(tensor, "unsqueeze_to_4D")
    return _reshaped("unsqueeze_to_4D", tensor, with_rank(tensor.dims, 4))


def squeeze(input_tensor: Tensor, dim: int | Sequence[int] | None = None) -> Tensor:
    check_tensor(input_tensor, "squeeze")
    dims = input_tensor.dims
    asked = range(len(dims)) if dim is None else dim if isinstance(dim, Sequence) else [dim]
    axes = {axis_of("squeeze", input_tensor, each) for each in asked}
    return _reshaped("squeeze", input_tensor, tuple(size for i, size in enumerate(dims) if size > 1 or i not in axes))


def _permuted(op: str, tensor: Tensor, order: Sequence[int], pad_value: float, memory: MemoryConfig | None) -> Tensor:
    return move(op, lambda x: x.transpose(order), [tensor], pad_value, memory_config=memory)


def permute(
    input_tensor: Tensor, dims: Sequence[int], pad_value: float = 0, *, memory_config: MemoryConfig | None = None
) -> Tensor:
    order, rank = [axis_of("permute", input_tensor, dim) for dim in dims], len(input_tensor.dims)
    require("permute", sorted(order) == list(range(rank)), f"each of the {rank} dimensions once, not {list(dims)}")
    within_pages = rank - (2 if input_tensor.layout is Layout.TILE else 1)
    if all(axis == i or (i < within_pages and input_tensor.dims[i] == 1) for i, axis in enumerate(order)):
        return placed("permute", input_tensor, memory_config)
    return _permuted("permute", input_tensor, order, pad_value, memory_config)


def transpose(
    input_tensor: Tensor, dim1: int, dim2: int, pad_value: float = 0, *, memory_config: MemoryConfig | None = None
) -> Tensor:
    first, second = (axis_of("transpose", input_tensor, dim) for dim in (dim1, dim2))
    order, padded = list(range(len(input_tensor.dims))), padded_dims(input_tensor.spec)
    order[first], order[second] = second, first
    # ttnn takes bfloat8_b by way of bfloat16, unless it swaps the first two or the last two of four dimensions.
    is_cast = input_tensor.dtype is DataType.BFLOAT8_B and first + second + 2 * (4 - len(order)) not in (1, 5)
    if (first == second or padded[first] == padded[second] == 1) and not (is_cast and len(order) <= 4):
        return placed("transpose", input_tensor, memory_config)
    return _permuted("transpose", input_tensor, order, pad_value, memory_config)


def repeat(input_tensor: Tensor, repeat_dims: Iterable[int], *, memory_config: MemoryConfig | None = None) -> Tensor:
    check_tensor(input_tensor, "repeat")
    counts = dims_of(repeat_dims)
    if set(counts) == {1} and len(counts) <= len(input_tensor.dims):
        return placed("repeat", input_tensor, memory_config)
    return move("repeat", lambda x: np.tile(x, counts), [input_tensor], memory_config=memory_config)


def repeat_interleave(
    input_tensor: Tensor, repeats: int, dim: int, *, memory_config: MemoryConfig | None = None
) -> Tensor:
    op = "repeat_interleave"
    axis = axis_of(op, input_tensor, dim)
    if repeats == 1:
        return placed(op, input_tensor, memory_config)
    memory = memory_config or unsharded(input_tensor)
    return move(op, lambda x: x.repeat(repeats, axis), [input_tensor], memory_config=memory)


def concat(
    tensors: Sequence[Tensor],
    dim: int = 0,
    *,
    memory_config: MemoryConfig | None = None,
    output_tensor: Tensor | None = None,
    groups: int = 1,
    **options: object,
) -> Tensor:
    op, memory = "concat", memory_config or DRAM_MEMORY_CONFIG
    refuse_options(op, {"groups": groups != 1, **options})
    require(op, tensors, "at least one tensor")
    require(op, output_tensor is None, "to make its own output")
    device_of(op, tensors)
    if len(tensors) == 1:
        return placed(op, tensors[0], memory)
    require(op, len({tensor.dtype for tensor in tensors}) == 1, "tensors of one type")
    return move(op, lambda *parts: np.concatenate(parts, dim), tensors, memory_config=memory)


def stack(input_tensors: Sequence[Tensor], dim: int) -> Tensor:
    return concat([unsqueeze(tensor, dim) for tensor in input_tensors], dim)


def pad(
    input_tensor: Tensor,
    padding: Sequence[Any],
    *arguments: Any,
    value: float = 0,
    memory_config: MemoryConfig | None = None,
    **options: object,
) -> Tensor:
    """Takes (before, after) for the last dimensions, then the value; or the new shape, the start and the value."""
    check_tensor(input_tensor, "pad")
    refuse_options("pad", options)
    dims = input_tensor.dims
    if arguments and hasattr(arguments[0], "__len__"):
        starts, *rest = arguments
        widths = [(start, new - old - start) for old, new, start in zip(dims, padding, starts, strict=True)]
    else:
        rest = list(arguments)
        widths = [(0, 0)] * (len(dims) - len(padding)) + [(before, after) for before, after in padding]
    if not np.any(widths):
        return input_tensor.view("pad")
    is_after = not any(before for before, _ in widths[-4:])
    require("pad", is_after or input_tensor.layout is Layout.ROW_MAJOR, "ROW_MAJOR_LAYOUT to pad in front")
    fill = rest[0] if rest else value

    def padded(x: Any) -> Any:
        return np.pad(x, widths, constant_values=np.asarray(fill).astype(x.dtype))

    if not input_tensor.device():
        if input_tensor.layout is Layout.TILE:  # ttnn changes only its padded shape
            raise NotModelledError("ttnn.pad of tiles on the host is not modelled by Tilewright; pad the rows first")
        return run("pad", padded, [input_tensor])
    return move("pad", padded, [input_tensor], fill, memory_config=memory_config)
