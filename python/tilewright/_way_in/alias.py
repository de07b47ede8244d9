"""Makes `import ttnn` give the stand-in."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

from tilewright.errors import UsageError

_STAND_IN = "tilewright.ttnn"


class _Release:
    """Answers `importlib.metadata.version("ttnn")`, which scripts put in their reports."""

    def find_spec(self, *_: object) -> None:
        return None

    def find_distributions(self, context: Any) -> list[Any]:
        import importlib.metadata

        class StandIn(importlib.metadata.Distribution):
            def read_text(self, filename: str) -> str | None:
                return "Name: ttnn\nVersion: 0.81.1+tilewright\n" if filename == "METADATA" else None

            def locate_file(self, path: Any) -> Any:
                return Path(__file__).parents[1] / path

        return [StandIn()] if context.name == "ttnn" else []


def alias_stand_in() -> None:
    imported = sys.modules.get("ttnn")
    if imported is not None and imported.__name__ != _STAND_IN:
        raise UsageError("the real ttnn is already imported, so it is too late to put the stand-in in its place")
    import tilewright.ttnn  # noqa: F401

    if not any(isinstance(finder, _Release) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Release())
    for name, module in list(sys.modules.items()):
        if name == _STAND_IN or name.startswith(_STAND_IN + "."):
            sys.modules[name.removeprefix("tilewright.")] = module
