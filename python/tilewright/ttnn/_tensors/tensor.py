"""A tensor, on a device or on the host."""

from __future__ import annotations

import math
import sys
import weakref
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilewright._native import call, ffi, lib
from tilewright.errors import UsageError
from tilewright.ttnn._device import MeshDevice
from tilewright.ttnn._enums import DataType, Layout, StorageType
from tilewright.ttnn._missing import RefusesUnknownNames
from tilewright.ttnn._tensors.buffer import Buffer, Lease
from tilewright.ttnn._tensors.memory import MemoryConfig
from tilewright.ttnn._tensors.spec import Shape, TensorSpec, Tile, element_size, make_spec, padded_dims

Array = NDArray[Any]

INTEGER_TYPES: dict[DataType, type[np.integer[Any]]] = {
    DataType.INT32: np.int32,
    DataType.UINT32: np.uint32,
    DataType.UINT16: np.uint16,
    DataType.UINT8: np.uint8,
}


def caller() -> tuple[int, str]:
    """How many frames lie between the function that asks and the script, and the script's line as "file:line"."""
    level, frame = 0, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("tilewright.ttnn"):
        level, frame = level + 1, frame.f_back
    return level, f"{frame.f_code.co_filename}:{frame.f_lineno}"


class Tensor(RefusesUnknownNames):
    """Views share a buffer: their elements are the same, in the same order, under another shape.

    The methods and operators that are short for a function, such as `cpu` and `+`, are added in `methods.py`.
    """

    __slots__ = ("__weakref__", "_lease", "_origin", "buffer", "dims", "dtype", "layout", "spec")

    def __init__(self, spec: TensorSpec, buffer: Buffer, lease: Lease | None, origin: str = "") -> None:
        self.spec, self.buffer, self._lease, self._origin = spec, buffer, lease, origin
        self.dims, self.dtype, self.layout = spec.dims, spec.dtype, spec.layout

    def view(self, op: str, shape: Iterable[int] | None = None) -> Tensor:
        """What `op` returns where ttnn's returns its input's memory."""
        spec = self.spec if shape is None else make_spec(shape, self.dtype, self.layout, self.memory_config())
        made = Tensor(spec, self.buffer, self._lease, f"the view that ttnn.{op} returned at {caller()[1]}")
        if self._lease:
            self._lease.sharers = self._lease.sharers or weakref.WeakValueDictionary()
            self._lease.sharers.update({id(self): self, id(made): made})
        return made

    def borrowed(self) -> Tensor:
        """The same tensor, without keeping it allocated."""
        return Tensor(self.spec, self.buffer, None)

    @property
    def shape(self) -> Shape:
        return Shape(self.dims)

    @property
    def padded_shape(self) -> Shape:
        return Shape(padded_dims(self.spec))

    @property
    def tile(self) -> Tile:
        return Tile()

    def get_tile(self) -> Tile:
        return self.tile

    def get_dtype(self) -> DataType:
        return self.dtype

    def get_layout(self) -> Layout:
        return self.layout

    def volume(self) -> int:
        return math.prod(self.padded_shape)

    def logical_volume(self) -> int:
        return math.prod(self.dims)

    def element_size(self) -> int:
        return element_size(self.dtype)

    def memory_config(self) -> MemoryConfig:
        return self.spec.memory_config

    def is_sharded(self) -> bool:
        return self.spec.memory_config.is_sharded()

    def device(self) -> MeshDevice | None:
        return self.buffer.device

    def storage_type(self) -> StorageType:
        return StorageType.DEVICE if self.buffer.device else StorageType.HOST

    def is_allocated(self) -> bool:
        return self.buffer.is_allocated

    def deallocate(self, force: bool = True) -> None:
        """Frees the memory, with `force` even under its views. A tensor on the host is left alone, as in ttnn."""
        if self._lease is None or self.buffer.device is None:
            return
        if self._lease.buffer and (force or len(self._lease.sharers or ()) < 2):
            self.buffer.freed_at = f"at {caller()[1]}" + (f", through {self._origin}" if self._origin else "")
            self._lease.end()

    def require_allocated(self, subject: str = "the tensor") -> None:
        if not self.buffer.is_allocated:
            view = f"it is {self._origin}, which shares its input's memory, and " if self._origin else ""
            raise UsageError(f"{subject} is not allocated: {view}{self.buffer.why_not_allocated}")

    def buffer_address(self) -> int:
        buffer = self.buffer
        if buffer.device is None:
            raise UsageError("a tensor on the host has no address; move it with ttnn.to_device")
        if not buffer.is_allocated:
            self.require_allocated()
        return buffer.address

    def paging(self, field: str) -> int:
        """A field of the `tw_paging`."""
        with self.buffer.lock:
            return int(getattr(lib.tw_tensor_paging(self.buffer.handle), field))

    def buffer_page_size(self) -> int:
        return self.paging("page_bytes")

    def buffer_aligned_page_size(self) -> int:
        return self.paging("aligned_page_bytes")

    def buffer_num_pages(self) -> int:
        return self.paging("page_rows") * self.paging("page_columns")

    def __repr__(self) -> str:
        where = self.memory_config() if self.buffer.device else "on the host"
        return f"ttnn.Tensor(shape={self.shape}, dtype={self.dtype}, layout={self.layout}, {where})"


