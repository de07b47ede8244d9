"""Stock ops that rearrange elements, computed on the host."""

from __future__ import annotations

import builtins
import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tilewright.errors import UsageError
from tilewright.ttnn._enums import DataType, Layout
from tilewright.ttnn._memory import MemoryConfig
from tilewright.ttnn._missing import refuse_options
from tilewright.ttnn._spec import TILE_SIZE, Shape
from tilewright.ttnn._stock import on_host
from tilewright.ttnn._tensor import Array, Tensor, check_tensor


def _resolved(tensor: Tensor, shape: Sequence[int]) -> Shape:
    known = math.prod(size for size in shape if size != -1)
    resolved = Shape(tensor.logical_volume() // max(known, 1) if size == -1 else size for size in shape)
    if math.prod(resolved) != tensor.logical_volume() or list(shape).count(-1) > 1 or min(resolved, default=1) < 1:
        raise UsageError(f"ttnn.reshape cannot make {list(shape)} of {list(tensor.shape)}")
    return resolved


def _has_same_pages(tensor: Tensor, shape: Shape) -> bool:
    *_, old_height, old_width = (1, 1, *tensor.shape)
    *_, height, width = (1, 1, *shape)
    no_padded_rows = tensor.layout is Layout.ROW_MAJOR or (height % TILE_SIZE == old_height % TILE_SIZE == 0)
    return width == old_width and (height == old_height or no_padded_rows)


def reshape(
    input_tensor: Tensor,
    shape: Sequence[int],
    *,
    memory_config: MemoryConfig | None = None,
    pad_value: float | None = None,
    **options: object,
) -> Tensor:
    """As in ttnn, a view of the same memory if the pages stay as they are."""
    check_tensor(input_tensor, "reshape")
    refuse_options("reshape", options)
    resolved = _resolved(input_tensor, shape)
    if _has_same_pages(input_tensor, resolved) and memory_config in (None, input_tensor.memory_config()):
        return input_tensor.view(resolved)
    return on_host(
        "reshape", lambda x: x.reshape(resolved), [input_tensor], memory_config=memory_config, pad_value=pad_value
    )


def unsqueeze(input_tensor: Tensor, dim: int) -> Tensor:
    shape = list(input_tensor.shape)
    if not -len(shape) - 1 <= dim <= len(shape):
        raise UsageError(f"ttnn.unsqueeze cannot put dimension {dim} into {shape}")
    shape.insert(dim % (len(shape) + 1), 1)
    return reshape(input_tensor, shape)


def unsqueeze_to_4D(tensor: Tensor) -> Tensor:
    return reshape(tensor, tensor.shape.to_rank(4))


def squeeze(input_tensor: Tensor, dim: int) -> Tensor:
    shape = list(input_tensor.shape)
    if shape[dim] == 1:
        del shape[dim]
    return reshape(input_tensor, shape)


def permute(
    input_tensor: Tensor, dims: Sequence[int], pad_value: float = 0, *, memory_config: MemoryConfig | None = None
) -> Tensor:
    order = tuple(dims)
    return on_host(
        "permute", lambda x: x.transpose(order), [input_tensor], memory_config=memory_config, pad_value=pad_value
    )


def transpose(
    input_tensor: Tensor, dim1: int, dim2: int, pad_value: float = 0, *, memory_config: MemoryConfig | None = None
) -> Tensor:
    return on_host(
        "transpose", lambda x: x.swapaxes(dim1, dim2), [input_tensor], memory_config=memory_config, pad_value=pad_value
    )


def index(tensor: Tensor, key: Any) -> Tensor:
    """`tensor[key]`, for integers, slices and an ellipsis."""
    return on_host("slice", lambda x: x[key], [tensor])


def slice(
    input_tensor: Tensor,
    slice_start: Sequence[int] | None = None,
    slice_end: Sequence[int] | None = None,
    slice_step: Sequence[int] | None = None,
    *,
    starts: Sequence[int] = (),
    ends: Sequence[int] = (),
    steps: Sequence[int] = (),
    memory_config: MemoryConfig | None = None,
    output_tensor: Tensor | None = None,
    pad_value: float | None = None,
    **options: object,
) -> Tensor:
    refuse_options("slice", options)
    rank = len(input_tensor.shape)
    bounds = slice_start or starts, slice_end or ends, slice_step or steps or [1] * rank
    if any(len(each) != rank for each in bounds):
        raise UsageError(f"ttnn.slice needs a start, an end and a step for each of the {rank} dimensions")
    key = tuple(map(builtins.slice, *bounds))
    return on_host(
        "slice", lambda x: x[key], [input_tensor], memory_config=memory_config, out=output_tensor, pad_value=pad_value
    )


def repeat(input_tensor: Tensor, repeat_dims: Sequence[int], *, memory_config: MemoryConfig | None = None) -> Tensor:
    counts = tuple(repeat_dims)
    return on_host("repeat", lambda x: np.tile(x, counts), [input_tensor], memory_config=memory_config)


def chunk(input_tensor: Tensor, chunks: int, dim: int) -> list[Tensor]:
    if chunks < 1:
        raise UsageError(f"ttnn.chunk cannot make {chunks} chunks")
    size = input_tensor.shape[dim]
    step = -(-size // chunks)

    def part(first: int) -> Tensor:
        return on_host("chunk", lambda x: x.take(range(first, min(first + step, size)), dim), [input_tensor])

    return [part(first) for first in range(0, size, step)]


def split(
    input_tensor: Tensor, split_size: int | Sequence[int], dim: int = 0, *, memory_config: MemoryConfig | None = None
) -> list[Tensor]:
    size = input_tensor.shape[dim]
    sizes = list(split_size) if isinstance(split_size, Sequence) else [split_size] * -(-size // max(split_size, 1))
    if min(sizes, default=0) < 1 or (isinstance(split_size, Sequence) and sum(sizes) != size):
        raise UsageError(f"ttnn.split cannot cut {size} into parts of {split_size}")

    def part(first: int, end: int) -> Tensor:
        kept = range(first, min(end, size))
        return on_host("split", lambda x: x.take(kept, dim), [input_tensor], memory_config=memory_config)

    return [part(*bounds) for bounds in itertools.pairwise(itertools.accumulate(sizes, initial=0))]


def stack(input_tensors: Sequence[Tensor], dim: int) -> Tensor:
    return concat([unsqueeze(tensor, dim) for tensor in input_tensors], dim)


def repeat_interleave(
    input_tensor: Tensor, repeats: int, dim: int, *, memory_config: MemoryConfig | None = None
) -> Tensor:
    return on_host("repeat_interleave", lambda x: x.repeat(repeats, dim), [input_tensor], memory_config=memory_config)


def _places(indices: Array, dim: int) -> tuple[Array, ...]:
    """Each index's own place, but for `dim`. As in torch, the other dimensions may be smaller than the tensor's."""
    places: list[Array] = list(np.indices(indices.shape, sparse=True))
    places[dim] = indices.astype(np.int64)
    return tuple(places)


def gather(
    input: Tensor, dim: int, index: Tensor, *, memory_config: MemoryConfig | None = None, **options: object
) -> Tensor:
    refuse_options("gather", options)
    return on_host("gather", lambda x, indices: x[_places(indices, dim)], [input, index], memory_config=memory_config)


def scatter(
    input: Tensor, dim: int, index: Tensor, src: Tensor, *, memory_config: MemoryConfig | None = None, **options: object
) -> Tensor:
    refuse_options("scatter", options)

    def compute(x: Array, indices: Array, values: Array) -> Array:
        x[_places(indices, dim)] = values[tuple(map(builtins.slice, indices.shape))]
        return x

    return on_host("scatter", compute, [input, index, src], memory_config=memory_config)


def concat(
    tensors: Sequence[Tensor],
    dim: int = 0,
    *,
    memory_config: MemoryConfig | None = None,
    output_tensor: Tensor | None = None,
    groups: int = 1,
    **options: object,
) -> Tensor:
    refuse_options("concat", {"groups": groups != 1, **options})
    if not tensors:
        raise UsageError("ttnn.concat needs at least one tensor")
    memory = memory_config or MemoryConfig()
    return on_host(
        "concat", lambda *parts: np.concatenate(parts, dim), tensors, memory_config=memory, out=output_tensor
    )


def pad(
    input_tensor: Tensor,
    padding: Sequence[Any],
    *arguments: Any,
    value: float = 0,
    memory_config: MemoryConfig | None = None,
    **options: object,
) -> Tensor:
    """Takes (before, after) for the last dimensions, then the value; or the new shape, the start and the value."""
    refuse_options("pad", options)
    shape = input_tensor.shape
    if arguments and isinstance(arguments[0], Sequence):
        starts, *rest = arguments
        widths = [(start, new - old - start) for old, new, start in zip(shape, padding, starts, strict=True)]
    else:
        rest = list(arguments)
        widths = [(0, 0)] * (len(shape) - len(padding)) + [(before, after) for before, after in padding]
    fill = rest[0] if rest else value
    return on_host(
        "pad",
        lambda x: np.pad(x, widths, constant_values=fill),
        [input_tensor],
        memory_config=memory_config,
        pad_value=fill,
    )


def embedding(
    input_tensor: Tensor,
    weight: Tensor,
    *,
    padding_idx: int | None = None,
    layout: Layout | None = None,
    dtype: DataType | None = None,
    memory_config: MemoryConfig | None = None,
    output_tensor: Tensor | None = None,
    **options: object,
) -> Tensor:
    """As in torch, `padding_idx` matters only to training."""
    refuse_options("embedding", options)

    def compute(indices: Array, rows: Array) -> Array:
        batches = indices if indices.ndim == 1 else indices.reshape(indices.shape[0], -1)
        return rows.reshape(-1, rows.shape[-1])[batches.astype(np.int64)]

    return on_host(
        "embedding",
        compute,
        [input_tensor, weight],
        dtype=dtype or weight.dtype,
        layout=layout or weight.layout,
        memory_config=memory_config,
        out=output_tensor,
    )
