"""A model of Tenstorrent's Blackhole chip, and a library of kernels for it. Importing this never replaces `ttnn`.

PYTEST_DONT_REWRITE: pytest would otherwise warn that a plugin's package was imported before it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from tilewright._launches import history_of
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


def runs(device: object) -> list[Step]:
    """The kernels, time, bound and findings of every launch on the device, failed ones too."""
    return [step for step in history_of(device, "runs").steps if not step.host_op]


def last_run(device: object) -> Run:
    """The device's latest launch."""
    run = history_of(device, "last_run").last_run
    if run is None:
        raise UsageError("the device has no run to show: nothing was launched, or the last launch did not start")
    return run
