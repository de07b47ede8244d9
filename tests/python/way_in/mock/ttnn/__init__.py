"""A mock of the real ttnn, with the names that Tilewright wraps. It runs nothing, and notes what it was opened with."""

import os
from types import SimpleNamespace

from ttnn import decorators

imported_with = dict(os.environ)


class Tensor:
    def reshape(self, shape):
        pass

    def to(self, layout):
        pass


class MeshDevice:
    def __init__(self, arguments):
        self.arguments, self.variables = arguments, dict(os.environ)

    def compute_with_storage_grid_size(self):
        return SimpleNamespace(x=11, y=10)

    def clear_program_cache(self):
        pass


def open_device(**arguments):
    if os.environ.get("MOCK_LACKS_COMPILER"):
        raise RuntimeError("TT_THROW @ build.cpp:1\ninfo:\nsfpi not found at /one or /other\nbacktrace:\n --- main")
    return MeshDevice(arguments)


def _function(result=None):
    return lambda *args, **kwargs: result


open_mesh_device, close_device, begin_trace_capture = (
    lambda **arguments: MeshDevice(arguments),
    _function(),
    _function(0),
)
_others = "CreateDevice", "CreateDevices", "CloseDevice", "CloseDevices", "synchronize_device"
_traces = "end_trace_capture", "execute_trace", "release_trace"
_ttnn = SimpleNamespace(
    __file__=None,  # the process itself, which cannot restart tt-metal
    device=SimpleNamespace(open_device=open_device, close_device=close_device, **{it: _function() for it in _others}),
    multi_device=SimpleNamespace(open_mesh_device=open_mesh_device, close_mesh_device=_function()),
    operations=SimpleNamespace(
        trace=SimpleNamespace(begin_trace_capture=begin_trace_capture, **{it: _function() for it in _traces})
    ),
    get_device_operation_id=_function(0),
)
__all__ = ["decorators"]
