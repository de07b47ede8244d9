"""What ttnn's program cache would do to a launch.

It keeps the first program of each hash, and for a later one only copies in the arguments and the tensors' addresses.
Every launch here runs as it is described, so one that the cache would spoil is an error.
"""

from __future__ import annotations

from collections.abc import Hashable

from tilewright.ttnn._programs.frozen import FrozenProgram, KernelArguments


def cache_key(program: FrozenProgram) -> Hashable:
    """ttnn's own hash covers how many cores have runtime arguments, but not how many each has."""
    if program.custom_hash is not None:
        return program.custom_hash
    return program.parts, *[(len(kernel.common), len(kernel.counts)) for kernel in program.arguments]


def _counts_by_core(kernel: KernelArguments) -> dict[tuple[int, int], int]:
    return dict(zip(zip(kernel.cores[::2], kernel.cores[1::2], strict=True), kernel.counts, strict=True))


def find_conflict(program: FrozenProgram, first: FrozenProgram) -> tuple[str, str] | None:
    """A finding's message and help, if `first` has the same key and cannot stand in for the program."""
    for name, own, theirs in zip(("kernels", "CBs", "semaphores"), program.parts, first.parts, strict=True):
        if program.custom_hash is not None and own != theirs:
            message = f"custom_program_hash {program.custom_hash} was first given to a program with other {name}"
            return f"{message}, which the card would run again", "give each program a hash of its own, or none"
    for index, (kernel, earlier) in enumerate(zip(program.arguments, first.arguments, strict=True)):
        if len(kernel.common) > len(earlier.common):
            return _too_many(index, "in common", len(kernel.common), len(earlier.common))
        if kernel.cores == earlier.cores and kernel.counts == earlier.counts:
            continue
        room = _counts_by_core(earlier)
        for (x, y), count in _counts_by_core(kernel).items():
            if count > room.get((x, y), 0):
                return _too_many(index, f"on core ({x},{y})", count, room.get((x, y), 0))
    return None


def _too_many(kernel: int, where: str, count: int, room: int) -> tuple[str, str]:
    return (
        f"kernel {kernel} has {count} runtime arguments {where}, but the cached program has room for {room}",
        "pad the arguments to one length, or pass their count as a compile-time argument",
    )
