"""What a tensor is, apart from its address and contents. All are immutable."""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tilewright._native import ffi, lib
from tilewright.errors import NotModelledError, UsageError
from tilewright.ttnn._enums import BufferType, DataType, Layout, TensorMemoryLayout
from tilewright.ttnn._missing import RefusesCopies
from tilewright.ttnn._tensors.memory import MemoryConfig, native_memory
from tilewright.ttnn._tensors.value import Value, field

TILE_SIZE = 32
NATIVE_DTYPES: dict[DataType, int] = {dtype: getattr(lib, f"TW_{dtype.name}") for dtype in DataType}
BLOCK_FLOATS = (DataType.BFLOAT8_B, DataType.BFLOAT4_B)


def tile_size(dtype: DataType) -> int:
    return int(lib.tw_tile_bytes(NATIVE_DTYPES[dtype]))


def element_size(dtype: DataType) -> int:
    if dtype in BLOCK_FLOATS:
        raise UsageError(f"an element of {dtype} has no size of its own")
    return int(lib.tw_element_bytes(NATIVE_DTYPES[dtype]))


Dims = tuple[int, ...]


def dims_of(shape: Iterable[int]) -> Dims:
    return tuple(map(operator.index, shape))


def with_rank(dims: Dims, rank: int) -> Dims:
    dropped = max(len(dims) - rank, 0)
    if any(size != 1 for size in dims[:dropped]):
        raise UsageError(f"Shape({list(dims)}) cannot have rank {rank}")
    return (1,) * (rank - len(dims)) + dims[dropped:]


class Shape(RefusesCopies):
    """What scripts see; the stand-in itself works on `Dims`. As in ttnn it is no tuple, and hashes by identity."""

    __slots__ = ("_dims",)

    def __init__(self, shape: Sequence[int] | Shape) -> None:
        self._dims = dims = dims_of(shape)
        if not hasattr(shape, "__getitem__") or (dims and (min(dims) < 0 or max(dims) >= 2**32)):
            raise TypeError(f"a Shape is made from a sequence of sizes from 0 to 2^32 - 1, not from {shape!r}")

    @property
    def rank(self) -> int:
        return len(self._dims)

    def to_rank(self, rank: int) -> Shape:
        return Shape(with_rank(self._dims, rank))

    def __len__(self) -> int:
        return len(self._dims)

    def __iter__(self) -> Iterator[int]:
        return iter(self._dims)

    def __getitem__(self, index: int) -> int:
        """As in ttnn, a negative index sees at least four dimensions."""
        if not hasattr(index, "__index__"):
            raise TypeError(f"a ttnn.Shape takes only an integer index, not {index!r}; slice list(shape)")
        dims = self._dims if index >= 0 else (1,) * (4 - len(self._dims)) + self._dims
        if not -len(dims) <= index < len(dims):
            raise UsageError(f"{self} has no dimension {index}")
        return dims[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, (Shape, tuple, list)) and self._dims == tuple(other)

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return f"Shape({list(self._dims)})"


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


class TensorSpec(Value):
    __slots__ = ()
    dims: Dims = field(0)
    dtype: DataType = field(1)
    layout: Layout = field(2)
    memory_config: MemoryConfig = field(3)

    def __init__(self, shape: Iterable[int], dtype: DataType, layout: Layout, *memory: Any, **named: Any) -> None:
        """The memory is a config, (buffer_type, tile) or (memory_layout, shard_spec, buffer_type, tile)."""
        config = memory[0] if len(memory) == 1 and isinstance(memory[0], MemoryConfig) else _memory_of(memory, named)
        self._fields = make_spec(shape, dtype, layout, config)._fields

    def __repr__(self) -> str:
        return f"TensorSpec({self.shape}, {self.dtype}, {self.layout}, {self.memory_config})"

    @property
    def shape(self) -> Shape:
        return Shape(self.dims)

    @property
    def tile(self) -> Tile:
        return Tile()


def _memory_of(given: tuple[Any, ...], named: dict[str, Any]) -> MemoryConfig:
    sharded = given and isinstance(given[0], TensorMemoryLayout)
    names = ("memory_layout", "shard_spec", "buffer_type", "tile") if sharded else ("buffer_type", "tile")
    fields = dict(zip(names, given, strict=False)) | named
    fields.pop("tile", None)
    if not isinstance(fields.get("buffer_type", BufferType.DRAM), BufferType):
        raise TypeError("a TensorSpec takes a BufferType, or a TensorMemoryLayout, a ShardSpec and a BufferType")
    return MemoryConfig(**fields)


def make_spec(shape: Iterable[int], dtype: DataType, layout: Layout, memory: MemoryConfig) -> TensorSpec:
    for value, kind in ((dtype, DataType), (layout, Layout), (memory, MemoryConfig)):
        if type(value) is not kind:
            raise TypeError(f"expected a ttnn.{kind.__name__}, not {value!r}")
    spec = object.__new__(TensorSpec)
    spec._fields = dims_of(shape), dtype, layout, memory
    return spec


@functools.lru_cache(maxsize=1024)
def padded_dims(spec: TensorSpec) -> Dims:
    shards = spec.memory_config.shard_spec if spec.memory_config.is_sharded() else None
    units = [TILE_SIZE, TILE_SIZE] if spec.layout is Layout.TILE else [shards.shape[1] if shards else 1]
    shape = with_rank(spec.dims, max(len(spec.dims), len(units)))
    padded = (-(-size // unit) * unit for size, unit in zip(shape[-len(units) :], units, strict=True))
    return (*shape[: -len(units)], *padded)


@functools.lru_cache(maxsize=1024)
def native_spec(spec: TensorSpec) -> Any:
    """A `tw_tensor_spec *` that nobody may change."""
    if len(spec.dims) > lib.TW_MAX_RANK:
        raise NotModelledError(f"a tensor of rank {len(spec.dims)} is not modelled; the limit is {lib.TW_MAX_RANK}")
    fields = {
        "rank": len(spec.dims),
        "shape": spec.dims,
        "dtype": NATIVE_DTYPES[spec.dtype],
        "layout": getattr(lib, f"TW_{spec.layout.name}_LAYOUT"),
        "memory": native_memory(spec.memory_config),
    }
    try:
        return ffi.new("tw_tensor_spec *", fields)
    except OverflowError:
        raise UsageError(f"Shape({list(spec.dims)}) or its shard has a size that is negative or over 32 bits") from None
