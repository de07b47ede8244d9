"""What ttnn's program cache would do to a launch.

It keeps the first program of each hash, and for a later one only copies in the arguments and the tensors' addresses.
Every launch here is built afresh, so one that the cache would spoil is an error.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from tilewright.ttnn._programs.descriptors import CBDescriptor, KernelConfig, KernelDescriptor, ProgramDescriptor


def _config_identity(config: KernelConfig) -> Hashable:
    fields = (getattr(config, name) for name in config.__slots__)
    return type(config).__name__, tuple(tuple(field) if isinstance(field, list) else field for field in fields)


def _kernel_identity(kernel: KernelDescriptor) -> Hashable:
    source = str(kernel.kernel_source), kernel.source_type, tuple(map(str, kernel.compiler_include_paths))
    constants = kernel.compile_time_args.tobytes(), repr(kernel.named_compile_time_args), repr(kernel.defines)
    return source, constants, kernel.core_ranges, _config_identity(kernel.config)


def _cb_identity(cb: CBDescriptor) -> Hashable:
    formats = tuple((each.buffer_index, each.data_format, each.page_size) for each in cb.format_descriptors)
    return cb.total_size, cb.core_ranges, formats, cb.has_buffer()


def _own_counts(kernel: KernelDescriptor) -> dict[tuple[int, int], int]:
    by_core = kernel.runtime_args.table.by_core
    return dict(zip(by_core, map(len, by_core.values()), strict=True))


class CachedProgram(NamedTuple):
    """All of a program that a later launch cannot change."""

    custom_hash: int | None
    parts: tuple[Hashable, ...]  # kernels, CBs, semaphores
    common_counts: tuple[int, ...]
    own_counts: tuple[dict[tuple[int, int], int], ...]

    @classmethod
    def of(cls, program: ProgramDescriptor) -> CachedProgram:
        kernels = program.kernels
        semaphores = tuple((each.id, each.core_ranges, each.initial_value) for each in program.semaphores)
        return cls(
            program.custom_program_hash,
            (tuple(map(_kernel_identity, kernels)), tuple(map(_cb_identity, program.cbs)), semaphores),
            tuple(len(kernel.common_runtime_args) for kernel in kernels),
            tuple(map(_own_counts, kernels)),
        )

    @property
    def key(self) -> Hashable:
        """ttnn's own hash covers how many cores have runtime arguments, but not how many each has."""
        if self.custom_hash is not None:
            return self.custom_hash
        return self.parts, self.common_counts, tuple(map(len, self.own_counts))

    def conflict_with(self, first: CachedProgram) -> tuple[str, str] | None:
        """A finding's message and help, if `first` has the same key and cannot stand in for this program."""
        for name, own, theirs in zip(("kernels", "CBs", "semaphores"), self.parts, first.parts, strict=True):
            if own != theirs:
                message = f"custom_program_hash {self.custom_hash} was first given to a program with other {name}"
                return f"{message}, which the card would run again", "give each program a hash of its own, or none"
        for kernel, (counts, earlier) in enumerate(zip(self.own_counts, first.own_counts, strict=True)):
            if self.common_counts[kernel] > first.common_counts[kernel]:
                return _too_many(kernel, "in common", self.common_counts[kernel], first.common_counts[kernel])
            if counts == earlier:
                continue
            for (x, y), count in counts.items():
                if count > earlier.get((x, y), 0):
                    return _too_many(kernel, f"on core ({x},{y})", count, earlier.get((x, y), 0))
        return None


def _too_many(kernel: int, where: str, count: int, room: int) -> tuple[str, str]:
    return (
        f"kernel {kernel} has {count} runtime arguments {where}, but the cached program has room for {room}",
        "pad the arguments to one length, or pass their count as a compile-time argument",
    )
