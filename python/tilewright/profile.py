"""Where a launch's predicted time goes. docs/profiling.md explains the figures."""

from __future__ import annotations

import os
from functools import cached_property
from typing import NamedTuple

from tilewright._native import call, ffi, lib, owned_text, text
from tilewright._run_handle import RunHandle


class Limit(NamedTuple):
    """The busiest resource of a kind, and the cycles for which it was busy."""

    bound: str
    where: str
    cycles: int


class ProcessorTime(NamedTuple):
    """`unit_cycles` is the part of `busy_cycles` in which a compute thread's unit worked."""

    core: tuple[int, int]
    processor: str
    kernel: str
    busy_cycles: int
    blocked_cycles: int
    unit_cycles: int


class PathShare(NamedTuple):
    """What one line adds to the critical path by one activity."""

    file: str
    line: int
    text: str
    activity: str
    cycles: int


class Profile:
    """`bound` is "DRAM", "NoC link", "unpack", "math", "pack", "processor" or "waiting". It prints as a report."""

    def __init__(self, run: RunHandle) -> None:
        self._run = run  # which owns the handle
        handle = ffi.new("tw_profile **")
        call(lib.tw_run_profile, run.handle, handle)
        self._handle = handle[0]
        self.cycles: int = self._handle.cycles
        self.microseconds: float = lib.tw_run_microseconds(run.handle)
        self.bound = text(lib.tw_bound_name(self._handle.bound))
        self.limits = [
            Limit(text(lib.tw_bound_name(at.bound)), text(at.where), at.cycles) for at in self._handle.limits
        ]
        self.doubt: str | None = text(self._handle.doubt) if self._handle.doubt else None
        self.doubt_cycles: int = self._handle.doubt_cycles

    @property
    def times_limit(self) -> float:
        """How many times longer the launch takes than its busiest resource works."""
        return self.cycles / max(self.limits[0].cycles, 1)

    @cached_property
    def processors(self) -> list[ProcessorTime]:
        return [
            ProcessorTime(
                (at.core.x, at.core.y),
                text(at.processor),
                os.fsdecode(ffi.string(at.kernel)),
                at.busy_cycles,
                at.blocked_cycles,
                at.unit_cycles,
            )
            for at in self._handle.processors[0 : self._handle.processors_count]
        ]

    @cached_property
    def critical_path(self) -> list[PathShare]:
        """The largest first. They add up to `cycles`."""
        return [
            PathShare(os.fsdecode(ffi.string(at.file)), at.line, text(at.text), text(at.activity), at.cycles)
            for at in self._handle.critical_path[0 : self._handle.critical_path_count]
        ]

    def __repr__(self) -> str:
        report = ffi.new("char **")
        call(lib.tw_run_profile_text, self._run.handle, report)
        return owned_text(report[0]).rstrip()


def zones_of(run: RunHandle) -> dict[str, list[int]]:
    zones, count = ffi.new("tw_zone **"), ffi.new("size_t *")
    call(lib.tw_run_zones, run.handle, zones, count)
    passages: dict[str, list[int]] = {}
    for index in range(count[0]):
        passages.setdefault(text(zones[0][index].name), []).append(zones[0][index].cycles)
    return passages
