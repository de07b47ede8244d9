"""all_gather of HaMeR's activations to the whole grid, against the program around bcast2.cpp.

That program takes one owner a row and leaves the shards side by side, not in the tensor's order. It is timed without
its own check, on the faster NoC. The error is the largest difference in any core's copy.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import ttnn
from harness import HAS_REFERENCES, Bench, Comparison, Result, roofline

from tilewright import ops

if HAS_REFERENCES:
    from bcast2 import launcher

SHAPE = 192, 1280
BYTES = 2 * SHAPE[0] * SHAPE[1]


def reference(bench: Bench, shards: int, switches: list[str]) -> Result:
    size = bench.device.compute_with_storage_grid_size()
    cycles = []
    for noc in (0, 1):
        launcher.all_gather(bench.device, (size.x, size.y), shards, BYTES // shards, "rc", noc, switches)
        cycles.append(bench.cycles())
    return Result(min(cycles))


def compare(bench: Bench, columns: int, rows: int, sharding: Any, strategy: str) -> Comparison:
    memory = ttnn.create_sharded_memory_config(SHAPE, ttnn.CoreGrid(y=rows, x=columns), sharding)
    x = bench.normal(SHAPE, ttnn.bfloat16, memory)
    exact = ttnn.to_torch(x)
    ours = bench.measure(
        lambda: ops.all_gather(x, strategy=strategy), lambda y: float((ttnn.to_torch(y) - exact).abs().max())
    )
    nocs = 1 if strategy == "two_hop" else 2
    name, switches = ("bcast2", []) if nocs == 1 else ("bcast2, two chains", ["BC_CHAIN2"])
    compared = HAS_REFERENCES and columns == 1 and strategy != "direct"
    return Comparison(
        f"all_gather {strategy}",
        f"192 x 1280, bf16, on {columns} x {rows} cores",
        ours,
        roofline(bench.cores, link_bytes=BYTES / nocs),
        name,
        reference(bench, rows, switches) if compared else None,
    )


def rows(bench: Bench) -> Iterator[Comparison]:
    kinds = ttnn.ShardStrategy
    for placement in ((1, 10, kinds.WIDTH), (1, 6, kinds.HEIGHT), (8, 6, kinds.BLOCK)):
        for strategy in ("two_hop", "two_hop_dual", "direct"):
            yield compare(bench, *placement, strategy)
