"""What the checker finds, as plain values."""

from __future__ import annotations

from typing import NamedTuple


class Site(NamedTuple):
    """A line of a kernel, and who did what there. `is_caller` marks the caller of the site before it."""

    file: str
    line: int
    text: str
    label: str
    is_caller: bool


class Finding(NamedTuple):
    """`severity` is "error", "warning" or "note"; `cores` counts those that hit it; `report` is the whole as text."""

    rule: str
    severity: str
    message: str
    help: str
    sites: list[Site]
    cores: int
    report: str

    def __str__(self) -> str:
        return self.report
