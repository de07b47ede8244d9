"""LayerNorm against the programs around ln32_reader.cpp, ln32s_writer.cpp and addln_reader.cpp.

The error is the largest in y, against float64.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import ttnn
from harness import CONFORMANCE, HAS_REFERENCES, Bench, Comparison, Fusion, roofline

from tilewright import ops

if HAS_REFERENCES:
    import support
    from addln.launcher import add_layer_norm
    from ln32.rows import layer_norm_rows
    from ln32.split import layer_norm_split

EPS = 1e-5
EVERYTHING = ("gamma", "beta", "residual", "gate")
# Loads, stores and arithmetic for each vector of data, in the two passes and in the sum before them.
NORM_PASSES, SUM_PASSES = 9, 4


class Problem:
    def __init__(
        self,
        bench: Bench,
        shape: tuple[int, ...],
        parts: tuple[str, ...] = EVERYTHING,
        dtype: Any = ttnn.float32,
        memory: Any = None,
        transposed: bool = False,
    ) -> None:
        self.bench, self.shape, self.transposed = bench, shape, transposed
        row, stored = (1, shape[-1]), (*shape[:-2], shape[-1], shape[-2]) if transposed else shape
        makers: dict[str, Callable[[], Any]] = {
            "x": lambda: bench.normal(shape, dtype, memory),
            "residual": lambda: bench.normal(stored, dtype, memory),
            "gamma": lambda: bench.normal(row, dtype, mean=1, deviation=0.1),
            "beta": lambda: bench.normal(row, dtype, deviation=0.3),
            "gate": lambda: bench.normal(row, dtype, deviation=0.5),
        }
        self.tensors = {name: makers[name]() for name in ("x", *parts)}
        values = {name: bench.values(tensor) for name, tensor in self.tensors.items()}
        residual = values["residual"].swapaxes(-1, -2) if transposed else values.get("residual", 0)
        h = values["x"] + values.get("gate", 1) * residual
        normal = (h - h.mean(-1, keepdims=True)) / np.sqrt(h.var(-1, keepdims=True) + EPS)
        self.exact = normal * values.get("gamma", 1) + values.get("beta", 0)
        self.has_sum = "residual" in parts

    def error(self, returned: Any) -> float:
        y = self.bench.values(returned[0] if isinstance(returned, tuple) else returned)
        width = self.shape[-1]
        if y.shape[-1] > width:
            y = y[..., :width] + y[..., 2 * width : 3 * width]
        return float(np.abs(y - self.exact).max())

    def ours(self, **options: Any) -> Any:
        return ops.layer_norm(
            **self.tensors, eps=EPS, residual_transposed=self.transposed, return_sum=self.has_sum, **options
        )

    def ln32(self, launcher: Callable[..., Any], **options: Any) -> Any:
        tensors = {"res" if name == "residual" else name: tensor for name, tensor in self.tensors.items()}
        return launcher(self.bench.device, **tensors, eps=EPS, write_h=self.has_sum, **options)

    def addln(self) -> Any:
        return add_layer_norm(*map(self.tensors.get, ("x", "residual", "gamma", "beta")), EPS)[::-1]

    def roofline(self, cores: int, kcat: bool) -> float:
        x = self.tensors["x"]
        tiles = math.prod(x.padded_shape) // 1024
        moved = tiles * (4096 if x.dtype == ttnn.float32 else 2048) * (2 + 2 * self.has_sum + 2 * kcat)
        in_dram = x.memory_config().buffer_type == ttnn.BufferType.DRAM
        return roofline(
            cores, dram_bytes=moved * in_dram, vector_passes=tiles * (NORM_PASSES + SUM_PASSES * self.has_sum)
        )

    def compare(self, note: str, name: str = "", reference: Any = None, cores: int = 0, **options: Any) -> Comparison:
        """`cores` are those that the strategy can use, if it is not the whole grid."""
        bench = self.bench
        return Comparison(
            "layer_norm " + options.get("strategy", "auto"),
            f"{' x '.join(map(str, self.shape))}, {note}",
            bench.measure(lambda: self.ours(**options), self.error),
            self.roofline(cores or bench.cores, options.get("kcat", False)),
            name,
            bench.measure(reference, self.error) if reference and HAS_REFERENCES else None,
        )


def planner_rows(bench: Bench, shape: tuple[int, int]) -> Iterator[Comparison]:
    problem, note = Problem(bench, shape), "fp32, gated residual"
    tile_rows = -(-shape[0] // 32)
    yield problem.compare(note, "ln32 rows", lambda: problem.ln32(layer_norm_rows), tile_rows, strategy="rows")
    yield problem.compare(note, "ln32 split", lambda: problem.ln32(layer_norm_split), strategy="columns")


def hamer_memory() -> Any:
    grid = ttnn.CoreGrid(y=6, x=8)
    return ttnn.create_sharded_memory_config((192, 1280), grid, ttnn.ShardStrategy.BLOCK)


def plain_add(bench: Bench, a: Any, b: Any) -> Any:
    """The conformance suite's bf16 add, over the whole grid."""
    from ln32.common import addresses, all_cores, share

    out = ttnn.allocate_tensor_on_device(a.shape, a.dtype, a.layout, bench.device, a.memory_config())
    pages = share(math.prod(a.padded_shape) // 1024, all_cores(bench.device))
    cores, folder = support.core_set(pages), CONFORMANCE / "smoke"

    def mover(name: str, config: Any, *tensors: Any) -> Any:
        return support.kernel(folder / name, cores, config, support.accessor_args(*tensors), pages, addresses(tensors))

    kernels = [
        mover("reader.cpp", ttnn.ReaderConfigDescriptor(), a, b),
        support.kernel(folder / "add.cpp", cores, support.compute_config(), [], pages),
        mover("writer.cpp", ttnn.WriterConfigDescriptor(), out),
    ]
    return support.launch([a, b, out], kernels, [support.cb(i, a.dtype, 2, cores) for i in (0, 1, 16)])


def residual_fusion(bench: Bench, problem: Problem, case: str) -> Fusion:
    tensors = problem.tensors
    fused = bench.measure(problem.ours).cycles
    h = plain_add(bench, tensors["x"], tensors["residual"])
    add = bench.cycles()
    ops.layer_norm(h, tensors["gamma"], tensors["beta"])
    return Fusion("residual add in layer_norm", case, [fused], [add, bench.cycles()])


def kcat_fusion(bench: Bench, problem: Problem, case: str) -> Fusion:
    fused = bench.measure(lambda: problem.ours(kcat=True)).cycles
    y, _ = problem.ours()
    norm = bench.cycles()
    ops.split_kcat(y)
    return Fusion("split_kcat in layer_norm", case, [fused], [norm, bench.cycles()])


def rows(bench: Bench) -> Iterator[Comparison | Fusion]:
    for shape in ((321, 256), (564, 256), (321, 1024)):
        yield from planner_rows(bench, shape)

    kcat = Problem(bench, (321, 256))
    yield kcat.compare("fp32, kcat", "ln32 split", lambda: kcat.ln32(layer_norm_split, kcat_tiles=25), kcat=True)
    yield kcat_fusion(bench, kcat, "321 x 256, fp32")

    mixer = Problem(bench, (32, 64, 128), transposed=True)
    yield mixer.compare("fp32, transposed", "ln32 rows", lambda: mixer.ln32(layer_norm_rows, res_transposed=True))

    folded = Problem(bench, (192, 1280), ("residual",), ttnn.bfloat16, hamer_memory())
    yield folded.compare("bf16, residual only", "addln", folded.addln, 48, strategy="sharded")
    hamer = Problem(bench, (192, 1280), ("gamma", "beta", "residual"), ttnn.bfloat16, hamer_memory())
    yield hamer.compare("bf16, residual", "addln", hamer.addln, 48, strategy="sharded")

    moge = Problem(bench, (1825, 1024), ("gamma", "beta", "residual"), ttnn.bfloat16, ttnn.L1_MEMORY_CONFIG)
    yield moge.compare("bf16, residual, in L1")
    if HAS_REFERENCES:
        yield residual_fusion(bench, hamer, "192 x 1280, bf16, sharded")
        yield residual_fusion(bench, moge, "1825 x 1024, bf16, in L1")
