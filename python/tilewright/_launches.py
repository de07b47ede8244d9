"""What becomes of a finished launch, whichever ttnn made it."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable

from tilewright._calls import is_stock
from tilewright._native import call, ffi, lib, text
from tilewright.errors import UsageError
from tilewright.findings import Finding
from tilewright.run import Run
from tilewright.summary import Step

_BOUNDS = [text(lib.tw_bound_name(bound)) for bound in range(lib.TW_BOUND_WAITING + 1)]

# Each is told of every run on every device, failed ones too.
launch_observers: list[Callable[[Run], None]] = []
# And of every line of a summary.
step_observers: list[Callable[[Step], None]] = []

_named_unchecked: set[str] = set()


def _print_new_unchecked(rules: tuple[str, ...]) -> None:
    if new := [rule for rule in rules if rule not in _named_unchecked]:
        _named_unchecked.update(new)
        print(f"tilewright: these rules could not be applied (Run.unchecked): {', '.join(new)}", file=sys.stderr)


# A model repeats its launches, and each repeat then costs a history one pointer.
shared_step = functools.lru_cache(maxsize=4096)(Step)


def _summarise(run: Run) -> Step:
    """A step keeps a few numbers, where a run keeps megabytes."""
    kernels, cycles, op, limit, operands = run.kernels, run.cycles, run.op, "", ""
    if kernels or cycles:
        bound = ffi.new("tw_bound *")
        call(lib.tw_run_bound, run.handle, bound)
        limit = _BOUNDS[bound[0]]
    if run.made_by and is_stock(op):
        operands = ", ".join(f"{list(operand.shape)} {operand.names[0]}" for operand in run.made_by.inputs)
    findings = tuple(map(_label, run.findings))
    return shared_step(kernels, cycles, run.microseconds, limit, findings, "", op, operands)


def _label(finding: Finding) -> str:
    return f"{finding.severity}: {finding.rule}"


class LaunchHistory:
    """Of one device."""

    def __init__(self) -> None:
        self.last_run: Run | None = None
        self.steps: list[Step] = []
        self._printed: set[object] = set()

    def add_run(self, run: Run) -> None:
        self.last_run = run
        self.add_step(_summarise(run))
        _print_new_unchecked(run.unchecked)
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


def history_of(device: object, function: str) -> LaunchHistory:
    if isinstance(device, LaunchHistory):
        return device
    if hasattr(type(device), "_tilewright_launches"):
        history: LaunchHistory = device._tilewright_launches()  # type: ignore[attr-defined]
        return history
    raise UsageError(
        f"{function} takes a device that runs on Tilewright, not a {type(device).__name__}; "
        "a script gets one from the real ttnn under `tilewright --ttnn real`"
    )
