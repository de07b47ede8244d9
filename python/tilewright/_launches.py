"""What becomes of a finished launch, whichever ttnn made it."""

from __future__ import annotations

import sys
from collections.abc import Callable

from tilewright._native import call, ffi, lib, text
from tilewright.run import Run
from tilewright.summary import Step

_BOUNDS = [text(lib.tw_bound_name(bound)) for bound in range(lib.TW_BOUND_WAITING + 1)]

# Each is told of every run on every device, failed ones too.
launch_observers: list[Callable[[Run], None]] = []
# And of every line of a summary.
step_observers: list[Callable[[Step], None]] = []


def _summarise(run: Run, kernels: tuple[str, ...]) -> Step:
    """A step keeps a few numbers, where a run keeps megabytes."""
    has_started, bound = kernels or run.cycles, ffi.new("tw_bound *")
    if has_started:
        call(lib.tw_run_bound, run.handle, bound)
    findings = tuple(f"{finding.severity}: {finding.rule}" for finding in run.findings)
    return Step(kernels, run.cycles, run.microseconds, _BOUNDS[bound[0]] if has_started else "", findings, op=run.op)


class LaunchHistory:
    """Of one device."""

    def __init__(self) -> None:
        self.last_run: Run | None = None
        self.steps: list[Step] = []
        self._printed: set[object] = set()

    def add_run(self, run: Run, kernels: tuple[str, ...]) -> None:
        """`kernels` equals `run.kernels`; launches of one program share the tuple."""
        self.last_run = run
        self.add_step(_summarise(run, kernels))
        for observer in launch_observers:
            observer(run)

    def add_step(self, step: Step) -> None:
        self.steps.append(step)
        for observer in step_observers:
            observer(step)

    def print_new_findings(self, run: Run) -> None:
        for finding in run.findings:
            key = finding.rule, tuple((site.file, site.line) for site in finding.sites) or finding.message
            if key not in self._printed:
                self._printed.add(key)
                print(finding, file=sys.stderr)
