"""What `pytest --tilewright` does."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator, Iterator
from typing import Any

import pytest

from tilewright import KernelError, Run, TilewrightError
from tilewright._choices import chosen
from tilewright._launches import launch_observers
from tilewright._way_in.selection import select_ttnn

try:
    select_ttnn()
except TilewrightError as error:
    raise pytest.UsageError(f"--tilewright: {error}") from None

_DEVICE_FIXTURES = {"device", "mesh_device"}
# The reports of the warnings since the last phase of a test ended, by rule and place.
_new_warnings: dict[str, str] = {}


def _note_warnings(run: Run) -> None:
    for finding in run.findings:
        if finding.severity == "warning":
            place = [(site.file, site.line) for site in finding.sites] or finding.message
            _new_warnings.setdefault(f"{finding.rule} {place}", finding.report)


launch_observers.append(_note_warnings)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "expects_kernel_error: the test catches a KernelError on purpose")


def pytest_report_header() -> str:
    which = f"the real ttnn, with dispatch {chosen('dispatch')}" if chosen("ttnn") == "real" else "the stand-in"
    return f"tilewright: `import ttnn` gives {which}"


@pytest.fixture
def device_params(request: pytest.FixtureRequest) -> dict[str, object]:
    """Arguments of `ttnn.open_device`, by indirect parametrization, as in tt-metal's own suite."""
    return getattr(request, "param", {})


@pytest.fixture
def device(device_params: dict[str, int]) -> Iterator[Any]:
    """A modelled card of the test's own."""
    import ttnn

    opened = ttnn.open_device(**{"device_id": 0} | device_params)
    yield opened
    if opened.is_open:
        ttnn.close_device(opened)


@pytest.fixture
def mesh_device(device: Any) -> Any:
    """The same card, as a mesh of one."""
    return device


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    seeds = metafunc.config.getoption("tilewright_seeds")
    if seeds > 1 and _DEVICE_FIXTURES.intersection(metafunc.fixturenames):
        metafunc.parametrize("tilewright_seed", range(seeds), indirect=True, ids=lambda seed: f"seed{seed}")


@pytest.fixture(autouse=True)
def tilewright_seed(request: pytest.FixtureRequest) -> Iterator[int | None]:
    """The seed of this repeat. It is set on the suite's own `device` fixture too, whatever that one's scope."""
    seed = getattr(request, "param", None)
    names = _DEVICE_FIXTURES.intersection(request.fixturenames) if seed is not None else set()
    devices = {request.getfixturevalue(name) for name in names}
    before = {each: each.seed for each in devices}
    for each in devices:
        each.configure(seed=seed)
    yield seed
    for each, earlier in before.items():
        if each.is_open:
            each.configure(seed=earlier)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    """Launchers often fall back to another path on a RuntimeError, which would hide the finding."""
    failed: list[Run] = []

    def note(run: Run) -> None:
        if run.has_failed:
            failed.append(run)

    launch_observers.append(note)
    try:
        yield
    finally:
        launch_observers.remove(note)
    if failed and not item.get_closest_marker("expects_kernel_error"):
        advice = "A launch had an error, and the test caught it. If it is meant to, mark it expects_kernel_error."
        raise KernelError(f"{advice}\n\n{failed[0].findings_text()}", failed[0].findings)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport() -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """On the report, warnings reach the summary from pytest-xdist's workers too."""
    report = yield
    vars(report)["tilewright_warnings"] = dict(_new_warnings)
    _new_warnings.clear()
    return report


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    """pytest hides what a passing test prints, which is where warnings go."""
    texts: dict[str, str] = {}
    tests: dict[str, set[str]] = defaultdict(set)
    for reports in terminalreporter.stats.values():
        for report in reports:
            for key, text in getattr(report, "tilewright_warnings", {}).items():
                texts.setdefault(key, text)
                tests[key].add(report.nodeid)
    if texts:
        terminalreporter.section("tilewright warnings", yellow=True)
    for key, text in texts.items():
        others = f" and {len(tests[key]) - 1} more" if len(tests[key]) > 1 else ""
        terminalreporter.write_line(f"{min(tests[key])}{others}\n{text}")
