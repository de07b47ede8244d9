"""Shows on a terminal how far a long script has come.

The script owns the terminal, so the status keeps to the right of the cursor's line and leaves the cursor where it is.
It is erased before the script's next write.
"""

from __future__ import annotations

import contextlib
import os
import sys
import time
from collections.abc import Iterator
from typing import Any

from tilewright._launches import step_observers
from tilewright.summary import Step

_QUIET_SECONDS, _SECONDS_BETWEEN = 3.0, 0.2
_TERMINAL = 2


class _Status:
    def __init__(self) -> None:
        self._process, self._start = os.getpid(), time.monotonic()
        self._due = self._start + _QUIET_SECONDS
        self._launches, self._microseconds = 0, 0.0
        self._column = 0  # at which it starts, while it is shown
        self._streams: list[Any] = []

    def observe(self, step: Step) -> None:
        self._launches += not step.host_op
        self._microseconds += step.microseconds
        now = time.monotonic()
        if now < self._due:
            return
        self._due = now + _SECONDS_BETWEEN
        if os.getpid() == self._process and os.isatty(_TERMINAL):
            self._show(
                f"tilewright: launch {self._launches:,}, {self._microseconds:,.0f} us, after {now - self._start:.0f} s"
            )

    def _show(self, status: str) -> None:
        self.erase()
        self._column = max((os.get_terminal_size(_TERMINAL).columns or 80) - len(status), 0)
        if self._column:
            self._write(status)
            self._streams = [
                stream for stream in {sys.__stdout__, sys.__stderr__} if stream and "write" not in vars(stream)
            ]
            for stream in self._streams:
                vars(stream)["write"] = self._erasing(stream.write)

    def _erasing(self, write: Any) -> Any:
        def erase_and_write(text: str) -> Any:
            self.erase()
            return write(text)

        return erase_and_write

    def _write(self, text: str) -> None:
        with contextlib.suppress(OSError):  # the terminal may have gone
            os.write(_TERMINAL, f"\x1b7\x1b[{self._column}G{text}\x1b8".encode())

    def erase(self) -> None:
        for stream in self._streams:
            vars(stream).pop("write", None)
        if self._column and os.isatty(_TERMINAL):
            self._write("\x1b[K")
        self._column, self._streams = 0, []


@contextlib.contextmanager
def showing_progress() -> Iterator[None]:
    status = _Status()
    if os.environ.get("TERM") != "dumb":
        step_observers.append(status.observe)
    try:
        yield
    finally:
        with contextlib.suppress(ValueError):
            step_observers.remove(status.observe)
        status.erase()
