"""The device: a mesh of one modelled card."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import itertools
import os
import signal
import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from tilewright._calls import Call
from tilewright._forking import lock_that_forks_wait_for
from tilewright._launches import LaunchHistory
from tilewright._native import call, encoded_settings, exception, ffi, lib, text
from tilewright.errors import KernelError, UsageError
from tilewright.run import Run
from tilewright.ttnn._cores import CoreCoord, CoreGrid, xy_of
from tilewright.ttnn._enums import NOC, Arch
from tilewright.ttnn._mesh import MeshShape
from tilewright.ttnn._missing import RefusesUnknownNames

if TYPE_CHECKING:
    from tilewright.ttnn._tensors.buffer import Buffer
    from tilewright.ttnn._trace import Trace

_serial_numbers = itertools.count()


def _open(settings: Mapping[str, object]) -> Any:
    options, made, encoded = ffi.new("tw_options *"), ffi.new("tw_device **"), encoded_settings(settings)
    call(lib.tw_options_from_environment, options)
    for name, value in encoded:
        call(lib.tw_options_set, options, name, value)
    call(lib.tw_device_open, options, made)
    return made[0]


def _checked_stock_ops(value: object, source: str = "stock_ops") -> str:
    """The one setting that the library does not know, since stock ops are the stand-in's alone."""
    if str(value).lower() not in ("refuse", "reference"):
        raise UsageError(f"{source} is '{value}'; it must be one of refuse, reference")
    return str(value).lower()


def _ctrl_c_raises_here() -> bool:
    """`signal.getsignal` would raise and catch an exception, as it tries to make an enum of the handler."""
    on_main_thread = threading.get_ident() == threading.main_thread().ident
    return on_main_thread and _signal.getsignal(signal.SIGINT) is signal.default_int_handler


