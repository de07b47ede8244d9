"""The headers of kernels/common, in a kernel that is not the library's."""

from pathlib import Path

import pytest
import ttnn
from tester import rectangle

from tilewright import ops


@pytest.mark.parametrize("shape", [(32, 32), (5, 21), (19, 3)], ids=str)
def test_scaler_and_padding(tester, shape):
    values = tester.rng.integers(-3, 4, shape).astype(float)
    x, sums = tester.upload(values, ttnn.bfloat16), tester.blank((shape[0], 1), ttnn.bfloat16)
    core = rectangle(0, 0, 1, 1)
    kernels = [
        ttnn.KernelDescriptor(
            kernel_source=str(Path(__file__).with_name("sum_rows.cpp")),
            core_ranges=core,
            compile_time_args=ttnn.TensorAccessorArgs(x).get_compile_time_args(),
            common_runtime_args=[x.buffer_address(), sums.buffer_address(), *shape],
            config=config,
            compiler_include_paths=[ops.KERNELS],
        )
        for config in (ttnn.ReaderConfigDescriptor(), ttnn.ComputeConfigDescriptor())
    ]
    pages = [ttnn.CBFormatDescriptor(buffer_index=i, data_format=ttnn.bfloat16, page_size=2048) for i in (0, 1, 16)]
    cbs = [ttnn.CBDescriptor(total_size=2048, core_ranges=core, format_descriptors=[page]) for page in pages]
    ttnn.generic_op([x, sums], ttnn.ProgramDescriptor(kernels=kernels, semaphores=[], cbs=cbs))
    tester.check(sums, 2 * values.sum(1, keepdims=True))
