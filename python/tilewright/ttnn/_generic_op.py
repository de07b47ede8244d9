"""Launching a program."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping, Sequence

from tilewright.errors import UsageError
from tilewright.ttnn._descriptors import KernelDescriptor, ProgramDescriptor
from tilewright.ttnn._device import MeshDevice
from tilewright.ttnn._mesh import MeshCoordinateRange
from tilewright.ttnn._native_program import NativeProgram
from tilewright.ttnn._tensor import Tensor, check_type, enqueue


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
        check_type(tensor, "generic_op").require_allocated(f"tensor {index} of generic_op")
        device = tensor.device()
        if device is None or device is not tensors[0].device():
            raise UsageError(f"generic_op needs tensors that are allocated on one device, and tensor {index} is not")
    assert device is not None
    return device


def _build_inputs(kernel: KernelDescriptor) -> tuple[object, ...]:
    arguments = kernel.compile_time_args, kernel.named_compile_time_args, kernel.defines
    return kernel.kernel_source, kernel.core_ranges, repr(kernel.config), *arguments


def _as_cached(device: MeshDevice, program: ProgramDescriptor) -> ProgramDescriptor:
    """The card runs the first program that had this custom hash, with the arguments and tensors of the new one."""
    key = program.custom_program_hash
    if key is None or not device.caches_programs:
        return program
    if key not in device.programs_by_custom_hash:
        device.programs_by_custom_hash[key] = program.__copy__()
    first: ProgramDescriptor = device.programs_by_custom_hash[key]
    if [*map(_build_inputs, first.kernels)] != [*map(_build_inputs, program.kernels)]:
        message = f"custom_program_hash {key} was first given to other kernels; as on the card, those are what runs"
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    for kept, kernel in zip(first.kernels, program.kernels, strict=False):
        kept.runtime_args, kept.common_runtime_args = kernel.runtime_args, kernel.common_runtime_args
    for kept, cb in zip(first.cbs, program.cbs, strict=False):
        kept.tensor_address, kept.address_offset = cb.tensor_address, cb.address_offset
    return first


def generic_op(io_tensors: Sequence[Tensor], program_descriptor: ProgramDescriptor | MeshProgramDescriptor) -> Tensor:
    """Runs the program and returns the last tensor."""
    device = _device_of(io_tensors)
    if isinstance(program_descriptor, MeshProgramDescriptor):
        programs = [program for _, program in program_descriptor]
    elif isinstance(program_descriptor, ProgramDescriptor):
        programs = [program_descriptor]
    else:
        raise TypeError(f"generic_op takes a ProgramDescriptor, not a {type(program_descriptor).__name__}")
    natives = []
    for program in programs:
        natives.append(NativeProgram(_as_cached(device, program)))

    def launch(*_: Tensor) -> None:
        for native in natives:
            device.launch(native.pointer)

    enqueue(device, launch, *io_tensors)
    return io_tensors[-1]
