"""The chip as a launch left it. docs/debugging.md shows the uses."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from tilewright._native import ffi, lib, owned_text, text
from tilewright._run_handle import RunHandle, ask
from tilewright.errors import UsageError

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array = NDArray[Any]

_TILE = (lib.TW_TILE, lib.TW_TILE)


class DeviceTensor(Protocol):
    """A tensor of the stand-in."""

    @property
    def buffer(self) -> Any: ...
    @property
    def shape(self) -> Any: ...


class Position(NamedTuple):
    """A processor at a line of its kernel. `line` is 0 where there is none."""

    core: tuple[int, int]
    processor: str
    kernel: str
    file: str
    line: int
    text: str

    def __str__(self) -> str:
        where = f"{Path(self.file).name}:{self.line}  {self.text}" if self.line else self.kernel
        return f"core ({self.core[0]},{self.core[1]}) {self.processor}, {where}"


class Processor(NamedTuple):
    """`state` is "finished", "running", or what it waits for."""

    state: str
    position: Position


class Nonfinite(NamedTuple):
    """A core's first "NaN" or "infinity", and its place in the tile. With `was_in_l1` the line only read it."""

    kind: str
    was_in_l1: bool
    row: int
    column: int
    position: Position

    def __str__(self) -> str:
        origin = "read from L1" if self.was_in_l1 else "made"
        return f"{self.kind} at row {self.row}, column {self.column}, {origin} by {self.position}"


def _position(at: Any) -> Position:
    kernel, file = (os.fsdecode(ffi.string(path)) for path in (at.kernel, at.file))
    return Position((at.core.x, at.core.y), text(at.processor), kernel, file, at.line, text(at.text))


def _writer(run: RunHandle, function: Any, *arguments: Any) -> Position | None:
    writer = ffi.new("tw_position *")
    ask(run, function, *arguments, writer)
    return _position(writer) if text(writer.processor) else None


def _flat_index(index: Sequence[int], shape: Sequence[int]) -> int:
    if len(index) != len(shape) or not all(0 <= i < size for i, size in zip(index, shape, strict=True)):
        raise UsageError(f"there is no element {list(index)} in the shape {list(shape)}")
    return sum(i * math.prod(shape[axis + 1 :]) for axis, i in enumerate(index))


def tensor_writer(run: RunHandle, tensor: DeviceTensor, index: Sequence[int]) -> Position | None:
    with run.device_lock:
        return _writer(run, lib.tw_run_tensor_writer, tensor.buffer.handle, _flat_index(index, list(tensor.shape)))


class CircularBuffer:
    """Pages count from the CB's first byte. One of a tile's size is taken for a tile, unless `tiled` says otherwise."""

    def __init__(self, run: RunHandle, core: tuple[int, int], view: Any) -> None:
        self._run, self._core = run, core
        self.index, self.address, self.dtype = view.index, view.address, text(lib.tw_dtype_name(view.dtype))
        self.pages, self.page_bytes = view.pages, view.page_bytes
        self.pushed, self.popped, self.filled = view.pushed, view.popped, view.filled
        self._holds_tiles = view.page_bytes == lib.tw_tile_bytes(view.dtype)

    def page(self, page: int, tiled: bool | None = None) -> Array:
        """32 columns wide if tiled, and otherwise one row. Every float format gives float32."""
        import numpy as np

        tiled = self._holds_tiles if tiled is None else tiled
        elements, count = ffi.new("uint8_t[]", 8 * self.page_bytes), ffi.new("uint32_t *")
        ask(self._run, lib.tw_run_read_page, self._core, self.index, page, tiled, elements, count)
        dtype = "float32" if "float" in self.dtype.lower() else self.dtype.lower()
        values: Array = np.frombuffer(ffi.buffer(elements), dtype, count[0]).copy()
        return values.reshape(-1, lib.TW_TILE) if tiled else values

    def last_writer(self, page: int, *element: int, tiled: bool | None = None) -> Position | None:
        """Of an element, indexed as in `page()`; by default the first. None if no kernel of the launch wrote it."""
        tiled = self._holds_tiles if tiled is None else tiled
        flat = _flat_index(element, self.page(page, tiled).shape) if element else 0
        return _writer(self._run, lib.tw_run_page_writer, self._core, self.index, page, tiled, flat)

    def __repr__(self) -> str:
        return f"CircularBuffer({self.index}, pages={self.pages}, pushed={self.pushed}, popped={self.popped})"


class Core:
    """Its attributes last. Its methods, and those of its CBs, read the chip and refuse once that has changed."""

    def __init__(self, run: RunHandle, x: int, y: int) -> None:
        self._run, self.coordinates, self._view = run, (x, y), ffi.new("tw_core_view *")
        view = self._view
        ask(run, lib.tw_run_core, (x, y), view)
        self.processors = {
            text(processor.position.processor): Processor(text(processor.state), _position(processor.position))
            for processor in view.processors[0 : view.processors_count]
        }
        self.cbs = {cb.index: CircularBuffer(run, (x, y), cb) for cb in view.cbs[0 : view.cbs_count]}
        self.semaphores = {semaphore.id: semaphore.value for semaphore in view.semaphores[0 : view.semaphores_count]}

    @property
    def nonfinite(self) -> list[Nonfinite]:
        """The first infinity and the first NaN of this core's tile operations, where there were any."""
        if not self._view.knows_nonfinite:
            raise UsageError("only a launch with checks on looks for NaN and infinity")
        return [
            Nonfinite("NaN" if it.is_nan else "infinity", it.was_in_l1, it.row, it.column, _position(it.position))
            for it in self._view.nonfinite[0 : self._view.nonfinite_count]
        ]

    def dest(self, tile: int, thread: str = "math") -> Array:
        """The tile that "math" or "pack" would now mean by that index, as float32; `.view("int32")` gives integers."""
        import numpy as np

        if thread not in ("math", "pack"):
            raise UsageError(f"thread is {thread!r}; it must be math or pack")
        values = np.empty(_TILE, np.float32)
        ask(
            self._run,
            lib.tw_run_read_dest,
            self.coordinates,
            thread == "pack",
            tile,
            ffi.from_buffer("uint32_t[]", values),
        )
        return values

    def l1(self, address: int = 0, count: int | None = None) -> bytes:
        """By default up to the end of L1."""
        data = ffi.new("uint8_t[]", self._view.l1_bytes)
        count = max(self._view.l1_bytes - address, 0) if count is None else count
        ask(self._run, lib.tw_run_read_l1, self.coordinates, address, data, count)
        return bytes(ffi.buffer(data, count))

    def last_writer(self, address: int) -> Position | None:
        """Of a byte of L1. None if no kernel of the launch wrote it."""
        return _writer(self._run, lib.tw_run_l1_writer, self.coordinates, address)

    def __repr__(self) -> str:
        return "core ({},{})\n{}".format(*self.coordinates, owned_text(lib.tw_core_view_text(self._view)).rstrip())
