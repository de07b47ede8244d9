"""Wraps the real ttnn as it is imported. That takes seconds and reads variables, so it is left to the script."""

from __future__ import annotations

import importlib.machinery
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from tilewright._choices import IMPORT_PATH
from tilewright._real import devices, operations, runtime, traces
from tilewright.errors import TilewrightError, UsageError

PUBLISHED = "Tenstorrent publishes it on PyPI (pip install ttnn) and at https://github.com/tenstorrent/tt-metal"


def _find_ttnn() -> ModuleSpec:
    """Asks the finders as an import would, but passes over the stand-in. A bare folder named ttnn does not count."""
    folders = [folder for folder in sys.path if folder != IMPORT_PATH]
    for finder in sys.meta_path:
        if not isinstance(finder, _Finder):
            spec = finder.find_spec("ttnn", folders if finder is importlib.machinery.PathFinder else None)
            if spec and spec.origin:
                return spec
    raise TilewrightError(f"the setting ttnn is 'real', and {sys.executable} has no ttnn.\n{PUBLISHED}")


def _wrap(path: str, wrapper: Callable[[Any], Any]) -> None:
    """Replaces a function under every name that ttnn's modules have for it."""
    *owners, name = path.split(".")
    owner: Any = sys.modules["ttnn"]
    try:
        for part in owners:
            owner = getattr(owner, part)
        original = getattr(owner, name)
    except AttributeError:
        raise TilewrightError(f"this release of ttnn has no ttnn.{path}; docs/real-ttnn.md lists those tried") from None
    wrapped = wrapper(original)
    setattr(owner, name, wrapped)
    for module in [module for key, module in sys.modules.items() if key.partition(".")[0] == "ttnn"]:
        vars(module).update({alias: wrapped for alias, value in vars(module).items() if value is original})


class _Loader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        runtime.prepare()
        super().exec_module(module)
        for path, wrapper in (devices.WRAPPERS | operations.WRAPPERS | traces.WRAPPERS).items():
            _wrap(path, wrapper)
        devices.extend(module.MeshDevice)


class _Finder:
    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name != "ttnn":
            return None
        spec = _find_ttnn()
        spec.loader = _Loader(name, str(spec.origin))
        return spec


def attach_on_import() -> None:
    """A missing ttnn is reported now: `pytest.importorskip` and scripts with a fallback would hide an ImportError."""
    imported = sys.modules.get("ttnn")
    if imported is not None and not isinstance(imported.__loader__, _Loader):
        which = "the stand-in" if imported.__name__ != "ttnn" else "the real ttnn"
        raise UsageError(f"{which} is already imported, so it is too late to run the real ttnn on the model")
    if not any(isinstance(finder, _Finder) for finder in sys.meta_path):
        _find_ttnn()
        sys.meta_path.insert(0, _Finder())
    runtime.name_simulator()
