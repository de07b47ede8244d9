"""Moving a tensor between the host and a device, and between layouts and memories. These take no cycles."""

from __future__ import annotations

from tilewright.errors import UsageError
from tilewright.ttnn._device import MeshDevice
from tilewright.ttnn._enums import DataType, Layout
from tilewright.ttnn._memory import DRAM_MEMORY_CONFIG, MemoryConfig
from tilewright.ttnn._missing import refuse_options
from tilewright.ttnn._spec import BLOCK_FLOATS, make_spec
from tilewright.ttnn._tensor import Tensor, allocate, check_tensor, copy_contents, enqueue, read, write


def _convert(target: Tensor, source: Tensor) -> None:
    if target.dtype is source.dtype:
        copy_contents(target, source)
    else:
        write(target, read(source))


def _copy_as(
    tensor: Tensor, dtype: DataType | None = None, layout: Layout | None = None, memory: MemoryConfig | None = None
) -> Tensor:
    spec = make_spec(tensor.shape, dtype or tensor.dtype, layout or tensor.layout, memory or tensor.memory_config())
    made = allocate(spec, tensor.device())
    enqueue(tensor.device(), _convert, made, tensor)
    return made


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
        return tensor
    spec = make_spec(tensor.shape, tensor.dtype, tensor.layout, memory_config or tensor.memory_config())
    return _transfer(allocate(spec, device), tensor)


def from_device(tensor: Tensor, blocking: bool = True, **queue: int | None) -> Tensor:
    check_tensor(tensor, "from_device")
    if tensor.device() is None:
        return tensor
    return _transfer(allocate(make_spec(tensor.shape, tensor.dtype, tensor.layout, DRAM_MEMORY_CONFIG), None), tensor)


def _check_alike(function: str, source: Tensor, target: Tensor) -> None:
    if (source.shape, source.layout) != (target.shape, target.layout):
        raise UsageError(f"{function} cannot copy {source.shape}, {source.layout} into {target.shape}, {target.layout}")


def copy_host_to_device_tensor(host_tensor: Tensor, device_tensor: Tensor, cq_id: int | None = None) -> None:
    if host_tensor.device() or not device_tensor.device():
        raise UsageError("copy_host_to_device_tensor takes a tensor on the host, then one on a device")
    _check_alike("copy_host_to_device_tensor", host_tensor, device_tensor)
    _transfer(device_tensor, host_tensor)


def copy(input_a: Tensor, input_b: Tensor) -> Tensor:
    """Copies the first into the second."""
    _check_alike("copy", input_a, input_b)
    enqueue(input_b.device(), _convert, input_b, input_a)
    return input_b


def clone(
    tensor: Tensor,
    *,
    dtype: DataType | None = None,
    memory_config: MemoryConfig | None = None,
    compute_kernel_config: object = None,
) -> Tensor:
    return _copy_as(tensor, dtype, memory=memory_config)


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
        return tensor
    if dtype is None and tensor.dtype in BLOCK_FLOATS:
        dtype = DataType.BFLOAT16 if tensor.device() else DataType.FLOAT32
    return _copy_as(tensor, dtype, layout, memory_config)


def tilize(
    input_tensor: Tensor, *, memory_config: MemoryConfig | None = None, dtype: DataType | None = None, **options: object
) -> Tensor:
    return to_layout(input_tensor, Layout.TILE, dtype, memory_config, **options)


def untilize(input_tensor: Tensor, *, memory_config: MemoryConfig | None = None, **options: object) -> Tensor:
    return to_layout(input_tensor, Layout.ROW_MAJOR, None, memory_config, **options)


def to_memory_config(
    tensor: Tensor, memory_config: MemoryConfig, dtype: DataType | None = None, output_tensor: Tensor | None = None
) -> Tensor:
    check_tensor(tensor, "to_memory_config")
    if output_tensor is not None:
        return copy(tensor, output_tensor)
    if memory_config == tensor.memory_config() and dtype in (None, tensor.dtype):
        return tensor
    return _copy_as(tensor, dtype, memory=memory_config)


def interleaved_to_sharded(
    input_tensor: Tensor, sharded_memory_config: MemoryConfig, output_dtype: DataType | None = None, **options: object
) -> Tensor:
    refuse_options("interleaved_to_sharded", options)
    return _copy_as(input_tensor, output_dtype, memory=sharded_memory_config)


def sharded_to_interleaved(
    input_tensor: Tensor, memory_config: MemoryConfig | None = None, output_dtype: DataType | None = None
) -> Tensor:
    return to_memory_config(input_tensor, memory_config or DRAM_MEMORY_CONFIG, output_dtype)


def reshard(input_tensor: Tensor, output_memory_config: MemoryConfig, output_tensor: Tensor | None = None) -> Tensor:
    return to_memory_config(input_tensor, output_memory_config, output_tensor=output_tensor)


def reallocate(tensor: Tensor, memory_config: MemoryConfig | None = None) -> Tensor:
    """Frees the tensor before it allocates the new one, so that the new one can close a gap."""
    check_tensor(tensor, "reallocate")
    parked = _copy_as(tensor, memory=DRAM_MEMORY_CONFIG)
    tensor.deallocate()
    return _copy_as(parked, memory=memory_config or tensor.memory_config())
