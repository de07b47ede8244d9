"""Cores, rectangles of cores and sets of rectangles. All are immutable."""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NoReturn

from tilewright._native import ffi, lib
from tilewright.errors import UsageError
from tilewright.ttnn._missing import RefusesCopies

# A set of cores is also held as an integer with a bit for each, row by row.
_ROW_BITS = 256


class CoreCoord(RefusesCopies):
    """As in ttnn, it is no sequence and has no order, though a pair of numbers may stand for one."""

    __slots__ = ("_xy", "x", "y")
    x: int
    y: int
    _xy: tuple[int, int]

    def __new__(cls, x: int | Sequence[int], y: int | None = None, /) -> CoreCoord:
        return _core_at(*x) if y is None else _core_at(x, y)  # type: ignore[misc]

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError(f"the {name} of a CoreCoord cannot be changed")

    __delattr__ = __setattr__

    def __eq__(self, other: object) -> bool:
        if isinstance(other, (tuple, list)):
            return self._xy == tuple(other)
        return isinstance(other, CoreCoord) and self._xy == other._xy

    def __hash__(self) -> int:
        """Not the pair's: in ttnn, a pair does not find a CoreCoord in a dict."""
        return hash((CoreCoord, self._xy))

    def __reduce__(self) -> tuple[Any, ...]:
        return CoreCoord, self._xy

    def __repr__(self) -> str:
        return f"{self.x}-{self.y}"


CoreLike = CoreCoord | Sequence[int]
_Corners = tuple[tuple[int, int], tuple[int, int]]


@functools.lru_cache(maxsize=4096, typed=True)
def _core_at(x: int, y: int) -> CoreCoord:
    """Launchers name the same few cores thousands of times, and looking one up is quicker than checking it."""
    x, y = operator.index(x), operator.index(y)
    if x < 0 or y < 0:
        raise TypeError(f"a core cannot be at ({x}, {y})")
    core = object.__new__(CoreCoord)
    for name, value in ("x", x), ("y", y), ("_xy", (x, y)):
        object.__setattr__(core, name, value)
    return core


def xy_of(core: CoreLike) -> tuple[int, int]:
    return (core if isinstance(core, CoreCoord) else _core_at(*core))._xy


class CoreGrid:
    __slots__ = ("x", "y")

    def __init__(self, *, x: int, y: int) -> None:
        self.x, self.y = x, y

    @property
    def num_cores(self) -> int:
        return self.x * self.y

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CoreGrid) and (self.x, self.y) == (other.x, other.y)

    def __hash__(self) -> int:
        return hash((self.x, self.y))

    def __repr__(self) -> str:
        return f"ttnn.CoreGrid(x={self.x}, y={self.y})"


class CoreRange(RefusesCopies):
    """Both corners are included."""

    __slots__ = ("_corners",)

    def __init__(self, start: CoreLike, end: CoreLike) -> None:
        first = start._xy if type(start) is CoreCoord else xy_of(start)
        (left, top), (right, bottom) = self._corners = first, first if end is start else xy_of(end)
        if right < left or bottom < top:
            raise UsageError(f"a core range cannot run from {self.start} back to {self.end}")

    @property
    def start(self) -> CoreCoord:
        return _core_at(*self._corners[0])

    @property
    def end(self) -> CoreCoord:
        return _core_at(*self._corners[1])

    def grid_size(self) -> CoreCoord:
        return CoreCoord(self.end.x - self.start.x + 1, self.end.y - self.start.y + 1)

    def contains(self, cores: CoreLike | CoreRange | CoreRangeSet) -> bool:
        return _mask_of(cores) & ~_mask_of(self) == 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CoreRange) and self._corners == other._corners

    def __hash__(self) -> int:
        return hash(self._corners)

    def __repr__(self) -> str:
        return f"[{self.start} - {self.end}]"


@functools.lru_cache(maxsize=4096)
def _corners_mask(corners: _Corners) -> int:
    (left, top), (right, bottom) = corners
    if max(right, bottom) >= _ROW_BITS:
        raise UsageError(f"core {right}-{bottom} is outside any chip's grid")
    row = (2 << right) - (1 << left)
    return sum(row << y * _ROW_BITS for y in range(top, bottom + 1))


def _mask_of(cores: CoreLike | CoreRange | CoreRangeSet) -> int:
    if isinstance(cores, CoreRangeSet):
        return cores._mask
    return _corners_mask(cores._corners if isinstance(cores, CoreRange) else (xy_of(cores), xy_of(cores)))


