"""How a stock op gets its result: from an op of the library if one serves, and otherwise from numpy."""

from __future__ import annotations

import functools
import inspect
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tilewright.errors import DeviceFullError, HostComputedWarning, NotModelledError, UsageError
from tilewright.summary import Step
from tilewright.ttnn._device import MeshDevice
from tilewright.ttnn._enums import DataType, Layout
from tilewright.ttnn._memory import MemoryConfig
from tilewright.ttnn._spec import make_spec
from tilewright.ttnn._tensor import INTEGER_TYPES, Array, Tensor, allocate, check_tensor, enqueue, read, write


def device_of(op: str, inputs: Sequence[Tensor | None]) -> MeshDevice | None:
    check_tensor(inputs[0], op)
    devices = set()
    for tensor in inputs:
        if tensor is not None:
            check_tensor(tensor, op)
            devices.add(tensor.device())
    if len(devices) > 1:
        raise UsageError(f"the tensors of ttnn.{op} must all be on one device")
    return devices.pop()


def _levels_to_caller() -> int:
    level, frame = 0, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("tilewright.ttnn"):
        level, frame = level + 1, frame.f_back
    return level


def _warn_once(op: str, device: MeshDevice) -> None:
    if op not in device.ops_warned_of:
        device.ops_warned_of.add(op)
        message = f"ttnn.{op} is computed on the host: its result is not the card's bit for bit, and takes no cycles"
        warnings.warn(message, HostComputedWarning, stacklevel=_levels_to_caller())


def _memory_for(op: str, first: Tensor, shape: Sequence[int], asked: MemoryConfig | None) -> MemoryConfig:
    """By default the first input's, but interleaved where its shards would not suit the result."""
    given = first.memory_config()
    suits = first.shape == tuple(shape)
    if asked is None:
        return given if suits else MemoryConfig(buffer_type=given.buffer_type)
    if asked.is_sharded() and asked.shard_spec is None:
        if not suits or asked.memory_layout is not given.memory_layout:
            raise NotModelledError(f"choosing the shards of ttnn.{op} is not modelled by Tilewright; give a ShardSpec")
        return asked._replace(shard_spec=given.shard_spec)
    return asked


def _widened(tensor: Tensor | None) -> Array | None:
    """While a trace is captured only the shape matters, and there is nothing to read."""
    if tensor is None:
        return None
    wide = np.int64 if tensor.dtype in INTEGER_TYPES else np.float64
    device = tensor.device()
    return np.zeros(tensor.shape, wide) if device and device.capturing else read(tensor).astype(wide)


def on_host(
    op: str,
    function: Callable[..., Any],
    inputs: Sequence[Tensor | None],
    *,
    dtype: DataType | None = None,
    layout: Layout | None = None,
    memory_config: MemoryConfig | None = None,
    out: Tensor | None = None,
    pad_value: float | None = None,
) -> Tensor:
    """`function` gets float64 or int64 arrays, and its result is rounded once. Defaults are the first input's."""
    device, first = device_of(op, [*inputs, out]), inputs[0]
    assert first is not None
    present = [tensor is not None for tensor in inputs]

    def compute(*given: Tensor) -> Array:
        tensors = iter(given)
        with np.errstate(all="ignore"):
            arrays = [_widened(next(tensors) if is_present else None) for is_present in present]
            try:
                return np.asarray(function(*arrays))
            except (ValueError, IndexError) as error:
                shapes = ", ".join(str(list(tensor.shape)) for tensor in given)
                raise UsageError(f"ttnn.{op} of {shapes}: {error}") from error

    given = [tensor for tensor in inputs if tensor is not None]
    values = compute(*given)
    if out is None:
        memory = _memory_for(op, first, values.shape, memory_config)
        out = allocate(make_spec(values.shape, dtype or first.dtype, layout or first.layout, memory), device)
    elif out.shape != values.shape:
        raise UsageError(f"the result of ttnn.{op} has shape {list(values.shape)}, and its output {list(out.shape)}")
    if device and device.capturing:
        enqueue(device, lambda target, *sources: write(target, compute(*sources), pad_value or None), out, *given)
    else:
        write(out, values, pad_value or None)
    if device:
        enqueue(device, functools.partial(device.add_step, Step(host_op=op)))
        _warn_once(op, device)
    return out


def from_library(op: str, *arguments: Any, **options: Any) -> Any:
    """The result of an op of `tilewright.ops`, or None if that refuses the operands."""
    from tilewright import ops

    try:
        return getattr(ops, op)(*arguments, **options)
    except (ValueError, DeviceFullError):
        return None
