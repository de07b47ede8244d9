"""Kernel instructions a second, on a loop that loads from L1 and stores to it. One thread."""

import time

import numpy as np

import tilewright
from tilewright import ttnn

SOURCE = """
void kernel_main() {
    auto* words = reinterpret_cast<volatile tt_l1_ptr uint32_t*>(get_write_ptr(0));
    for (uint32_t pass = 0; pass < 10000; ++pass) {
        for (uint32_t i = 0; i < 1024; ++i) {
            words[i] = words[i] + i;
        }
    }
}
"""


def rate(checks: str) -> float:
    with tilewright.open_device(checks=checks, threads=1) as device:
        core = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(0, 0))])
        shard = ttnn.ShardSpec(core, [32, 32], ttnn.ShardOrientation.ROW_MAJOR)
        memory = ttnn.MemoryConfig(ttnn.TensorMemoryLayout.HEIGHT_SHARDED, ttnn.BufferType.L1, shard)
        words = ttnn.from_numpy(
            np.zeros((32, 32), np.int32), layout=ttnn.TILE_LAYOUT, device=device, memory_config=memory
        )
        kernel = ttnn.KernelDescriptor(
            kernel_source=SOURCE,
            source_type=ttnn.KernelDescriptor.SourceType.SOURCE_CODE,
            core_ranges=core,
            config=ttnn.ReaderConfigDescriptor(),
        )
        program = ttnn.ProgramDescriptor(kernels=[kernel], cbs=[ttnn.cb_descriptor_from_sharded_tensor(0, words)])
        seconds = []
        for _ in range(3):
            start = time.process_time()
            ttnn.generic_op([words, words], program)
            seconds.append(time.process_time() - start)
        return tilewright.last_run(device).instructions / min(seconds)


if __name__ == "__main__":
    print(f"Processors, checks off: {rate('off') / 1e6:.0f} million instructions a second")
    print(f"Processors, checks on:  {rate('on') / 1e6:.0f} million")
