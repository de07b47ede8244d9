"""Moving a tensor between the host and a device, and between types, layouts and memories."""

from __future__ import annotations

import functools
from collections.abc import Callable

import numpy as np

from tilewright.errors import NotModelledError, UsageError
from tilewright.ttnn._device import MeshDevice
from tilewright.ttnn._enums import DataType, Layout
from tilewright.ttnn._missing import refuse_options
from tilewright.ttnn._stock_ops.blocks import in_blocks
from tilewright.ttnn._stock_ops.running import (
    add_untimed_step,
    allow_rounding,
    device_of,
    memory_for,
    require,
    typecast_values,
)
from tilewright.ttnn._tensors.host_cast import cast_in_vectors
from tilewright.ttnn._tensors.memory import DRAM_MEMORY_CONFIG, MemoryConfig
from tilewright.ttnn._tensors.spec import BLOCK_FLOATS, TILE_SIZE, make_spec, padded_dims
from tilewright.ttnn._tensors.tensor import (
    INTEGER_TYPES,
    Array,
    Tensor,
    allocate,
    check_tensor,
    copy_contents,
    enqueue,
    read,
    write,
)

# Each type of a row holds every value of those before it.
_WIDENINGS = (
    (DataType.BFLOAT4_B, DataType.BFLOAT8_B, DataType.BFLOAT16, DataType.FLOAT32),
    *((DataType.UINT8, DataType.UINT16, wide) for wide in (DataType.INT32, DataType.UINT32, DataType.FLOAT32)),
)

_Conversion = Callable[[Array, DataType], Array]


def _rounded(values: Array, _: DataType) -> Array:
    return values


def _cut(values: Array, dtype: DataType) -> Array:
    """The kernels that copy tiles have a 16-bit Dest, which drops the low half of a float32."""
    return (values.view(np.uint32) & np.uint32(0xFFFF0000)).view(np.float32) if dtype is DataType.BFLOAT16 else values


def _cast(values: Array, dtype: DataType) -> Array:
    if dtype is DataType.BFLOAT16 and values.dtype.kind != "f":  # halves go away from zero
        return _cut(values.astype(np.float32).view(np.uint32) + np.uint32(0x8000), dtype)
    if dtype not in INTEGER_TYPES:
        return values
    return in_blocks(lambda part: typecast_values(part, dtype).astype(np.int64), values)


def _convert(conversion: _Conversion, target: Tensor, source: Tensor) -> None:
    if target.dtype is source.dtype:
        copy_contents(target, source)
    else:
        write(target, conversion(read(source), target.dtype))


def _check_conversion(op: str, source: Tensor, dtype: DataType) -> None:
    device = source.device()
    if device is None or dtype is source.dtype:
        return
    types = f"from {source.dtype.name} to {dtype.name}"
    if op != "typecast" and (dtype in INTEGER_TYPES or source.dtype in INTEGER_TYPES):
        raise NotModelledError(f"ttnn.{op} {types} is not modelled by Tilewright; ttnn.typecast converts integers")
    if not any(source.dtype in row and dtype in row[row.index(source.dtype) :] for row in _WIDENINGS):
        allow_rounding(op, device, f" {types}")


def _copy_into(op: str, target: Tensor, source: Tensor, conversion: _Conversion = _cut) -> Tensor:
    require(op, target.dims == source.dims, f"an output of shape {list(source.dims)}, not {list(target.dims)}")
    _check_conversion(op, source, target.dtype)
    conversion = conversion if source.device() else cast_in_vectors
    enqueue(source.device(), functools.partial(_convert, conversion), target, source)
    add_untimed_step(op, [target], [source])
    return target


def _like(
    op: str, tensor: Tensor, dtype: DataType | None, memory: MemoryConfig | None, layout: Layout | None = None
) -> Tensor:
    memory = memory_for(op, tensor, tensor.dims, memory)
    return allocate(make_spec(tensor.dims, dtype or tensor.dtype, layout or tensor.layout, memory), tensor.device())


def _copy_pages(op: str, target: Tensor, source: Tensor) -> Tensor:
    device_of(op, [source, target])
    require(op, target.layout is source.layout, f"an output in {source.layout}, not {target.layout}")
    require(op, target.dtype is source.dtype or source.layout is Layout.TILE, "TILE_LAYOUT to change the type")
    return _copy_into(op, target, source)


