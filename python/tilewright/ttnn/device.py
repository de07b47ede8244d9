"""`ttnn.device`: opening a device, and asking about it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tilewright._native import ffi, lib
from tilewright.errors import NotModelledError, UsageError
from tilewright.ttnn._cores import CoreCoord
from tilewright.ttnn._device import MeshDevice
from tilewright.ttnn._enums import NOC, Arch, BufferType, DispatchCoreAxis, DispatchCoreType
from tilewright.ttnn._mesh import MeshShape
from tilewright.ttnn._missing import module_getattr
from tilewright.ttnn._tensors.memory import native_buffer

__all__ = ["Arch", "Device", "DispatchCoreAxis", "DispatchCoreType"]
__getattr__ = module_getattr(__name__)

Device = MeshDevice


class DispatchCoreConfig(NamedTuple):
    """Accepted and not used: the `chip` setting decides the grid."""

    type: DispatchCoreType | None = None
    axis: DispatchCoreAxis | None = None
    fabric_tensix_config: object = None


def open_device(
    device_id: int = 0,
    l1_small_size: int = 0,
    trace_region_size: int = 0,
    num_command_queues: int = 1,
    dispatch_core_config: DispatchCoreConfig | None = None,
    worker_l1_size: int = 0,
) -> MeshDevice:
    return MeshDevice(device_id, l1_small_size=l1_small_size or None, worker_l1_size=worker_l1_size or None)


def open_mesh_device(
    mesh_shape: MeshShape | None = None,
    l1_small_size: int = 0,
    trace_region_size: int = 0,
    num_command_queues: int = 1,
    dispatch_core_config: DispatchCoreConfig | None = None,
    offset: object = None,
    physical_device_ids: Sequence[int] = (),
    worker_l1_size: int = 0,
) -> MeshDevice:
    if mesh_shape is not None and MeshShape(mesh_shape).mesh_size() != 1:
        raise NotModelledError(f"a mesh of {list(mesh_shape)} is not modelled by Tilewright, which has one device")
    return open_device(next(iter(physical_device_ids), 0), l1_small_size, worker_l1_size=worker_l1_size)


def close_device(device: MeshDevice) -> None:
    device.close()


def CreateDevice(device_id: int, num_command_queues: int = 1, l1_small_size: int = 0, **options: Any) -> MeshDevice:
    return open_device(device_id, l1_small_size, **options)


CloseDevice = close_device


def close_mesh_device(mesh_device: MeshDevice) -> None:
    mesh_device.close()


@contextlib.contextmanager
def manage_device(device_id: int) -> Iterator[MeshDevice]:
    with open_device(device_id) as device:
        yield device


def synchronize_device(device: MeshDevice, cq_id: int | None = None, sub_device_ids: Sequence[object] = ()) -> None:
    """Every launch has ended by the time that it returns, so there is nothing to wait for."""
    if not device.is_open:
        raise UsageError("the device is closed")


def ReadDeviceProfiler(device: MeshDevice) -> None:
    """Only synchronizes: times are in `tilewright.last_run`."""
    synchronize_device(device)


def get_num_devices() -> int:
    return 1


GetNumAvailableDevices = get_num_devices


def get_device_ids() -> list[int]:
    return [0]


def get_optimal_dram_bank_to_logical_worker_assignment(device: MeshDevice, noc: NOC) -> list[CoreCoord]:
    return device.get_optimal_dram_bank_to_logical_worker_assignment(noc)


def get_arch_name() -> str:
    return "blackhole"


def is_blackhole(device: MeshDevice | None = None) -> bool:
    return True


def is_wormhole_b0(device: MeshDevice | None = None) -> bool:
    return False


def get_dram_alignment() -> int:
    return int(lib.TW_DRAM_ALIGNMENT)


def get_l1_alignment() -> int:
    return int(lib.TW_L1_ALIGNMENT)


def get_max_worker_l1_unreserved_size() -> int:
    """`worker_l1_size` with no kernel config area. Scripts subtract the area that they want."""
    return int(lib.tw_l1_bytes_after_firmware())


class MemoryView(NamedTuple):
    """Addresses in `block_table` count from the first that a tensor can have."""

    num_banks: int
    total_bytes_per_bank: int
    total_bytes_allocated_per_bank: int
    total_bytes_free_per_bank: int
    largest_contiguous_bytes_free_per_bank: int
    block_table: list[dict[str, str]]


def _block_table(use: Any, taken: Sequence[Any]) -> list[dict[str, str]]:
    edges = [0, *(edge - use.first_address for block in taken for edge in (block.start, block.end)), use.total_bytes]
    return [
        {"address": str(edges[i]), "size": str(edges[i + 1] - edges[i]), "allocated": "yes" if i % 2 else "no"}
        for i in range(len(edges) - 1)
        if edges[i + 1] > edges[i]
    ]


def get_memory_view(device: MeshDevice, buffer_type: BufferType) -> MemoryView:
    use, buffer = ffi.new("tw_memory_use *"), native_buffer(buffer_type)
    with device.lock:
        lib.tw_device_memory(device.handle, buffer, use)
        taken = [lib.tw_device_block(device.handle, buffer, i) for i in range(use.tensors)]
    allocated = use.total_bytes - use.free_bytes
    table = _block_table(use, [block for block in taken if block.end])
    return MemoryView(use.banks, use.total_bytes, allocated, use.free_bytes, use.largest_free_bytes, table)
