"""Semaphores that outlive a launch: a word of L1 on each of some cores."""

from __future__ import annotations

import numpy as np

from tilewright.ttnn._cores import CoreRangeSet
from tilewright.ttnn._device import MeshDevice
from tilewright.ttnn._enums import BufferType, DataType, Layout, ShardOrientation, TensorMemoryLayout
from tilewright.ttnn._tensors.memory import MemoryConfig, ShardSpec
from tilewright.ttnn._tensors.spec import make_spec
from tilewright.ttnn._tensors.tensor import Tensor, allocate, write


class _GlobalSemaphore:
    def __init__(self, words: Tensor) -> None:
        self.words = words


def create_global_semaphore(
    mesh_device: MeshDevice, cores: CoreRangeSet, initial_value: int, buffer_type: BufferType = BufferType.L1
) -> _GlobalSemaphore:
    shards = ShardSpec(cores, [1, 1], ShardOrientation.ROW_MAJOR)
    memory = MemoryConfig(TensorMemoryLayout.HEIGHT_SHARDED, buffer_type, shards)
    spec = make_spec([cores.num_cores(), 1], DataType.UINT32, Layout.ROW_MAJOR, memory)
    semaphore = _GlobalSemaphore(allocate(spec, mesh_device))
    reset_global_semaphore_value(semaphore, initial_value)
    return semaphore


def reset_global_semaphore_value(global_semaphore: _GlobalSemaphore, reset_value: int) -> None:
    write(global_semaphore.words, np.full(global_semaphore.words.dims, reset_value))


def get_global_semaphore_address(global_semaphore: _GlobalSemaphore) -> int:
    return global_semaphore.words.buffer_address()
