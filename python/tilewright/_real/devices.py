"""Opening and closing the device of the real ttnn."""

from __future__ import annotations

import atexit
import contextlib
import ctypes
import functools
import math
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from tilewright._native import text
from tilewright._real import runtime, simulator
from tilewright.errors import NotModelledError, TilewrightError, UsageError

# Of CreateDevice and CreateDevices. The other openers take keywords only.
_POSITIONAL = ("device_ids", "num_command_queues", "l1_small_size", "trace_region_size")


class OpenDevice:
    def __init__(self, device: Any) -> None:
        grid = device.compute_with_storage_grid_size()
        self.device, self.history = device, simulator.History((grid.x, grid.y))
        self.traces: dict[str, Any] = {}
        self.capture: Any = None
        self.is_inherited = False
        device._tilewright_history = self.history

    def require_own(self) -> None:
        """tt-metal would wait for ever for threads that only the parent has."""
        if self.is_inherited:
            raise UsageError(
                "the real ttnn's device was open when this process was forked, and only the parent can use it: "
                "fork before it is opened, or start the process with multiprocessing's method 'spawn'"
            )


current: OpenDevice | None = None
# For the device that `opened_with` is opening.
_settings: Mapping[str, object] = {}


def _refuse_several_chips(arguments: Mapping[str, Any]) -> None:
    lists = (arguments.get(name) for name in ("device_ids", "physical_device_ids"))
    counts = [len(ids) for ids in lists if isinstance(ids, (list, tuple))]
    chips = max([math.prod(arguments.get("mesh_shape") or ()), *counts])
    if chips > 1:
        raise NotModelledError(f"a mesh of {chips} chips is not modelled: Tilewright is one Blackhole chip")


def _missing_compiler(error: RuntimeError) -> TilewrightError:
    record = Path(str(sys.modules["ttnn"].__file__)).parent / "tt_metal" / "sfpi-version"
    release = record.read_text().partition("\n")[0].lstrip("# ") if record.exists() else "the sfpi that it names"
    places = next(line for line in str(error).splitlines() if "sfpi not found" in line)
    return TilewrightError(
        f"ttnn has no kernel compiler ({places[places.index('sfpi not found') :]}).\n"
        f"Install {release}, which Tenstorrent publishes at https://github.com/tenstorrent/sfpi/releases"
    )


def _open(original: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    given = dict(zip(_POSITIONAL, args, strict=False))
    arguments = given | kwargs
    _refuse_several_chips(arguments)
    if current is None:
        wants_queues = bool(arguments.get("trace_region_size")) or arguments.get("num_command_queues", 1) > 1
        runtime.prepare_for_device(_settings, wants_queues)
    else:
        current.require_own()
    for name in ("l1_small_size", "worker_l1_size"):
        if (size := getattr(simulator.options(), name)) and not arguments.get(name):
            (given if name in given else kwargs)[name] = size
    try:
        return original(*given.values(), *args[len(given) :], **kwargs)
    except RuntimeError as error:
        if "sfpi not found" in str(error):
            raise _missing_compiler(error) from None
        raise


def _opener(original: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(original)
    def open_device(*args: Any, **kwargs: Any) -> Any:
        global current
        with simulator.lock:
            opened = _open(original, args, kwargs)
            if current is None:
                current = OpenDevice(next(iter(opened.values())) if isinstance(opened, dict) else opened)
            current.history.finish()
            return opened

    return open_device


def _closer(original: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(original)
    def close_device(*args: Any, **kwargs: Any) -> Any:
        global current
        with simulator.lock:
            (target,) = *args, *kwargs.values()
            targets = target.values() if isinstance(target, dict) else [target]
            if current is None or not any(each is current.device for each in targets):
                return original(target)
            if current.is_inherited:
                return None
            closing, current = current, None
            try:
                closing.history.finish()
            finally:
                # A cached program that outlives the runtime crashes as it is freed.
                closing.device.clear_program_cache()
                original(target)
            return closing.history.finish()

    return close_device


def _synchronizer(original: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(original)
    def synchronize_device(*args: Any, **kwargs: Any) -> Any:
        """A fork has sent nothing, and gets here as it leaves a `with` block."""
        return None if current and current.is_inherited else original(*args, **kwargs)

    return synchronize_device


@contextlib.contextmanager
def opened_with(settings: Mapping[str, object]) -> Iterator[Any]:
    """A fresh device. Threads take turns, since a process has one chip."""
    global _settings
    import ttnn

    with simulator.lock:
        if current is not None:
            raise UsageError("the real ttnn has one device in a process, and that is open already")
        _settings = settings
        try:
            device = ttnn.open_device(device_id=0)
        finally:
            _settings = {}
        try:
            yield device
        finally:
            ttnn.close_device(device)


def _history_of(device: Any) -> simulator.History:
    """Up to date, if the device is open. A submesh shares its parent's."""
    with simulator.lock:
        history: simulator.History | None = vars(device).get("_tilewright_history", current and current.history)
        if history is None:
            raise UsageError("the device is closed")
        if current and history is current.history:
            history.finish()
        return history


def _is_open(device: Any) -> bool:
    return current is not None and getattr(device, "_tilewright_history", current.history) is current.history


def _configure(device: Any, **settings: object) -> None:
    """Changes `checks`, `checks_off`, `seed` or `cycle_limit` for the launches to come."""
    if not _is_open(device):
        raise UsageError("the device is closed")
    simulator.configure(settings)


def extend(device_class: Any) -> None:
    """Adds the names that a device of the stand-in has beside ttnn's."""
    device_class._tilewright_launches = _history_of
    device_class.configure = _configure
    device_class.is_open = property(_is_open)
    device_class.chip = property(lambda _: text(simulator.options().chip))
    device_class.seed = property(lambda _: int(simulator.options().seed))
    device_class.steps = property(lambda device: _history_of(device).steps)
    atexit.register(_let_go)
    os.register_at_fork(after_in_child=_leave_to_parent)


def _leave_to_parent() -> None:
    """tt-metal's destructors join the parent's threads, so the child must run none of them, even as it exits."""
    if current:
        current.is_inherited = True
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(current.device))
        libc = ctypes.CDLL(None)
        libc.on_exit(libc._exit, None)


def _let_go() -> None:
    """Reports what is left, and drops the reference that would keep an open device past ttnn's own cleanup."""
    global current
    left, current = current, None
    if left:
        left.history.finish()


WRAPPERS = {
    "_ttnn.device.open_device": _opener,
    "_ttnn.device.CreateDevice": _opener,
    "_ttnn.device.CreateDevices": _opener,
    "_ttnn.multi_device.open_mesh_device": _opener,
    "_ttnn.device.synchronize_device": _synchronizer,
    "_ttnn.device.close_device": _closer,
    "_ttnn.device.CloseDevice": _closer,
    "_ttnn.device.CloseDevices": _closer,
    "_ttnn.multi_device.close_mesh_device": _closer,
}
