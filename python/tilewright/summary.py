"""All that a script did on its devices: a line for each launch, and for each stock op, which has no time."""

from __future__ import annotations

import functools
import itertools
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tilewright._alignment import align
from tilewright._calls import is_stock
from tilewright._files import write_whole
from tilewright.errors import UsageError

_FORMAT = "tilewright summary 2"
# It has no `failed`, no `op` or `operands`, and no steps for moves.
_FIRST_FORMAT = "tilewright summary 1"


@functools.lru_cache(maxsize=4096)
def _name_of(kernels: tuple[str, ...]) -> str:
    folders = itertools.groupby(map(Path, kernels), key=lambda path: path.parent.name)
    names = (f"{folder}: {', '.join(path.stem for path in paths)}" for folder, paths in folders)
    return "; ".join(names)


class Step(NamedTuple):
    """A launch, or with `host_op` a stock op, which has no time. A finding reads like "error: deadlock"."""

    kernels: tuple[str, ...] = ()
    cycles: int = 0
    microseconds: float = 0.0
    bound: str = ""
    findings: tuple[str, ...] = ()
    host_op: str = ""
    op: str = ""
    operands: str = ""

    @property
    def name(self) -> str:
        """A stock op by its name. Other kernels by their folder, which is the same wherever the project lies."""
        if self.host_op:
            return f"ttnn.{self.host_op}"
        if is_stock(self.op):
            return self.op
        return _name_of(self.kernels) or self.op or "(no kernel ran)"


def _is_in_range(value: object) -> bool:
    if isinstance(value, tuple):
        return all(isinstance(item, str) for item in value)
    if isinstance(value, bool):
        return False
    return not isinstance(value, (int, float)) or 0 <= value < 2**64


def _step(fields: object) -> Step:
    if not isinstance(fields, dict) or fields.keys() | {"op", "operands"} != set(Step._fields):
        raise ValueError(f"a step must have the fields {', '.join(Step._fields[:-2])}, and may have op and operands")
    values: list[Any] = [fields.get(name, "") for name in Step._fields]
    step = Step._make(tuple(value) if isinstance(value, list) else value for value in values)
    kinds: tuple[Any, ...] = (tuple, int, (int, float), str, tuple, str, str, str)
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
    pairs = (
        ("bound", old.bound, new.bound),
        ("findings", _findings(old), _findings(new)),
        ("operands", *((old.operands, new.operands) if old.operands and new.operands else ("", ""))),
    )
    return "; ".join(f"{what}: {was or 'none'} -> {now or 'none'}" for what, was, now in pairs if was != now)


def _key(step: Step) -> str:
    """The order of a program's kernels means nothing."""
    return step._replace(kernels=tuple(sorted(step.kernels))).name


def _pairs(old: Sequence[Step], new: Sequence[Step]) -> Iterator[tuple[int | None, int | None]]:
    """Steps with the same operands match first, so that a model's many ops of one name are not taken for each other."""
    exact = align(*([f"{_key(step)} {step.operands}" for step in steps] for steps in (old, new)))
    for is_gap, run in itertools.groupby(exact, key=lambda pair: None in pair):
        if is_gap:
            olds, news = ([i for i in side if i is not None] for side in zip(*run, strict=True))
            for i, j in align([_key(old[k]) for k in olds], [_key(new[k]) for k in news]):
                yield None if i is None else olds[i], None if j is None else news[j]
        else:
            yield from run


def _had_error(step: Step) -> bool:
    return any(finding.startswith("error") for finding in step.findings)


def _time(step: Step | None) -> str:
    return "" if step is None else "host" if step.host_op else f"{step.microseconds:.2f}"


def _launches(count: int) -> str:
    return f"{count} launch{'' if count == 1 else 'es'}"


def _percent(old: float, new: float) -> str:
    return f"{100 * (new - old) / old:+.1f}%" if old else ""


