"""What every op does: describe its tensors, find or make the plan, allocate the outputs, and launch."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tilewright._calls import library_op
from tilewright._native import ffi, lib, text
from tilewright.errors import TilewrightError, UsageError
from tilewright.ops._descriptor import Descriptor
from tilewright.ops._stack import Fields, Stack, Tensor, stack_of

_PLANS_KEPT = 256
# Free L1 is rounded down to this, so that a small tensor more or less does not call for another plan.
_L1_STEP_BYTES = 8192


@dataclass(frozen=True)
class Keyed:
    """An option whose C value is not hashable, or does not compare by content. `key` stands for it."""

    key: Hashable
    value: Any = field(compare=False)


@dataclass(eq=False, repr=False)
class _Call:
    op: str
    stack: Stack
    device: Any
    inputs: Mapping[str, Tensor | None]
    options: Mapping[str, Hashable]
    outputs: Mapping[str, Tensor | None]
    memory_config: Any


class _Plan:
    def __init__(self, call: _Call, l1_free_bytes: int) -> None:
        stack = call.stack
        target = ffi.new("tw_target *", stack.target_fields(call.device) | {"l1_free_bytes": l1_free_bytes})
        made, error = ffi.new("tw_plan **"), ffi.new("tw_error *")
        fields = _argument_fields(call)
        status = getattr(lib, f"tw_op_{call.op}")(ffi.new(f"tw_{call.op}_args *", fields), target, made, error)
        if status != lib.TW_OK:
            refused = status in (lib.TW_ERROR_ARGUMENT, lib.TW_ERROR_DEVICE_FULL)
            raise (UsageError if refused else TilewrightError)(text(error.message))
        plan = ffi.gc(made[0], lib.tw_plan_destroy)
        specs = [lib.tw_plan_output(plan, i) for i in range(lib.tw_plan_output_count(plan))]
        self.descriptor = Descriptor(stack, plan)
        self._ttnn = stack.ttnn
        self._outputs = [
            (
                stack.ttnn.Shape(list(spec.shape[0 : spec.rank])),
                stack.dtypes.member(spec.dtype),
                stack.memory_config(spec.memory),
            )
            for spec in specs
        ]

    def allocate(self, index: int, device: Any) -> Tensor:
        shape, dtype, memory = self._outputs[index]
        return self._ttnn.allocate_tensor_on_device(shape, dtype, self._ttnn.TILE_LAYOUT, device, memory)


class _Plans(threading.local):
    """A plan is patched for each launch, so threads do not share one."""

    def __init__(self) -> None:
        self.by_key: OrderedDict[Hashable, _Plan] = OrderedDict()


_plans = _Plans()


def _argument_fields(call: _Call) -> Fields:
    """The result owns what its pointers point to."""

    def spec(name: str, tensor: Tensor | None) -> Any:
        return ffi.NULL if tensor is None else ffi.new("tw_tensor_spec *", call.stack.spec_fields(tensor, name))

    memory = ffi.NULL
    if call.memory_config is not None:
        memory = ffi.new("tw_memory_config *", call.stack.memory_fields(call.memory_config, "memory_config"))
    fields: Fields = {}

    def put(name: str, value: Any) -> None:
        array, is_element, _ = name.partition("[")
        fields[array] = [*fields.get(array, []), value] if is_element else value

    for name, tensor in call.inputs.items():
        put(name, spec(name, tensor))
    fields |= {name: value.value if isinstance(value, Keyed) else value for name, value in call.options.items()}
    for name, out in call.outputs.items():
        put(name, {"memory": memory, "existing": spec("out", out)})
    return fields


def _describe(call: _Call, name: str, tensor: Tensor | None) -> Hashable:
    if tensor is None:
        return None
    stack = stack_of(tensor, f"{call.op}: {name}")
    if not tensor.is_allocated():
        if stack.is_stand_in:
            tensor.require_allocated(f"{call.op}: {name}")
        raise UsageError(f"{call.op}: {name} is not allocated: its memory was deallocated")
    if stack is not call.stack or call.device is None or tensor.device() is not call.device:
        raise UsageError(f"{call.op}: {name} must be on a device, the same for all tensors")
    return tuple(tensor.shape), tensor.dtype, tensor.layout, tensor.memory_config()


def _find_plan(call: _Call) -> _Plan:
    inputs = tuple(_describe(call, name, tensor) for name, tensor in call.inputs.items())
    outputs = tuple(_describe(call, "out", tensor) for tensor in call.outputs.values())
    grid = call.device.compute_with_storage_grid_size()
    l1_free_bytes = call.stack.l1_free_bytes(call.device) // _L1_STEP_BYTES * _L1_STEP_BYTES
    target = grid.x, grid.y, call.device.dram_grid_size().x, l1_free_bytes
    key = call.op, call.stack, target, inputs, outputs, tuple(call.options.items()), call.memory_config
    plans = _plans.by_key
    plan = plans.get(key)
    if plan is None:
        plan = plans[key] = _Plan(call, l1_free_bytes)
        if len(plans) > _PLANS_KEPT:
            plans.popitem(last=False)
    plans.move_to_end(key)
    return plan


def _refuse_overlaps(call: _Call, in_place: Collection[str]) -> None:
    def place(tensor: Tensor) -> Hashable:
        return tensor.memory_config().buffer_type, tensor.buffer_address()

    given = [out for out in call.outputs.values() if out is not None]
    if not given:
        return
    taken = {place(t): name for name, t in call.inputs.items() if t is not None and name not in in_place}
    for out in given:
        if place(out) in taken:
            raise UsageError(f"{call.op}: out must not be the same tensor as {taken[place(out)]}")
        taken[place(out)] = "another out"


def launch(
    op: str,
    inputs: Mapping[str, Tensor | None],
    options: Mapping[str, Hashable],
    outputs: Sequence[str],
    *,
    memory_config: Any = None,
    out: Tensor | Sequence[Tensor | None] | None = None,
    in_place: Collection[str] = (),
) -> list[Tensor]:
    """Runs `tw_op_<op>` and returns its outputs.

    The names in `inputs`, `options` and `outputs` are fields of `tw_<op>_args`; inputs and outputs are in the plan's
    order, and "more[0]" is an element of an array. `out` is the first output, or a sequence of them. It may be one of
    the inputs named in `in_place`.
    """
    given = list(out) if isinstance(out, (tuple, list)) else [out]
    if len(given) > len(outputs):
        raise UsageError(f"{op}: out has {len(given)} tensors and the limit is {len(outputs)}")
    given += [None] * (len(outputs) - len(given))
    name, first = next(iter(inputs.items()))
    stack = stack_of(first, f"{op}: {name}")
    if memory_config is not None and not isinstance(memory_config, stack.ttnn.MemoryConfig):
        raise UsageError(f"{op}: memory_config is a {type(memory_config).__name__} and must be a ttnn.MemoryConfig")
    device = first.device() if first is not None and first.is_allocated() else None
    call = _Call(op, stack, device, inputs, options, dict(zip(outputs, given, strict=True)), memory_config)
    plan = _find_plan(call)
    _refuse_overlaps(call, in_place)
    results = [plan.allocate(i, device) if tensor is None else tensor for i, tensor in enumerate(given)]
    library_op.name, library_op.outputs = f"ops.{op}", len(results)
    try:
        plan.descriptor.launch([*inputs.values(), *results])
    finally:
        vars(library_op).clear()
    return results


def choice(op: str, argument: str, value: str, codes: Mapping[str, int]) -> int:
    """The C constant for an option that is given by name."""
    if not isinstance(value, str) or value not in codes:
        raise UsageError(f"{op}: {argument} is {value!r} and must be one of {', '.join(map(repr, codes))}")
    return codes[value]
