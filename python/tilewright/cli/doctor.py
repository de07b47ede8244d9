"""Say what is missing on this computer, and how to get it."""

from __future__ import annotations

import argparse
import importlib.metadata
import tempfile
import textwrap
import uuid
from collections.abc import Callable
from pathlib import Path

import tilewright
from tilewright._native import ffi, lib, library_path, text
from tilewright.cli._settings import add_settings, open_device
from tilewright.errors import TilewrightError

_OPTIONAL = {
    "torch": "ttnn.from_torch and to_torch",
    "safetensors": "tilewright.models",
    "huggingface_hub": "tilewright.models",
    "pillow": "tilewright.models",
}

# <array> needs the header packages, which a kernel that includes nothing would not miss.
_KERNEL = "#include <array>\nvoid kernel_main() {}\n"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser)


def _files(_: argparse.Namespace) -> str:
    kernels = lib.tw_kernels_directory()
    if kernels == ffi.NULL or not any(Path(text(kernels)).glob("*/*.cpp")):
        raise TilewrightError(f"device/ and kernels/ are not with {library_path}; install Tilewright again")
    return str(Path(text(kernels)).parent)


def _device(args: argparse.Namespace) -> str:
    with open_device(args) as device:
        options, grid = lib.tw_device_options(device.handle), device.compute_with_storage_grid_size()
        form = ffi.string(ffi.cast("tw_simd_form", options.simd)).removeprefix("TW_FORM_").lower()
        return f"{device.chip}, {grid.x} x {grid.y} cores; {options.threads} threads, {form} arithmetic"


def _compiler(args: argparse.Namespace) -> str:
    from tilewright import ttnn

    with open_device(args) as device, tempfile.TemporaryDirectory() as folder:
        # A source that no cache can have seen.
        source = Path(folder) / "doctor.cpp"
        source.write_text(f"// {uuid.uuid4()}\n{_KERNEL}")
        kernel = ttnn.KernelDescriptor(source, core_ranges=ttnn.num_cores_to_corerangeset(1, (1, 1)))
        tensor = ttnn.from_numpy([0.0], device=device)
        ttnn.generic_op([tensor, tensor], ttnn.ProgramDescriptor([kernel]))
    return "built and ran a kernel"


_CHECKS: dict[str, Callable[[argparse.Namespace], str]] = {"files": _files, "device": _device, "compiler": _compiler}


def _report(state: str, name: str, detail: str) -> None:
    print(f"{state:9}{name:17}" + textwrap.indent(detail, " " * 26).lstrip())


def run(args: argparse.Namespace) -> int:
    _report("ok", "library", f"{tilewright.__version__}, {library_path}")
    for name, check in _CHECKS.items():
        try:
            _report("ok", name, check(args))
        except TilewrightError as error:
            _report("FAILED", name, str(error))
            return 1
    for package, purpose in _OPTIONAL.items():
        try:
            _report("ok", package, importlib.metadata.version(package))
        except importlib.metadata.PackageNotFoundError:
            _report("absent", package, f"only for {purpose}: pip install {package}")
    return 0