def _transfer(target: Tensor, source: Tensor) -> Tensor:
    device = target.device() or source.device()
    if device and device.capturing:
        raise UsageError("a tensor cannot move between the host and the device while a trace is being captured")
    copy_contents(target, source)
    return target


def to_device(
    tensor: Tensor, device: MeshDevice, memory_config: MemoryConfig | None = None, **queue: int | None
) -> Tensor:
    check_tensor(tensor, "to_device")
    if tensor.device() is device:
        return tensor.view("to_device")
    spec = make_spec(tensor.dims, tensor.dtype, tensor.layout, memory_config or tensor.memory_config())
    return _transfer(allocate(spec, device), tensor)


def _on_host_like(tensor: Tensor) -> Tensor:
    return allocate(make_spec(tensor.dims, tensor.dtype, tensor.layout, DRAM_MEMORY_CONFIG), None)


def from_device(tensor: Tensor, blocking: bool = True, **queue: int | None) -> Tensor:
    check_tensor(tensor, "from_device")
    return _transfer(_on_host_like(tensor), tensor) if tensor.device() else tensor


def copy_host_to_device_tensor(host_tensor: Tensor, device_tensor: Tensor, cq_id: int | None = None) -> None:
    op = "copy_host_to_device_tensor"
    check_tensor(device_tensor, op)
    if host_tensor.device() or not device_tensor.device():
        raise UsageError(f"{op} takes a tensor on the host, then one on a device")
    source, target = (f"{each.shape}, {each.layout}" for each in (host_tensor, device_tensor))
    if source != target:
        raise UsageError(f"{op} cannot copy {source} into {target}")
    _transfer(device_tensor, host_tensor)


def copy(input_a: Tensor, input_b: Tensor) -> Tensor:
    """Copies the first into the second."""
    return _copy_pages("copy", input_b, input_a)


def clone(
    tensor: Tensor,
    *,
    dtype: DataType | None = None,
    memory_config: MemoryConfig | None = None,
    compute_kernel_config: object = None,
) -> Tensor:
    device_of("clone", [tensor])
    given, asked = tensor.memory_config(), memory_config or tensor.memory_config()
    same_shards = (given.memory_layout, given.shard_spec) == (asked.memory_layout, asked.shard_spec)
    require("clone", same_shards, "its result sharded as its input is; to_memory_config changes that")
    require("clone", dtype in (None, tensor.dtype) or tensor.layout is Layout.TILE, "TILE_LAYOUT to change the type")
    conversion = _rounded if getattr(compute_kernel_config, "fp32_dest_acc_en", False) else _cut
    return _copy_into("clone", _like("clone", tensor, dtype, asked), tensor, conversion)


def typecast(
    input_tensor: Tensor,
    dtype: DataType,
    output_dtype: DataType | None = None,
    *,
    memory_config: MemoryConfig | None = None,
    output_tensor: Tensor | None = None,
    **options: object,
) -> Tensor:
    """With two types, the first names the input's."""
    op = "typecast"
    check_tensor(input_tensor, op)
    refuse_options(op, options)
    require(op, output_dtype is None or dtype is input_tensor.dtype, f"{input_tensor.dtype} as the input's type")
    dtype = output_dtype or dtype
    if output_tensor is not None:
        device_of(op, [input_tensor, output_tensor])
        require(op, output_tensor.dtype is dtype, f"an output of {dtype}")
    return _copy_into(op, output_tensor or _like(op, input_tensor, dtype, memory_config), input_tensor, _cast)


def _relaid(op: str, tensor: Tensor, layout: Layout, dtype: DataType | None, memory: MemoryConfig | None) -> Tensor:
    if layout is Layout.ROW_MAJOR:
        usual = tensor.dtype
        if usual in BLOCK_FLOATS:
            usual = DataType.BFLOAT16 if tensor.device() else DataType.FLOAT32
        require(op, dtype in (None, usual) or not tensor.device(), f"{usual} for rows on a device, not {dtype}")
        dtype = usual
    return _copy_into(op, _like(op, tensor, dtype, memory, layout), tensor, _rounded)


def to_layout(
    tensor: Tensor,
    layout: Layout,
    dtype: DataType | None = None,
    memory_config: MemoryConfig | None = None,
    **options: object,
) -> Tensor:
    """As in ttnn, a tensor that has the layout already comes back as it is, whatever else is asked."""
    check_tensor(tensor, "to_layout")
    refuse_options("to_layout", options)
    if layout is tensor.layout:
        return tensor.view("to_layout")
    return _relaid("to_layout", tensor, layout, dtype, memory_config)


