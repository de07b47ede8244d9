"""A modelled card on which the calibration kernels run, and what a comparison is."""

import csv
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import tilewright
from tilewright import ttnn

KERNELS = Path(__file__).parent / "kernels"
DATA_BYTES = 1 << 20
CYCLES_PER_US = 1350

Core = tuple[int, int]
Row = dict[str, str]


@dataclass(frozen=True)
class Trial:
    """One launch, or a few, that repeat some measurements. `predict` gives a figure for each of `measured`."""

    group: str
    label: str
    measured: Sequence[float]
    predict: Callable[[], Sequence[float]]
    moved_bytes: int = 0


class Point(NamedTuple):
    label: str
    measured: float
    predicted: float

    @property
    def error(self) -> float:
        return self.predicted / self.measured - 1


def read_rows(path: Path) -> list[Row]:
    with path.open(newline="") as file:
        return list(csv.DictReader(line for line in file if not line.startswith("#")))


def core_set(cores: Iterable[Core]) -> Any:
    return ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(*core), ttnn.CoreCoord(*core)) for core in cores])


def data_movement(processor: int, noc: int) -> Any:
    processors = (ttnn.DataMovementProcessor.RISCV_0, ttnn.DataMovementProcessor.RISCV_1)
    return ttnn.DataMovementConfigDescriptor(processor=processors[processor], noc=(ttnn.NOC.NOC_0, ttnn.NOC.NOC_1)[noc])


@dataclass(frozen=True)
class Kernel:
    name: str
    config: Any
    args: Mapping[Core, Sequence[int]]
    constants: Sequence[int] = ()
    defines: Sequence[tuple[str, str]] = ()


class Rig:
    def __init__(self, chip: str) -> None:
        self.device = tilewright.open_device(chip=chip, checks="off", seed=0)
        self.device.disable_and_clear_program_cache()  # a kernel is given argument lists of many lengths
        grid = self.device.compute_with_storage_grid_size()
        self.cores = [(x, y) for y in range(grid.y) for x in range(grid.x)]
        self.banks = self.device.dram_grid_size().x
        self.everywhere = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(*self.cores[-1]))])
        shard = ttnn.ShardSpec(self.everywhere, [1, 16], ttnn.ShardOrientation.ROW_MAJOR)
        memory = ttnn.MemoryConfig(ttnn.TensorMemoryLayout.HEIGHT_SHARDED, ttnn.BufferType.L1, shard)
        self.times = self._allocate([len(self.cores), 16], memory)
        self.in_l1 = self._allocate([len(self.cores), 4096], ttnn.L1_MEMORY_CONFIG)
        self.in_dram = self._allocate([16 * self.banks, 1 << 18], ttnn.DRAM_MEMORY_CONFIG)

    def _allocate(self, shape: list[int], memory: Any) -> Any:
        return ttnn.allocate_tensor_on_device(
            ttnn.Shape(shape), ttnn.uint32, ttnn.ROW_MAJOR_LAYOUT, self.device, memory
        )

    def noc_xy(self, core: Core) -> list[int]:
        place = self.device.worker_core_from_logical_core(ttnn.CoreCoord(*core))
        return [place.x, place.y]

    def buffer(self, index: int, pages: int, page_bytes: int, dtype: Any = ttnn.uint32) -> Any:
        page = ttnn.CBFormatDescriptor(buffer_index=index, data_format=dtype, page_size=page_bytes)
        return ttnn.CBDescriptor(total_size=pages * page_bytes, core_ranges=self.everywhere, format_descriptors=[page])

    def launch(self, kernels: Sequence[Kernel], count: int = 0, size: int = 0, cbs: Sequence[Any] = ()) -> np.ndarray:
        """Returns the start and end of the timed region on each core of the first kernel."""
        descriptors = [
            ttnn.KernelDescriptor(
                kernel_source=str(KERNELS / f"{kernel.name}.cpp"),
                core_ranges=core_set(kernel.args),
                compile_time_args=list(kernel.constants),
                defines=list(kernel.defines),
                runtime_args=[(ttnn.CoreCoord(*core), list(args)) for core, args in kernel.args.items()],
                common_runtime_args=[self.times.buffer_address(), count, size],
                config=kernel.config,
            )
            for kernel in kernels
        ]
        semaphores = [ttnn.SemaphoreDescriptor(id=i, core_ranges=self.everywhere, initial_value=0) for i in range(2)]
        buffers = list(cbs) or [self.buffer(0, 1, DATA_BYTES), self.buffer(1, 1, 64)]
        program = ttnn.ProgramDescriptor(kernels=descriptors, semaphores=semaphores, cbs=buffers)
        ttnn.generic_op([self.in_dram, self.times], program)
        rows = [self.cores.index(core) for core in kernels[0].args]
        return np.asarray(ttnn.to_numpy(self.times)[rows, :2], np.int64)


@cache
def rig_of(chip: str) -> Rig:
    return Rig(chip)


def durations(times: np.ndarray) -> np.ndarray:
    return times[:, 1] - times[:, 0]
