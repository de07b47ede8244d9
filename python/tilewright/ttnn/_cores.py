"""Cores, rectangles of cores and sets of rectangles. All are immutable."""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from tilewright._native import ffi, lib
from tilewright.errors import UsageError

# A set of cores is also held as an integer with a bit for each, row by row.
_ROW_BITS = 256


class CoreCoord(tuple[int, int]):
    __slots__ = ()

    def __new__(cls, x: int | Sequence[int], y: int | None = None) -> CoreCoord:
        return _core_at(*x) if y is None else _core_at(x, y)  # type: ignore[misc]

    x = property(operator.itemgetter(0))
    y = property(operator.itemgetter(1))

    def __repr__(self) -> str:
        return f"{self[0]}-{self[1]}"


@functools.lru_cache(maxsize=4096, typed=True)
def _core_at(x: int, y: int) -> CoreCoord:
    """Launchers name the same few cores thousands of times, and looking one up is quicker than checking it."""
    x, y = operator.index(x), operator.index(y)
    if x < 0 or y < 0:
        raise TypeError(f"a core cannot be at ({x}, {y})")
    return tuple.__new__(CoreCoord, (x, y))


def as_core(core: Sequence[int]) -> CoreCoord:
    return core if type(core) is CoreCoord else CoreCoord(core)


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


class _Corners(NamedTuple):
    start: CoreCoord
    end: CoreCoord


class CoreRange(_Corners):
    """Both corners are included."""

    __slots__ = ()

    def __new__(cls, start: Sequence[int], end: Sequence[int]) -> CoreRange:
        start, end = as_core(start), as_core(end)
        if end[0] < start[0] or end[1] < start[1]:
            raise UsageError(f"a core range cannot run from {start} back to {end}")
        return tuple.__new__(cls, (start, end))

    def grid_size(self) -> CoreCoord:
        return CoreCoord(self.end.x - self.start.x + 1, self.end.y - self.start.y + 1)

    def contains(self, cores: CoreCoord | CoreRange | CoreRangeSet) -> bool:
        return _mask_of(cores) & ~_range_mask(self) == 0

    def __repr__(self) -> str:
        return f"[{self.start} - {self.end}]"


@functools.lru_cache(maxsize=4096)
def _range_mask(cores: CoreRange) -> int:
    (left, top), (right, bottom) = cores
    if max(right, bottom) >= _ROW_BITS:
        raise UsageError(f"core {cores.end} is outside any chip's grid")
    row = (2 << right) - (1 << left)
    return sum(row << y * _ROW_BITS for y in range(top, bottom + 1))


def _mask_of(cores: CoreCoord | CoreRange | CoreRangeSet) -> int:
    if isinstance(cores, CoreRangeSet):
        return cores._mask
    return _range_mask(cores if isinstance(cores, CoreRange) else CoreRange(cores, cores))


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
        mask &= ~_range_mask(rectangle)
        yield rectangle


def cores_in(cores: CoreRange, row_wise: bool) -> list[CoreCoord]:
    columns, rows = range(cores.start.x, cores.end.x + 1), range(cores.start.y, cores.end.y + 1)
    if row_wise:
        return [CoreCoord(x, y) for y in rows for x in columns]
    return [CoreCoord(x, y) for x in columns for y in rows]


class CoreRangeSet:
    """Ranges that do not overlap. Those of a list keep their order, which is that of a tensor's shards."""

    __slots__ = ("_mask", "_ranges")

    def __init__(self, core_ranges: Iterable[CoreRange]) -> None:
        self._ranges = tuple(sorted(core_ranges) if isinstance(core_ranges, (set, frozenset)) else core_ranges)
        self._mask = 0
        for cores in self._ranges:
            if not isinstance(cores, CoreRange):
                raise TypeError(f"a CoreRangeSet is made of CoreRanges, not of {type(cores).__name__}")
            mask = _range_mask(cores)
            if mask & self._mask:
                raise UsageError(f"the core range {cores} overlaps an earlier one of its set")
            self._mask |= mask

    def ranges(self) -> list[CoreRange]:
        return list(self._ranges)

    def size(self) -> int:
        """The number of ranges."""
        return len(self._ranges)

    def num_cores(self) -> int:
        return self._mask.bit_count()

    def empty(self) -> bool:
        return not self._ranges

    def contains(self, cores: CoreCoord | CoreRange | CoreRangeSet) -> bool:
        return _mask_of(cores) & ~self._mask == 0

    def bounding_box(self) -> CoreRange:
        if self.empty():
            raise UsageError("an empty CoreRangeSet has no bounding box")
        columns, rows = zip(*(corner for cores in self._ranges for corner in cores), strict=True)
        return CoreRange((min(columns), min(rows)), (max(columns), max(rows)))

    def merge(self, other: CoreRangeSet) -> CoreRangeSet:
        return CoreRangeSet(set(_rectangles(self._mask | other._mask)))

    def subtract(self, other: CoreRangeSet) -> CoreRangeSet:
        remains = list(self._ranges)
        for hole in other._ranges:
            remains = [part for cores in remains for part in _around(cores, hole)]
        return CoreRangeSet(remains)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CoreRangeSet) and self._ranges == other._ranges

    def __hash__(self) -> int:
        return hash(self._ranges)

    def __repr__(self) -> str:
        return "{" + ", ".join(map(repr, self._ranges)) + "}"


def _around(cores: CoreRange, hole: CoreRange) -> list[CoreRange]:
    """What is left of, right of, above and below the hole, in ttnn's order."""
    if not _range_mask(cores) & _range_mask(hole):
        return [cores]
    (left, top), (right, bottom) = cores
    first, last = max(left, hole.start.x), min(right, hole.end.x)
    parts = [
        (left, top, first - 1, bottom),
        (last + 1, top, right, bottom),
        (first, top, last, hole.start.y - 1),
        (first, hole.end.y + 1, last, bottom),
    ]
    return [CoreRange((x0, y0), (x1, y1)) for x0, y0, x1, y1 in parts if x0 <= x1 and y0 <= y1]


@functools.lru_cache(maxsize=1024)
def _native_ranges(ranges: tuple[CoreRange, ...]) -> Any:
    if len(ranges) > lib.TW_MAX_CORES:
        raise UsageError(f"a set of {len(ranges)} core ranges is larger than any chip's grid")
    return ffi.new("tw_core_set *", (len(ranges), ranges))[0]


def native_cores(cores: CoreRangeSet) -> Any:
    """A `tw_core_set` that nobody may change."""
    if not isinstance(cores, CoreRangeSet):
        raise TypeError(f"cores must be a ttnn.CoreRangeSet, not a {type(cores).__name__}")
    return _native_ranges(cores._ranges)
