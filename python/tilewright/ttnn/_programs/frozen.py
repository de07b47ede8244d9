"""A `ProgramDescriptor` in two parts: what stays the same from launch to launch, and what does not."""

from __future__ import annotations

from array import array
from collections.abc import Hashable
from itertools import chain
from operator import attrgetter

from tilewright.errors import UsageError
from tilewright.ttnn._programs.descriptors import ComputeConfigDescriptor, KernelDescriptor, ProgramDescriptor

# Every launch hashes these, so they hold only what Python hashes in C.
_kernel_fields = attrgetter("_kernel_source", "source_type", "_core_ranges._key")
_movement_fields = attrgetter("__class__", "processor", "noc", "noc_mode")
_compute_fields = attrgetter(
    "math_fidelity", "_bfp8_pack_precise", "_dst_full_sync_en", "_fp32_dest_acc_en", "_math_approx_mode"
)
_format_fields = attrgetter("_buffer_index", "data_format", "_page_size")
_cb_fields = attrgetter("_total_size", "_core_ranges._key")
_semaphore_fields = attrgetter("_id", "core_type", "_core_ranges._key", "_initial_value")


def _kernel_identity(kernel: KernelDescriptor) -> Hashable:
    config = kernel._config
    computes = isinstance(config, ComputeConfigDescriptor)
    return (
        _kernel_fields(kernel),
        (_compute_fields(config), *config._unpack_to_dest_mode) if computes else _movement_fields(config),
        kernel._compile_time_args.tobytes(),
        tuple(kernel._named_compile_time_args),
        tuple(kernel._defines),
        tuple(map(str, kernel._compiler_include_paths)),
    )


class KernelArguments:
    """As C takes them: `cores` are pairs of bytes, and `own` has `counts` words for each."""

    __slots__ = ("common", "cores", "counts", "own")

    def __init__(self, kernel: KernelDescriptor) -> None:
        by_core = kernel._runtime_args.table.by_core
        try:
            self.cores = bytes(chain.from_iterable(by_core))
        except ValueError:
            raise UsageError("a kernel has runtime arguments for a core outside the grid") from None
        self.counts = array("I", map(len, by_core.values()))
        self.own = b"".join(by_core.values())
        self.common = array("I", kernel._common_runtime_args)


class FrozenProgram:
    """`parts` are the identities of its kernels, CBs and semaphores, with no argument and no tensor's address."""

    __slots__ = ("arguments", "custom_hash", "parts")

    def __init__(self, program: ProgramDescriptor) -> None:
        cbs = [
            (_cb_fields(cb), cb.tensor_address != 0, *map(_format_fields, cb._format_descriptors))
            for cb in program._cbs
        ]
        semaphores = map(_semaphore_fields, program._semaphores)
        self.parts: tuple[Hashable, ...] = tuple(map(_kernel_identity, program._kernels)), tuple(cbs), tuple(semaphores)
        self.arguments = list(map(KernelArguments, program._kernels))
        self.custom_hash = program.custom_program_hash
