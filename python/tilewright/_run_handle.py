"""A `tw_run *`, for the modules that each show one side of a run."""

from __future__ import annotations

from threading import RLock
from typing import Any

from tilewright._calls import Call
from tilewright._native import call, ffi, lib
from tilewright.errors import UsageError


class RunHandle:
    made_by: Call | None = None  # while a report or a summary is being made

    def __init__(self, handle: Any, device_lock: RLock, grid: tuple[int, int]) -> None:
        self.device_lock, self.grid = device_lock, grid
        self.handle = ffi.gc(lib.tw_run_retain(handle), lib.tw_run_release)


def ask(run: RunHandle, function: Any, *arguments: Any) -> None:
    """Calls a function of the library on the run, while no other thread uses its device."""
    try:
        with run.device_lock:
            call(function, run.handle, *arguments)
    except OverflowError as error:
        raise UsageError(f"a coordinate, index or address is negative or too large: {error}") from None
