"""Say what is missing on this computer, and how to get it."""

from __future__ import annotations

import argparse
import importlib.metadata
import os
import sys
import tempfile
import textwrap
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tilewright
from tilewright._choices import chosen
from tilewright._native import ffi, lib, library_path, text
from tilewright._real.importer import PUBLISHED
from tilewright._way_in.selection import select_ttnn
from tilewright.cli._observing import observing
from tilewright.cli._settings import add_settings, export_settings, open_device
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
    add_settings(parser, for_script=True)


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


def _run_new_kernel(ttnn: Any, device: Any) -> str:
    with tempfile.TemporaryDirectory() as folder:
        # A source that no cache can have seen.
        source = Path(folder) / "doctor.cpp"
        source.write_text(f"// {uuid.uuid4()}\n{_KERNEL}")
        cores = ttnn.num_cores_to_corerangeset(1, ttnn.CoreCoord(1, 1))
        kernel = ttnn.KernelDescriptor(str(source), core_ranges=cores, config=ttnn.WriterConfigDescriptor())
        tensor = ttnn.allocate_tensor_on_device(ttnn.Shape([1, 1]), ttnn.float32, ttnn.TILE_LAYOUT, device)
        ttnn.generic_op([tensor, tensor], ttnn.ProgramDescriptor(kernels=[kernel], semaphores=[], cbs=[]))
    return "built and ran a kernel"


def _compiler(args: argparse.Namespace) -> str:
    from tilewright import ttnn

    with open_device(args) as device:
        return _run_new_kernel(ttnn, device)


def _real_ttnn(args: argparse.Namespace) -> str:
    from tilewright._real.devices import opened_with

    select_ttnn()
    os.environ.update(LOGURU_LEVEL="ERROR", TT_METAL_LOGGER_LEVEL="ERROR")
    with tempfile.TemporaryDirectory() as logs, observing(args):
        os.environ["TT_METAL_LOGS_PATH"] = logs
        try:
            with opened_with({}) as device:
                outcome = _run_new_kernel(sys.modules["ttnn"], device)
        except (ImportError, RuntimeError) as error:
            raise TilewrightError(str(error).partition("\nbacktrace:")[0]) from None
    return f"{_version('ttnn') or 'a build from source'}; its compiler {outcome}"


_CHECKS: dict[str, dict[str, Callable[[argparse.Namespace], str]]] = {
    "stand-in": {"files": _files, "device": _device, "compiler": _compiler},
    "real": {"files": _files, "device": _device, "real ttnn": _real_ttnn},
}


def _version(package: str) -> str | None:
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return None


def _report(state: str, name: str, detail: str) -> None:
    print(f"{state:9}{name:17}" + textwrap.indent(detail, " " * 26).lstrip())


def run(args: argparse.Namespace) -> int:
    _report("ok", "library", f"{tilewright.__version__}, {library_path}")
    export_settings(args)
    selected = chosen("ttnn")
    for name, check in _CHECKS[selected].items():
        try:
            _report("ok", name, check(args))
        except TilewrightError as error:
            _report("FAILED", name, str(error))
            return 1
    for package, purpose in _OPTIONAL.items():
        if version := _version(package):
            _report("ok", package, version)
        else:
            _report("absent", package, f"only for {purpose}: pip install {package}")
    if selected != "real":
        version = _version("ttnn")
        found = f"{version}; `tilewright doctor --ttnn real` tries it and its compiler"
        _report(
            "found" if version else "absent", "real ttnn", found if version else f"only for --ttnn real. {PUBLISHED}"
        )
    return 0
