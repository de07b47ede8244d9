"""Ranks the variants of a launch by their predicted cycles; see docs/tuning.md.

Libraries are imported where they are used, since `import tilewright` includes this module.
"""

from __future__ import annotations

import contextlib
import itertools
import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from tilewright._choices import chosen
from tilewright._tuning.candidate import Candidate, Parameters
from tilewright.errors import UsageError

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Space = Mapping[str, Iterable[Any]] | Iterable[Mapping[str, Any]]


class Tuning:
    """`ranked` has the fastest first; ties, and `dropped`, keep the order of the space. It prints as a table."""

    def __init__(self, candidates: list[Candidate]) -> None:
        self.ranked = sorted((each for each in candidates if not each.fault), key=lambda each: each.cycles or 0)
        self.dropped = [each for each in candidates if each.fault]

    @property
    def best(self) -> Candidate:
        if not self.ranked:
            raise UsageError(f"tune: every candidate was dropped\n{self}")
        return self.ranked[0]

    def __str__(self) -> str:
        from rich import box
        from rich.console import Console
        from rich.table import Column, Table

        candidates = self.ranked + self.dropped
        names = list(dict.fromkeys(name for each in candidates for name in each.parameters))
        figures = [Column(heading, justify="right") for heading in ("Predicted cycles", "Over the best")]
        table = Table(*names, *figures, *(["Dropped"] if self.dropped else []), box=box.SIMPLE_HEAD, show_edge=False)
        for each in candidates:
            table.add_row(*(str(each.parameters.get(name, "")) for name in names), *self._outcome(each))
        console = Console(width=120, markup=False, emoji=False, highlight=False, color_system=None)
        with console.capture() as captured:
            console.print(table)
        return "\n".join(line.rstrip() for line in captured.get().splitlines())

    def _outcome(self, candidate: Candidate) -> tuple[str, ...]:
        if candidate.cycles is None:
            return "", "", f"{candidate.fault}: {candidate.reason}".splitlines()[0]
        return f"{candidate.cycles:,}", f"{candidate.cycles / (self.best.cycles or 1) - 1:+.1%}"


def _points(space: Space) -> list[Parameters]:
    if isinstance(space, Mapping):
        for name, values in space.items():
            if isinstance(values, (str, bytes)) or not isinstance(values, Iterable):
                raise UsageError(f"tune: space[{name!r}] is {values!r} and must be a list of values")
        space = [dict(zip(space, values, strict=True)) for values in itertools.product(*space.values())]
    points = list(space) if isinstance(space, Iterable) else [space]
    for point in points:
        if not isinstance(point, Mapping) or not all(isinstance(name, str) for name in point):
            raise UsageError(f"tune: space holds {point!r}; it must map names to lists, or list mappings of names")
    if not points:
        raise UsageError("tune: space has no candidate")
    return [dict(point) for point in points]


def _process_pool(candidates: int) -> Executor:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    # A fork would inherit the locks of open devices without their threads.
    return ProcessPoolExecutor(min(candidates, len(os.sched_getaffinity(0))), multiprocessing.get_context("spawn"))


def _wait(futures: list[Future[Candidate]], progress: bool) -> None:
    from concurrent.futures import as_completed

    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    hidden = not (progress and console.is_terminal)
    for _ in track(as_completed(futures), "Tuning", len(futures), console=console, transient=True, disable=hidden):
        pass


def tune(
    launch: Callable[..., Any],
    space: Space,
    *,
    expected: Any = None,
    rtol: float = 0.0,
    atol: float = 0.0,
    executor: Executor | None = None,
    progress: bool = True,
    **settings: object,
) -> Tuning:
    """Calls `launch(device, **parameters)` on a fresh device for each point of `space`, and ranks them by cycles.

    `space` maps names to values, for every combination, or lists the candidates. What `launch` returns must be close
    to `expected`. `executor` is a process pool by default, and `settings` are those of `open_device`.
    """
    from tilewright import ttnn
    from tilewright._tuning.trial import Trial, as_array, outcome

    if not callable(launch):
        raise UsageError(f"tune: launch is {launch!r} and must be a function")
    if executor is not None and not hasattr(executor, "shutdown"):
        raise UsageError(f"tune: executor is {executor!r} and must be a concurrent.futures.Executor")
    points = _points(space)
    settings = {"checks": "on", "threads": 1} | settings
    ttnn.MeshDevice(0, **settings).close()  # a wrong setting is the caller's fault and no candidate's
    expected = None if expected is None else as_array(expected)
    trial = Trial(launch, expected, rtol, atol, settings, chosen("ttnn") == "real")
    with contextlib.nullcontext(executor) if executor else _process_pool(len(points)) as pool:
        futures = [pool.submit(trial.run, point) for point in points]
        try:
            _wait(futures, progress)
        finally:
            for future in futures:
                future.cancel()
    return Tuning([outcome(point, future) for point, future in zip(points, futures, strict=True)])
