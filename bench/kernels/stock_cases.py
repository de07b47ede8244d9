"""Ops of real models, each as the stock op that its porter tuned and as the library's op.

The names are those of the rows of whole_ops.csv that have the stock op's time on a card.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
import ttnn

from tilewright import ops

BF16, BFP8 = ttnn.bfloat16, ttnn.bfloat8_b
DRAM, L1 = ttnn.DRAM_MEMORY_CONFIG, ttnn.L1_MEMORY_CONFIG
LOFI, HIFI2 = ttnn.MathFidelity.LoFi, ttnn.MathFidelity.HiFi2
GRID = (11, 10)
CHECKED_ROWS = 256
EPSILON = 1e-6


@dataclass(frozen=True)
class Input:
    shape: tuple[int, ...]
    dtype: Any = BF16
    memory: Any = DRAM


@dataclass(frozen=True)
class Case:
    """`exact` takes the inputs in float64, and gives the first CHECKED_ROWS rows of the result."""

    family: str
    text: str
    inputs: list[Input]
    ours: Callable[..., Any]
    stock: Callable[..., Any]
    exact: Callable[..., torch.Tensor]


def math(fidelity: Any, *, approximate: bool = False, fp32_dest: bool = False, l1_sums: bool = True) -> Any:
    return ttnn.WormholeComputeKernelConfig(
        math_fidelity=fidelity, math_approx_mode=approximate, fp32_dest_acc_en=fp32_dest, packer_l1_acc=l1_sums
    )


def blocks(depth: int, subblock: tuple[int, int], core: tuple[int, int], one_axis: bool, fuse_batch: bool) -> Any:
    sizes = {"in0_block_w": depth, "out_subblock_h": subblock[0], "out_subblock_w": subblock[1]}
    sizes |= {"per_core_M": core[0], "per_core_N": core[1], "fused_activation": None, "fuse_batch": fuse_batch}
    if one_axis:
        return ttnn.MatmulMultiCoreReuseMultiCast1DProgramConfig(
            compute_with_storage_grid_size=GRID, mcast_in0=True, **sizes
        )
    return ttnn.MatmulMultiCoreReuseMultiCastProgramConfig(
        compute_with_storage_grid_size=GRID, transpose_mcast=False, **sizes
    )


def linear(
    x: Input,
    columns: int,
    fidelity: Any,
    tuned: tuple[int, tuple[int, int], tuple[int, int]] | None,
    *,
    bias: bool = False,
    y: tuple[Any, Any] = (BF16, L1),
    few_rows: bool = False,
) -> Case:
    """With `few_rows` the stock op multicasts along one axis, and has a 32-bit Dest."""
    place = {"dtype": y[0], "memory_config": y[1]}

    def stock(a: Any, weight: Any, added: Any = None) -> Any:
        config = tuned and blocks(*tuned, one_axis=few_rows, fuse_batch=few_rows or x.shape[0] > 1)
        arithmetic = math(fidelity, approximate=bias, fp32_dest=few_rows)
        return ttnn.linear(a, weight, bias=added, program_config=config, compute_kernel_config=arithmetic, **place)

    return Case(
        "linear",
        f"{x.shape[0] * x.shape[-2]} x {x.shape[-1]} x {columns}, {fidelity.name}",
        [x, Input((x.shape[-1], columns), BFP8), *([Input((1, columns))] if bias else [])],
        lambda *tensors: ops.linear(*tensors, fidelity=fidelity, **place),
        stock,
        lambda a, weight, added=0: a[..., :CHECKED_ROWS, :] @ weight + added,
    )


def layer_norm(x: Input) -> Case:
    vector = Input((1, x.shape[-1]))
    return Case(
        "norm",
        f"layer_norm, {x.shape[0] * x.shape[-2]} x {x.shape[-1]}",
        [x, vector, vector],
        lambda *tensors: ops.layer_norm(*tensors, eps=EPSILON),
        lambda a, gamma, beta: ttnn.layer_norm(a, weight=gamma, bias=beta, epsilon=EPSILON),
        lambda a, gamma, beta: torch.layer_norm(a[..., :CHECKED_ROWS, :], a.shape[-1:], gamma[0], beta[0], EPSILON),
    )


def rms_norm(x: Input, fidelity: Any = None) -> Case:
    return Case(
        "norm",
        f"rms_norm, {x.shape[-2]} x {x.shape[-1]}",
        [x, Input((1, x.shape[-1]))],
        lambda *tensors: ops.rms_norm(*tensors, eps=EPSILON),
        lambda a, gamma: ttnn.rms_norm(
            a, weight=gamma, epsilon=EPSILON, compute_kernel_config=fidelity and math(fidelity)
        ),
        lambda a, gamma: torch.rms_norm(a[..., :CHECKED_ROWS, :], a.shape[-1:], gamma[0], EPSILON),
    )


def attention(
    q: Input, key_heads: int, scale: float, tuned: tuple[tuple[int, int], int, int] | None, *, masked: bool = False
) -> Case:
    batches, heads, tokens, size = q.shape
    keys = Input((batches, key_heads, tokens, size), q.dtype, q.memory)

    def stock(a: Any, b: Any, c: Any, mask: Any = None) -> Any:
        config = tuned and ttnn.SDPAProgramConfig(
            compute_with_storage_grid_size=tuned[0], q_chunk_size=tuned[1], k_chunk_size=tuned[2], exp_approx_mode=False
        )
        return ttnn.transformer.scaled_dot_product_attention(
            a, b, c, attn_mask=mask, is_causal=False, scale=scale, program_config=config
        )

    def exact(a: torch.Tensor, b: torch.Tensor, c: torch.Tensor, mask: torch.Tensor | None = None) -> torch.Tensor:
        mask = mask if mask is None else mask[..., :CHECKED_ROWS, :]
        return torch.nn.functional.scaled_dot_product_attention(
            a[..., :CHECKED_ROWS, :], b, c, mask, scale=scale, enable_gqa=True
        )

    return Case(
        "attention",
        f"{tokens} tokens, {batches * heads} x {size}{', masked' * masked}, HiFi2",
        [q, keys, keys, *([Input((1, 1, tokens, tokens))] if masked else [])],
        lambda a, b, c, mask=None: ops.attention(a, b, c, scale=scale, mask=mask, fidelity=HIFI2),
        stock,
        exact,
    )


CASES = {
    "pi05.layer_norm": layer_norm(Input((2, 256, 1152), memory=L1)),
    "pi05.rms_norm": rms_norm(Input((1, 736, 2048), memory=L1)),
    "deepseek.rms_norm_1536": rms_norm(Input((1, 1, 3200, 1536)), HIFI2),
    "pi05.vision_qkv": linear(Input((2, 1, 256, 1152), memory=L1), 4608, HIFI2, (4, (1, 2), (2, 14)), bias=True),
    "pi05.vision_out": linear(Input((2, 1, 256, 1536), memory=L1), 1152, HIFI2, (8, (1, 4), (2, 4)), bias=True),
    "pi05.text_qkv": linear(Input((1, 1, 736, 2048), memory=L1), 2560, LOFI, (8, (1, 4), (3, 8)), y=(BFP8, L1)),
    "pi05.text_up": linear(Input((1, 1, 256, 2048), memory=L1), 16384, LOFI, None, y=(BFP8, L1)),
    "pi05.expert_qkv": linear(Input((1, 1, 64, 1024)), 2560, LOFI, (8, (1, 2), (2, 2)), y=(BFP8, L1), few_rows=True),
    "pi05.expert_up": linear(Input((1, 64, 1024)), 8192, LOFI, (8, (1, 4), (2, 4)), few_rows=True),
    "deepseek.q_a": linear(Input((1, 1, 3200, 1792)), 1536, HIFI2, (14, (5, 1), (10, 5))),
    "deepseek.q_b": linear(Input((1, 1, 3200, 1536)), 6144, HIFI2, (4, (1, 6), (10, 18))),
    "deepseek.kv_a": linear(Input((1, 1, 3200, 1792)), 576, HIFI2, (8, (2, 2), (10, 2)), y=(BF16, DRAM)),
    "pi05.sdpa_256": attention(Input((2, 16, 256, 96), memory=L1), 16, 72**-0.5, ((8, 8), 256, 256)),
    "pi05.sdpa_masked": attention(Input((1, 8, 736, 256), BFP8, L1), 1, 256**-0.5, None, masked=True),
    "sdpa_test.9472": attention(Input((1, 10, 9472, 128)), 10, 128**-0.5, (GRID, 288, 512)),
}
