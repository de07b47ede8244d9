"""A capture runs nothing, so it notes the op of each launch, and every replay tells the chip that list."""

from __future__ import annotations

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any

from tilewright._real import devices, runtime, simulator
from tilewright._real.simulator import UNKNOWN_OP, Op
from tilewright.errors import UsageError

_SLOW = (
    "a trace needs fast dispatch, and this device has slow dispatch: open it with a trace_region_size while the "
    "setting dispatch is 'auto', or set that to 'fast' (--dispatch fast, TILEWRIGHT_DISPATCH=fast)"
)


def _launches_so_far() -> int:
    return int(sys.modules["ttnn"]._ttnn.get_device_operation_id())


class Capture:
    def __init__(self) -> None:
        self.ops: list[Op] = []
        self._first = _launches_so_far()

    def credit(self, op: Op | None) -> None:
        """The launches since the last call were this op's."""
        self.ops += [op or UNKNOWN_OP] * (_launches_so_far() - self._first - len(self.ops))

    @contextlib.contextmanager
    def recording(self, op: Op, outer: Op | None) -> Iterator[None]:
        self.credit(outer)
        try:
            yield
        finally:
            self.credit(op)


def _with_open_device(body: Callable[..., Any]) -> Callable[[Any], Any]:
    """`body` gets the open device's state, the trace's key, and the original call."""

    def wrapper(original: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(original)
        def call(*args: Any, **kwargs: Any) -> Any:
            trace, bound = (
                kwargs.get("trace_id", args[-1] if args else None),
                functools.partial(original, *args, **kwargs),
            )
            with simulator.lock:
                if not devices.current:
                    return bound()
                devices.current.require_own()
                return body(devices.current, repr(trace), bound)

        return call

    return wrapper


def _begin(state: devices.OpenDevice, _: str, call: Callable[[], Any]) -> Any:
    if runtime.is_slow():
        raise UsageError(_SLOW)
    state.history.finish()
    trace = call()
    state.capture = Capture()
    return trace


def _end(state: devices.OpenDevice, trace: str, call: Callable[[], Any]) -> None:
    call()
    if state.capture:
        state.capture.credit(None)
        state.traces[trace], state.capture = state.capture.ops, None


def _execute(state: devices.OpenDevice, trace: str, call: Callable[[], Any]) -> None:
    with state.history.expecting(state.traces.get(trace, []), None):
        call()


def _release(state: devices.OpenDevice, trace: str, call: Callable[[], Any]) -> None:
    call()
    state.traces.pop(trace, None)


WRAPPERS = {
    "_ttnn.operations.trace.begin_trace_capture": _with_open_device(_begin),
    "_ttnn.operations.trace.end_trace_capture": _with_open_device(_end),
    "_ttnn.operations.trace.execute_trace": _with_open_device(_execute),
    "_ttnn.operations.trace.release_trace": _with_open_device(_release),
}