class Summary:
    """Printing gives the table. Times are predicted, and leave out what the card spends between launches.

    `failed` tells whether the script did. It is None in a summary of format 1, which does not say.
    """

    def __init__(self, steps: Iterable[Step], failed: bool | None = False) -> None:
        self.steps, self.failed = list(steps), failed

    @property
    def microseconds(self) -> float:
        """Of the launches. It is the script's time only if `omissions` is empty."""
        return sum(step.microseconds for step in self.steps)

    @property
    def omissions(self) -> list[str]:
        """The work that `microseconds` leaves out."""
        untimed = Counter(step.name for step in self.steps if step.host_op)
        omissions = [f"{name} x {count}" for name, count in untimed.items()]
        if errors := sum(map(_had_error, self.steps)):
            omissions.append(f"what an error cut short in {_launches(errors)}")
        return [*omissions, "the rest of the script, which failed"] if self.failed else omissions

    def save(self, path: str | os.PathLike[str]) -> None:
        saved = {"format": _FORMAT, "failed": self.failed, "steps": [step._asdict() for step in self.steps]}
        write_whole({Path(path): json.dumps(saved, indent=1).encode() + b"\n"})

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Summary:
        try:
            saved = json.loads(Path(path).read_bytes())
            is_known = isinstance(saved, dict) and saved.get("format") in (_FORMAT, _FIRST_FORMAT)
            if not is_known or type(saved.get("steps")) is not list:
                raise ValueError(f"it needs the format '{_FORMAT}' or '{_FIRST_FORMAT}', and a list of steps")
            if saved["format"] == _FIRST_FORMAT:
                return cls(map(_step, saved["steps"]), failed=None)
            if not isinstance(saved.get("failed", ""), bool | None):
                raise ValueError("'failed' must be true, false or null")
            return cls(map(_step, saved["steps"]), saved["failed"])
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{path} is not a summary: {error}") from None

    def _caveats(self, total: str) -> list[str]:
        lines = [f"{total} leaves out work that has no time: {', '.join(self.omissions)}."] if self.omissions else []
        if self.failed is None:
            lines.append(f"{total} was saved in format 1, which records neither moves nor a script's failure.")
        return lines

    def _untimed(self) -> Counter[tuple[str, str]]:
        return Counter((step.host_op, step.operands) for step in self.steps if step.host_op)

    def diff(self, newer: Summary) -> str:
        """The steps that were added or removed, or whose time, bound or findings changed."""
        # Work may have moved between a launch and a step that has no time, so then no launch gets a percentage either.
        comparable = self._untimed() == newer._untimed() and not self.failed and not newer.failed
        rows = [("step", "what", "old us", "new us", "", "")]
        for i, j in _pairs(self.steps, newer.steps):
            if i is not None and j is not None:
                old, new = self.steps[i], newer.steps[j]
                if old.cycles != new.cycles or _changes(old, new):
                    is_fair = comparable and not _had_error(old) and not _had_error(new)
                    percent = _percent(old.microseconds, new.microseconds) if is_fair else ""
                    rows.append((str(j + 1), new.name, _time(old), _time(new), percent, _changes(old, new)))
            elif i is not None:
                rows.append((str(i + 1), self.steps[i].name, _time(self.steps[i]), "", "", "removed"))
            elif j is not None:
                rows.append((str(j + 1), newer.steps[j].name, "", _time(newer.steps[j]), "", "added"))
        was, now = self.microseconds, newer.microseconds
        percent = "" if self.omissions or newer.omissions else _percent(was, now)
        rows.append(("", "total", f"{was:.2f}", f"{now:.2f}", percent, ""))
        is_same = len(rows) == 2 and bool(self.failed) == bool(newer.failed)
        lines = [f"No change: {now:.2f} us predicted."] if is_same else _table(rows, "><>>><")
        return "\n".join([*lines, *self._caveats("The old total"), *newer._caveats("The new total")])

    def __repr__(self) -> str:
        rows = [("step", "what", "predicted us", "bound by", "findings")]
        rows += [(str(i), it.name, _time(it), it.bound, _findings(it)) for i, it in enumerate(self.steps, 1)]
        lines = _table(rows, "><><<") if self.steps else []
        launches = _launches(sum(not step.host_op for step in self.steps))
        return "\n".join([*lines, f"{launches}, {self.microseconds:.2f} us predicted.", *self._caveats("That total")])
