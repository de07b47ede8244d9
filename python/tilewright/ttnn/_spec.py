"""What a tensor is, apart from its address and contents. All are immutable."""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from tilewright._native import ffi, lib
from tilewright.errors import NotModelledError, UsageError
from tilewright.ttnn._enums import BufferType, DataType, Layout, TensorMemoryLayout
from tilewright.ttnn._memory import MemoryConfig, native_memory

TILE_SIZE = 32
NATIVE_DTYPES: dict[DataType, int] = {dtype: getattr(lib, f"TW_{dtype.name}") for dtype in DataType}
BLOCK_FLOATS = (DataType.BFLOAT8_B, DataType.BFLOAT4_B)


def tile_size(dtype: DataType) -> int:
    return int(lib.tw_tile_bytes(NATIVE_DTYPES[dtype]))


def element_size(dtype: DataType) -> int:
    if dtype in BLOCK_FLOATS:
        raise UsageError(f"an element of {dtype} has no size of its own")
    return int(lib.tw_element_bytes(NATIVE_DTYPES[dtype]))


class Shape(tuple[int, ...]):
    __slots__ = ()

    def __new__(cls, shape: Iterable[int]) -> Shape:
        return tuple.__new__(cls, map(operator.index, shape))

    @property
    def rank(self) -> int:
        return len(self)

    def to_rank(self, rank: int) -> Shape:
        dropped = max(len(self) - rank, 0)
        if any(size != 1 for size in self[:dropped]):
            raise UsageError(f"{self} cannot have rank {rank}")
        return Shape((1,) * (rank - len(self)) + self[dropped:])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, (tuple, list)) and tuple(self) == tuple(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = tuple.__hash__

    def __repr__(self) -> str:
        return f"Shape({list(self)})"


class Tile:
    """Only the whole tile is modelled."""

    __slots__ = ()
    num_faces = 4
    partial_face = narrow_tile = transpose_within_face = transpose_of_faces = False

    def __init__(self, tile_shape: Sequence[int] = (TILE_SIZE, TILE_SIZE), transpose_tile: bool = False) -> None:
        if list(tile_shape) != self.tile_shape or transpose_tile:
            kind = "a transposed" if transpose_tile else "a"
            raise NotModelledError(f"{kind} tile of {list(tile_shape)} is not modelled by Tilewright")

    @property
    def tile_shape(self) -> list[int]:
        return [TILE_SIZE, TILE_SIZE]

    @property
    def face_shape(self) -> list[int]:
        return [TILE_SIZE // 2, TILE_SIZE // 2]

    def get_tile_size(self, dtype: DataType) -> int:
        return tile_size(dtype)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self)

    def __hash__(self) -> int:
        return hash(type(self))


class TileDescriptor(Tile):
    __slots__ = ()
    height = width = TILE_SIZE
    transpose = False

    def __init__(self, height: int | Tile = TILE_SIZE, width: int = TILE_SIZE, transpose: bool = False) -> None:
        super().__init__(height.tile_shape if isinstance(height, Tile) else (height, width), transpose)


class _SpecFields(NamedTuple):
    shape: Shape
    dtype: DataType
    layout: Layout
    memory_config: MemoryConfig


class TensorSpec(_SpecFields):
    __slots__ = ()

    def __new__(cls, shape: Iterable[int], dtype: DataType, layout: Layout, *memory: Any, **named: Any) -> TensorSpec:
        """The memory is a config, (buffer_type, tile) or (memory_layout, shard_spec, buffer_type, tile)."""
        if len(memory) == 1 and isinstance(memory[0], MemoryConfig):
            return make_spec(shape, dtype, layout, memory[0])
        sharded = memory and isinstance(memory[0], TensorMemoryLayout)
        names = ("memory_layout", "shard_spec", "buffer_type", "tile") if sharded else ("buffer_type", "tile")
        fields = dict(zip(names, memory, strict=False)) | named
        fields.pop("tile", None)
        if not isinstance(fields.get("buffer_type", BufferType.DRAM), BufferType):
            raise TypeError("a TensorSpec takes a BufferType, or a TensorMemoryLayout, a ShardSpec and a BufferType")
        return make_spec(shape, dtype, layout, MemoryConfig(**fields))

    @property
    def tile(self) -> Tile:
        return Tile()


def make_spec(shape: Iterable[int], dtype: DataType, layout: Layout, memory: MemoryConfig) -> TensorSpec:
    for value, kind in ((dtype, DataType), (layout, Layout), (memory, MemoryConfig)):
        if type(value) is not kind:
            raise TypeError(f"expected a ttnn.{kind.__name__}, not {value!r}")
    return tuple.__new__(TensorSpec, (shape if type(shape) is Shape else Shape(shape), dtype, layout, memory))


def padded_shape(spec: TensorSpec) -> Shape:
    shards = spec.memory_config.shard_spec if spec.memory_config.is_sharded() else None
    units = [TILE_SIZE, TILE_SIZE] if spec.layout is Layout.TILE else [shards.shape[1] if shards else 1]
    shape = spec.shape.to_rank(max(len(spec.shape), len(units)))
    padded = (-(-size // unit) * unit for size, unit in zip(shape[-len(units) :], units, strict=True))
    return Shape((*shape[: -len(units)], *padded))


@functools.lru_cache(maxsize=1024)
def native_spec(spec: TensorSpec) -> Any:
    """A `tw_tensor_spec *` that nobody may change."""
    if len(spec.shape) > lib.TW_MAX_RANK:
        raise NotModelledError(f"a tensor of rank {len(spec.shape)} is not modelled; the limit is {lib.TW_MAX_RANK}")
    fields = {
        "rank": len(spec.shape),
        "shape": spec.shape,
        "dtype": NATIVE_DTYPES[spec.dtype],
        "layout": getattr(lib, f"TW_{spec.layout.name}_LAYOUT"),
        "memory": native_memory(spec.memory_config),
    }
    try:
        return ffi.new("tw_tensor_spec *", fields)
    except OverflowError:
        raise UsageError(f"{spec.shape} or its shard has a size that is negative or over 32 bits") from None
