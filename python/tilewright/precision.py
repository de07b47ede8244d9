"""Where a launch loses precision."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from tilewright._native import ffi, lib, owned_text, text
from tilewright._run_handle import RunHandle
from tilewright.errors import UsageError


class Loss(NamedTuple):
    """What one line loses by one cause. `error` is relative to the line's ideal results; see docs/precision.md."""

    file: str
    line: int
    text: str
    operation: str
    cause: str
    remedy: str
    tiles: int
    error: float
    error_is_absolute: bool
    largest_error: float


def _loss(loss: Any) -> Loss:
    return Loss(
        file=os.fsdecode(ffi.string(loss.file)),
        line=loss.line,
        text=text(loss.text),
        operation=text(loss.operation),
        cause=text(lib.tw_loss_cause_name(loss.cause)),
        remedy=text(loss.remedy),
        tiles=loss.tiles,
        error=loss.error,
        error_is_absolute=loss.error_is_absolute,
        largest_error=loss.largest_error,
    )


class Precision:
    """The losses of a run, the largest first. Printing shows the first ten and every bounded function."""

    def __init__(self, run: RunHandle) -> None:
        self._run = run  # which owns the handle
        self._handle = lib.tw_run_precision(run.handle)
        if self._handle == ffi.NULL:
            raise UsageError(
                "this launch did not measure its precision: set TILEWRIGHT_ARITHMETIC=compare, "
                'or call device.configure(arithmetic="compare") before it'
            )
        self.losses = [_loss(lib.tw_precision_at(self._handle, i)) for i in range(lib.tw_precision_count(self._handle))]

    def __len__(self) -> int:
        return len(self.losses)

    def __iter__(self) -> Iterator[Loss]:
        return iter(self.losses)

    def __getitem__(self, rank: int) -> Loss:
        return self.losses[rank]

    def text(self, limit: int = 10) -> str:
        return owned_text(lib.tw_precision_text(self._handle, limit))

    def __repr__(self) -> str:
        return self.text().rstrip()
