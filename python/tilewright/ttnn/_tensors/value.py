"""The base of immutable values. As in ttnn they are no tuples, which a script would take for lists of them."""

from __future__ import annotations

from typing import Any


def field(index: int) -> Any:
    return property(lambda self: self._fields[index])


class Value:
    """Equal to another of its class with the same `_fields`."""

    __slots__ = ("_fields",)
    _fields: tuple[Any, ...]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._fields == other._fields

    def __hash__(self) -> int:
        return hash(self._fields)
