"""How a stock op gets its result from numpy, and its line in the summary."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from tilewright._launches import shared_step
from tilewright.errors import HostComputedWarning, NotModelledError, UsageError
from tilewright.ttnn._device import MeshDevice
from tilewright.ttnn._enums import DataType, Layout
from tilewright.ttnn._tensors.memory import DRAM_MEMORY_CONFIG, MemoryConfig
from tilewright.ttnn._tensors.spec import BLOCK_FLOATS, Dims, make_spec
from tilewright.ttnn._tensors.tensor import (
    INTEGER_TYPES,
    Array,
    Tensor,
    allocate,
    caller,
    check_tensor,
    enqueue,
    read,
    write,
)

Inputs = Sequence[Tensor | None]
ANY_TYPE = tuple(DataType)
FLOAT_TYPES = (DataType.FLOAT32, DataType.BFLOAT16, *BLOCK_FLOATS)


def device_of(op: str, inputs: Inputs) -> MeshDevice:
    check_tensor(inputs[0], op)
    devices = set()
    for tensor in inputs:
        if tensor is not None:
            check_tensor(tensor, op)
            devices.add(tensor.device())
    device = devices.pop()
    if devices or device is None:
        raise UsageError(f"the tensors of ttnn.{op} must all be on one device")
    return device


def require(op: str, holds: object, need: str) -> None:
    if not holds:
        raise UsageError(f"ttnn.{op} needs {need}")


def check_operands(op: str, inputs: Inputs, dtypes: Collection[DataType] = ANY_TYPE, tiled: bool = False) -> None:
    device_of(op, inputs)
    for tensor in filter(None, inputs):
        require(op, tensor.dtype in dtypes, f"{' or '.join(each.name for each in dtypes)}, not {tensor.dtype.name}")
        require(op, tensor.layout is Layout.TILE or not tiled, "tensors in TILE_LAYOUT")


def allow_rounding(op: str, device: MeshDevice, how: str = "") -> None:
    """The stand-in has no stock kernels, so it knows neither the values nor the time of one that rounds."""
    if device.stock_ops != "reference":
        raise NotModelledError(
            f"ttnn.{op}{how} is a stock op that rounds, and the stand-in knows neither its values nor its time. "
            "Run it on the real ttnn (--ttnn real, or TILEWRIGHT_TTNN=real), or set stock_ops=reference "
            "(--stock-ops reference, or TILEWRIGHT_STOCK_OPS=reference) to have it computed on the host, untimed"
        )
    if op not in device.ops_warned_of:
        device.ops_warned_of.add(op)
        message = f"ttnn.{op} is computed on the host: its result is not the card's bit for bit, and takes no cycles"
        warnings.warn(message, HostComputedWarning, stacklevel=caller()[0])


def _described(tensor: Tensor) -> str:
    memory = tensor.memory_config()
    shards = f" {memory.memory_layout.name} {memory.shard_spec}" if memory.is_sharded() else ""
    return f"{list(tensor.dims)} {tensor.dtype.name} {tensor.layout.name} {memory.buffer_type.name}{shards}"


def add_untimed_step(op: str, outputs: Sequence[Tensor], inputs: Inputs = ()) -> None:
    """For what a card would launch. The operands let `diff` tell a small move from a large one."""
    device = outputs[0].device()
    if device:
        operands = " to ".join(", ".join(map(_described, filter(None, side))) for side in (inputs, outputs) if side)
        enqueue(device, functools.partial(device.add_step, shared_step(host_op=op, operands=operands)))


def memory_for(op: str, first: Tensor, dims: Dims, asked: MemoryConfig | None) -> MemoryConfig:
    """By default the first input's. For another shape ttnn would choose new shards, by rules of each op's own."""
    given = first.memory_config()
    if asked is not None and (asked.shard_spec is not None or not asked.is_sharded()):
        return asked
    memory = given if asked is None else MemoryConfig(asked.memory_layout, asked.buffer_type, given.shard_spec)
    same_matrices = dims[-2:] == first.dims[-2:] and np.prod(dims) == first.logical_volume()
    if memory.is_sharded() and not (same_matrices and memory.memory_layout is given.memory_layout):
        advice = "give an interleaved memory_config or one with a ShardSpec, or an interleaved input"
        raise NotModelledError(f"choosing the shards of ttnn.{op} is not modelled by Tilewright; {advice}")
    return memory


def _values(tensor: Tensor | None) -> Array | None:
    """While a trace is captured only the shape matters, and there is nothing to read."""
    if tensor is None:
        return None
    device = tensor.device()
    if device and device.capturing:
        return np.zeros(tensor.dims, INTEGER_TYPES.get(tensor.dtype, np.float32))
    return read(tensor)


def run(
    op: str,
    function: Callable[..., Any],
    inputs: Inputs,
    *,
    dtype: DataType | None = None,
    layout: Layout | None = None,
    memory_config: MemoryConfig | None = None,
    out: Tensor | None = None,
    store: Callable[[Tensor, Array], None] = write,
) -> Tensor:
    """`function` gets float32 or integer arrays. The result is like the first input, unless told otherwise."""
    first, given = inputs[0], list(filter(None, inputs))
    assert first is not None
    device, present = first.device(), [tensor is not None for tensor in inputs]

    def compute(*sources: Tensor) -> Array:
        tensors = iter(sources)
        arrays = [_values(next(tensors) if is_present else None) for is_present in present]
        try:
            with np.errstate(all="ignore"):
                return np.asarray(function(*arrays))
        except (ValueError, IndexError) as error:
            shapes = ", ".join(str(list(tensor.dims)) for tensor in sources)
            raise UsageError(f"ttnn.{op} of {shapes}: {error}") from error

    values = compute(*given)
    if out is None:
        memory = memory_for(op, first, values.shape, memory_config)
        out = allocate(make_spec(values.shape, dtype or first.dtype, layout or first.layout, memory), device)
    elif out.dims != values.shape:
        raise UsageError(f"the result of ttnn.{op} has shape {list(values.shape)}, and its output {list(out.dims)}")
    if device and device.capturing:
        enqueue(device, lambda target, *sources: store(target, compute(*sources)), out, *given)
    else:
        store(out, values)
    return out


def store_moved(op: str, pad_value: float | None, target: Tensor, values: Array) -> None:
    """Sixteen neighbours of a block float share an exponent, so a move that gives them new neighbours may round."""
    device = target.device()
    if device and target.dtype in BLOCK_FLOATS:
        trial = allocate(make_spec(target.dims, target.dtype, target.layout, DRAM_MEMORY_CONFIG), None)
        write(trial, values, pad_value or None)
        if not np.array_equal(read(trial), values, equal_nan=True):
            allow_rounding(op, device, f", which regroups the blocks of {target.dtype.name} here,")
    write(target, values, pad_value or None)


def move(
    op: str, function: Callable[..., Any], inputs: Inputs, pad_value: float | None = None, **output: Any
) -> Tensor:
    """An op that only rearranges elements."""
    device_of(op, [*inputs, output.get("out")])
    result = run(op, function, inputs, store=functools.partial(store_moved, op, pad_value), **output)
    add_untimed_step(op, [result], inputs)
    return result


def typecast_values(values: Array, dtype: DataType) -> Array:
    """As in 0.81.1: UINT16 rounds halves up and saturates; the wider types cut and saturate; UINT8 wraps."""
    if dtype not in INTEGER_TYPES:
        return values
    limits = np.iinfo(INTEGER_TYPES[dtype])
    if values.dtype.kind != "f":
        return values.astype(np.int64).clip(0, limits.max) if dtype is DataType.UINT16 else values
    wide = values.astype(np.float64)
    if dtype is DataType.UINT8:
        return np.where(np.abs(wide) < 2**31, wide, 0)
    wide[np.isnan(wide)] = np.inf
    return (wide + 0.5 if dtype is DataType.UINT16 else wide).clip(limits.min, limits.max)


def _store_computed(target: Tensor, values: Array) -> None:
    write(target, typecast_values(values, target.dtype) if values.dtype.kind == "f" else values)


def reference(op: str, function: Callable[..., Any], inputs: Inputs, **output: Any) -> Tensor:
    """Arithmetic. `function` works in float64 or int64, a block at a time."""
    allow_rounding(op, device_of(op, [*inputs, output.get("out")]))
    result = run(op, function, inputs, store=_store_computed, **output)
    add_untimed_step(op, [result], inputs)
    return result
