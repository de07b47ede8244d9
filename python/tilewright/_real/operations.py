"""Every op of the real ttnn returns only once its launches have run, and raises what they found."""

from __future__ import annotations

import functools
import re
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tilewright._calls import OWN_OP
from tilewright._real import devices, simulator
from tilewright._real.description import describe, describe_result, uses_device
from tilewright._real.simulator import Op
from tilewright.errors import CompileError

_COMPILER_LOG = re.compile(r"build failed\. Log: (.*?)(\nbacktrace:|$)", re.DOTALL)


class _Thread(threading.local):
    """Ops that are written in Python call others. Their launches take the name that the script called."""

    op: Op | None = None


_thread = _Thread()


def _launch(state: devices.OpenDevice, op: Op, call: Callable[[], Any]) -> Any:
    state.require_own()
    outer, _thread.op = _thread.op, op
    try:
        with state.capture.recording(op, outer) if state.capture else state.history.expecting([op], outer):
            result = call()
            describe_result(op, result)
            return result
    except RuntimeError as error:
        if op.name == OWN_OP and (log := _COMPILER_LOG.search(str(error))):
            state.history.last_run = None
            raise CompileError(log[1].strip()) from None
        raise
    finally:
        _thread.op = outer


def _run(name: str, bound: Callable[[], Any], args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    if _thread.op and (name != OWN_OP or _thread.op.name == OWN_OP):
        return bound()
    with simulator.lock:
        state = devices.current
        if state and state.is_inherited and not uses_device([*args, *kwargs.values()]):
            return bound()
        return _launch(state, describe(name, state.device, args, kwargs), bound) if state else bound()


def _operation(original: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(original)
    def call(operation: Any, /, *args: Any, **kwargs: Any) -> Any:
        bound = functools.partial(original, operation, *args, **kwargs)
        return _run(operation.python_fully_qualified_name, bound, args, kwargs)

    return call


def _method(name: str, original: Callable[..., Any]) -> Callable[..., Any]:
    """Of a tensor, which launches kernels although ttnn does not register it as an op."""

    @functools.wraps(original)
    def call(*args: Any, **kwargs: Any) -> Any:
        return _run(name, functools.partial(original, *args, **kwargs), args, kwargs)

    return call


WRAPPERS: dict[str, Callable[[Any], Any]] = {
    "decorators.FastOperation.__call__": _operation,
    "decorators.Operation.__call__": _operation,
    **{path: functools.partial(_method, f"ttnn.{path}") for path in ("Tensor.reshape", "Tensor.to")},
}
