"""Every op of the real ttnn returns only once its launches have run, and raises what they found."""

from __future__ import annotations

import functools
import re
import threading
from collections.abc import Callable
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


def _operation(original: Callable[..., Any], fixed_name: str | None = None) -> Callable[..., Any]:
    """`original` is a method of a registered op, which knows its name, or of a tensor."""

    @functools.wraps(original)
    def call(*args: Any, **kwargs: Any) -> Any:
        name, bound = fixed_name or args[0].python_fully_qualified_name, functools.partial(original, *args, **kwargs)
        if _thread.op and (name != OWN_OP or _thread.op.name == OWN_OP):
            return bound()
        with simulator.lock:
            state = devices.current
            if state and state.is_inherited and not uses_device([*args, *kwargs.values()]):
                return bound()
            return _launch(state, describe(name, state.device, args, kwargs), bound) if state else bound()

    return call


WRAPPERS: dict[str, Callable[[Any], Any]] = {
    "decorators.FastOperation.__call__": _operation,
    "decorators.Operation.__call__": _operation,
    # These launch kernels too, although ttnn does not register them as ops.
    "Tensor.reshape": functools.partial(_operation, fixed_name="ttnn.Tensor.reshape"),
    "Tensor.to": functools.partial(_operation, fixed_name="ttnn.Tensor.to"),
}
