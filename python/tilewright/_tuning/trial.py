"""Runs and judges one candidate of `tune`, in whichever thread or process the executor chooses."""

from __future__ import annotations

import re
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import numpy as np

from tilewright import ttnn
from tilewright._launches import launch_observers, step_observers
from tilewright._tuning.candidate import Candidate, Parameters
from tilewright.errors import CompileError, DeviceFullError, KernelError, NotModelledError
from tilewright.findings import Finding
from tilewright.run import Run
from tilewright.summary import Step, Summary


class _Launches(threading.local):
    """Those of the candidate that this thread is running."""

    runs: list[Run] | None = None
    steps: list[Step]

    def observe(self, run: Run) -> None:
        if self.runs is not None:
            self.runs.append(run)

    def observe_step(self, step: Step) -> None:
        if self.runs is not None:
            self.steps.append(step)


_launches = _Launches()
launch_observers.append(_launches.observe)
step_observers.append(_launches.observe_step)


def as_array(values: Any) -> Any:
    if isinstance(values, ttnn.Tensor):
        values = ttnn.to_numpy(values)
    elif hasattr(values, "buffer_address"):  # a tensor of the real ttnn
        values = values.cpu().to_torch()
    if hasattr(values, "double"):  # numpy cannot read torch's bfloat16
        values = values.detach().double()
    return np.asarray(values).astype(np.float64)


def _finding_fault(finding: Finding) -> tuple[str, str]:
    return "finding", f"{finding.rule}: {finding.message}\n{finding.report}"


def _exception_fault(error: BaseException) -> tuple[str, str]:
    if isinstance(error, KernelError) and error.findings:
        return _finding_fault(error.findings[0])
    if isinstance(error, CompileError):
        first_error = re.search(r"error: (.*\n)", str(error))
        return "does not compile", (first_error[1] if first_error else "") + str(error)
    if isinstance(error, (ValueError, DeviceFullError, NotModelledError)) or "TT_FATAL" in str(error):
        return "refused", str(error)
    if isinstance(error, AssertionError):
        return "wrong result", str(error).strip() or "an assertion failed"
    return "failed", f"{type(error).__name__}: {error}\n{''.join(traceback.format_exception(error))}"


@dataclass(frozen=True)
class Trial:
    launch: Callable[..., Any]
    expected: Any
    rtol: float
    atol: float
    settings: dict[str, object]
    is_real: bool

    def _open_device(self) -> AbstractContextManager[Any]:
        if not self.is_real:
            return ttnn.MeshDevice(0, **self.settings)
        from tilewright._real import devices, importer

        importer.attach_on_import()
        return devices.opened_with(self.settings)

    def run(self, parameters: Parameters) -> Candidate:
        runs: list[Run] = []
        _launches.runs, _launches.steps = runs, []
        try:
            fault = self._fault(parameters, runs)
        except Exception as error:
            fault = _exception_fault(error)
        finally:
            _launches.runs = None
        if fault:
            return Candidate(parameters, None, *fault)
        return Candidate(parameters, sum(run.cycles for run in runs))

    def _fault(self, parameters: Parameters, runs: list[Run]) -> tuple[str, str] | None:
        with self._open_device() as device:
            result = self.launch(device, **parameters)
            if findings := [finding for run in runs for finding in run.findings]:
                return _finding_fault(findings[0])
            if omissions := Summary(_launches.steps).omissions:
                return "untimed", f"its time would leave out {', '.join(omissions)}"
            if not {*map(id, device.steps)} <= {*map(id, _launches.steps)}:
                return "untimed", "its time would leave out what another thread launched"
            if not runs:
                return "untimed", "nothing was launched"
            difference = "" if self.expected is None else self._difference(result)
            return ("wrong result", difference) if difference else None

    def _difference(self, result: Any) -> str:
        if result is None:
            return "the function returned nothing"
        values = as_array(result)
        if values.shape != self.expected.shape:
            return f"the shape is {values.shape}, not {self.expected.shape}"
        wrong = ~np.isclose(values, self.expected, self.rtol, self.atol)
        if not wrong.any():
            return ""
        first = tuple(int(index) for index in np.unravel_index(wrong.argmax(), wrong.shape))
        example = f"{list(first)} is {values[first]:.9g}, not {self.expected[first]:.9g}"
        return f"{wrong.sum():,} of {wrong.size:,} values differ; {example}"


def outcome(parameters: Parameters, future: Future[Candidate]) -> Candidate:
    """An error of the executor's, such as a lost worker, drops its candidates and keeps the others."""
    error = future.exception()
    return future.result() if error is None else Candidate(parameters, None, "failed", f"the executor: {error!r}")
