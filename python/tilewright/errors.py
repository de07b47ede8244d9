"""Tilewright's exceptions. Each says whose fault it is, and all are RuntimeErrors, as ttnn's are."""

from __future__ import annotations

from collections.abc import Sequence

from tilewright.findings import Finding


class TilewrightError(RuntimeError):
    """The base of the others. By itself it is this computer's fault: no memory, no compiler, a full disk."""


class UsageError(TilewrightError, ValueError):
    """A wrong shape, type, placement or setting."""


class DeviceFullError(TilewrightError):
    """There is no room in the chip's L1 or DRAM."""


class NotModelledError(TilewrightError, NotImplementedError):
    """A gap in Tilewright."""


class KernelError(TilewrightError):
    """A launch had an error among its `findings`. The device stays usable."""

    def __init__(self, message: str, findings: Sequence[Finding] = ()) -> None:
        super().__init__(message)
        self.findings = list(findings)


class CompileError(KernelError):
    """A kernel does not compile or link. The message is the compiler's, and there are no findings."""


class HostComputedWarning(UserWarning):
    """A stock op of ttnn was computed on the host as a reference, so it has neither the card's bits nor a time."""
