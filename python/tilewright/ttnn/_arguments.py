"""A kernel's arguments: 32-bit words, held as C holds them so that a launch need not convert them."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from tilewright._native import ffi, lib
from tilewright.errors import UsageError
from tilewright.ttnn._cores import CoreCoord, xy_of
from tilewright.ttnn._spec import native_spec
from tilewright.ttnn._tensor import Tensor, check_tensor

if TYPE_CHECKING:
    Words = array[int]
else:
    Words = array


def as_words(values: Iterable[int] = ()) -> Words:
    try:
        return array("I", values)
    except OverflowError:
        wrong = next((value for value in values if not 0 <= value < 2**32), "out of range")
        raise TypeError(f"a kernel's argument is {wrong}; each must be from 0 to 2^32 - 1") from None


class RuntimeArgsColProxy:
    __slots__ = ("_by_core", "_x")

    def __init__(self, by_core: dict[tuple[int, int], Words], x: int) -> None:
        self._by_core, self._x = by_core, x

    def __getitem__(self, y: int) -> Words:
        if (self._x, y) not in self._by_core:
            raise IndexError(f"core ({self._x}, {y}) has no runtime arguments")
        return self._by_core[self._x, y]

    def __setitem__(self, y: int, values: Iterable[int]) -> None:
        self._by_core[self._x, y] = as_words(values)

    def append(self, y: int, value: int) -> None:
        self.extend(y, [value])

    def extend(self, y: int, values: Iterable[int]) -> None:
        self._by_core.setdefault((self._x, y), as_words()).extend(as_words(values))


class RuntimeArgs:
    """Each core's own arguments, as `args[x][y]`."""

    __slots__ = ("_columns", "by_core")

    def __init__(self) -> None:
        self.by_core: dict[tuple[int, int], Words] = {}
        self._columns: dict[int, RuntimeArgsColProxy] = {}

    def __getitem__(self, x: int) -> RuntimeArgsColProxy:
        if x not in self._columns:
            self._columns[x] = RuntimeArgsColProxy(self.by_core, x)
        return self._columns[x]

    def append(self, coord: CoreCoord, values: Iterable[int]) -> None:
        words = as_words(values)
        if len(earlier := self.by_core.get(xy_of(coord), words)) != len(words):
            raise UsageError(f"core {coord} is given runtime arguments twice: {len(earlier)}, and then {len(words)}")
        self.by_core[xy_of(coord)] = words

    def __iter__(self) -> Iterator[tuple[CoreCoord, Words]]:
        return ((CoreCoord(core), words) for core, words in self.by_core.items())

    def __len__(self) -> int:
        return len(self.by_core)

    def to_list(self) -> list[tuple[CoreCoord, Words]]:
        return list(self)

    def get(self, idx: int) -> tuple[CoreCoord, Words]:
        return self.to_list()[idx]

    def clear(self) -> None:
        self.by_core.clear()

    def __repr__(self) -> str:
        return f"RuntimeArgs({[(core, list(words)) for core, words in self]})"


def as_runtime_args(given: RuntimeArgs | Sequence[Any]) -> RuntimeArgs:
    """A copy. Takes (core, words) pairs too, and the lists nested by x and y of early releases."""
    made = RuntimeArgs()
    if isinstance(given, RuntimeArgs):
        made.by_core = {core: words[:] for core, words in given.by_core.items()}
        return made
    for x, entry in enumerate(given):
        if len(entry) == 2 and isinstance(entry[0], (CoreCoord, tuple)):
            made.append(*entry)
        else:
            made.by_core.update({(x, y): as_words(words) for y, words in enumerate(entry) if len(words)})
    return made


class TensorAccessorArgs:
    def __init__(self, tensor: Tensor) -> None:
        device = tensor.device()
        check_tensor(tensor, "TensorAccessorArgs")
        if device is None:
            raise UsageError("TensorAccessorArgs needs a tensor that is allocated on a device")
        words = ffi.new("uint32_t[]", lib.TW_MAX_ACCESSOR_ARGS)
        count = lib.tw_spec_accessor_args(native_spec(tensor.spec), device.target, words)
        self._words: list[int] = ffi.unpack(words, count)

    def get_compile_time_args(self) -> list[int]:
        return list(self._words)

    def get_common_runtime_args(self) -> list[int]:
        return []
