"""Head moves against the program around heads_local.cpp, and attention against its roofline.

A head move's error is the largest difference from the exact result, and attention's the largest against float64.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import ttnn
from harness import HAS_REFERENCES, Bench, Comparison, Fusion, roofline

from tilewright import ops

if HAS_REFERENCES:
    from heads import launcher

L1 = ttnn.L1_MEMORY_CONFIG
REFERENCE_HEAD_SIZE = 64
SOFTMAX_PASSES = 15  # vector instructions for a score: its load and maximum, then an exponential of degree 3


def move_roofline(bench: Bench, tensor: Any) -> float:
    """A tile goes a quarter of the way round its row of 17 routers on average, and each NoC has a link a router."""
    grid = bench.device.compute_with_storage_grid_size()
    return roofline(bench.cores, link_bytes=2 * math.prod(tensor.padded_shape) * (17 / 4) / (2 * 17 * grid.y))


def head_moves(bench: Bench, tokens: int, heads: int, size: int) -> Iterator[Comparison]:
    qkv, x = (bench.normal(shape, ttnn.bfloat16, L1) for shape in ((tokens, 3 * heads * size), (heads, tokens, size)))
    split = bench.values(qkv).reshape(tokens, 3, heads, size).transpose(1, 2, 0, 3)
    merged = bench.values(x).swapaxes(0, 1).reshape(tokens, -1)

    def split_error(parts: Any) -> float:
        return float(np.abs(np.stack([bench.values(part) for part in parts]) - split).max())

    def merge_error(y: Any) -> float:
        return float(np.abs(bench.values(y) - merged).max())

    case, compared = f"{tokens} tokens, {heads} x {size}, bf16 in L1", HAS_REFERENCES and size == REFERENCE_HEAD_SIZE
    ours = bench.measure(lambda: ops.split_heads(qkv, heads), split_error)
    theirs = bench.measure(lambda: launcher.split_heads(qkv), split_error) if compared else None
    yield Comparison("split_heads", case, ours, move_roofline(bench, qkv), "heads_local", theirs)
    ours = bench.measure(lambda: ops.merge_heads(x), merge_error)
    theirs = bench.measure(lambda: launcher.merge_heads(x), merge_error) if compared else None
    yield Comparison("merge_heads", case, ours, move_roofline(bench, x), "heads_local", theirs)


def attention(bench: Bench, tokens: int, heads: int, size: int, dtype: Any) -> Iterator[Comparison | Fusion]:
    qkv = bench.normal((tokens, 3 * heads * size), dtype, L1)
    parts = ops.split_heads(qkv, heads)
    unfused = [bench.cycles()]

    def error(y: Any) -> float:
        ops.merge_heads(y)
        unfused.append(bench.cycles())
        worst = 0.0
        for q, k, v, result in zip(*map(bench.values, (*parts, y)), strict=True):
            weights = np.exp(q @ k.T / math.sqrt(size))
            worst = max(worst, np.abs(result - weights @ v / weights.sum(-1, keepdims=True)).max())
        return worst

    case = f"{tokens} tokens, {heads} x {size}, {'fp32' if dtype == ttnn.float32 else 'bf16'} in L1"
    ours = bench.measure(lambda: ops.attention(*parts), error)
    scores = heads * math.ceil(tokens / 32) ** 2
    phases = scores * 2 * size // 32 * (4 if dtype == ttnn.float32 else 3)
    yield Comparison(
        "attention", case, ours, roofline(bench.cores, matmul_phases=phases, vector_passes=scores * SOFTMAX_PASSES)
    )
    if tokens < 1000:
        fused = bench.measure(lambda: ops.self_attention(qkv, heads))
        yield Fusion("head moves in self_attention", case, [fused.cycles], [*unfused, ours.cycles])


def rows(bench: Bench) -> Iterator[Comparison | Fusion]:
    # The reference has heads of 64 only, so HaMeR's tiles are also moved as 24 of those.
    for shape in ((1825, 16, 64), (192, 24, 64), (192, 16, 96)):
        yield from head_moves(bench, *shape)
    yield from attention(bench, 192, 16, 96, ttnn.bfloat16)
    yield from attention(bench, 1825, 16, 64, ttnn.bfloat16)
    for tokens in (321, 564):
        yield from attention(bench, tokens, 8, 32, ttnn.float32)
