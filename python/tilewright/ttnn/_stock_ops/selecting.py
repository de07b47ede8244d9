"""Stock ops that pick some of a tensor's elements."""

from __future__ import annotations

import builtins
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from tilewright.errors import NotModelledError, UsageError
from tilewright.ttnn._enums import DataType, Layout
from tilewright.ttnn._missing import refuse_options
from tilewright.ttnn._stock_ops.moves import placed, typecast
from tilewright.ttnn._stock_ops.running import check_operands, device_of, move, require, run
from tilewright.ttnn._stock_ops.shaping import axis_of, squeeze, unsharded
from tilewright.ttnn._tensors.memory import MemoryConfig
from tilewright.ttnn._tensors.spec import padded_dims
from tilewright.ttnn._tensors.tensor import INTEGER_TYPES, Array, Tensor, check_tensor

_Key = tuple[builtins.slice, ...]


def _checked_key(op: str, tensor: Tensor, key: _Key) -> _Key:
    """numpy would clip a range that ttnn refuses, or that it fills from the padding."""
    checked = []
    for part, size, padded in zip(key, tensor.dims, padded_dims(tensor.spec)[-len(key) :], strict=False):
        start, end = (bound + size if bound < 0 else bound for bound in (part.start, part.stop))
        need = f"a range within {size} and a step above 0, not {part.start}:{part.stop}:{part.step}"
        require(op, 0 <= start <= end <= padded and part.step > 0, need)
        if end > size:
            raise NotModelledError(f"ttnn.{op} into the padding of {list(tensor.dims)} is not modelled by Tilewright")
        checked.append(builtins.slice(start, end, part.step))
    return tuple(checked)


def _sliced(op: str, tensor: Tensor, key: _Key, memory: MemoryConfig | None = None, **output: Any) -> Tensor:
    is_whole = key == tuple(builtins.slice(0, size, 1) for size in tensor.dims)
    if is_whole and output.get("out") is None:
        return placed(op, tensor, memory) if tensor.device() else tensor.view(op)
    checked = _checked_key(op, tensor, key)
    return move(op, lambda x: x[checked], [tensor], memory_config=memory, **output)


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
    check_tensor(input_tensor, "slice")
    refuse_options("slice", options)
    rank = len(input_tensor.dims)
    bounds = slice_start or starts, slice_end or ends, slice_step or steps or [1] * rank
    if any(len(each) != rank for each in bounds):
        raise UsageError(f"ttnn.slice needs a start, an end and a step for each of the {rank} dimensions")
    if output_tensor is not None:
        check_operands("slice", [output_tensor], [input_tensor.dtype])
    key = tuple(map(builtins.slice, *bounds))
    return _sliced("slice", input_tensor, key, memory_config, out=output_tensor, pad_value=pad_value)


def _range_of(part: object, size: int) -> builtins.slice:
    if isinstance(part, int):
        if not -size <= part < size:
            raise IndexError(f"index {part} is outside a dimension of {size}")
        return builtins.slice(part % size, part % size + 1, 1)
    if not isinstance(part, builtins.slice):
        raise TypeError(f"a ttnn.Tensor is indexed by integers, slices and one ellipsis, not by {part!r}")
    given = zip((part.start, part.stop, part.step), (0, size, 1), strict=True)
    return builtins.slice(*(usual if bound is None else bound for bound, usual in given))


def index(tensor: Tensor, key: Any) -> Tensor:
    """`tensor[key]`."""
    check_tensor(tensor, "slice")
    parts = list(key) if isinstance(key, (tuple, list)) else [key]
    gap = next((i for i, part in enumerate(parts) if part is Ellipsis), len(parts))
    before, after = parts[:gap], parts[gap + 1 :]
    parts = [*before, *[builtins.slice(None)] * (len(tensor.dims) - len(before) - len(after)), *after]
    if len(parts) > len(tensor.dims):
        raise IndexError(f"too many indices for a tensor of {list(tensor.dims)}")
    ranges = tuple(map(_range_of, parts, tensor.dims))
    if tensor.device():
        result = _sliced("slice", tensor, ranges)
    else:
        require("slice", all(each.step == 1 for each in ranges), "steps of 1 on the host")
        checked = _checked_key("slice", tensor, ranges)
        result = run("slice", lambda x: x[checked], [tensor])
    singled_out = [axis for axis, part in enumerate(parts) if isinstance(part, int)]
    return squeeze(result, singled_out) if singled_out else result


