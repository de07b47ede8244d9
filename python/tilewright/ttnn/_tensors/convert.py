"""Making tensors, and getting their values back, with numpy or torch."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tilewright._native import call, lib
from tilewright.errors import NotModelledError, UsageError
from tilewright.ttnn._device import MeshDevice
from tilewright.ttnn._enums import DataType, Layout
from tilewright.ttnn._missing import refuse_options
from tilewright.ttnn._tensors.host_cast import cast_in_vectors, cast_rows
from tilewright.ttnn._tensors.memory import DRAM_MEMORY_CONFIG, MemoryConfig
from tilewright.ttnn._tensors.spec import BLOCK_FLOATS, TensorSpec, Tile, make_spec, with_rank
from tilewright.ttnn._tensors.tensor import (
    Array,
    Tensor,
    allocate,
    check_tensor,
    check_type,
    read,
    read_bfloat16_bits,
    write,
    write_elements,
)

# By the name that numpy and torch both give the source's type.
_DEFAULT_TYPES = {
    "float32": DataType.FLOAT32,
    "float64": DataType.FLOAT32,
    "float16": DataType.BFLOAT16,
    "bfloat16": DataType.BFLOAT16,
    "int64": DataType.UINT32,
    "int32": DataType.INT32,
    "uint32": DataType.UINT32,
    "int16": DataType.UINT16,
    "uint16": DataType.UINT16,
    "uint8": DataType.UINT8,
    "bool": DataType.UINT8,
}


def _default_type(name: str) -> DataType:
    if name not in _DEFAULT_TYPES:
        raise UsageError(f"ttnn has no type for {name}; give dtype=")
    return _DEFAULT_TYPES[name]


def _rounded_to_odd(wide: Array) -> Array:
    """As float32, in such a way that rounding those to bfloat16 equals rounding `wide` once."""
    with np.errstate(over="ignore"):
        near = wide.astype(np.float32)
    is_inexact = (near != wide) & np.isfinite(near)
    bits: Array = (near.view(np.uint32) - (is_inexact & (np.abs(near) > np.abs(wide)))) | is_inexact
    return bits.view(np.float32)


def _fill_from_numpy(tensor: Tensor, source: Array, pad_value: float | None, was_bfloat16: bool = False) -> None:
    if source.dtype == np.float64 and tensor.dtype is DataType.BFLOAT16:
        source = _rounded_to_odd(source)
    elif tensor.layout is Layout.TILE:
        source = cast_in_vectors(source, tensor.dtype)
    else:
        source = cast_rows(source, tensor.dtype, was_bfloat16)
    write(tensor, source, pad_value)


def _fill_from_torch(tensor: Tensor, source: Any, pad_value: float | None) -> None:
    torch = sys.modules["torch"]
    source = source.detach().cpu()
    if source.dtype == torch.bfloat16 and tensor.dtype is DataType.BFLOAT16 and pad_value is None:
        write_elements(tensor, source.contiguous().view(torch.int16).numpy())
    else:
        values = (source.float() if source.dtype == torch.bfloat16 else source).numpy(force=True)
        _fill_from_numpy(tensor, values, pad_value, source.dtype == torch.bfloat16)


def from_torch(
    tensor: Any,
    dtype: DataType | None = None,
    *,
    spec: TensorSpec | None = None,
    tile: Tile | None = None,
    pad_value: float | None = None,
    layout: Layout | None = None,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
    mesh_mapper: object = None,
    cq_id: int | None = None,
    **options: object,
) -> Any:
    """A `Tensor` from a torch tensor or a numpy array, or None from None."""
    if tensor is None:
        return None
    refuse_options("from_torch", options)
    is_torch = "torch" in sys.modules and isinstance(tensor, sys.modules["torch"].Tensor)
    source = tensor if is_torch else np.asarray(tensor)
    type_name = str(source.dtype).removeprefix("torch.") if is_torch else source.dtype.name
    if not type_name.startswith(("float", "bfloat", "int", "uint", "bool")):
        raise TypeError(f"a tensor is made from real numbers, and this {type(tensor).__name__} holds {type_name}")
    if spec is None:
        dtype = dtype or _default_type(type_name)
        layout = layout or (Layout.TILE if dtype in BLOCK_FLOATS else Layout.ROW_MAJOR)
        spec = make_spec(source.shape, dtype, layout, memory_config or DRAM_MEMORY_CONFIG)
    elif any(given is not None for given in (dtype, layout, memory_config, tile)):
        raise UsageError("with a spec, ttnn.from_torch takes no dtype, layout, memory_config or tile")
    elif spec.dims != tuple(source.shape):
        raise UsageError(f"the values have shape {list(source.shape)} and the spec {list(spec.shape)}")
    made = allocate(spec, device)
    (_fill_from_torch if is_torch else _fill_from_numpy)(made, source, pad_value)
    return made


def from_numpy(array: Any, dtype: DataType | None = None, **options: Any) -> Tensor:
    """Takes the options of `from_torch`. The real ttnn lacks this name."""
    made: Tensor = from_torch(np.asarray(array), dtype, **options)
    return made


def as_tensor(
    tensor: Any,
    dtype: DataType | None = None,
    *,
    layout: Layout | None = Layout.ROW_MAJOR,
    cache_file_name: object = None,
    preprocess: Callable[[Any], Any] | None = None,
    **options: Any,
) -> Any:
    """`from_torch`. Once ttnn has a cache file it ignores `tensor`, so scripts may pass a placeholder."""
    if cache_file_name is not None:
        advice = "pass the real values with cache_file_name=None, or use the real ttnn (--ttnn real)"
        raise NotModelledError(f"cache_file_name= of ttnn.as_tensor is not modelled by Tilewright; {advice}")
    if options.get("device") is not None and options.get("memory_config") is None:
        raise UsageError("ttnn.as_tensor needs a memory_config with a device")
    return from_torch(preprocess(tensor) if preprocess else tensor, dtype, layout=layout, **options)


def to_numpy(tensor: Tensor) -> Array:
    """bfloat16 and the block floats come back as float32. The real ttnn has this only as a method."""
    check_tensor(tensor, "to_numpy")
    return read(tensor)


def to_torch(
    tensor: Tensor,
    dtype: Any = None,
    *,
    torch_rank: int | None = None,
    mesh_composer: object = None,
    device: MeshDevice | None = None,
    cq_id: int | None = None,
) -> Any:
    import torch

    check_tensor(tensor, "to_torch")
    if tensor.dtype is DataType.BFLOAT16:
        values = torch.from_numpy(read_bfloat16_bits(tensor)).view(torch.bfloat16)
    else:
        values = torch.from_numpy(read(tensor))
    if torch_rank is not None:
        values = values.reshape(with_rank(tensor.dims, torch_rank))
    return values if dtype is None else values.to(dtype)


def with_padding(tensor: Tensor) -> Tensor:
    """A copy on the host whose logical shape is the tensor's padded one."""
    made = allocate(make_spec(tensor.padded_shape, tensor.dtype, tensor.layout, DRAM_MEMORY_CONFIG), None)
    with tensor.buffer.lock:
        call(lib.tw_tensor_copy_pages, made.buffer.handle, tensor.buffer.handle)
    return made


def allocate_tensor_on_device(
    shape: Sequence[int] | TensorSpec,
    dtype: DataType | MeshDevice | None = None,
    layout: Layout = Layout.ROW_MAJOR,
    mesh_device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
) -> Tensor:
    """Takes (spec, device) too. The contents are undefined."""
    device = dtype if isinstance(dtype, MeshDevice) else mesh_device
    if device is None:
        raise TypeError("allocate_tensor_on_device needs a device")
    if isinstance(shape, TensorSpec):
        return allocate(shape, device)
    return allocate(make_spec(shape, dtype, layout, memory_config or DRAM_MEMORY_CONFIG), device)  # type: ignore[arg-type]


def deallocate(tensor: Tensor, force: bool = True) -> None:
    check_type(tensor, "deallocate").deallocate(force)


def is_tensor_storage_on_device(tensor: Tensor) -> bool:
    return tensor.device() is not None


def get_memory_config(tensor: Tensor) -> MemoryConfig:
    return tensor.memory_config()


def get_device_tensors(tensor: Tensor) -> list[Tensor]:
    return [tensor]
