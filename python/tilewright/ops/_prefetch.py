"""Room in L1 for a weight, which one launch fills and a later one reads."""

from __future__ import annotations

import copy
import numbers
from collections.abc import Hashable
from typing import Any

from tilewright._native import call, ffi, lib
from tilewright.errors import UsageError
from tilewright.ops import _launch
from tilewright.ops._stack import Tensor, stack_of


def _count(name: str, value: int | None) -> int:
    if value is None:
        return 0
    if not isinstance(value, numbers.Integral) or isinstance(value, bool) or value < 1:
        raise UsageError(f"Prefetch: {name} is {value!r} and must be None or an integer of at least 1")
    return min(int(value), 2**32 - 1)


class Prefetch:
    """Room in L1 for `weight`, or for its first `max_bytes` on each core.

    An op given it as `prefetch=` fills it, and `linear` takes it in place of the weight. Until it is filled, `linear`
    reads the weight itself. Any call gives the right result, and one with about `rows` rows at `fidelity` the best
    time.
    """

    def __init__(
        self, weight: Tensor, max_bytes: int | None = None, *, rows: int | None = None, fidelity: Any = None
    ) -> None:
        stack = stack_of(weight, "Prefetch: weight")
        device = weight.device() if weight.is_allocated() else None
        if device is None:
            raise UsageError("Prefetch: weight must be on a device")
        spec = ffi.new("tw_tensor_spec *", stack.spec_fields(weight, "weight"))
        phases = 0 if fidelity is None else stack.fidelities.code(fidelity, "Prefetch: fidelity")
        args = ffi.new("tw_prefetch_args *", [spec, _count("max_bytes", max_bytes), _count("rows", rows), phases])
        target = ffi.new("tw_target *", stack.target_fields(device) | {"l1_free_bytes": stack.l1_free_bytes(device)})
        self._layout = ffi.new("tw_prefetch *")
        call(lib.tw_prefetch_layout, args, target, self._layout)
        room, split = self._layout.room, ffi.addressof(self._layout, "split")
        self._split = _launch.Keyed(bytes(ffi.buffer(split)), split)
        self.weight = weight
        self._holder: list[object] = [None]  # shared by all that use the room
        self._token = object()
        # The real ttnn cannot tell that a weight has changed without reading it back.
        self._digest = stack.ttnn._digest.Digest() if stack.is_stand_in else None
        self.room: Tensor = stack.ttnn.allocate_tensor_on_device(
            stack.ttnn.Shape(list(room.shape[0 : room.rank])),
            weight.dtype,
            stack.ttnn.TILE_LAYOUT,
            device,
            stack.memory_config(room.memory),
        )

    @property
    def filled(self) -> bool:
        """Whether the room holds this weight. Clear it after writing to the weight."""
        return self._holder[0] is self._token

    @filled.setter
    def filled(self, value: bool) -> None:
        if value or self.filled:
            self._holder[0] = self._token if value else None
        if value and self._digest:
            self._digest.take(self.weight)

    def for_weight(self, weight: Tensor) -> Prefetch:
        """A Prefetch of another weight of the same shape and type, in the same room. Filling one empties the other."""
        stack_of(weight, "Prefetch: weight")
        if (tuple(weight.shape), weight.dtype) != (tuple(self.weight.shape), self.weight.dtype):
            raise UsageError(f"Prefetch: weight must be {list(self.weight.shape)} of {self.weight.dtype} to share")
        other = copy.copy(self)
        other.weight, other._token = weight, object()
        return other


Arguments = tuple[dict[str, Any], dict[str, Hashable]]


def weight_arguments(weight: Tensor | Prefetch) -> Arguments:
    """The inputs and options of an op that multiplies by `weight`."""
    if not isinstance(weight, Prefetch):
        return {"weight": weight, "room": None}, {}
    if not weight.filled:
        return weight_arguments(weight.weight)
    if weight._digest:
        advice = "fill it again, or set its `filled` to False"
        weight._digest.verify(weight.weight, f"Prefetch: the room does not hold what the weight now holds; {advice}")
    return {"weight": weight.weight, "room": weight.room}, {"split": weight._split}


def fill_arguments(op: str, prefetch: Prefetch | None) -> Arguments:
    """The inputs and options of an op that fills `prefetch`. It sets `filled` after its launch."""
    if prefetch is None:
        return {"prefetch_weight": None, "prefetch_room": None}, {}
    if not isinstance(prefetch, Prefetch):
        raise UsageError(f"{op}: prefetch is a {type(prefetch).__name__} and must be a Prefetch")
    return {"prefetch_weight": prefetch.weight, "prefetch_room": prefetch.room}, {"prefetch_split": prefetch._split}
