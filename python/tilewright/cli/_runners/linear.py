"""linear, and what fuses with it."""

from __future__ import annotations

import argparse
from typing import Any

from tilewright.cli._runners import Job, Runner, add_fidelity, fidelity_of

_PRODUCT = {"input": "[..., K]", "weight": "[K, N]"}
_VECTORS = "[N], or [..., 1, N] with one for each batch"


def _add_product_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--weight-dtype",
        choices=("float32", "bfloat16", "bfloat8_b", "bfloat4_b"),
        help="the weight's type on the device (default: --dtype)",
    )
    add_fidelity(parser, "default: the lowest that loses no bit")


def _add_linear_options(parser: argparse.ArgumentParser) -> None:
    _add_product_options(parser)
    parser.add_argument("--activation", choices=("gelu", "gelu_tanh", "silu", "relu"), help="applied after the bias")


def _product(job: Job) -> dict[str, Any]:
    return {
        "x": job.tensor("input"),
        "weight": job.tensor("weight", job.args.weight_dtype),
        "bias": job.tensor("bias"),
        "fidelity": fidelity_of(job),
    }


def _linear(job: Job) -> list[Any]:
    from tilewright import ops

    tensors = {name: job.tensor(name) for name in ("residual", "gate")}
    return [ops.linear(**_product(job), **tensors, activation=job.args.activation)]


def _add_norm_options(parser: argparse.ArgumentParser) -> None:
    _add_product_options(parser)
    parser.add_argument("--eps", type=float, default=1e-5, help="added to the variance (default: %(default)s)")


def _linear_layer_norm(job: Job) -> list[Any]:
    from tilewright import ops

    tensors = {name: job.tensor(name) for name in ("residual", "gamma", "beta", "gate")}
    y, h = ops.linear_layer_norm(**_product(job), **tensors, eps=job.args.eps)
    return [y, h] if job.args.sum else [y]


RUNNERS = [
    Runner(
        "linear",
        "residual + gate * activation(x @ weight + bias)",
        _linear,
        inputs=_PRODUCT,
        optional_inputs={"bias": "[N]", "residual": "[..., N]", "gate": _VECTORS},
        outputs={"output": "[..., N]"},
        add_options=_add_linear_options,
    ),
    Runner(
        "linear_layer_norm",
        "h = residual + gate * (x @ weight + bias), and its LayerNorm",
        _linear_layer_norm,
        inputs=_PRODUCT | {"residual": "[..., N]"},
        optional_inputs={"bias": "[N]"} | dict.fromkeys(("gamma", "beta", "gate"), _VECTORS),
        outputs={"output": "the LayerNorm of h"},
        optional_outputs={"sum": "h"},
        add_options=_add_norm_options,
    ),
]
