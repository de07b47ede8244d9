"""Feeds a `tw_report` with all that this process does on its devices."""

from __future__ import annotations

import os
import threading
from pathlib import Path
from typing import Any

from tilewright import _calls
from tilewright._calls import Call
from tilewright._launches import launch_observers, step_observers
from tilewright._native import call, ffi, lib
from tilewright.run import Run
from tilewright.summary import Step


def _text(value: str) -> Any:
    return ffi.new("char[]", os.fsencode(value))


class Report:
    def __init__(self, keeps_pages: bool) -> None:
        made = ffi.new("tw_report **")
        call(lib.tw_report_create, keeps_pages, made)
        self._handle, self._lock = ffi.gc(made[0], lib.tw_report_destroy), threading.Lock()

    def listen(self) -> None:
        _calls.are_wanted = True
        launch_observers.append(self._add_run)
        step_observers.append(self._add_untimed)

    def _add_run(self, run: Run) -> None:
        made = run.made_by or Call()
        self._add(made.name or Step(run.kernels, op=run.op).name, made, run.handle)

    def _add_untimed(self, step: Step) -> None:
        if step.host_op:
            self._add(step.name, Call(attributes=step.operands), ffi.NULL)

    def _add(self, name: str, made: Call, run: Any) -> None:
        fields = [(*operand[:-1], *map(_text, operand.names)) for operand in (*made.inputs, *made.outputs)]
        op = _text(name), _text(made.attributes), ffi.new("tw_operand[]", fields), len(made.inputs), len(made.outputs)
        with self._lock:
            call(lib.tw_report_add, self._handle, ffi.new("tw_report_op *", op), run)

    def save_page(self, path: Path, title: str, has_failed: bool) -> None:
        with self._lock:
            call(lib.tw_report_save_page, self._handle, os.fsencode(title), has_failed, os.fsencode(path))

    def save_ops_csv(self, path: Path) -> None:
        with self._lock:
            call(lib.tw_report_save_ops_csv, self._handle, os.fsencode(path))
