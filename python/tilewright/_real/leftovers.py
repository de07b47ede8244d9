"""Buffers that a script still holds after it has closed their device.

Freeing one reads the runtime that made it, and crashes if that has been stopped since. ttnn has no list of them.
"""

from __future__ import annotations

import ctypes
import gc
import sys
import traceback
from collections.abc import Iterator
from typing import Any


def _untracked_objects() -> Iterator[Any]:
    """ttnn's objects are among those that the collector does not track, and that only others lead to."""
    frames = (frame for top in sys._current_frames().values() for frame, _ in traceback.walk_stack(top))
    holders = [*gc.get_objects(), *(frame.f_locals for frame in frames)]
    while holders:
        holders = [each for each in gc.get_referents(*holders) if not gc.is_tracked(each)]
        yield from holders


def release() -> None:
    """Before the runtime stops: frees the tensors, and keeps for ever the buffers that have no call to free them."""
    ttnn = sys.modules["ttnn"]
    bindings = ttnn._ttnn
    kept = bindings.global_semaphore.global_semaphore, bindings.global_circular_buffer.global_circular_buffer
    for each in _untracked_objects():
        if type(each) is ttnn.Tensor and ttnn.is_tensor_storage_on_device(each):
            each.deallocate(True)
        elif type(each) in kept:
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(each))
