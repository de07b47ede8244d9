"""One point of a sweep, and what came of it."""

from __future__ import annotations

from typing import Any, NamedTuple

Parameters = dict[str, Any]


class Candidate(NamedTuple):
    """One that was kept has `cycles`. One that was dropped has a kind of `fault`, and the whole `reason`."""

    parameters: Parameters
    cycles: int | None = None
    fault: str = ""
    reason: str = ""
