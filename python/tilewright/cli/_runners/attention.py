"""Heads and attention."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import Any

from tilewright.cli._runners import Job, Runner, add_fidelity, fidelity_of
from tilewright.errors import UsageError


def _add_heads(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--heads", type=int, required=True, help="how many heads; their size is a multiple of 32")


def _add_heads_and_parts(parser: argparse.ArgumentParser) -> None:
    _add_heads(parser)
    parser.add_argument("--parts", type=int, choices=(1, 2, 3), default=3, help="how many outputs (default: 3)")


def _add_attention_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scale", type=float, help="of the scores (default: 1 / sqrt(D))")
    parser.add_argument("--causal", action="store_true", help="a query sees no key after its own position")
    add_fidelity(parser, "one below HiFi4 also brings a 16-bit Dest and the approximate exponential")


def _add_self_attention_options(parser: argparse.ArgumentParser) -> None:
    _add_heads(parser)
    _add_attention_options(parser)


def _split_heads(job: Job) -> Sequence[Any]:
    from tilewright import ops

    parts = job.args.parts
    if (bool(job.args.k), bool(job.args.v)) != (parts > 1, parts > 2):
        raise UsageError(
            f"split_heads: with --parts {parts} the outputs are {', '.join(['--q', '--k', '--v'][:parts])}"
        )
    results = ops.split_heads(job.tensor("qkv"), job.args.heads, parts=parts)
    return [results] if parts == 1 else list(results)


def _merge_heads(job: Job) -> Sequence[Any]:
    from tilewright import ops

    return [ops.merge_heads(job.tensor("input"))]


def _attention_options(job: Job) -> dict[str, Any]:
    return {
        "scale": job.args.scale,
        "mask": job.tensor("mask"),
        "causal": job.args.causal,
        "fidelity": fidelity_of(job),
    }


def _attention(job: Job) -> Sequence[Any]:
    from tilewright import ops

    return [ops.attention(*map(job.tensor, "qkv"), **_attention_options(job))]


def _self_attention(job: Job) -> Sequence[Any]:
    from tilewright import ops

    return [ops.self_attention(job.tensor("qkv"), job.args.heads, **_attention_options(job))]


_QKV = {"qkv": "[B, S, 3 * H * D]; B may be left out"}
_MASK = {"mask": "floats to add to the scores, or true for the keys to keep: [B, H, S, T], or 1 for any but T"}

RUNNERS = [
    Runner(
        "split_heads",
        "Cut a fused projection into the heads of q, k and v.",
        _split_heads,
        inputs={"qkv": "[B, S, parts * H * D]; B may be left out"},
        outputs={"q": "[B, H, S, D]"},
        optional_outputs={"k": "the second part", "v": "the third part"},
        add_options=_add_heads_and_parts,
    ),
    Runner(
        "merge_heads",
        "Put heads side by side again.",
        _merge_heads,
        inputs={"input": "[B, H, S, D]; B may be left out"},
        outputs={"output": "[B, S, H * D]"},
    ),
    Runner(
        "attention",
        "softmax(q k^T * scale + mask) v",
        _attention,
        inputs={"q": "[B, H, S, D]; B may be left out", "k": "[B, G, T, D]; G divides H", "v": "[B, G, T, E]"},
        outputs={"output": "[B, H, S, E]"},
        optional_inputs=_MASK,
        add_options=_add_attention_options,
    ),
    Runner(
        "self_attention",
        "split_heads, attention and merge_heads in one launch.",
        _self_attention,
        inputs=_QKV,
        outputs={"output": "[B, S, H * D]"},
        optional_inputs=_MASK,
        add_options=_add_self_attention_options,
    ),
]
