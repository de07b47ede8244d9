"""`ttnn.types`, where ttnn defines the types and constants that it exports."""

from __future__ import annotations

from typing import Any

from tilewright import ttnn
from tilewright.ttnn._missing import refuse_name


def __getattr__(name: str) -> Any:
    if name.startswith("_") or name not in vars(ttnn):
        refuse_name("ttnn.types", name)
    return vars(ttnn)[name]
