"""What came of a launch."""

from __future__ import annotations

import os
from functools import cached_property, lru_cache
from typing import Any

from tilewright._native import call, ffi, lib, owned_text, text
from tilewright._run_handle import RunHandle
from tilewright.findings import Finding, Site
from tilewright.inspection import Core, DeviceTensor, Nonfinite, Position, tensor_writer
from tilewright.l1_map import L1Map
from tilewright.precision import Precision
from tilewright.profile import Profile, zones_of

_MOST_KERNELS = 3 * lib.TW_MAX_CORES


@lru_cache(maxsize=4096)
def _decoded(*paths: bytes) -> tuple[str, ...]:
    """The steps of a history share the result."""
    return tuple(map(os.fsdecode, paths))


def _site(site: Any) -> Site:
    return Site(os.fsdecode(ffi.string(site.file)), site.line, text(site.text), text(site.label), site.is_caller)


def _finding(finding: Any) -> Finding:
    return Finding(
        rule=text(finding.rule),
        severity=text(lib.tw_severity_name(finding.severity)),
        message=text(finding.message),
        help=text(finding.help),
        sites=[_site(finding.sites[i]) for i in range(finding.sites_count)],
        cores=finding.cores,
        report=owned_text(lib.tw_finding_text(finding)),
    )


class Run(RunHandle):
    """One launch. It outlives later launches and its device, except for `core`, `last_writer` and `nonfinite`."""

    @property
    def cycles(self) -> int:
        """Predicted for the card."""
        return int(lib.tw_run_cycles(self.handle))

    @property
    def microseconds(self) -> float:
        """Predicted for the card."""
        return float(lib.tw_run_microseconds(self.handle))

    @property
    def instructions(self) -> int:
        """That the kernels' processors ran, summed over the cores."""
        return int(lib.tw_run_instructions(self.handle))

    @property
    def op(self) -> str:
        """The op of the real ttnn that made the launch, such as "ttnn.add". Empty if it is not known."""
        return ""

    @property
    def kernels(self) -> tuple[str, ...]:
        """Their paths, each once. Empty for a launch that was refused."""
        paths = ffi.new("const char *[]", _MOST_KERNELS)
        return _decoded(*map(ffi.string, ffi.unpack(paths, lib.tw_run_kernels(self.handle, paths, _MOST_KERNELS))))

    @cached_property
    def findings(self) -> list[Finding]:
        """Errors, then warnings, then notes."""
        findings = lib.tw_run_findings(self.handle)
        return [_finding(lib.tw_findings_at(findings, i)) for i in range(lib.tw_findings_count(findings))]

    @property
    def has_failed(self) -> bool:
        """Whether one of the findings is an error."""
        return any(finding.severity == "error" for finding in self.findings)

    @property
    def unchecked(self) -> tuple[str, ...]:
        """The rules that are switched on but could not be applied, for want of facts about the launch."""
        names: list[str] = []
        while name := lib.tw_run_unchecked(self.handle, len(names)):
            names.append(text(name))
        return tuple(names)

    @cached_property
    def zones(self) -> dict[str, list[int]]:
        """For each name of a DeviceZoneScopedN, the cycles of every passage."""
        return zones_of(self)

    def profile(self) -> Profile:
        """What bounds the launch, each processor's time, and the critical path by source line."""
        return Profile(self)

    def save_trace(self, path: str | os.PathLike[str]) -> None:
        """Writes JSON that Perfetto opens, with a track for each processor and arrows for transfers."""
        call(lib.tw_run_save_trace, self.handle, os.fsencode(path))

    def save_noc_trace(self, path: str | os.PathLike[str]) -> None:
        """Writes the vendor's NoC trace, which tt-npe reads and turns into a timeline for ttnn-visualizer."""
        call(lib.tw_run_save_noc_trace, self.handle, os.fsencode(path))

    def save_report(self, path: str | os.PathLike[str]) -> None:
        """Writes one HTML page: the grid's load, a timeline, the critical path and the findings."""
        call(lib.tw_run_save_report, self.handle, os.fsencode(path))

    def precision(self) -> Precision:
        """Source lines ranked by the error that they add, if the launch ran with the arithmetic "compare"."""
        return Precision(self)

    def core(self, x: int, y: int) -> Core:
        """A logical core as the launch left it: processors, CBs, semaphores, Dest and L1."""
        return Core(self, x, y)

    def last_writer(self, tensor: DeviceTensor, *index: int) -> Position | None:
        """Who wrote that element last, with checks on. None if no kernel of this launch did."""
        return tensor_writer(self, tensor, index)

    def nonfinite(self) -> list[Nonfinite]:
        """Each core's first NaN and first infinity, with checks on. Those made there come before those read from L1."""
        cores = (self.core(x, y) for y in range(self.grid[1]) for x in range(self.grid[0]))
        return sorted((first for core in cores for first in core.nonfinite), key=lambda first: first.was_in_l1)

    def l1_map(self) -> L1Map:
        """Each core's CBs, tensors and free bytes, also of a launch whose CBs did not fit."""
        return L1Map(self)

    def findings_text(self) -> str:
        return owned_text(lib.tw_findings_text(lib.tw_run_findings(self.handle)))

    def findings_json(self) -> str:
        return owned_text(lib.tw_findings_json(lib.tw_run_findings(self.handle)))

    def __repr__(self) -> str:
        return f"Run(cycles={self.cycles}, microseconds={self.microseconds:.2f}, findings={len(self.findings)})"