def _rectangles(mask: int) -> Iterator[CoreRange]:
    """Cuts cores into runs along rows, and joins equal runs of neighbouring rows."""

    def has_run(left: int, right: int, y: int) -> bool:
        row = mask >> y * _ROW_BITS << 1
        return row >> left & (8 << right - left) - 1 == (4 << right - left) - 2

    while mask:
        top, left = divmod((mask & -mask).bit_length() - 1, _ROW_BITS)
        right, bottom = left, top
        while mask >> top * _ROW_BITS + right + 1 & 1:
            right += 1
        while has_run(left, right, bottom + 1):
            bottom += 1
        rectangle = CoreRange((left, top), (right, bottom))
        mask &= ~_mask_of(rectangle)
        yield rectangle


def cores_in(cores: CoreRange, row_wise: bool) -> list[CoreCoord]:
    columns, rows = range(cores.start.x, cores.end.x + 1), range(cores.start.y, cores.end.y + 1)
    if row_wise:
        return [CoreCoord(x, y) for y in rows for x in columns]
    return [CoreCoord(x, y) for x in columns for y in rows]


@functools.lru_cache(maxsize=1024)
def _checked_set(ranges: tuple[_Corners, ...]) -> tuple[bytes, int, int]:
    """The corners as bytes, which are hashed only once, and the set's mask and hash."""
    whole = 0
    for corners in ranges:
        mask = _corners_mask(corners)
        if mask & whole:
            raise UsageError(f"the core range {CoreRange(*corners)} overlaps an earlier one of its set")
        whole |= mask
    return bytes(number for start, end in ranges for number in (*start, *end)), whole, hash(ranges)


class CoreRangeSet(RefusesCopies):
    """Ranges that do not overlap. Those of a list keep their order, which is that of a tensor's shards."""

    __slots__ = ("_hash", "_key", "_mask", "_ranges")

    def __init__(self, core_ranges: Iterable[CoreRange]) -> None:
        ranges = list(core_ranges)
        for cores in ranges:
            if not isinstance(cores, CoreRange):
                raise TypeError(f"a CoreRangeSet is made of CoreRanges, not of {type(cores).__name__}")
        if isinstance(core_ranges, (set, frozenset)):
            ranges.sort(key=lambda cores: cores._corners)
        self._ranges = tuple(ranges)
        self._key, self._mask, self._hash = _checked_set(tuple([cores._corners for cores in ranges]))

    def ranges(self) -> list[CoreRange]:
        return list(self._ranges)

    def size(self) -> int:
        """The number of ranges."""
        return len(self._ranges)

    def num_cores(self) -> int:
        return self._mask.bit_count()

    def empty(self) -> bool:
        return not self._ranges

    def contains(self, cores: CoreLike | CoreRange | CoreRangeSet) -> bool:
        return _mask_of(cores) & ~self._mask == 0

    def bounding_box(self) -> CoreRange:
        if self.empty():
            raise UsageError("an empty CoreRangeSet has no bounding box")
        columns, rows = self._key[::2], self._key[1::2]
        return CoreRange((min(columns), min(rows)), (max(columns), max(rows)))

    def merge(self, other: CoreRangeSet) -> CoreRangeSet:
        return CoreRangeSet(set(_rectangles(self._mask | other._mask)))

    def subtract(self, other: CoreRangeSet) -> CoreRangeSet:
        remains = list(self._ranges)
        for hole in other._ranges:
            remains = [part for cores in remains for part in _around(cores, hole)]
        return CoreRangeSet(remains)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CoreRangeSet) and self._key == other._key

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        return "{" + ", ".join(map(repr, self._ranges)) + "}"


def _around(cores: CoreRange, hole: CoreRange) -> list[CoreRange]:
    """What is left of, right of, above and below the hole, in ttnn's order."""
    if not _mask_of(cores) & _mask_of(hole):
        return [cores]
    (left, top), (right, bottom) = cores._corners
    first, last = max(left, hole.start.x), min(right, hole.end.x)
    parts = [
        (left, top, first - 1, bottom),
        (last + 1, top, right, bottom),
        (first, top, last, hole.start.y - 1),
        (first, hole.end.y + 1, last, bottom),
    ]
    return [CoreRange((x0, y0), (x1, y1)) for x0, y0, x1, y1 in parts if x0 <= x1 and y0 <= y1]


@functools.lru_cache(maxsize=1024)
def _native_ranges(cores: CoreRangeSet) -> Any:
    ranges = [each._corners for each in cores._ranges]
    if len(ranges) > lib.TW_MAX_CORES:
        raise UsageError(f"a set of {len(ranges)} core ranges is larger than any chip's grid")
    return ffi.new("tw_core_set *", (len(ranges), ranges))[0]


def native_cores(cores: CoreRangeSet) -> Any:
    """A `tw_core_set` that nobody may change."""
    if not isinstance(cores, CoreRangeSet):
        raise TypeError(f"cores must be a ttnn.CoreRangeSet, not a {type(cores).__name__}")
    return _native_ranges(cores)
