"""Launches probe.cpp, the one kernel that these tests need."""

from pathlib import Path

import numpy as np
import ttnn

SOURCE = Path(__file__).with_name("probe.cpp")
FOR_EVER = 2**32 - 1


def cores(count):
    return ttnn.num_cores_to_corerangeset(count, ttnn.CoreCoord(count, 1))


def rows(device, first=0, count=2):
    return ttnn.from_numpy(counting(first, count), device=device)


def counting(first=0, count=2):
    return np.arange(first, first + 16 * count, dtype=np.int32).reshape(count, 16)


def cb(indices, size, where):
    return ttnn.CBDescriptor(size, where, [ttnn.CBFormatDescriptor(index, ttnn.int32, size) for index in indices])


def program(source, target, *, turns=0, cbs=None, step=1):
    count = source.shape[0]
    kernel = ttnn.KernelDescriptor(
        kernel_source=str(SOURCE),
        core_ranges=cores(count),
        compile_time_args=ttnn.TensorAccessorArgs(source).get_compile_time_args(),
        defines=[("STEP", str(step))],
        runtime_args=[(ttnn.CoreCoord(row, 0), [row]) for row in range(count)],
        common_runtime_args=[source.buffer_address(), target.buffer_address(), turns, cbs is not None],
        config=ttnn.ReaderConfigDescriptor(),
    )
    return ttnn.ProgramDescriptor(kernels=[kernel], cbs=cbs or [cb([0], 64, cores(count))])


def increment(source, **options):
    target = ttnn.empty_like(source)
    return ttnn.generic_op([source, target], program(source, target, **options))


def holds(tensor, first):
    return np.array_equal(ttnn.to_numpy(tensor), counting(first, tensor.shape[0]))
