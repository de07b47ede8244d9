"""linear against the matmul of the ln32 program and against its roofline, and what fusing with it saves.

The error is the root of the squared error over that of the squared result, against float64.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
import ttnn
from harness import HAS_REFERENCES, Bench, Comparison, Fusion, Result, roofline

from tilewright import ops

if HAS_REFERENCES:
    from ln32 import kcat
    from ln32.problem import Problem
    from ln32.split import layer_norm_split
    from support import upload

BF16, FP32, BFP4, L1 = ttnn.bfloat16, ttnn.float32, ttnn.bfloat4_b, ttnn.L1_MEMORY_CONFIG
LOFI = ttnn.MathFidelity.LoFi
TYPES = {FP32: ("fp32", 4096), BF16: ("bf16", 2048), BFP4: ("bfp4_b", 576)}
PREFETCH_BYTES = 16384


def relative_error(result: Any, exact: Any) -> float:
    return float(np.linalg.norm(result - exact) / np.linalg.norm(exact))


def product_roofline(bench: Bench, x: Any, weight: Any, phases: int) -> float:
    rows, steps, columns = (size // 32 for size in (x.padded_shape[0], *weight.padded_shape))
    activations = rows * (steps + columns) * (x.memory_config().buffer_type == ttnn.BufferType.DRAM)
    dram_bytes = steps * columns * TYPES[weight.dtype][1] + activations * TYPES[x.dtype][1]
    return roofline(bench.cores, dram_bytes=dram_bytes, matmul_phases=rows * steps * columns * phases)


class Layer:
    """bfp4_b weights run at LoFi, and the others at HiFi4."""

    def __init__(self, bench: Bench, rows: int, depth: int, outputs: int, dtype: Any, memory: Any = None) -> None:
        self.bench, self.coarse = bench, dtype == BFP4
        self.x = bench.normal((rows, depth), BF16 if self.coarse else dtype, memory)
        self.weight = bench.normal((depth, outputs), dtype, deviation=1 / math.sqrt(depth))
        place = "L1" if memory else "DRAM"
        self.case = f"{rows} x {depth} x {outputs}, {TYPES[dtype][0]}{', LoFi' * self.coarse}, x in {place}"
        self.options = {"fidelity": LOFI} if self.coarse else {}

    def compare(self) -> Comparison:
        bench, x, weight = self.bench, self.x, self.weight
        exact = bench.values(x) @ bench.values(weight)

        def error(y: Any) -> float:
            return relative_error(bench.values(y), exact)

        ours = bench.measure(lambda: ops.linear(x, weight, **self.options), error)
        compared = HAS_REFERENCES and weight.dtype == FP32
        theirs = bench.measure(lambda: kcat.matmul(bench.device, x, weight), error) if compared else None
        bound = product_roofline(bench, x, weight, 1 if self.coarse else 4)
        return Comparison("linear", self.case, ours, bound, "ln32 matmul", theirs)

    def norm_fusion(self) -> Fusion:
        bench, x, weight = self.bench, self.x, self.weight
        bias, gamma, beta = (bench.normal((weight.shape[1],), x.dtype) for _ in range(3))
        residual = bench.normal((x.shape[0], weight.shape[1]), x.dtype, x.memory_config())
        ops.linear_layer_norm(x, weight, bias, residual, gamma, beta, **self.options)
        fused = [bench.cycles()]
        product = ops.linear(x, weight, bias, **self.options)
        unfused = [bench.cycles()]
        ops.layer_norm(residual, gamma, beta, residual=product, return_sum=True)
        return Fusion("layer_norm in linear_layer_norm", self.case, fused, [*unfused, bench.cycles()])

    def after_norm(self, *affine: Any, prefetch: Any = None) -> list[int]:
        y = ops.layer_norm(self.x, *affine, prefetch=prefetch)
        norm = self.bench.cycles()
        ops.linear(y, prefetch or self.weight, **self.options)
        return [norm, self.bench.cycles()]

    def norm_savings(self) -> Iterator[Fusion]:
        plain = self.after_norm()
        affine = (self.bench.normal((self.x.shape[1],), self.x.dtype) for _ in range(2))
        yield Fusion("fold_affine", self.case, plain, self.after_norm(*affine))
        prefetched = self.after_norm(prefetch=ops.Prefetch(self.weight, PREFETCH_BYTES))
        yield Fusion(f"Prefetch of {PREFETCH_BYTES // 1024} KiB a core in layer_norm", self.case, prefetched, plain)

    def activation_fusion(self) -> Fusion:
        """With no element-wise op in the library, the second launch is a linear that takes next to no matmul."""
        bench, rows, outputs = self.bench, self.x.shape[0], self.weight.shape[1]
        ops.linear(self.x, self.weight, activation="gelu", **self.options)
        fused = [bench.cycles()]
        ops.linear(self.x, self.weight, **self.options)
        unfused = [bench.cycles()]
        column = bench.normal((rows * outputs // 32, 32), BF16, L1)
        ops.linear(column, bench.normal((32, 32), BF16, L1), activation="gelu", fidelity=LOFI)
        return Fusion("gelu in linear", self.case, fused, [*unfused, bench.cycles()])


def precise_linear(bench: Bench) -> Comparison:
    """The case of the conformance suite's test_kcat.py. Each side multiplies the operand of its own LayerNorm."""
    torch.manual_seed(0)
    problem, device = Problem((321, 256)), bench.device
    weight, bias = torch.randn(256, 64) / 16, 0.1 * torch.randn(1, 64)
    exact, tensors = (problem.y() @ weight.double() + bias).numpy(), problem.arguments(device)

    def measure(multiply: Any) -> Result:
        return bench.measure(multiply, lambda y: relative_error(bench.values(y), exact))

    their_x, _ = layer_norm_split(device, **tensors, write_h=True, kcat_tiles=25)
    their_weight = upload(device, kcat.kcat_weights(weight, bias, 25), FP32)
    theirs = measure(lambda: kcat.matmul(device, their_x, their_weight))
    x = ops.layer_norm(residual=tensors.pop("res"), **tensors, kcat=True)
    packed = upload(device, ops.pack_kcat(weight, bias), FP32)
    ours = measure(lambda: ops.linear(x, packed))
    bound = product_roofline(bench, x, packed, 4)
    return Comparison("linear", "321 x 256 x 64, fp32, kcat", ours, bound, "ln32 matmul", theirs)


def rows(bench: Bench) -> Iterator[Comparison | Fusion]:
    for shape in ((321, 256, 768), (564, 256, 1024), (564, 1024, 256)):
        yield Layer(bench, *shape, FP32).compare()
    if HAS_REFERENCES:
        yield precise_linear(bench)
    yield Layer(bench, 192, 1280, 1280, BF16).compare()
    yield Layer(bench, 1825, 1024, 1024, BF16, L1).compare()
    yield Layer(bench, 321, 1024, 256, FP32).norm_fusion()

    widen = Layer(bench, 192, 1280, 5120, BFP4, L1)
    yield from (widen.compare(), widen.activation_fusion(), *widen.norm_savings())
    for depth in (1536, 5120):
        narrow = Layer(bench, 192, depth, 1280, BFP4, L1)
        yield from (narrow.compare(), narrow.norm_fusion())
