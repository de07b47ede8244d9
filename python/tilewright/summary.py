"""All that a script did on its devices: a line for each launch, and for each op that was computed on the host."""

from __future__ import annotations

import difflib
import itertools
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tilewright._files import write_whole
from tilewright.errors import UsageError

_FORMAT = "tilewright summary 1"


class Step(NamedTuple):
    """A launch, or with `host_op` an op that had no time. A finding reads like "error: deadlock"."""

    kernels: tuple[str, ...] = ()
    cycles: int = 0
    microseconds: float = 0.0
    bound: str = ""
    findings: tuple[str, ...] = ()
    host_op: str = ""
    op: str = ""

    @property
    def name(self) -> str:
        """A stock op by its name. Other kernels by their folder, which is the same wherever the project lies."""
        if self.host_op:
            return f"ttnn.{self.host_op}"
        if self.op not in ("", "ttnn.generic_op"):
            return self.op
        folders = itertools.groupby(map(Path, self.kernels), key=lambda path: path.parent.name)
        names = (f"{folder}: {', '.join(path.stem for path in paths)}" for folder, paths in folders)
        return "; ".join(names) or self.op or "(no kernel ran)"


def _is_in_range(value: object) -> bool:
    if isinstance(value, tuple):
        return all(isinstance(item, str) for item in value)
    return not isinstance(value, (int, float)) or 0 <= value < 2**64


def _step(fields: object) -> Step:
    if not isinstance(fields, dict) or fields.keys() | {"op"} != set(Step._fields):
        raise ValueError(f"a step must have the fields {', '.join(Step._fields[:-1])}, and may have op")
    values: list[Any] = [fields.get(name, "") for name in Step._fields]
    step = Step._make(tuple(value) if isinstance(value, list) else value for value in values)
    kinds: tuple[Any, ...] = (tuple, int, (int, float), str, tuple, str, str)
    for name, value, kind in zip(Step._fields, step, kinds, strict=True):
        if not isinstance(value, kind) or not _is_in_range(value):
            raise ValueError(f"a step's {name} cannot be {json.dumps(value):.80}")
    return step


def _table(rows: Sequence[Sequence[str]], alignments: str) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    layout = "  ".join(f"{{:{alignment}{width}}}" for alignment, width in zip(alignments, widths, strict=True))
    return [layout.format(*row).rstrip() for row in rows]


def _findings(step: Step) -> str:
    return ", ".join(name if count == 1 else f"{name} x {count}" for name, count in Counter(step.findings).items())


def _changes(old: Step, new: Step) -> str:
    pairs = (("bound", old.bound, new.bound), ("findings", _findings(old), _findings(new)))
    return "; ".join(f"{what}: {was or 'none'} -> {now or 'none'}" for what, was, now in pairs if was != now)


def _time(step: Step | None) -> str:
    return "" if step is None else "host" if step.host_op else f"{step.microseconds:.2f}"


def _percent(old: float, new: float) -> str:
    return f"{100 * (new - old) / old:+.1f}%" if old else ""


class Summary:
    """Printing gives the table. Times are predicted, and leave out what the card spends between launches."""

    def __init__(self, steps: Iterable[Step]) -> None:
        self.steps = list(steps)

    @property
    def microseconds(self) -> float:
        return sum(step.microseconds for step in self.steps)

    def save(self, path: str | os.PathLike[str]) -> None:
        steps = [step._asdict() for step in self.steps]
        write_whole({Path(path): json.dumps({"format": _FORMAT, "steps": steps}, indent=1).encode() + b"\n"})

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Summary:
        try:
            saved = json.loads(Path(path).read_bytes())
            if not isinstance(saved, dict) or saved.get("format") != _FORMAT or type(saved.get("steps")) is not list:
                raise ValueError(f"it needs the format '{_FORMAT}' and a list of steps")
            return cls(map(_step, saved["steps"]))
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{path} is not a summary: {error}") from None

    def _pairs(self, other: Summary) -> Iterator[tuple[str, int, Step | None, Step | None]]:
        """Steps matched by name and order, each with its number in the newer summary if it is there."""
        old, new = ([step.name for step in summary.steps] for summary in (self, other))
        for kind, start, end, new_start, new_end in difflib.SequenceMatcher(
            None, old, new, autojunk=False
        ).get_opcodes():
            if kind != "equal":
                yield from ((old[i], i + 1, self.steps[i], None) for i in range(start, end))
            for i in range(new_start, new_end):
                yield new[i], i + 1, self.steps[start + i - new_start] if kind == "equal" else None, other.steps[i]

    def diff(self, newer: Summary) -> str:
        """The steps that were added or removed, or whose time, bound or findings changed."""
        rows = [("step", "what", "old us", "new us", "", "")]
        for name, number, old, new in self._pairs(newer):
            if old is None or new is None:
                rows.append((str(number), name, _time(old), _time(new), "", "added" if old is None else "removed"))
            elif old.cycles != new.cycles or _changes(old, new):
                percent = _percent(old.microseconds, new.microseconds)
                rows.append((str(number), name, _time(old), _time(new), percent, _changes(old, new)))
        if len(rows) == 1:
            return f"No change: {newer.microseconds:.2f} us predicted."
        was, now = self.microseconds, newer.microseconds
        rows.append(("", "total", f"{was:.2f}", f"{now:.2f}", _percent(was, now), ""))
        return "\n".join(_table(rows, "><>>><"))

    def __repr__(self) -> str:
        rows = [("step", "what", "predicted us", "bound by", "findings")]
        rows += [(str(i), it.name, _time(it), it.bound, _findings(it)) for i, it in enumerate(self.steps, 1)]
        on_host = Counter(step.name for step in self.steps if step.host_op)
        launches = len(self.steps) - on_host.total()
        lines = _table(rows, "><><<") if self.steps else []
        lines.append(f"{launches} launch{'' if launches == 1 else 'es'}, {self.microseconds:.2f} us predicted.")
        if on_host:
            ops = ", ".join(f"{name} x {count}" for name, count in on_host.items())
            lines.append(f"Computed on the host, and so not timed: {ops}.")
        return "\n".join(lines)
