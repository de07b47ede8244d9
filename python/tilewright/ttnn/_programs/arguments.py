"""A kernel's arguments: 32-bit words, held as C holds them so that a launch need not convert them."""

from __future__ import annotations

import functools
from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from tilewright._native import ffi, lib
from tilewright.errors import UsageError
from tilewright.ttnn._cores import CoreCoord, xy_of
from tilewright.ttnn._tensors.spec import TensorSpec, native_spec
from tilewright.ttnn._tensors.tensor import Tensor, check_tensor

if TYPE_CHECKING:
    _Array = array[int]
else:
    _Array = array

_XY = tuple[int, int]


class Words(_Array):
    """What a script sees of a list of arguments. As ttnn's VectorUInt32, it equals a list of the same numbers."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return self.tolist() == list(other) if isinstance(other, (list, tuple)) else super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return as_words(found) if isinstance(index, slice) else found

    def clear(self) -> None:
        del self[:]

    def __repr__(self) -> str:
        return f"VectorUInt32({self.tolist()})"


def _out_of_range(values: Iterable[int]) -> TypeError:
    wrong = next((value for value in values if not 0 <= value < 2**32), "out of range")
    return TypeError(f"a kernel's argument is {wrong}; each must be from 0 to 2^32 - 1")


def as_words(values: Iterable[int] = ()) -> Words:
    try:
        return Words("I", values)
    except OverflowError:
        raise _out_of_range(values) from None


class _Table:
    """Copies share their arrays, as a launch makes several of each. Only one that is lent to a script can change."""

    __slots__ = ("by_core", "lent")

    def __init__(self) -> None:
        self.by_core: dict[_XY, _Array] = {}
        self.lent: set[_XY] = set()

    def lend(self, core: _XY) -> Words:
        words = self.by_core.get(core, ())
        if core not in self.lent or not isinstance(words, Words):
            words = self.by_core[core] = as_words(words)
            self.lent.add(core)
        return words

    def copy_from(self, other: _Table) -> None:
        self.by_core = other.by_core.copy()
        for core in other.lent:
            self.by_core[core] = array("I", other.by_core[core])


class RuntimeArgsColProxy:
    __slots__ = ("_table", "_x")

    def __init__(self, table: _Table, x: int) -> None:
        self._table, self._x = table, x

    def __getitem__(self, y: int) -> Words:
        if (self._x, y) not in self._table.by_core:
            raise IndexError(f"core ({self._x}, {y}) has no runtime arguments")
        return self._table.lend((self._x, y))

    def __setitem__(self, y: int, values: Iterable[int]) -> None:
        try:
            self._table.by_core[self._x, y] = array("I", values)
        except OverflowError:
            raise _out_of_range(values) from None

    def append(self, y: int, value: int) -> None:
        self.extend(y, [value])

    def extend(self, y: int, values: Iterable[int]) -> None:
        more = as_words(values)
        self._table.lend((self._x, y)).extend(more)


class RuntimeArgs:
    """Each core's own arguments, as `args[x][y]`."""

    __slots__ = ("_columns", "table")

    def __init__(self) -> None:
        self.table = _Table()
        self._columns: dict[int, RuntimeArgsColProxy] = {}

    def __getitem__(self, x: int) -> RuntimeArgsColProxy:
        column = self._columns.get(x)
        if column is None:
            column = self._columns[x] = RuntimeArgsColProxy(self.table, x)
        return column

    def append(self, coord: CoreCoord, values: Iterable[int]) -> None:
        by_core, core, words = self.table.by_core, xy_of(coord), as_words(values)
        if len(earlier := by_core.get(core, words)) != len(words):
            raise UsageError(f"core {coord} is given runtime arguments twice: {len(earlier)}, and then {len(words)}")
        by_core[core] = words

    def __iter__(self) -> Iterator[tuple[CoreCoord, Words]]:
        return ((CoreCoord(core), self.table.lend(core)) for core in self.table.by_core)

    def __len__(self) -> int:
        return len(self.table.by_core)

    def to_list(self) -> list[tuple[CoreCoord, Words]]:
        return list(self)

    def get(self, idx: int) -> tuple[CoreCoord, Words]:
        return self.to_list()[idx]

    def clear(self) -> None:
        self.table.by_core.clear()
        self.table.lent.clear()

    def __repr__(self) -> str:
        return f"RuntimeArgs({[(core, list(words)) for core, words in self]})"


def as_runtime_args(given: RuntimeArgs | Sequence[Any]) -> RuntimeArgs:
    """A copy. Takes (core, words) pairs too, and the lists nested by x and y of early releases."""
    made = RuntimeArgs()
    if isinstance(given, RuntimeArgs):
        made.table.copy_from(given.table)
        return made
    for x, entry in enumerate(given):
        if len(entry) == 2 and isinstance(entry[0], (CoreCoord, tuple)):
            made.append(*entry)
        else:
            made.table.by_core.update({(x, y): as_words(words) for y, words in enumerate(entry) if len(words)})
    return made


@functools.lru_cache(maxsize=1024)
def _accessor_words(spec: TensorSpec, target: Any) -> list[int]:
    words = ffi.new("uint32_t[]", lib.TW_MAX_ACCESSOR_ARGS)
    made: list[int] = ffi.unpack(words, lib.tw_spec_accessor_args(native_spec(spec), target, words))
    return made


class TensorAccessorArgs:
    def __init__(self, tensor: Tensor) -> None:
        device = tensor.device()
        check_tensor(tensor, "TensorAccessorArgs")
        if device is None:
            raise UsageError("TensorAccessorArgs needs a tensor that is allocated on a device")
        self._words = _accessor_words(tensor.spec, device.target)

    def get_compile_time_args(self) -> list[int]:
        return list(self._words)

    def get_common_runtime_args(self) -> list[int]:
        return []
