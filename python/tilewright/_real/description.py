"""An op and its tensors, as the chip cannot see them: nothing on a device says what a tensor is."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from tilewright import _calls
from tilewright._calls import OWN_OP, Call, operands_of
from tilewright._native import ffi, lib
from tilewright._real import simulator
from tilewright._real.simulator import Op
from tilewright.ops._stack import Fields, stack_of


def _device_tensors(values: Iterable[Any]) -> Iterator[Any]:
    ttnn = sys.modules["ttnn"]
    for value in values:
        if isinstance(value, (list, tuple)):
            yield from _device_tensors(item for item in value if isinstance(item, ttnn.Tensor))
        elif isinstance(value, ttnn.Tensor) and value.is_allocated() and ttnn.is_tensor_storage_on_device(value):
            yield value


def uses_device(arguments: Sequence[Any]) -> bool:
    devices = (value for value in arguments if isinstance(value, sys.modules["ttnn"].MeshDevice))
    return bool([*devices, *_device_tensors(arguments)])


def _spec(tensor: Any) -> Any:
    """NULL for what a `tw_tensor_spec` cannot say, such as small tiles or sharding in many dimensions."""
    if tuple(tensor.tile.tile_shape) != (lib.TW_TILE, lib.TW_TILE):
        return ffi.NULL
    try:
        return ffi.new("tw_tensor_spec *", stack_of(tensor, "tensor").spec_fields(tensor, "tensor"))
    except ValueError:
        return ffi.NULL


def _tensors(device: Any, arguments: Iterable[Any], with_others: bool) -> list[Fields]:
    ttnn = sys.modules["ttnn"]
    in_l1 = ttnn.BufferType.L1, ttnn.BufferType.L1_SMALL

    def place(buffer_type: Any, address: int) -> tuple[int, int]:
        return lib.TW_L1 if buffer_type in in_l1 else lib.TW_DRAM, address

    sizes = {place(it.buffer_type, it.address): it.max_size_per_bank for it in ttnn._ttnn.reports.get_buffers(device)}
    known: dict[tuple[int, int], Fields] = {key: {} for key in sizes} if with_others else {}
    for index, tensor in enumerate(_device_tensors(arguments)):
        if tensor.is_per_core_allocated():
            continue
        key = place(tensor.memory_config().buffer_type, tensor.buffer_address())
        if key in sizes and not known.get(key):
            name = ffi.new("char[]", f"tensor {index}".encode())
            known[key] = {"name": name, "id": tensor.buffer_unique_id(), "spec": _spec(tensor)}
    return [{"buffer": key[0], "address": key[1], "bank_bytes": sizes[key]} | more for key, more in known.items()]


def _call(name: str, arguments: Iterable[Any], program_config: object) -> Call | None:
    tensors = [*_device_tensors(arguments)]
    if name == OWN_OP:
        return _calls.generic_call(tensors)
    return Call(name, operands_of(tensors), attributes=f"program_config={program_config!r}" if program_config else "")


def describe(name: str, device: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Op:
    """A stock op allocates as it goes, so only its arguments can be listed."""
    arguments = (*args, *kwargs.values())
    if simulator.options().checks == lib.TW_CHECKS_OFF:
        op = Op(name)
    else:
        op = Op(name, _tensors(device, arguments, name == OWN_OP), name == OWN_OP)
    op.call = _call(name, arguments, kwargs.get("program_config")) if _calls.are_wanted else None
    return op


def describe_result(op: Op, result: Any) -> None:
    if op.call and op.name != OWN_OP:
        op.call.outputs = operands_of(_device_tensors([result]))