def allocate(spec: TensorSpec, device: MeshDevice | None) -> Tensor:
    if device is not None and not isinstance(device, MeshDevice):
        raise TypeError(f"expected a device of Tilewright's stand-in for ttnn, not a {type(device).__name__}")
    buffer = Buffer(spec, device)
    return Tensor(spec, buffer, Lease(buffer))


def check_type(tensor: object, function: str) -> Tensor:
    if not isinstance(tensor, Tensor):
        raise TypeError(f"ttnn.{function} takes a ttnn.Tensor, not a {type(tensor).__name__}")
    return tensor


def check_tensor(tensor: object, function: str) -> None:
    if not (isinstance(tensor, Tensor) and tensor.buffer.is_allocated):
        check_type(tensor, function).require_allocated(f"a tensor of ttnn.{function}")


def enqueue(device: MeshDevice | None, step: Callable[..., None], *tensors: Tensor) -> None:
    """Calls `step(*tensors)` now, or at each replay of the trace that is being captured."""
    if device is None or device.capturing is None:
        step(*tensors)
    else:
        device.capturing.record_step(step, tensors)


def _transfer(function: Any, tensor: Tensor, pointer: str, array: Array, *more: Any) -> None:
    device = tensor.device()
    if device and device.capturing:
        raise UsageError("a tensor cannot be read or written from the host while a trace is being captured")
    with tensor.buffer.lock:
        tensor.require_allocated()
        call(function, tensor.buffer.handle, ffi.from_buffer(pointer, array), array.size, *more)


def write_elements(tensor: Tensor, elements: Array, padding: Array | None = None) -> None:
    """`elements` are contiguous and of the tensor's own type; see `tw_tensor_write_elements`."""
    pad = ffi.NULL if padding is None else ffi.from_buffer(padding)
    _transfer(lib.tw_tensor_write_elements, tensor, "char[]", elements, pad)


def read_bfloat16_bits(tensor: Tensor) -> Array:
    bits = np.empty(tensor.dims, np.int16)
    _transfer(lib.tw_tensor_read_elements, tensor, "char[]", bits)
    return bits


def _as_elements(values: Array, dtype: DataType) -> Array:
    """Integers wrap and floats are cut towards zero, as in C."""
    with np.errstate(over="ignore", invalid="ignore"):
        if dtype not in INTEGER_TYPES:
            return np.ascontiguousarray(values, np.float32)
        whole = values if values.dtype.kind in "iub" else values.astype(np.int64)
        return np.ascontiguousarray(whole, INTEGER_TYPES[dtype])


def write(tensor: Tensor, values: Array, pad_value: float | None = None) -> None:
    """Converts numbers of any type to the tensor's."""
    elements = _as_elements(values, tensor.dtype)
    padding = None if pad_value is None else _as_elements(np.array([pad_value]), tensor.dtype)
    if tensor.dtype is not DataType.BFLOAT16:
        write_elements(tensor, elements, padding)
    elif padding is None:
        _transfer(lib.tw_tensor_write, tensor, "float[]", elements)
    else:
        import ml_dtypes

        write_elements(tensor, *(part.astype(ml_dtypes.bfloat16).view(np.int16) for part in (elements, padding)))


def read(tensor: Tensor) -> Array:
    """Every float type comes back as float32."""
    values = np.empty(tensor.dims, INTEGER_TYPES.get(tensor.dtype, np.float32))
    if tensor.dtype in INTEGER_TYPES:
        _transfer(lib.tw_tensor_read_elements, tensor, "char[]", values)
    else:
        _transfer(lib.tw_tensor_read, tensor, "float[]", values)
    return values


def copy_contents(target: Tensor, source: Tensor) -> None:
    with target.buffer.lock, source.buffer.lock:
        call(lib.tw_tensor_copy, target.buffer.handle, source.buffer.handle)
