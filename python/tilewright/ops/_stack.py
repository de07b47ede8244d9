"""Translates between the C API's plain values and the objects of a `ttnn`: the stand-in, or the real one."""

from __future__ import annotations

import functools
import sys
from typing import Any

from tilewright._native import lib
from tilewright.errors import UsageError

Tensor = Any
Fields = dict[str, Any]

_DTYPES = ("float32", "bfloat16", "bfloat8_b", "bfloat4_b", "int32", "uint16", "uint32", "uint8")
_MEMORY_LAYOUTS = ("INTERLEAVED", "HEIGHT_SHARDED", "WIDTH_SHARDED", "BLOCK_SHARDED")
_FIDELITIES = ("LoFi", "HiFi2", "HiFi3", "HiFi4")


class Codes:
    """The members of one of ttnn's enums, beside the C constants of the same names."""

    def __init__(self, owner: Any, names: tuple[str, ...]) -> None:
        self._names = names
        self._members = {getattr(lib, f"TW_{name.upper()}"): getattr(owner, name) for name in names}

    def member(self, code: int) -> Any:
        return self._members[code]

    def code(self, member: Any, argument: str) -> int:
        for code, known in self._members.items():
            if known == member:
                return int(code)
        raise UsageError(f"{argument} is {member!r} and must be one of ttnn's {', '.join(self._names)}")


class Stack:
    """One `ttnn` module. The `*_fields` methods give initialisers for C structs."""

    def __init__(self, ttnn: Any) -> None:
        self.ttnn = ttnn
        self.is_stand_in: bool = ttnn.__name__ == "tilewright.ttnn"
        self.dtypes = Codes(ttnn, _DTYPES)
        self.fidelities = Codes(ttnn.MathFidelity, _FIDELITIES)
        self._buffers = Codes(ttnn.BufferType, ("DRAM", "L1"))
        self._memory_layouts = Codes(ttnn.TensorMemoryLayout, _MEMORY_LAYOUTS)

    def spec_fields(self, tensor: Tensor, argument: str) -> Fields:
        shape = list(tensor.shape)
        if len(shape) > lib.TW_MAX_RANK:
            raise UsageError(f"{argument} has {len(shape)} dimensions and the limit is {lib.TW_MAX_RANK}")
        return {
            "rank": len(shape),
            "shape": shape,
            "dtype": self.dtypes.code(tensor.dtype, f"the type of {argument}"),
            "layout": lib.TW_TILE_LAYOUT if tensor.layout == self.ttnn.TILE_LAYOUT else lib.TW_ROW_MAJOR_LAYOUT,
            "memory": self.memory_fields(tensor.memory_config(), argument),
        }

    def memory_fields(self, memory: Any, argument: str) -> Fields:
        if not isinstance(memory, self.ttnn.MemoryConfig):
            raise UsageError(f"{argument} is a {type(memory).__name__} and must be a ttnn.MemoryConfig")
        fields: Fields = {
            "buffer": self._buffers.code(memory.buffer_type, f"the buffer type of {argument}"),
            "layout": self._memory_layouts.code(memory.memory_layout, f"the memory layout of {argument}"),
        }
        if fields["layout"] != lib.TW_INTERLEAVED:
            shard = memory.shard_spec
            if shard is None:
                raise UsageError(f"{argument} is sharded and must have a shard spec")
            fields["shard_height"], fields["shard_width"] = shard.shape
            fields["shards_by_columns"] = shard.orientation == self.ttnn.ShardOrientation.COL_MAJOR
            fields["shard_grid"] = core_set_fields(shard.grid)
        return fields

    def target_fields(self, device: Any) -> Fields:
        grid, locate = device.compute_with_storage_grid_size(), device.worker_core_from_logical_core
        return {
            "grid_x": grid.x,
            "grid_y": grid.y,
            "noc_x": [locate(self.ttnn.CoreCoord(x, 0)).x for x in range(grid.x)],
            "noc_y": [locate(self.ttnn.CoreCoord(0, y)).y for y in range(grid.y)],
            "dram_banks": device.dram_grid_size().x,
        }

    def l1_free_bytes(self, device: Any) -> int:
        """Below the lowest tensor. A hole between tensors is of no use to CBs."""
        blocks = self.ttnn.get_memory_view(device, self.ttnn.BufferType.L1).block_table
        lowest = min(blocks, key=lambda block: int(block["address"]))
        return int(lowest["size"]) if lowest["allocated"] == "no" else 0

    def core_range_set(self, cores: Any) -> Any:
        ttnn = self.ttnn
        return ttnn.CoreRangeSet(
            [
                ttnn.CoreRange(ttnn.CoreCoord(part.start.x, part.start.y), ttnn.CoreCoord(part.end.x, part.end.y))
                for part in cores.ranges[0 : cores.count]
            ]
        )

    def memory_config(self, memory: Any) -> Any:
        placement = self._memory_layouts.member(memory.layout), self._buffers.member(memory.buffer)
        if memory.layout == lib.TW_INTERLEAVED:
            return self.ttnn.MemoryConfig(*placement)
        orientations = self.ttnn.ShardOrientation
        shard = self.ttnn.ShardSpec(
            self.core_range_set(memory.shard_grid),
            [memory.shard_height, memory.shard_width],
            orientations.COL_MAJOR if memory.shards_by_columns else orientations.ROW_MAJOR,
        )
        return self.ttnn.MemoryConfig(*placement, shard)


def core_set_fields(cores: Any) -> tuple[Any, ...]:
    """A hashable initialiser of a `tw_core_set`, from a `CoreRangeSet`."""
    ranges = tuple(((part.start.x, part.start.y), (part.end.x, part.end.y)) for part in cores.ranges())
    if len(ranges) > lib.TW_MAX_CORES or any(max(end) > 255 for _, end in ranges):
        raise UsageError(f"the cores {cores} do not lie on the chip")
    return len(ranges), ranges


@functools.cache
def _stack_of_class(kind: type) -> Stack | None:
    package, found, _ = kind.__module__.partition("ttnn")
    ttnn = sys.modules.get(package + found)
    return Stack(ttnn) if found and ttnn is not None and issubclass(kind, ttnn.Tensor) else None


def stack_of(tensor: Tensor, argument: str) -> Stack:
    """The `ttnn` that a tensor belongs to."""
    kind: type = type(tensor)
    stack = _stack_of_class(kind)
    if stack is None:
        raise UsageError(f"{argument} is a {kind.__name__} and must be a ttnn tensor")
    return stack
