"""A model of Tenstorrent's Blackhole chip, and a library of kernels for it. Importing this never replaces `ttnn`.

PYTEST_DONT_REWRITE: pytest would otherwise warn that a plugin's package was imported before it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from tilewright._native import lib, text
from tilewright.errors import (
    CompileError,
    DeviceFullError,
    HostComputedWarning,
    KernelError,
    NotModelledError,
    TilewrightError,
    UsageError,
)
from tilewright.inspection import stop_at
from tilewright.run import Finding, Run, Site
from tilewright.tuning import tune

if TYPE_CHECKING:
    from tilewright.ttnn import MeshDevice

__version__ = text(lib.tw_version())
__all__ = [
    "CompileError",
    "DeviceFullError",
    "Finding",
    "HostComputedWarning",
    "KernelError",
    "NotModelledError",
    "Run",
    "Site",
    "TilewrightError",
    "UsageError",
    "last_run",
    "open_device",
    "tune",
    "stop_at",
]


def open_device(**settings: object) -> MeshDevice:
    """A device of the stand-in. Settings that are not given come from the `TILEWRIGHT_*` variables."""
    from tilewright.ttnn import MeshDevice

    return MeshDevice(0, **settings)


def last_run(device: MeshDevice) -> Run:
    """The device's latest launch."""
    from tilewright.ttnn import MeshDevice

    if not isinstance(device, MeshDevice):
        raise UsageError(f"last_run takes a device of Tilewright's stand-in for ttnn, not a {type(device).__name__}")
    if device.last_run is None:
        raise UsageError("the device has no run to show: nothing was launched, or the last launch did not start")
    return device.last_run
