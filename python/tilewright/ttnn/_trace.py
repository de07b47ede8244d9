"""Traces. As on the card, a capture runs nothing, and a replay uses the addresses that the capture saw.

So a trace records allocations and frees beside its launches, and plays them again: the tensors that lived only within
the capture are back for a while, and the checker knows them.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Sequence

from tilewright.errors import DeviceFullError, UsageError
from tilewright.ttnn._device import MeshDevice
from tilewright.ttnn._tensors.buffer import Buffer
from tilewright.ttnn._tensors.tensor import Tensor


class Trace:
    def __init__(self, device: MeshDevice) -> None:
        self._device = device
        self._steps: list[Callable[[], None]] = []
        self._own: list[Buffer] = []
        self._inputs: set[Buffer] = set()
        self._freed_inputs: dict[Buffer, range] = {}

    def record_allocation(self, buffer: Buffer) -> None:
        """An input that the capture freed keeps its contents, as on the card, until its addresses are taken."""
        taken = buffer.addresses
        for freed, left in self._freed_inputs.items():
            if freed.is_in_l1 == buffer.is_in_l1 and left.start < taken.stop and taken.start < left.stop:
                self._steps.append(freed.free)
        self._own.append(buffer)
        self._steps.append(functools.partial(self._bring_back, buffer))

    def _bring_back(self, buffer: Buffer) -> None:
        with contextlib.suppress(DeviceFullError):
            buffer.allocate()
        if not buffer.is_allocated:
            self._refuse(
                buffer,
                "a tensor allocated since the capture lies there; the card would overwrite it",
                "allocate that tensor before the capture, or free it before the replay",
            )

    def _refuse(self, buffer: Buffer, fault: str, advice: str) -> None:
        use = f"the trace uses address {buffer.address:#x} for a tensor of {list(buffer.spec.dims)}"
        self._device.refuse_replay(f"{use}, and {fault}", advice)

    def record_free(self, buffer: Buffer) -> None:
        if buffer in self._own:
            self._steps.append(buffer.free)
        elif buffer in self._inputs and buffer.is_allocated:
            self._freed_inputs[buffer] = buffer.addresses

    def record_step(self, step: Callable[..., None], tensors: Sequence[Tensor]) -> None:
        self._inputs.update(tensor.buffer for tensor in tensors if tensor.device() and tensor.buffer not in self._own)
        borrowed = [tensor.borrowed() if tensor.device() else tensor for tensor in tensors]
        self._steps.append(functools.partial(step, *borrowed))

    def _successors(self) -> dict[Buffer, Buffer]:
        """For each input that has been freed, the tensor that now has its place: scripts refill an input that way."""
        others = self._device.buffers.difference(self._own)
        places = {(buffer.address, buffer.spec): buffer for buffer in others if buffer.is_allocated}
        freed = sorted((buffer for buffer in self._inputs if not buffer.is_allocated), key=lambda it: it.address)
        for gone in freed:
            if (gone.address, gone.spec) not in places:
                self._refuse(
                    gone, "that tensor has been freed", "keep every tensor of a trace allocated until it is released"
                )
        return {gone: places[gone.address, gone.spec] for gone in freed}

    def replay(self) -> None:
        successors = self._successors()
        results = [buffer for buffer in self._own if buffer.is_allocated]
        for buffer in results:
            buffer.free()
        try:
            for gone, successor in successors.items():
                gone.take_over(successor)
            for step in self._steps:
                step()
        finally:
            self._restore(successors, results)

    def _restore(self, successors: dict[Buffer, Buffer], results: list[Buffer]) -> None:
        """Leaves allocated what was so before the replay, even if that failed halfway."""
        for gone, successor in successors.items():
            if gone.is_allocated:
                successor.take_over(gone)
        for buffer in {*self._own, *successors}.difference(results):
            buffer.free()
        for buffer in (*results, *successors.values()):
            if not buffer.is_allocated:
                # An input that the trace frees may lie under one of its results; it is then deallocated.
                with contextlib.suppress(DeviceFullError):
                    buffer.allocate()
                    buffer.adopt_contents()


def _known(device: MeshDevice, trace_id: Trace) -> Trace:
    if trace_id not in device.traces:
        raise UsageError("the device has no such trace: it was released, or its capture has not ended")
    return trace_id


def begin_trace_capture(mesh_device: MeshDevice, *, cq_id: int | None = None) -> Trace:
    if mesh_device.capturing:
        raise UsageError("a trace is already being captured")
    mesh_device.capturing = Trace(mesh_device)
    return mesh_device.capturing


def end_trace_capture(mesh_device: MeshDevice, trace_id: Trace, *, cq_id: int | None = None) -> None:
    if mesh_device.capturing is not trace_id:
        raise UsageError("that trace is not being captured")
    mesh_device.capturing = None
    mesh_device.traces.append(trace_id)


def execute_trace(mesh_device: MeshDevice, trace_id: Trace, *, cq_id: int | None = None, blocking: bool = True) -> None:
    if mesh_device.capturing:
        raise UsageError("a trace cannot run while another is being captured")
    with mesh_device.lock:
        _known(mesh_device, trace_id).replay()


def release_trace(mesh_device: MeshDevice, trace_id: Trace) -> None:
    mesh_device.traces.remove(_known(mesh_device, trace_id))
