"""A model of Tenstorrent's Blackhole chip, and a library of kernels for it."""

from tilewright.errors import CompileError, DeviceFullError, KernelError, NotModelledError, TilewrightError, UsageError

__all__ = ["CompileError", "DeviceFullError", "KernelError", "NotModelledError", "TilewrightError", "UsageError"]