def tilize(
    input_tensor: Tensor, *, memory_config: MemoryConfig | None = None, dtype: DataType | None = None, **options: object
) -> Tensor:
    device_of("tilize", [input_tensor])
    refuse_options("tilize", options)
    require("tilize", input_tensor.layout is Layout.ROW_MAJOR, "a tensor in ROW_MAJOR_LAYOUT")
    whole = all(size % TILE_SIZE == 0 for size in (1, *padded_dims(input_tensor.spec))[-2:])
    require("tilize", whole, f"whole tiles, not {list(input_tensor.dims)}; to_layout pads")
    return _relaid("tilize", input_tensor, Layout.TILE, dtype, memory_config)


def untilize(input_tensor: Tensor, *, memory_config: MemoryConfig | None = None, **options: object) -> Tensor:
    device_of("untilize", [input_tensor])
    refuse_options("untilize", options)
    require("untilize", input_tensor.layout is Layout.TILE, "a tensor in TILE_LAYOUT")
    return _relaid("untilize", input_tensor, Layout.ROW_MAJOR, None, memory_config)


def placed(op: str, tensor: Tensor, memory: MemoryConfig | None, dtype: DataType | None = None) -> Tensor:
    """As in ttnn, a tensor that is in that memory already comes back as it is, whatever type is asked."""
    device_of(op, [tensor])
    if memory_for(op, tensor, tensor.dims, memory) == tensor.memory_config():
        return tensor.view(op)
    return _copy_pages(op, _like(op, tensor, dtype, memory), tensor)


def to_memory_config(
    tensor: Tensor, memory_config: MemoryConfig, dtype: DataType | None = None, output_tensor: Tensor | None = None
) -> Tensor:
    if output_tensor is not None:
        return _copy_pages("to_memory_config", output_tensor, tensor)
    return placed("to_memory_config", tensor, memory_config, dtype)


def interleaved_to_sharded(
    input_tensor: Tensor, sharded_memory_config: MemoryConfig, output_dtype: DataType | None = None, **options: object
) -> Tensor:
    op = "interleaved_to_sharded"
    device_of(op, [input_tensor])
    refuse_options(op, options)
    fits = sharded_memory_config.is_sharded() and not input_tensor.is_sharded()
    require(op, fits, "an interleaved tensor and a sharded memory config")
    return placed(op, input_tensor, sharded_memory_config, output_dtype)


def sharded_to_interleaved(
    input_tensor: Tensor, memory_config: MemoryConfig | None = None, output_dtype: DataType | None = None
) -> Tensor:
    """As in ttnn, an interleaved tensor comes back as it is, wherever it lies."""
    op, memory = "sharded_to_interleaved", memory_config or DRAM_MEMORY_CONFIG
    device_of(op, [input_tensor])
    if not input_tensor.is_sharded():
        return input_tensor.view(op)
    require(op, not memory.is_sharded(), "an interleaved memory config")
    return placed(op, input_tensor, memory, output_dtype)


def reshard(input_tensor: Tensor, output_memory_config: MemoryConfig, output_tensor: Tensor | None = None) -> Tensor:
    op = "reshard"
    device_of(op, [input_tensor])
    require(op, input_tensor.is_sharded() and output_memory_config.is_sharded(), "a sharded tensor and memory config")
    return _copy_pages(op, output_tensor or _like(op, input_tensor, None, output_memory_config), input_tensor)


def reallocate(tensor: Tensor, memory_config: MemoryConfig | None = None) -> Tensor:
    """Frees the tensor first, so that the new one can close a gap. As in ttnn, one that has views stays where it is."""
    device = device_of("reallocate", [tensor])
    spec = make_spec(tensor.dims, tensor.dtype, tensor.layout, memory_config or tensor.memory_config())
    parked, place = _on_host_like(tensor), (tensor.memory_config(), tensor.buffer_address())
    enqueue(device, copy_contents, parked, tensor)
    tensor.deallocate(force=False)
    if tensor.is_allocated():
        return tensor.view("reallocate")
    made = allocate(spec, device)
    enqueue(device, copy_contents, made, parked)
    if (made.memory_config(), made.buffer_address()) != place:
        add_untimed_step("reallocate", [made], [tensor])
    return made
