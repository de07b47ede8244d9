"""All-gather."""

from __future__ import annotations

import argparse
import math
from collections.abc import Sequence
from typing import Any

from tilewright.cli._runners import Job, Runner
from tilewright.errors import UsageError

_TILE = 32


def _add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--strategy", default="auto", help="auto (default), two_hop, two_hop_dual or direct")
    parser.add_argument("--shards", type=int, help="the most cores that x starts on, by columns (default: all)")


def _all_gather(job: Job) -> Sequence[Any]:
    from tilewright import ops, ttnn

    grid = job.device.compute_with_storage_grid_size()
    most = grid.x * grid.y if job.args.shards is None else job.args.shards
    if not 1 <= most <= grid.x * grid.y:
        raise UsageError(f"--shards is {most} and must be from 1 to the chip's {grid.x * grid.y} cores")
    shape: list[int] = [1, *job.arrays["input"].shape]
    *batch, height, width = shape
    rows = math.prod(batch) * math.ceil(height / _TILE) * _TILE
    columns = math.ceil(width / (_TILE * most)) * _TILE
    owners = ttnn.num_cores_to_corerangeset(math.ceil(width / columns), grid, row_wise=True)
    shard = ttnn.ShardSpec(owners, [rows, columns], ttnn.ShardOrientation.ROW_MAJOR)
    memory = ttnn.MemoryConfig(ttnn.TensorMemoryLayout.WIDTH_SHARDED, ttnn.BufferType.L1, shard)
    return [ops.all_gather(job.tensor("input", memory_config=memory), strategy=job.args.strategy)]


RUNNERS = [
    Runner(
        "all_gather",
        "Shard a matrix by its columns, then give every core a whole copy.",
        _all_gather,
        inputs={"input": "[R, C]"},
        outputs={"output": "[cores, R, C]"},
        add_options=_add_options,
    )
]
