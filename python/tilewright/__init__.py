"""A model of Tenstorrent's Blackhole chip, and a library of kernels for it. Importing this never replaces `ttnn`.

PYTEST_DONT_REWRITE: pytest would otherwise warn that a plugin's package was imported before it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from tilewright._native import lib, text
from tilewright.breakpoints import stop_at
from tilewright.errors import (
    CompileError,
    DeviceFullError,
    HostComputedWarning,
    KernelError,
    NotModelledError,
    TilewrightError,
    UsageError,
)
from tilewright.findings import Finding, Site
from tilewright.run import Run
from tilewright.summary import Step, Summary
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
    "Step",
    "Summary",
    "TilewrightError",
    "UsageError",
    "last_run",
    "open_device",
    "runs",
    "stop_at",
    "tune",
]


def open_device(**settings: object) -> MeshDevice:
    """A device of the stand-in. Settings that are not given come from the `TILEWRIGHT_*` variables."""
    from tilewright.ttnn import MeshDevice

    return MeshDevice(0, **settings)


def _need_stand_in(device: object, function: str) -> None:
    from tilewright.ttnn import MeshDevice

    if not isinstance(device, MeshDevice):
        raise UsageError(f"{function} takes a device of Tilewright's stand-in for ttnn, not a {type(device).__name__}")


def runs(device: MeshDevice) -> list[Step]:
    """The kernels, time, bound and findings of every launch on the device, failed ones too."""
    _need_stand_in(device, "runs")
    return [step for step in device.steps if not step.host_op]


def last_run(device: MeshDevice) -> Run:
    """The device's latest launch."""
    _need_stand_in(device, "last_run")
    if device.last_run is None:
        raise UsageError("the device has no run to show: nothing was launched, or the last launch did not start")
    return device.last_run
