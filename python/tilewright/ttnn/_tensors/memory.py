"""Where a tensor lies: its kind of memory, and how it is sharded. All are immutable."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any

from tilewright._native import lib
from tilewright.errors import NotModelledError, UsageError
from tilewright.ttnn._cores import CoreGrid, CoreRange, CoreRangeSet, native_cores
from tilewright.ttnn._enums import BufferType, ShardOrientation, ShardStrategy, TensorMemoryLayout
from tilewright.ttnn._tensors.value import Value, field


class ShardSpec(Value):
    __slots__ = ()
    grid: CoreRangeSet = field(0)
    orientation: ShardOrientation = field(2)

    def __init__(self, grid: CoreRangeSet, shard_shape: Sequence[int], shard_orientation: ShardOrientation) -> None:
        height, width = map(operator.index, shard_shape)
        self._fields = grid, (height, width), ShardOrientation(shard_orientation)

    @property
    def shape(self) -> list[int]:
        return list(self._fields[1])

    def num_cores(self) -> int:
        return self.grid.num_cores()

    def __repr__(self) -> str:
        return f"ShardSpec(grid={self.grid}, shape={self.shape}, orientation={self.orientation})"


class MemoryConfig(Value):
    __slots__ = ()
    memory_layout: TensorMemoryLayout = field(0)
    buffer_type: BufferType = field(1)
    shard_spec: ShardSpec | None = field(2)

    def __init__(
        self,
        memory_layout: TensorMemoryLayout = TensorMemoryLayout.INTERLEAVED,
        buffer_type: BufferType = BufferType.DRAM,
        shard_spec: ShardSpec | None = None,
    ) -> None:
        self._fields = memory_layout, buffer_type, shard_spec

    def __repr__(self) -> str:
        return "MemoryConfig(memory_layout={}, buffer_type={}, shard_spec={})".format(*self._fields)

    def is_sharded(self) -> bool:
        return self.memory_layout is not TensorMemoryLayout.INTERLEAVED

    @property
    def interleaved(self) -> bool:
        return not self.is_sharded()

    @property
    def nd_shard_spec(self) -> None:
        return None


DRAM_MEMORY_CONFIG = MemoryConfig()
L1_MEMORY_CONFIG = MemoryConfig(buffer_type=BufferType.L1)
L1_HEIGHT_SHARDED_MEMORY_CONFIG = MemoryConfig(TensorMemoryLayout.HEIGHT_SHARDED, BufferType.L1)
L1_WIDTH_SHARDED_MEMORY_CONFIG = MemoryConfig(TensorMemoryLayout.WIDTH_SHARDED, BufferType.L1)
L1_BLOCK_SHARDED_MEMORY_CONFIG = MemoryConfig(TensorMemoryLayout.BLOCK_SHARDED, BufferType.L1)


def native_buffer(buffer_type: BufferType) -> int:
    if buffer_type not in (BufferType.DRAM, BufferType.L1):
        raise NotModelledError(f"{buffer_type} is not modelled by Tilewright")
    return int(getattr(lib, f"TW_{buffer_type.name}"))


def native_memory(memory: MemoryConfig) -> dict[str, Any]:
    """The fields of a `tw_memory_config`."""
    fields = {"buffer": native_buffer(memory.buffer_type), "layout": getattr(lib, f"TW_{memory.memory_layout.name}")}
    if not memory.is_sharded():
        return fields
    shards = memory.shard_spec
    if shards is None:
        raise UsageError(f"a memory config that is {memory.memory_layout.name} needs a ShardSpec")
    return fields | {
        "shard_height": shards.shape[0],
        "shard_width": shards.shape[1],
        "shards_by_columns": shards.orientation is ShardOrientation.COL_MAJOR,
        "shard_grid": native_cores(shards.grid),
    }


def _even_shards(height: int, width: int, grid: CoreGrid, strategy: ShardStrategy, by_columns: bool) -> list[int]:
    down, across = {
        ShardStrategy.HEIGHT: (grid.num_cores, 1),
        ShardStrategy.WIDTH: (1, grid.num_cores),
        ShardStrategy.BLOCK: (grid.x, grid.y) if by_columns else (grid.y, grid.x),
    }[strategy]
    if height % down or width % across:
        raise UsageError(f"{height} x {width} cannot be cut into {down} x {across} equal shards")
    return [height // down, width // across]


def create_sharded_memory_config(
    shape: Sequence[int],
    core_grid: CoreGrid | CoreRangeSet,
    strategy: ShardStrategy,
    orientation: ShardOrientation | None = None,
    use_height_and_width_as_shard_shape: bool = False,
) -> MemoryConfig:
    """In L1. As in ttnn, a shard shape that is given outright is transposed by a column-major orientation."""
    by_columns = orientation is ShardOrientation.COL_MAJOR
    *rows, width = shape
    if use_height_and_width_as_shard_shape:
        shard_shape = [width, rows[-1]] if by_columns else [rows[-1], width]
    elif isinstance(core_grid, CoreGrid):
        shard_shape = _even_shards(math.prod(rows), width, core_grid, strategy, by_columns)
    else:
        raise UsageError("with a CoreRangeSet, give the shard's shape and use_height_and_width_as_shard_shape=True")
    if isinstance(core_grid, CoreGrid):
        core_grid = CoreRangeSet([CoreRange((0, 0), (core_grid.x - 1, core_grid.y - 1))])
    shards = ShardSpec(core_grid, shard_shape, orientation or ShardOrientation.ROW_MAJOR)
    return MemoryConfig(TensorMemoryLayout[f"{strategy.name}_SHARDED"], BufferType.L1, shards)
