"""The settings `ttnn` and `dispatch`, which Python reads from their variables."""

from __future__ import annotations

import os
from pathlib import Path

from tilewright.errors import UsageError

# The first choice is the default.
CHOICES = {"ttnn": ("stand-in", "real"), "dispatch": ("auto", "slow", "fast")}
IMPORT_PATH = str(Path(__file__).resolve().parent / "_way_in" / "_import_path")


def variable(setting: str) -> str:
    return f"TILEWRIGHT_{setting.upper()}"


def chosen(setting: str) -> str:
    value = os.environ.get(variable(setting))
    choice = (value or CHOICES[setting][0]).lower()
    if choice not in CHOICES[setting]:
        raise UsageError(f"{variable(setting)} is '{value}'; it must be one of {', '.join(CHOICES[setting])}")
    return choice
