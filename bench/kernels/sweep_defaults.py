"""Sweeps the choices that the planners expose, and fails if an `auto` is more than 10% slower than the best.

python bench/kernels/sweep_defaults.py [--tables] [op ...]
"""

from __future__ import annotations

import argparse
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

import tilewright
from tilewright import ops, ttnn
from tilewright.tuning import Tuning

MOST_EXCESS = 0.10
Shape = tuple[int, int]
Shards = tuple[int, int] | None  # rows and columns of cores

NORM_CASES: list[tuple[Shape, str, Shards]] = [
    ((321, 256), "float32", None),
    ((564, 256), "float32", None),
    ((321, 1024), "float32", None),
    ((192, 1280), "bfloat16", None),
    ((192, 1280), "bfloat16", (6, 8)),
    ((1825, 1024), "bfloat16", None),
]
GATHER_CASES: list[tuple[Shape, Shards]] = [
    *(((192, 1280), shards) for shards in ((1, 2), (3, 1), (6, 1), (1, 10), (6, 8))),
    *(((64, 128), shards) for shards in ((2, 1), (2, 4))),
]


def values(shape: Shape, seed: int = 0) -> Any:
    """Exact in bf16."""
    return np.random.default_rng(seed).integers(-128, 128, shape).astype(np.float32) / 64


def upload(device: Any, array: Any, dtype: str, shards: Shards = None) -> Any:
    memory = ttnn.DRAM_MEMORY_CONFIG
    if shards:
        grid = ttnn.CoreGrid(y=shards[0], x=shards[1])
        memory = ttnn.create_sharded_memory_config(array.shape, grid, ttnn.ShardStrategy.BLOCK)
    return ttnn.from_numpy(array, getattr(ttnn, dtype), layout=ttnn.TILE_LAYOUT, device=device, memory_config=memory)


def norm_operands(shape: Shape) -> list[Any]:
    """x, residual, gamma and beta."""
    return [values(each, seed) for seed, each in enumerate([shape, shape, (1, shape[1]), (1, shape[1])])]


def layer_norm(shape: Shape, dtype: str, shards: Shards, device: Any, **choices: Any) -> Any:
    arrays = norm_operands(shape)
    x, residual = (upload(device, array, dtype, shards) for array in arrays[:2])
    gamma, beta = (upload(device, array, dtype) for array in arrays[2:])
    return ops.layer_norm(x, gamma, beta, residual=residual, **choices)


def all_gather(shape: Shape, shards: Shards, device: Any, strategy: str) -> Any:
    """The largest difference in any copy."""
    x = values(shape)
    copies = ttnn.to_numpy(ops.all_gather(upload(device, x, "bfloat16", shards), strategy=strategy))
    return max(np.abs(copy - x).max() for copy in copies)


def describe(shape: Shape, dtype: str, shards: Shards) -> str:
    return f"{shape[0]} x {shape[1]}, {dtype}, " + (f"on {shards[0]} x {shards[1]} cores" if shards else "in DRAM")


def sweep_layer_norm() -> Iterator[tuple[str, Tuning]]:
    for shape, dtype, shards in NORM_CASES:
        x, residual, gamma, beta = (array.astype(np.float64) for array in norm_operands(shape))
        h = x + residual
        exact = (h - h.mean(-1, keepdims=True)) / np.sqrt(h.var(-1, keepdims=True) + 1e-5) * gamma + beta
        space: list[dict[str, Any]] = [{"strategy": name} for name in ("auto", "rows", "sharded")]
        space += [{"strategy": "columns", "cores_per_row": size} for size in range(2, shape[1] // 32 + 1)]
        launch = functools.partial(layer_norm, shape, dtype, shards)
        rtol = 2**-8 if dtype == "bfloat16" else 0
        yield describe(shape, dtype, shards), tilewright.tune(launch, space, expected=exact, rtol=rtol, atol=1e-5)


def sweep_all_gather() -> Iterator[tuple[str, Tuning]]:
    space = {"strategy": ["auto", "two_hop", "two_hop_dual", "direct"]}
    for shape, shards in GATHER_CASES:
        launch = functools.partial(all_gather, shape, shards)
        yield describe(shape, "bfloat16", shards), tilewright.tune(launch, space, expected=0)


SWEEPS = {"layer_norm": sweep_layer_norm, "all_gather": sweep_all_gather}


def report(op: str, case: str, tuning: Tuning, whole_table: bool) -> bool:
    """Whether `auto` is near the best, and no choice is faulty."""
    auto = next((each.cycles for each in tuning.ranked if each.parameters["strategy"] == "auto"), None)
    if auto is None or any(each.fault != "refused" for each in tuning.dropped):
        print(f"{op}, {case}: FAULTY\n{tuning}\n", flush=True)
        return False
    best = next(each for each in tuning.ranked if each.parameters["strategy"] != "auto")
    excess = auto / best.cycles - 1
    choice = " ".join(map(str, best.parameters.values()))
    verdict = "" if excess <= MOST_EXCESS else ": MISSED"
    print(f"{op}, {case}: auto {auto:,} cycles, {excess:+.1%} on {choice}{verdict}", flush=True)
    if whole_table:
        print(f"{tuning}\n")
    return excess <= MOST_EXCESS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("ops", nargs="*", metavar="op", help=f"of {', '.join(SWEEPS)}; by default all")
    parser.add_argument("--tables", action="store_true", help="print every candidate")
    args = parser.parse_args()
    if unknown := set(args.ops) - set(SWEEPS):
        parser.error(f"there is no sweep of {', '.join(sorted(unknown))}")
    met = [report(op, case, tuning, args.tables) for op in args.ops or SWEEPS for case, tuning in SWEEPS[op]()]
    return 0 if all(met) else 1


if __name__ == "__main__":
    raise SystemExit(main())
