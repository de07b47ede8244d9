"""The process's one simulated chip, as `include/tilewright/simulator.h` offers it."""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from tilewright._calls import Call, is_stock
from tilewright._forking import lock_that_forks_wait_for
from tilewright._launches import LaunchHistory
from tilewright._native import call, encoded_settings, exception, ffi, lib, library_path, owned_text, text
from tilewright.errors import KernelError, NotModelledError, TilewrightError
from tilewright.run import Run

# Held from naming an op until its launches are reported, and while a run reads the chip.
lock = lock_that_forks_wait_for()


class Op:
    """A `tw_simulator_op`, with all that it points to. `tensors` are initialisers of `tw_simulator_tensor`."""

    def __init__(self, name: str, tensors: Sequence[Any] = (), lists_all_tensors: bool = False) -> None:
        self.name, self._tensors = name, tensors
        self.call: Call | None = None
        self.fields = {
            "name": ffi.new("char[]", name.encode()),
            "is_stock": is_stock(name),
            "tensors": ffi.new("tw_simulator_tensor[]", tensors),
            "tensors_count": len(tensors),
            "lists_all_tensors": lists_all_tensors,
        }


UNKNOWN_OP = Op("")
_expected: object = None
_ops_of_next_runs: Iterator[Op] = itertools.repeat(UNKNOWN_OP)


def _expect(ops: Sequence[Op]) -> None:
    """The library keeps the pointers."""
    global _expected, _ops_of_next_runs
    array = ffi.new("tw_simulator_op[]", [op.fields for op in ops])
    lib.tw_simulator_expect_ops(array, len(ops))
    _expected = array, ops
    _ops_of_next_runs = itertools.chain(ops, itertools.repeat(ops[-1] if ops else UNKNOWN_OP))


def refuse_for_real_ttnn(what: str, reason: str) -> NoReturn:
    raise NotModelledError(f"{what} needs the stand-in (the setting ttnn is 'real'): {reason}")


def refuse_zones(what: str) -> NoReturn:
    refuse_for_real_ttnn(what, "the real ttnn compiles zones away")


class _Run(Run):
    @property
    def op(self) -> str:
        return text(lib.tw_run_op_name(self.handle))

    @property
    def zones(self) -> NoReturn:
        refuse_zones("Run.zones")

    def precision(self) -> NoReturn:
        refuse_for_real_ttnn("Run.precision", "the card's binaries run with the card's arithmetic only")

    def last_writer(self, *_: Any) -> NoReturn:
        refuse_for_real_ttnn("Run.last_writer", "ask a core or a CB for its last_writer instead")


def library_for(chip: str) -> Path:
    """A value for TT_METAL_SIMULATOR. An empty `chip` is the default one."""
    cache = lib.tw_cache_directory()
    if cache == ffi.NULL:
        raise TilewrightError("there is no folder for the chip's descriptors: set TILEWRIGHT_CACHE or HOME")
    installation = hashlib.sha256(os.fsencode(library_path)).hexdigest()[:16]
    parent = Path(owned_text(cache)).absolute() / "simulator" / installation
    parent.mkdir(parents=True, exist_ok=True)
    # The loader looks for a wheel's shared libraries relative to the link, not to its target.
    bundled = library_path.parent.with_name("tilewright.libs")
    if bundled.exists():
        with contextlib.suppress(FileExistsError):
            (parent / bundled.name).symlink_to(bundled)
    made = ffi.new("char **")
    call(lib.tw_simulator_prepare, os.fsencode(chip) or ffi.NULL, os.fsencode(parent / (chip or "default")), made)
    return Path(os.fsdecode(ffi.string(ffi.gc(made[0], lib.tw_text_free))))


def collect() -> None:
    lib.tw_simulator_collect(True)


def options() -> Any:
    """A `const tw_options *`, valid until the next change."""
    found = ffi.new("const tw_options **")
    call(lib.tw_simulator_options, found)
    return found[0]


def configure(settings: Mapping[str, object]) -> None:
    with lock:
        for name, value in encoded_settings(settings):
            call(lib.tw_simulator_set_option, name, value)


def reset_options(settings: Mapping[str, object]) -> None:
    """To `settings`, and the others to their variables."""
    call(lib.tw_simulator_reset_options)
    configure(settings)


class History(LaunchHistory):
    def __init__(self, grid: tuple[int, int]) -> None:
        super().__init__()
        self._grid = grid

    @contextlib.contextmanager
    def expecting(self, ops: Sequence[Op], outer: Op | None) -> Iterator[None]:
        """Runs the block's launches as those of `ops`. `outer` is the op that goes on afterwards."""
        self.finish()
        _expect(ops)
        try:
            yield
        finally:
            try:
                self.finish()
            finally:
                _expect([outer] if outer else [])

    def finish(self) -> None:
        """Runs all that the host has sent, reports the launches, and raises the first failure."""
        error = ffi.new("tw_error *")
        with lock:
            try:
                status = lib.tw_simulator_finish(error)
            finally:  # Ctrl-C raises as that call returns
                failed = self._take_runs()
        if status == lib.TW_ERROR_KERNEL:
            raise KernelError(failed.findings_text(), failed.findings) if failed else KernelError(text(error.message))
        if status != lib.TW_OK:
            raise exception(error)

    def _take_runs(self) -> Run | None:
        """Returns the first that failed."""
        failed = None
        while handle := lib.tw_simulator_take_run():
            run = _Run(handle, lock, self._grid)
            lib.tw_run_release(handle)
            run.made_by = next(_ops_of_next_runs).call
            self.add_run(run)
            if failed is None and run.has_failed:
                failed = run
            else:
                self.print_new_findings(run)
        return failed
