"""Stopping a launch at a zone, to look at the chip there."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tilewright._launches import history_of
from tilewright._native import call, ffi, lib
from tilewright.errors import KernelError, UsageError

if TYPE_CHECKING:
    from tilewright.ttnn import MeshDevice


@contextlib.contextmanager
def stop_at(
    device: MeshDevice, zone: str, core: tuple[int, int] = (0, 0), passage: int = 1, processor: str | None = None
) -> Iterator[None]:
    """Leaves the `with` block when a processor of `core` enters that DeviceZoneScopedN for the nth time in a launch."""
    if history_of(device, "stop_at") is not device:
        from tilewright._real.simulator import refuse_zones

        refuse_zones("stop_at")
    names = [ffi.NULL if name is None else ffi.new("char[]", name.encode()) for name in (zone, processor)]
    try:
        point = ffi.new("tw_stop_point *", (names[0], tuple(core), names[1], passage))
    except OverflowError:
        raise UsageError(f"there is no passage {passage} on core {core}") from None
    with device.lock:
        call(lib.tw_device_stop_at, device.handle, point)
    try:
        yield
    except KernelError as error:
        was_stopped = any(finding.rule == "stopped" for finding in error.findings)
        if not was_stopped or error.findings[0].severity == "error":
            raise
    else:
        raise UsageError(f"no launch reached passage {passage} of the zone {zone!r} on core {core}")
    finally:
        with device.lock:
            if device.is_open:
                call(lib.tw_device_stop_at, device.handle, ffi.NULL)
