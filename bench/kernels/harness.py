"""What the benchmark of each family of ops is written with."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import ttnn
from rich import box
from rich.table import Column, Table

import tilewright

CONFORMANCE = Path(__file__).resolve().parents[2] / ".." / "shared" / "conformance"
HAS_REFERENCES = CONFORMANCE.is_dir()
if HAS_REFERENCES:
    sys.path.append(str(CONFORMANCE))

CYCLES_PER_MICROSECOND = 1350
LAUNCH_GAP_CYCLES = 716  # 0.53 us between traced programs on a p150
DRAM_BYTES_PER_CYCLE = 8 * 47.4
LINK_BYTES_PER_CYCLE = 64
CYCLES_PER_MATMUL_PHASE = 16
VECTORS_PER_TILE = 32


@dataclass(frozen=True)
class Result:
    """`error` is in any measure that the op and its reference share; 0 for an exact result."""

    cycles: int
    error: float = 0.0


@dataclass(frozen=True)
class Comparison:
    op: str
    case: str
    ours: Result
    roofline_cycles: float
    reference_name: str = ""
    reference: Result | None = None


@dataclass(frozen=True)
class Fusion:
    """The cycles of each launch of the two sequences. The report adds the gaps between them."""

    name: str
    case: str
    fused: list[int]
    unfused: list[int]


def table(*headings: str) -> Table:
    """A heading that starts with ">" is that of numbers."""
    columns = (Column(name.lstrip(">"), justify="right" if name[0] == ">" else "left") for name in headings)
    return Table(*columns, box=box.MARKDOWN)


def roofline(
    cores: int, *, dram_bytes: float = 0, link_bytes: float = 0, matmul_phases: float = 0, vector_passes: float = 0
) -> float:
    """The cycles that the busiest resource needs at its peak.

    `link_bytes` are those that must enter or leave the busiest core on one NoC. `matmul_phases` are pairs of tiles
    times their fidelity's phases, and `vector_passes` tiles times instructions for each; both are shared by `cores`.
    """
    return max(
        dram_bytes / DRAM_BYTES_PER_CYCLE,
        link_bytes / LINK_BYTES_PER_CYCLE,
        matmul_phases * CYCLES_PER_MATMUL_PHASE / cores,
        vector_passes * VECTORS_PER_TILE / cores,
    )


class Bench:
    def __init__(self, device: Any) -> None:
        grid = device.compute_with_storage_grid_size()
        self.device, self.cores, self.rng = device, grid.x * grid.y, np.random.default_rng(0)

    def normal(
        self, shape: tuple[int, ...], dtype: Any, memory: Any = None, mean: float = 0.0, deviation: float = 1.0
    ) -> Any:
        values = torch.from_numpy(self.rng.normal(mean, deviation, shape).astype(np.float32))
        memory = memory or ttnn.DRAM_MEMORY_CONFIG
        return ttnn.from_torch(values, dtype=dtype, layout=ttnn.TILE_LAYOUT, device=self.device, memory_config=memory)

    def values(self, tensor: Any) -> Any:
        """As float64."""
        return ttnn.to_torch(tensor).double().numpy()

    def cycles(self) -> int:
        """Of the last launch."""
        return int(tilewright.last_run(self.device).cycles)

    def measure(self, launch: Callable[[], Any], error: Callable[[Any], float] = lambda _: 0.0) -> Result:
        """`launch` makes one launch, and `error` judges what it returns."""
        returned = launch()
        return Result(self.cycles(), error(returned))
