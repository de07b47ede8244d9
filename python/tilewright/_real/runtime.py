"""tt-metal's runtime: the variables that it reads as it starts, and starting it again with others."""

from __future__ import annotations

import ctypes
import fcntl
import itertools
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from tilewright._choices import chosen, variable
from tilewright._real import leftovers, simulator
from tilewright.errors import UsageError

_RELEASE_OWNERSHIP = "_ZN2tt8tt_metal6detail16ReleaseOwnershipEv"  # tt::tt_metal::detail::ReleaseOwnership()
_DEFAULTS = {
    "TT_METAL_DISPATCH_TELEMETRY_DISABLE": "1",  # its kernel never waits, so the chip would never be idle
    "TT_METAL_INSPECTOR_RPC": "0",  # processes would compete for its port
    "TT_METAL_RISCV_DEBUG_INFO": "1",  # source lines for findings and profiles
    "TT_LOGGER_LEVEL": "warn",  # slow dispatch logs a line for each core of each launch
}


class _Mode(NamedTuple):
    """What cannot change while the runtime is up."""

    is_slow: bool
    chip: str
    threads: str
    simd: str


_mode: _Mode | None = None


def _mode_for(settings: Mapping[str, object], wants_queues: bool) -> _Mode:
    dispatch = chosen("dispatch")
    fixed = (str(settings.get(name) or os.environ.get(variable(name), "")) for name in _Mode._fields[1:])
    return _Mode(dispatch == "slow" or (dispatch == "auto" and not wants_queues), *fixed)


def _export(mode: _Mode) -> None:
    global _mode
    os.environ["TT_METAL_SIMULATOR"] = str(simulator.library_for(mode.chip))
    if mode.is_slow:
        os.environ["TT_METAL_SLOW_DISPATCH_MODE"] = "1"
    else:
        os.environ.pop("TT_METAL_SLOW_DISPATCH_MODE", None)
    _mode = mode


def name_simulator() -> None:
    """From here on neither this process nor a child can reach a card by mistake."""
    if _mode is None:
        _export(_mode_for({}, False))


def _claim_log_folder() -> Path:
    """Kernels are identified by lists in generated/, which processes in one folder would overwrite.

    The first process has the usual place. Each holds a lock on its folder until it ends.
    """
    base = Path(os.environ.get("TT_METAL_LOGS_PATH") or ".").absolute()
    for number in itertools.count(1):
        folder = base if number == 1 else base / "generated" / f"process-{number}"
        (folder / "generated").mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folder / "generated", os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
        else:
            break
    return folder


def prepare() -> None:
    """Before ttnn is imported. Queries such as `get_arch_name` start the runtime with no device open."""
    _export(_mode_for({}, False))
    os.environ["TT_METAL_LOGS_PATH"] = str(_claim_log_folder())
    for name, value in _DEFAULTS.items():
        os.environ.setdefault(name, value)
    simulator.collect()


def _stop() -> None:
    """The next call that needs the runtime starts it again. Python has no binding for this."""
    bindings = ctypes.CDLL(sys.modules["ttnn"]._ttnn.__file__)
    if not hasattr(bindings, _RELEASE_OWNERSHIP):
        raise UsageError(
            "with this release of ttnn, the settings dispatch, chip, threads and simd cannot change within a process; "
            "for traces, start it with --dispatch fast"
        )
    leftovers.release()
    bindings[_RELEASE_OWNERSHIP]()


def prepare_for_device(settings: Mapping[str, object], wants_queues: bool) -> None:
    """While no device is open. `settings` win over the variables."""
    mode = _mode_for(settings, wants_queues)
    if mode != _mode:
        _stop()
        _export(mode)
    simulator.reset_options(settings)


def is_slow() -> bool:
    return _mode is not None and _mode.is_slow
