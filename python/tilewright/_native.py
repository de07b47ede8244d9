"""The C library through cffi: `lib` has every function and constant of `include/tilewright/`."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from tilewright.errors import CompileError, DeviceFullError, NotModelledError, TilewrightError, UsageError

_PACKAGE = Path(__file__).resolve().parent
_LIBRARY = "libtilewright.so"


def _library_directory() -> Path:
    for directory in (_PACKAGE, _PACKAGE.parent.parent / "build"):
        if (directory / _LIBRARY).exists():
            return directory
    raise ImportError(f"{_LIBRARY} is neither in {_PACKAGE} nor built in a checkout; run `make`")


def _open_library(path: Path) -> Any:
    try:
        return ffi.dlopen(str(path), ffi.RTLD_LAZY)
    except OSError as error:
        packages = "libelf-dev libdw-dev libjansson-dev libxxhash-dev libsleef-dev"
        raise ImportError(f"{error}\nOn Debian or Ubuntu: sudo apt-get install {packages}") from None


library_path = _library_directory() / _LIBRARY
# The build writes `_declarations` beside the library.
sys.modules["tilewright"].__path__ = [*sys.modules["tilewright"].__path__, str(library_path.parent)]
ffi: Any = importlib.import_module("tilewright._declarations").ffi
lib = _open_library(library_path)

_EXCEPTIONS: dict[int, type[BaseException]] = {
    lib.TW_ERROR_ARGUMENT: UsageError,
    lib.TW_ERROR_DEVICE_FULL: DeviceFullError,
    lib.TW_ERROR_COMPILE: CompileError,
    lib.TW_ERROR_NOT_MODELLED: NotModelledError,
    lib.TW_ERROR_INTERRUPTED: KeyboardInterrupt,
}


def text(pointer: Any) -> str:
    """A C string, which may hold a path or a line of source in any encoding."""
    value: bytes = ffi.string(pointer)
    return value.decode(errors="replace")


def owned_text(pointer: Any) -> str:
    """A string that the library made for the caller, which this frees."""
    if pointer == ffi.NULL:
        raise MemoryError
    return text(ffi.gc(pointer, lib.tw_text_free))


def encoded_settings(settings: Mapping[str, object]) -> list[tuple[bytes, Any]]:
    """Each name and value as C strings. A value of None is left out."""
    return [
        (name.encode(), ffi.new("char[]", os.fsencode(str(value))))
        for name, value in settings.items()
        if value is not None
    ]


def exception(error: Any) -> BaseException:
    """The exception for a filled `tw_error *`."""
    return _EXCEPTIONS.get(error.status, TilewrightError)(text(error.message))


def call(function: Callable[..., int], *arguments: Any) -> None:
    """Calls a function whose last parameter is a `tw_error *`, and raises if it fails."""
    error = ffi.new("tw_error *")
    if function(*arguments, error) != lib.TW_OK:
        raise exception(error)