def _parts(op: str, tensor: Tensor, axis: int, sizes: Sequence[int], memory: MemoryConfig | None) -> list[Tensor]:
    def part(first: int, end: int) -> Tensor:
        key = [builtins.slice(0, size, 1) for size in tensor.dims]
        key[axis] = builtins.slice(first, min(end, tensor.dims[axis]), 1)
        return _sliced(op, tensor, tuple(key), memory)

    return [part(*bounds) for bounds in itertools.pairwise(itertools.accumulate(sizes, initial=0))]


def chunk(input_tensor: Tensor, chunks: int, dim: int) -> list[Tensor]:
    if chunks < 1:
        raise UsageError(f"ttnn.chunk cannot make {chunks} chunks")
    axis = axis_of("chunk", input_tensor, dim)
    size = input_tensor.dims[axis]
    step = -(-size // chunks)
    return _parts("chunk", input_tensor, axis, [step] * -(-size // step), None)


def split(
    input_tensor: Tensor, split_size: int | Sequence[int], dim: int = 0, *, memory_config: MemoryConfig | None = None
) -> list[Tensor]:
    axis = axis_of("split", input_tensor, dim)
    size = input_tensor.dims[axis]
    sizes = list(split_size) if isinstance(split_size, Sequence) else [split_size] * -(-size // max(split_size, 1))
    if min(sizes, default=0) < 1 or (isinstance(split_size, Sequence) and sum(sizes) != size):
        raise UsageError(f"ttnn.split cannot cut {size} into parts of {split_size}")
    memory = memory_config or (unsharded(input_tensor) if len(sizes) > 1 else None)
    return _parts("split", input_tensor, axis, sizes, memory)


def _unsigned(indices: Array) -> Array:
    """numpy would count a negative index from the end, where the card reads outside the tensor."""
    if indices.min() < 0:
        raise IndexError(f"index {indices.min()} is negative")
    return indices.astype(np.int64)


def _places(indices: Array, dim: int) -> tuple[Array, ...]:
    """Each index's own place, but for `dim`. As in torch, the other dimensions may be smaller than the tensor's."""
    places: list[Array] = list(np.indices(indices.shape, sparse=True))
    places[dim] = _unsigned(indices)
    return tuple(places)


def gather(
    input: Tensor, dim: int, index: Tensor, *, memory_config: MemoryConfig | None = None, **options: object
) -> Tensor:
    refuse_options("gather", options)
    device_of("gather", [input, index])
    check_operands("gather", [index], (DataType.UINT32, DataType.UINT16))
    alike = (index.layout, len(index.dims)) == (input.layout, len(input.dims))
    require("gather", alike, "indices of its input's layout and rank")
    return move("gather", lambda x, indices: x[_places(indices, dim)], [input, index], memory_config=memory_config)


def scatter(
    input: Tensor, dim: int, index: Tensor, src: Tensor, *, memory_config: MemoryConfig | None = None, **options: object
) -> Tensor:
    op, inputs = "scatter", [input, index, src]
    refuse_options(op, options)
    device_of(op, inputs)
    check_operands(op, [index], INTEGER_TYPES)
    require(op, len({len(each.dims) for each in inputs}) == 1, "tensors of one rank")
    require(op, src.dtype is input.dtype, "a source of its input's type")
    has_tiles = Layout.TILE in (input.layout, src.layout)
    require(op, not (has_tiles and input.dtype is DataType.FLOAT32), "ROW_MAJOR_LAYOUT for FLOAT32")

    def compute(x: Array, indices: Array, values: Array) -> Array:
        x[_places(indices, dim)] = values[tuple(map(builtins.slice, indices.shape))]
        return x

    return move(op, compute, inputs, memory_config=memory_config)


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
    op = "embedding"
    refuse_options(op, options)
    check_operands(op, [input_tensor], (DataType.UINT32, DataType.BFLOAT16))
    check_operands(op, [weight, output_tensor], [DataType.BFLOAT16])

    def compute(indices: Array, rows: Array) -> Array:
        batches = indices if indices.ndim == 1 else indices.reshape(indices.shape[0], -1)
        return rows.reshape(-1, rows.shape[-1])[_unsigned(batches)]

    output: dict[str, Any] = {"layout": layout or weight.layout, "memory_config": memory_config, "out": output_tensor}
    result = move(op, compute, [input_tensor, weight], dtype=weight.dtype, **output)
    return result if dtype in (None, weight.dtype) else typecast(result, dtype)
