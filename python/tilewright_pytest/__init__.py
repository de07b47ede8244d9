"""The pytest plugin's options. pytest imports this in every run, so without `--tilewright` it loads nothing more."""

from __future__ import annotations

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tilewright")
    group.addoption("--tilewright", action="store_true", help="run on a modelled card: `import ttnn` is the stand-in")
    group.addoption(
        "--tilewright-seeds",
        type=int,
        default=1,
        metavar="N",
        help="run each test that has a device N times: with the predicted timing, then with N - 1 perturbed ones",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Runs before any conftest.py can import ttnn."""
    options = early_config.known_args_namespace
    if options.tilewright_seeds < 1 or (options.tilewright_seeds > 1 and not options.tilewright):
        raise pytest.UsageError("--tilewright-seeds needs --tilewright and a number from 1 up")
    if options.tilewright:
        early_config.pluginmanager.import_plugin("tilewright_pytest.enabled")
