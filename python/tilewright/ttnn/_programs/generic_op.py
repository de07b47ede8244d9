"""Launching a program."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from tilewright._calls import generic_call
from tilewright.errors import UsageError
from tilewright.ttnn._device import MeshDevice
from tilewright.ttnn._mesh import MeshCoordinateRange
from tilewright.ttnn._programs.descriptors import ProgramDescriptor
from tilewright.ttnn._programs.frozen import FrozenProgram
from tilewright.ttnn._programs.native_program import NativeProgram
from tilewright.ttnn._programs.program_cache import cache_key, find_conflict
from tilewright.ttnn._tensors.tensor import Tensor, check_type, enqueue


class MeshProgramDescriptor:
    def __init__(self, mesh_programs: Mapping[MeshCoordinateRange, ProgramDescriptor] | None = None) -> None:
        self._programs: dict[tuple[object, ...], tuple[MeshCoordinateRange, ProgramDescriptor]] = {}
        for devices, program in (mesh_programs or {}).items():
            self[devices] = program

    def __setitem__(self, devices: MeshCoordinateRange, program: ProgramDescriptor) -> None:
        if any(any(coordinate) for coordinate in devices):
            raise UsageError("the mesh has one device, at coordinate (0, 0)")
        self._programs[tuple(devices)] = devices, program.__copy__()

    def __getitem__(self, devices: MeshCoordinateRange) -> ProgramDescriptor:
        return self._programs[tuple(devices)][1]

    def __iter__(self) -> Iterator[tuple[MeshCoordinateRange, ProgramDescriptor]]:
        return iter(self._programs.values())


def _device_of(tensors: Sequence[Tensor]) -> MeshDevice:
    if len(tensors) < 2:
        raise UsageError(f"generic_op needs at least an input and an output tensor, and got {len(tensors)}")
    for index, tensor in enumerate(tensors):
        if not (isinstance(tensor, Tensor) and tensor.buffer.is_allocated):
            check_type(tensor, "generic_op").require_allocated(f"tensor {index} of generic_op")
        device = tensor.buffer.device
        if device is None or device is not tensors[0].buffer.device:
            raise UsageError(f"generic_op needs tensors that are allocated on one device, and tensor {index} is not")
    assert device is not None
    return device


def generic_op(io_tensors: Sequence[Tensor], program_descriptor: ProgramDescriptor | MeshProgramDescriptor) -> Tensor:
    """Runs the program and returns the last tensor."""
    device = _device_of(io_tensors)
    if isinstance(program_descriptor, MeshProgramDescriptor):
        programs = [program for _, program in program_descriptor]
    elif isinstance(program_descriptor, ProgramDescriptor):
        programs = [program_descriptor]
    else:
        raise TypeError(f"generic_op takes a ProgramDescriptor, not a {type(program_descriptor).__name__}")
    frozen = list(map(FrozenProgram, programs))
    natives = list(map(NativeProgram, programs, frozen))
    new_entries = []
    for program in frozen if device.caches_programs else ():
        key = cache_key(program)
        first = device.cached_programs.get(key)
        if not first:
            new_entries.append((key, program))
        elif conflict := find_conflict(program, first):
            device.refuse_cached(*conflict)

    made_by = generic_call(io_tensors)

    def launch(*_: Tensor) -> None:
        for native in natives:
            device.launch(native.pointer, made_by)

    enqueue(device, launch, *io_tensors)
    for key, program in new_entries:
        device.cached_programs.setdefault(key, program)
    return io_tensors[-1]
