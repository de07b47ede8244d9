"""Matches two sequences by Myers' diff, with a bound on each search so that the time is linear in their length."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

# After this many insertions and deletions, the path that has come furthest is kept and the search starts again.
_EDITS_PER_SEARCH = 128

# Where a path ends in each sequence, and its runs of matches as a linked list: (old start, new start, length, earlier).
_Path = tuple[int, int, Any]


def _follow_matches(old: Sequence[str], new: Sequence[str], x: int, y: int, runs: Any) -> _Path:
    length = 0
    while x + length < len(old) and y + length < len(new) and old[x + length] == new[y + length]:
        length += 1
    return x + length, y + length, (x, y, length, runs) if length else runs


def _search(old: Sequence[str], new: Sequence[str], x: int, y: int) -> _Path:
    def progress(path: _Path) -> int:
        return min(path[0], len(old)) + min(path[1], len(new))

    paths = [_follow_matches(old, new, x, y, None)]
    for _ in range(_EDITS_PER_SEARCH):
        if max(map(progress, paths)) == len(old) + len(new):
            break
        inserted = [(x, y + 1, runs) for x, y, runs in paths]
        deleted = [(x + 1, y, runs) for x, y, runs in paths]
        further = [a if a[0] >= b[0] else b for a, b in zip(inserted[1:], deleted, strict=False)]
        paths = [_follow_matches(old, new, *path) for path in (inserted[0], *further, deleted[-1])]
    return max(paths, key=progress)


def _common_length(old: list[str], new: list[str]) -> int:
    return next((i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))


def _matches(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """In no order. With the common ends set aside, one insertion of any length is found exactly."""
    x = y = _common_length(old, new)
    tail = _common_length(old[x:][::-1], new[y:][::-1])
    yield from ((i, i) for i in range(x))
    old, new = old[: len(old) - tail], new[: len(new) - tail]
    yield from ((len(old) + i, len(new) + i) for i in range(tail))
    while x < len(old) and y < len(new):
        x, y, runs = _search(old, new, x, y)
        while runs:
            old_start, new_start, length, runs = runs
            yield from ((old_start + i, new_start + i) for i in range(length))


def align(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int | None, int | None]]:
    """Every index of both, in order: in pairs where they match, and beside None where they do not."""
    shared = set(old) & set(new)
    old_places, new_places = ([i for i, name in enumerate(names) if name in shared] for names in (old, new))
    matches = sorted(_matches([old[i] for i in old_places], [new[i] for i in new_places]))
    next_old = next_new = 0
    for x, y in [*((old_places[i], new_places[j]) for i, j in matches), (len(old), len(new))]:
        yield from ((i, None) for i in range(next_old, x))
        yield from ((None, i) for i in range(next_new, y))
        if x < len(old):
            yield x, y
        next_old, next_new = x + 1, y + 1
