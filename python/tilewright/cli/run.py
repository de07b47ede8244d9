"""Run an op of the library on .npy files."""

from __future__ import annotations

import argparse
import importlib
import pkgutil
from pathlib import Path

from tilewright._files import check_targets
from tilewright.cli import _runners as runners
from tilewright.cli._settings import add_settings, open_device


def _add_runner(parser: argparse.ArgumentParser, runner: runners.Runner) -> None:
    groups = runner.inputs, runner.optional_inputs, runner.outputs, runner.optional_outputs
    for files, required in zip(groups, (True, False, True, False), strict=True):
        for name, meaning in files.items():
            option = "--" + name.replace("_", "-")
            parser.add_argument(option, type=Path, required=required, metavar="FILE.npy", help=meaning)
    parser.add_argument(
        "--dtype", choices=("float32", "bfloat16"), default="float32", help="the type on the device (default: float32)"
    )
    if runner.add_options:
        runner.add_options(parser)
    add_settings(parser)
    parser.set_defaults(runner=runner)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    ops = parser.add_subparsers(metavar="OP", required=True)
    for module in pkgutil.iter_modules(runners.__path__):
        for runner in importlib.import_module(f"{runners.__name__}.{module.name}").RUNNERS:
            _add_runner(ops.add_parser(runner.name, help=runner.help, description=runner.help), runner)


def run(args: argparse.Namespace) -> int:
    from tilewright import last_run, ttnn
    from tilewright.cli import _arrays

    runner: runners.Runner = args.runner
    sources = {name: path for name in (*runner.inputs, *runner.optional_inputs) if (path := getattr(args, name))}
    targets = [path for name in (*runner.outputs, *runner.optional_outputs) if (path := getattr(args, name))]
    arrays = {name: _arrays.load(path, is_mask=name == "mask") for name, path in sources.items()}
    check_targets(targets)
    with open_device(args) as device:
        tensors = runner.run(runners.Job(args, device, arrays))
        report = last_run(device)
        results = dict(zip(targets, map(ttnn.to_numpy, tensors), strict=True))
    _arrays.save(results)
    for path, array in results.items():
        print(f"{path}: {array.dtype} {list(array.shape)}")
    print(f"predicted time on the card: {report.microseconds:.2f} us ({report.cycles:,} cycles)")
    return 0
