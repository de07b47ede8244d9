"""Runs a few lines of C++ as a data-movement kernel, with no checker listening."""

import numpy as np

from tilewright import ttnn

WORDS = 2048
PRELUDE = """#include "api/dataflow/dataflow_api.h"
using Words = volatile tt_l1_ptr uint32_t*;
FORCE_INLINE uint32_t arg(uint32_t i) { return get_arg_val<uint32_t>(i); }
FORCE_INLINE uint32_t now() { return reg_read(RISCV_DEBUG_REG_WALL_CLOCK_L); }
FORCE_INLINE uint64_t on(uint32_t x, uint32_t y, Words at) { return get_noc_addr(x, y, uint32_t(at)); }
void kernel_main() {
    [[maybe_unused]] const Words words = Words(get_write_ptr(0)), flag = Words(get_semaphore(0));
"""
FIRST_LINE = PRELUDE.count("\n") + 1


def run(device, body, args=((),), initial=None):
    """Core (i, 0) gets args[i], and `words` starts there as initial[i] or zeros. Returns every core's `words`."""
    cores = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(len(args) - 1, 0))])
    shard = ttnn.ShardSpec(cores, [1, WORDS], ttnn.ShardOrientation.ROW_MAJOR)
    memory = ttnn.MemoryConfig(ttnn.TensorMemoryLayout.HEIGHT_SHARDED, ttnn.BufferType.L1, shard)
    values = np.zeros((len(args), WORDS), np.uint32)
    for row, start in zip(values, initial or (), strict=False):
        row[: len(start)] = start
    words = ttnn.from_numpy(
        values, dtype=ttnn.uint32, layout=ttnn.ROW_MAJOR_LAYOUT, device=device, memory_config=memory
    )
    kernel = ttnn.KernelDescriptor(
        kernel_source=PRELUDE + body + "\n}",
        source_type=ttnn.KernelDescriptor.SourceType.SOURCE_CODE,
        core_ranges=cores,
        runtime_args=[(ttnn.CoreCoord(x, 0), list(own)) for x, own in enumerate(args)],
        config=ttnn.ReaderConfigDescriptor(),
    )
    program = ttnn.ProgramDescriptor(
        kernels=[kernel],
        semaphores=[ttnn.SemaphoreDescriptor(id=0, core_ranges=cores, initial_value=0)],
        cbs=[ttnn.cb_descriptor_from_sharded_tensor(0, words)],
    )
    return ttnn.to_numpy(ttnn.generic_op([words, words], program)).astype(np.int64)
