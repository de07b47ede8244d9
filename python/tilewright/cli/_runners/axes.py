"""transpose, mean and concat_rows."""

from __future__ import annotations

import argparse
from typing import Any

from tilewright.cli._runners import Job, Runner


def _add_dim(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dim", type=int, required=True, help="-1 or -2")


def _transpose(job: Job) -> list[Any]:
    from tilewright import ops

    return [ops.transpose(job.tensor("input"))]


def _mean(job: Job) -> list[Any]:
    from tilewright import ops

    return [ops.mean(job.tensor("input"), job.args.dim)]


def _concat_rows(job: Job) -> list[Any]:
    from tilewright import ops

    return [ops.concat_rows([job.tensor("first"), job.tensor("second")])]


_INPUT = {"input": "[..., T, W]"}

RUNNERS = [
    Runner("transpose", "Exchange the last two dimensions.", _transpose, _INPUT, {"output": "[..., W, T]"}),
    Runner(
        "mean",
        "The mean over one of the last two dimensions.",
        _mean,
        _INPUT,
        {"output": "[..., T, 1] or [..., 1, W]"},
        add_options=_add_dim,
    ),
    Runner(
        "concat_rows",
        "Put the rows of two arrays into one matrix.",
        _concat_rows,
        {"first": "[..., W]", "second": "[..., W]"},
        {"output": "[R, W]"},
    ),
]
