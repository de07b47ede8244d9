"""Listing cores and sharing work among them."""

from __future__ import annotations

from collections.abc import Iterator

from tilewright.errors import UsageError
from tilewright.ttnn._cores import CoreCoord, CoreLike, CoreRange, CoreRangeSet, cores_in, xy_of


def _whole_grid(size: CoreLike) -> CoreRangeSet:
    width, height = xy_of(size)
    return CoreRangeSet([CoreRange((0, 0), (width - 1, height - 1))])


def _span(cores: CoreRange, first: int, end: int, row_wise: bool) -> Iterator[CoreRange]:
    """Cores `first` to `end` of a rectangle: the rest of a line, whole lines, and the start of a line."""
    length = xy_of(cores.grid_size())[0 if row_wise else 1]

    def core(index: int) -> tuple[int, int]:
        line, place = divmod(index, length)
        x, y = (place, line) if row_wise else (line, place)
        return cores.start.x + x, cores.start.y + y

    for stop in (min(end, -(-first // length) * length), end // length * length, end):
        if stop > first:
            yield CoreRange(core(first), core(stop - 1))
            first = stop


def _slice(cores: CoreRangeSet, first: int, end: int, row_wise: bool) -> CoreRangeSet:
    parts: list[CoreRange] = []
    for rectangle in cores.ranges():
        width, height = xy_of(rectangle.grid_size())
        parts += _span(rectangle, max(first, 0), min(end, width * height), row_wise)
        first, end = first - width * height, end - width * height
    return CoreRangeSet(parts)


def corerange_to_cores(
    core_range_set: CoreRangeSet, max_cores: int | None = None, row_wise: bool = False
) -> list[CoreCoord]:
    return [core for cores in core_range_set.ranges() for core in cores_in(cores, row_wise)][:max_cores]


def num_cores_to_corerangeset(target_num_cores: int, grid_size: CoreLike, row_wise: bool = False) -> CoreRangeSet:
    grid = _whole_grid(grid_size)
    if not 0 <= target_num_cores <= grid.num_cores():
        raise UsageError(f"{target_num_cores} cores cannot be taken from a grid of {grid.num_cores()}")
    return _slice(grid, 0, target_num_cores, row_wise)


def grid_to_cores(*arguments: int | CoreLike, row_wise: bool = False) -> list[CoreCoord]:
    """Takes (start, end, row_wise) or (num_cores, grid_size_x, grid_size_y, row_wise)."""
    match arguments:
        case (CoreCoord() | tuple() | list() as start, CoreCoord() | tuple() | list() as end, *flag):
            return cores_in(CoreRange(start, end), row_wise or any(flag))
        case (int(count), int(width), int(height), *flag):
            row_wise = row_wise or any(flag)
            return corerange_to_cores(num_cores_to_corerangeset(count, (width, height), row_wise), None, row_wise)
    raise TypeError("grid_to_cores takes two CoreCoords, or a number of cores and the grid's width and height")


def split_work_to_cores(
    grid_size: CoreCoord | CoreRangeSet | None = None,
    units_to_divide: int = 0,
    row_wise: bool = False,
    *,
    core_grid: CoreRangeSet | None = None,
) -> tuple[int, CoreRangeSet, CoreRangeSet, CoreRangeSet, int, int]:
    """The number of cores used, those cores, the two groups that they form, and each group's share for a core."""
    given = grid_size if core_grid is None else core_grid
    if given is None:
        raise TypeError("split_work_to_cores needs a grid")
    grid = given if isinstance(given, CoreRangeSet) else _whole_grid(given)
    used, none = min(units_to_divide, grid.num_cores()), CoreRangeSet([])
    if used == 0:
        return 0, none, none, none, 0, 0
    every = _slice(grid, 0, used, row_wise)
    share, larger = divmod(units_to_divide, used)
    if larger == 0:
        return used, every, every, none, share, 0
    return used, every, _slice(grid, 0, larger, row_wise), _slice(grid, larger, used, row_wise), share + 1, share
