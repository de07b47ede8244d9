"""Launches increment.cpp with a core for each row: python -m tilewright launch.py"""

from pathlib import Path

import numpy as np
import ttnn

import tilewright

ROWS, WORDS = 4, 16

device = ttnn.open_device(device_id=0)
values = np.arange(ROWS * WORDS, dtype=np.int32).reshape(ROWS, WORDS)
tensor = ttnn.from_numpy(values, device=device)

cores = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(ROWS - 1, 0))])
kernel = ttnn.KernelDescriptor(
    kernel_source=str(Path(__file__).with_name("increment.cpp")),
    core_ranges=cores,
    compile_time_args=ttnn.TensorAccessorArgs(tensor).get_compile_time_args(),
    common_runtime_args=[tensor.buffer_address(), WORDS],
    runtime_args=[(ttnn.CoreCoord(row, 0), [row]) for row in range(ROWS)],
    config=ttnn.ReaderConfigDescriptor(),
)
page = ttnn.CBFormatDescriptor(buffer_index=0, data_format=ttnn.int32, page_size=4 * WORDS)
scratch = ttnn.CBDescriptor(total_size=4 * WORDS, core_ranges=cores, format_descriptors=[page])
ttnn.generic_op([tensor, tensor], ttnn.ProgramDescriptor(kernels=[kernel], cbs=[scratch]))

np.testing.assert_array_equal(ttnn.to_numpy(tensor), values + 1)
print(f"right, in a predicted {tilewright.last_run(device).cycles} cycles")
ttnn.close_device(device)
