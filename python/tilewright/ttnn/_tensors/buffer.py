"""The memory behind a tensor."""

from __future__ import annotations

import contextlib
import weakref
from typing import Any

from tilewright._native import call, ffi, lib
from tilewright.errors import UsageError
from tilewright.ttnn._device import MeshDevice
from tilewright.ttnn._tensors.spec import TensorSpec, native_spec

_NO_LOCK = contextlib.nullcontext()


class Buffer:
    """A `tw_tensor`. A trace may bring it back at the same address after it was freed."""

    __slots__ = ("_handle", "address", "device", "freed_at", "lock", "spec")

    def __init__(self, spec: TensorSpec, device: MeshDevice | None) -> None:
        self.spec, self.device, self.address = spec, device, 0
        self.lock = device.lock if device else _NO_LOCK
        self._handle: Any = None
        self.freed_at = ""  # by a script, and through which view

    @property
    def is_allocated(self) -> bool:
        return self._handle is not None and (self.device is None or self.device.is_open)

    @property
    def handle(self) -> Any:
        """For use under `lock`."""
        if not self.is_allocated:
            raise UsageError(f"the tensor is not allocated: {self.why_not_allocated}")
        return self._handle

    @property
    def why_not_allocated(self) -> str:
        if self.device and not self.device.is_open:
            return "its device was closed"
        return f"its memory was deallocated {self.freed_at}".rstrip()

    @property
    def is_in_l1(self) -> bool:
        return bool(native_spec(self.spec).memory.buffer == lib.TW_L1)

    @property
    def addresses(self) -> range:
        """Those that it takes in each bank."""
        with self.lock:
            return range(self.address, self.address + lib.tw_tensor_paging(self.handle).bank_bytes)

    def allocate(self) -> None:
        made = ffi.new("tw_tensor **")
        with self.lock:
            device = self.device.handle if self.device else ffi.NULL
            call(lib.tw_tensor_create_at, device, native_spec(self.spec), self.address, made)
            self._handle = made[0]
            self.address = lib.tw_tensor_address(self._handle)

    def adopt_contents(self) -> None:
        """Has the checker take what lies at the address as written."""
        with self.lock:
            call(lib.tw_tensor_copy_pages, self.handle, self.handle)

    def take_over(self, other: Buffer) -> None:
        self._handle, other._handle = other._handle, None

    def free(self, destroy: Any = lib.tw_tensor_destroy) -> None:
        """`destroy` is bound early, since the last tensors are collected after this module's names."""
        with self.lock:
            if self.is_allocated:
                destroy(self._handle)
            self._handle = None


class Lease:
    """Keeps a buffer allocated for as long as some tensor refers to it."""

    __slots__ = ("buffer", "sharers")

    def __init__(self, buffer: Buffer) -> None:
        self.buffer: Buffer | None = None
        self.sharers: weakref.WeakValueDictionary[int, Any] | None = None  # by id, once there is a view
        buffer.allocate()
        self.buffer = buffer
        if buffer.device:
            buffer.device.buffers.add(buffer)
            if buffer.device.capturing:
                buffer.device.capturing.record_allocation(buffer)

    def end(self) -> None:
        buffer, self.buffer = self.buffer, None
        if buffer is None:
            return
        if buffer.device:
            buffer.device.buffers.discard(buffer)
            if buffer.device.capturing:
                buffer.device.capturing.record_free(buffer)
        buffer.free()

    __del__ = end