class MeshDevice(LaunchHistory, RefusesUnknownNames):
    """Beside ttnn's names it has `configure`, `close`, `chip`, `seed` and `stock_ops`, and works in a `with`."""

    def __init__(self, device_id: int, /, stock_ops: object = None, **settings: object) -> None:
        super().__init__()
        # A tensor can be collected on any thread, and C calls run without the interpreter's lock.
        self.lock = lock_that_forks_wait_for()
        self.is_open = False
        if stock_ops is None:
            stock_ops = _checked_stock_ops(os.environ.get("TILEWRIGHT_STOCK_OPS") or "refuse", "TILEWRIGHT_STOCK_OPS")
        self.stock_ops = _checked_stock_ops(stock_ops)
        self._handle = _open(settings)
        self.is_open = True
        self._device_id, self._serial_number = device_id, next(_serial_numbers)
        self.ops_warned_of: set[str] = set()
        self.buffers: set[Buffer] = set()
        self.capturing: Trace | None = None
        self.traces: list[Trace] = []
        self.caches_programs = True
        self._program_keys: set[int] = set()
        self.cached_programs: dict[object, Any] = {}
        self.target = ffi.new("tw_target *")
        lib.tw_device_target(self._handle, self.target)
        self._grid = CoreCoord(self.target.grid_x, self.target.grid_y)
        self._dram_grid = CoreCoord(self.target.dram_banks, 1)
        self._virtual_cores = {
            (x, y): CoreCoord(self.target.noc_x[x], self.target.noc_y[y])
            for x, y in itertools.product(*map(range, xy_of(self._grid)))
        }

    @property
    def handle(self) -> Any:
        """The `tw_device *`, for use under `lock`."""
        if not self.is_open:
            raise UsageError("the device is closed")
        return self._handle

    def close(self, close: Any = lib.tw_device_close) -> None:
        """`close` is bound early, since a device may be collected after this module's names."""
        with self.lock:
            if self.is_open:
                self.is_open = False
                close(self._handle)

    __del__ = close

    def __enter__(self) -> MeshDevice:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def configure(self, stock_ops: object = None, **settings: object) -> None:
        """Changes `checks`, `checks_off`, `suppressions`, `arithmetic`, `seed`, `cycle_limit` or `stock_ops`."""
        with self.lock:
            self.stock_ops = self.stock_ops if stock_ops is None else _checked_stock_ops(stock_ops)
            for name, value in encoded_settings(settings):
                call(lib.tw_device_set_option, self.handle, name, value)

    @property
    def chip(self) -> str:
        with self.lock:
            return text(lib.tw_device_options(self.handle).chip)

    @property
    def seed(self) -> int:
        with self.lock:
            return int(lib.tw_device_options(self.handle).seed)

    def launch(self, program: Any, made_by: Call | None = None) -> None:
        """Runs a `tw_program *` now."""
        launch = lib.tw_device_launch_until_sigint if _ctrl_c_raises_here() else lib.tw_device_launch
        self._run(launch, program, made_by=made_by)

    def refuse_replay(self, message: str, advice: str) -> None:
        """Raises as a launch with an `out-of-bounds` error does."""
        self._run(lib.tw_device_refuse_replay, message.encode(), advice.encode())

    def refuse_cached(self, message: str, advice: str) -> None:
        """Raises as a launch with a `program-cache` error does."""
        self._run(lib.tw_device_refuse_cached, message.encode(), advice.encode())

    def _run(self, launch: Any, *arguments: Any, made_by: Call | None = None) -> None:
        error = ffi.new("tw_error *")
        with self.lock:
            self.last_run = None
            status = launch(self.handle, *arguments, error)
            if status not in (lib.TW_OK, lib.TW_ERROR_KERNEL):
                raise exception(error)
            run = Run(lib.tw_device_last_run(self.handle), self.lock, self._grid._xy)
            run.made_by = made_by
            self.add_run(run)
        if status == lib.TW_ERROR_KERNEL:
            raise KernelError(run.findings_text(), run.findings)
        self.print_new_findings(run)
        if self.caches_programs:
            self._program_keys.add(lib.tw_run_program_key(run.handle))

    def enable_program_cache(self) -> None:
        self.caches_programs = True

    def clear_program_cache(self) -> None:
        self._program_keys.clear()
        self.cached_programs.clear()

    def disable_and_clear_program_cache(self) -> None:
        self.caches_programs = False
        self.clear_program_cache()

    def num_program_cache_entries(self) -> int:
        return len(self._program_keys)

    def id(self) -> int:
        return self._serial_number

    def get_device_ids(self) -> list[int]:
        return [self._device_id]

    def get_num_devices(self) -> int:
        return 1

    @property
    def shape(self) -> MeshShape:
        return MeshShape(1, 1)

    def arch(self) -> Arch:
        return Arch.BLACKHOLE

    def compute_with_storage_grid_size(self) -> CoreCoord:
        return self._grid

    @property
    def core_grid(self) -> CoreGrid:
        return CoreGrid(x=self._grid.x, y=self._grid.y)

    def dram_grid_size(self) -> CoreCoord:
        return self._dram_grid

    def worker_core_from_logical_core(self, logical_core: CoreCoord) -> CoreCoord:
        try:
            return self._virtual_cores[logical_core._xy if type(logical_core) is CoreCoord else xy_of(logical_core)]
        except KeyError:
            raise UsageError(f"core {logical_core} is outside the {self._grid.x} x {self._grid.y} grid") from None

    def logical_core_from_worker_core(self, virtual_core: CoreCoord) -> CoreCoord:
        for logical, virtual in self._virtual_cores.items():
            if virtual == virtual_core:
                return CoreCoord(logical)
        raise UsageError(f"no worker has the virtual coordinates {virtual_core}")

    def get_optimal_dram_bank_to_logical_worker_assignment(self, noc: NOC) -> list[CoreCoord]:
        with self.lock:
            cores = [lib.tw_device_core_near_bank(self.handle, bank, noc.value) for bank in range(self._dram_grid.x)]
        return [CoreCoord(core.x, core.y) for core in cores]

    def __repr__(self) -> str:
        return f"MeshDevice(a modelled {self.chip})" if self.is_open else "MeshDevice(closed)"
