"""The pytest plugin's options. pytest imports this in every run, so without `--tilewright` it loads nothing more."""

from __future__ import annotations

import os

import pytest

_SETTINGS = {"ttnn": "stand-in (the default) or real", "dispatch": "of the real ttnn: auto (the default), slow or fast"}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tilewright")
    group.addoption("--tilewright", action="store_true", help="run on a modelled card")
    group.addoption(
        "--tilewright-seeds",
        type=int,
        default=1,
        metavar="N",
        help="run each test that has a device N times: with the predicted timing, then with N - 1 perturbed ones",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config, parser: pytest.Parser, args: list[str]) -> None:
    """Runs before any conftest.py can import ttnn."""
    options = early_config.known_args_namespace
    if options.tilewright_seeds < 1 or (options.tilewright_seeds > 1 and not options.tilewright):
        raise pytest.UsageError("--tilewright-seeds needs --tilewright and a number from 1 up")
    if options.tilewright:
        # Added only now, so that suites which do not use Tilewright may have options of these names.
        for name, meaning in _SETTINGS.items():
            parser.getgroup("tilewright").addoption(f"--{name}", help=meaning)
        options = early_config.known_args_namespace = parser.parse_known_args(args, namespace=options)
        os.environ.update({f"TILEWRIGHT_{name.upper()}": value for name in _SETTINGS if (value := vars(options)[name])})
        early_config.pluginmanager.import_plugin("tilewright_pytest.enabled")
