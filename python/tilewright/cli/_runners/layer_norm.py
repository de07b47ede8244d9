"""LayerNorm, RMSNorm and the split for kcat."""

from __future__ import annotations

import argparse
from typing import Any

from tilewright.cli._runners import Job, Runner

_GAMMA = {"gamma": "the scale of each column, [W]"}
_RESIDUAL = {"residual": "is added to x", "gate": "multiplies the residual's columns, [W]"}


def _add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--eps", type=float, default=1e-5, help="is added to the variance (default: 1e-5)")
    parser.add_argument(
        "--strategy", choices=("auto", "rows", "columns"), default="auto", help="how cores share rows (default: auto)"
    )
    parser.add_argument("--residual-transposed", action="store_true", help="the residual is [..., W, T]")
    parser.add_argument("--kcat", action="store_true", help="write y as the split operand of a precise linear")


def _norm(name: str, meaning: str, vectors: dict[str, str]) -> Runner:
    def run(job: Job) -> list[Any]:
        from tilewright import ops

        args = job.args
        results = getattr(ops, name)(
            job.tensor("input"),
            **{vector: job.tensor(vector, "float32") for vector in (*vectors, "gate")},
            residual=job.tensor("residual"),
            eps=args.eps,
            residual_transposed=args.residual_transposed,
            return_sum=args.sum is not None,
            strategy=args.strategy,
            kcat=args.kcat,
        )
        return [results] if args.sum is None else list(results)

    return Runner(
        name,
        meaning,
        run,
        inputs={"input": "x, [..., W]"},
        outputs={"output": "y"},
        optional_inputs=vectors | _RESIDUAL,
        optional_outputs={"sum": "h = x + gate * residual"},
        add_options=_add_options,
    )


def _split_kcat(job: Job) -> list[Any]:
    from tilewright import ops

    return [ops.split_kcat(job.tensor("input"))]


RUNNERS = [
    _norm("layer_norm", "LayerNorm over the last dimension", _GAMMA | {"beta": "the offset of each column, [W]"}),
    _norm("rms_norm", "RMSNorm over the last dimension", _GAMMA),
    Runner(
        "split_kcat",
        "split fp32 values into the operand of a precise linear",
        _split_kcat,
        inputs={"input": "x, [..., W]"},
        outputs={"output": "[x_hi | x_hi | x_lo | 1 1 0 ...]"},
    ),
]
