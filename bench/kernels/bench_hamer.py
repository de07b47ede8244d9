"""One block of HaMeR's ViT-H: 192 x 1280 in L1, 16 heads of 80 padded to 96, an MLP of 5120, bfp4_b weights in DRAM.

A block takes h and its LayerNorm and gives the next block's, so 32 of them in a row are the whole encoder. It is
judged against float64 on the same quantised weights, by the lowest correlation of y, h and the block's change to h.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
import ttnn
from harness import CYCLES_PER_MICROSECOND, LAUNCH_GAP_CYCLES, Bench, Fusion, Goal

from tilewright import ops

TOKENS, WIDTH, HEADS, HEAD_SIZE, PADDED_HEAD, MLP = 192, 1280, 16, 80, 96, 5120
MOST_MICROSECONDS, LEAST_CORRELATION = 105, 0.999
L1, LOFI = ttnn.L1_MEMORY_CONFIG, ttnn.MathFidelity.LoFi


def by_bank(device: Any, depth: int, outputs: int) -> Any:
    banks = device.dram_grid_size().x
    grid = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(banks - 1, 0))])
    shard = ttnn.ShardSpec(grid, [depth, 32 * math.ceil(outputs / 32 / banks)], ttnn.ShardOrientation.ROW_MAJOR)
    return ttnn.MemoryConfig(ttnn.TensorMemoryLayout.WIDTH_SHARDED, ttnn.BufferType.DRAM, shard)


class Block:
    def __init__(self, bench: Bench, sharded: bool) -> None:
        self.bench, self.sharded = bench, sharded
        self.launches: list[int] = []
        real = np.arange(HEADS * PADDED_HEAD) % PADDED_HEAD < HEAD_SIZE
        self.qkv = self._layer(np.ones(WIDTH), np.tile(real, 3))
        self.projection = self._layer(real, np.ones(WIDTH))
        self.widen = self._layer(np.ones(WIDTH), np.ones(MLP))
        self.narrow = self._layer(np.ones(MLP), np.ones(WIDTH))
        self.affines = [
            [bench.normal((WIDTH,), ttnn.bfloat16, mean=mean, deviation=0.1) for mean in (1, 0)] for _ in range(2)
        ]
        self.h = bench.normal((TOKENS, WIDTH), ttnn.bfloat16, L1)
        self.y = ops.layer_norm(self.h)

    def _layer(self, inputs: Any, outputs: Any) -> tuple[Any, Any]:
        """A weight and a bias. `inputs` and `outputs` are 0 where a head is padded."""
        device, normal = self.bench.device, self.bench.rng.normal

        def upload(values: Any, dtype: Any, memory: Any = ttnn.DRAM_MEMORY_CONFIG) -> Any:
            tensor = torch.from_numpy(values).float()
            return ttnn.from_torch(tensor, dtype=dtype, layout=ttnn.TILE_LAYOUT, device=device, memory_config=memory)

        weight = normal(0, inputs.sum() ** -0.5, (inputs.size, outputs.size)) * np.outer(inputs, outputs)
        memory = by_bank(device, *weight.shape) if self.sharded else ttnn.DRAM_MEMORY_CONFIG
        return upload(weight, ttnn.bfloat4_b, memory), upload(normal(0, 0.1, outputs.size) * outputs, ttnn.bfloat16)

    def _timed(self, result: Any) -> Any:
        self.launches.append(self.bench.cycles())
        return result

    def run(self, fidelity: Any) -> tuple[Any, Any]:
        timed, self.launches = self._timed, []
        qkv = timed(ops.linear(self.y, *self.qkv, fidelity=fidelity))
        attended = timed(ops.self_attention(qkv, HEADS, scale=HEAD_SIZE**-0.5))
        y, h = timed(ops.linear_layer_norm(attended, *self.projection, self.h, *self.affines[0], fidelity=fidelity))
        wide = timed(ops.linear(y, *self.widen, activation="gelu", fidelity=fidelity))
        y, h = timed(ops.linear_layer_norm(wide, *self.narrow, h, *self.affines[1], fidelity=fidelity))
        return y, h

    def run_unfused(self) -> None:
        timed, self.launches = self._timed, []
        heads = timed(ops.split_heads(timed(ops.linear(self.y, *self.qkv, fidelity=LOFI)), HEADS))
        attended = timed(ops.merge_heads(timed(ops.attention(*heads, scale=HEAD_SIZE**-0.5))))
        change = timed(ops.linear(attended, *self.projection, fidelity=LOFI))
        y, h = timed(ops.layer_norm(self.h, *self.affines[0], residual=change, return_sum=True))
        wide = timed(ops.linear(y, *self.widen, activation="gelu", fidelity=LOFI))
        change = timed(ops.linear(wide, *self.narrow, fidelity=LOFI))
        timed(ops.layer_norm(h, *self.affines[1], residual=change, return_sum=True))

    def exact(self) -> tuple[Any, Any]:
        functional = torch.nn.functional

        def double(*tensors: Any) -> list[Any]:
            return [ttnn.to_torch(tensor).double() for tensor in tensors]

        def linear(x: Any, layer: Any) -> Any:
            weight, bias = double(*layer)
            return x @ weight + bias

        y, h = double(self.y, self.h)
        q, k, v = linear(y, self.qkv).reshape(TOKENS, 3, HEADS, PADDED_HEAD).permute(1, 2, 0, 3)
        attended = torch.softmax(q @ k.mT * HEAD_SIZE**-0.5, -1) @ v
        h = h + linear(attended.transpose(0, 1).flatten(1), self.projection)
        y = functional.layer_norm(h, (WIDTH,), *double(*self.affines[0]))
        h = h + linear(functional.gelu(linear(y, self.widen)), self.narrow)
        return functional.layer_norm(h, (WIDTH,), *double(*self.affines[1])).numpy(), h.numpy()

    def goal(self, fidelity: Any, note: str) -> Goal:
        y, h = map(self.bench.values, self.run(fidelity))
        (exact_y, exact_h), start = self.exact(), self.bench.values(self.h)
        pairs = (y, exact_y), (h, exact_h), (h - start, exact_h - start)
        correlation = np.min([np.corrcoef(ours.ravel(), exact.ravel())[0, 1] for ours, exact in pairs])
        total = sum(cycles + LAUNCH_GAP_CYCLES for cycles in self.launches) / CYCLES_PER_MICROSECOND
        each = " + ".join(f"{cycles / CYCLES_PER_MICROSECOND:.1f}" for cycles in self.launches)
        return Goal(
            f"HaMeR block, {note}: {total:.1f} us ({each} + gaps; goal: {MOST_MICROSECONDS}), "
            f"correlation {correlation:.5f} (goal: {LEAST_CORRELATION})",
            bool(total <= MOST_MICROSECONDS and correlation >= LEAST_CORRELATION),
        )


def rows(bench: Bench) -> Iterator[Goal | Fusion]:
    yield Block(bench, sharded=False).goal(LOFI, "LoFi, interleaved weights")
    block = Block(bench, sharded=True)
    yield block.goal(LOFI, "LoFi, weights sharded by bank")
    fused = block.launches
    block.run_unfused()
    yield Fusion("linear_layer_norm and self_attention", "the HaMeR block", fused, block.launches)
    yield block.goal(None, "default fidelity, weights sharded by bank")
