"""The call that made a launch, whichever ttnn it went to. None is described until a report or summary wants it."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tilewright._native import lib

OWN_OP = "ttnn.generic_op"


def is_stock(op: str) -> bool:
    """An op that has no name counts as the user's own."""
    return op not in ("", OWN_OP)


class Operand(NamedTuple):
    """A `tw_operand`."""

    rank: int
    shape: tuple[int, ...]
    padded_shape: tuple[int, ...]
    names: tuple[str, ...]  # of its type, layout, buffer and memory layout


@dataclass
class Call:
    """`name` is empty for a plain `generic_op`, which goes by its kernels."""

    name: str = ""
    inputs: list[Operand] = field(default_factory=list)
    outputs: list[Operand] = field(default_factory=list)
    attributes: str = ""


class _LibraryOp(threading.local):
    """The one that this thread is launching."""

    name = ""
    outputs = 1


library_op = _LibraryOp()
are_wanted = False


def _operand(tensor: Any) -> Operand:
    memory, shape = tensor.memory_config(), tuple(tensor.shape)[-lib.TW_MAX_RANK :]
    padded = tuple(tensor.padded_shape)
    members = tensor.dtype, tensor.layout, memory.buffer_type, memory.memory_layout
    return Operand(len(shape), shape, padded[len(padded) - len(shape) :], tuple(member.name for member in members))


def operands_of(tensors: Iterable[Any]) -> list[Operand]:
    return [*map(_operand, tensors)]


def generic_call(tensors: Sequence[Any]) -> Call | None:
    if not are_wanted:
        return None
    operands, outputs = operands_of(tensors), library_op.outputs
    return Call(library_op.name, operands[:-outputs], operands[-outputs:])
