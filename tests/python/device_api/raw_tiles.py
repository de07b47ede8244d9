"""Runs a statement of a compute kernel on CBs that hold given bytes. Plain ttnn only."""

import numpy as np
import torch
import ttnn

CORE = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(0, 0))])
TILE_BYTES = {
    "float32": 4096,
    "int32": 4096,
    "uint32": 4096,
    "bfloat16": 2048,
    "uint16": 2048,
    "bfloat8_b": 1088,
    "bfloat4_b": 576,
}

OFFER = """
#include "api/dataflow/dataflow_api.h"
void kernel_main() {
    for (uint32_t cb = 0; cb < 2; ++cb) {
        cb_reserve_back(cb, TILES);
        cb_push_back(cb, TILES);
    }
}
"""
COMPUTE = """
#include "api/compute/bcast.h"
#include "api/compute/common.h"
#include "api/compute/eltwise_unary/negative.h"
#include "api/compute/tile_move_copy.h"
#include "api/compute/tilize.h"
#include "api/compute/transpose.h"

template <typename Function>
void each_tile(Function function) {
    for (uint32_t tile = 0; tile < TILES; ++tile) {
        tile_regs_acquire();
        function(tile);
        tile_regs_commit();
        tile_regs_wait();
        pack_tile(0, 16);
        tile_regs_release();
    }
}

void kernel_main() {
    compute_kernel_hw_startup(0, 1, 16);
    cb_wait_front(0, TILES);
    cb_wait_front(1, TILES);
    cb_reserve_back(16, TILES);
    STATEMENT;
    cb_push_back(16, TILES);
}
"""


def run_on_bytes(device, statement, first, second, formats, direct=False, **options):
    """`first` and `second` fill CBs 0 and 1, a tile to a row. `formats` names those of CBs 0, 1 and 16."""
    tiles = len(first)
    arrays = first, second, np.zeros((tiles, TILE_BYTES[formats[2]]), np.uint8)
    tensors = [_in_l1(device, array) for array in arrays]
    cbs = [
        ttnn.cb_descriptor_from_sharded_tensor(index, tensor) for index, tensor in zip((0, 1, 16), tensors, strict=True)
    ]
    for cb, index, name in zip(cbs, (0, 1, 16), formats, strict=True):
        cb.format_descriptors = [ttnn.CBFormatDescriptor(index, getattr(ttnn, name), TILE_BYTES[name])]
    config = ttnn.ComputeConfigDescriptor(**options)
    if direct:
        config.unpack_to_dest_mode = [ttnn.UnpackToDestMode.UnpackToDestFp32] + [ttnn.UnpackToDestMode.Default] * 63
    kernels = [
        ttnn.KernelDescriptor(
            kernel_source=text.replace("TILES", str(tiles)).replace("STATEMENT", statement),
            source_type=ttnn.KernelDescriptor.SourceType.SOURCE_CODE,
            core_ranges=CORE,
            config=kind,
        )
        for text, kind in ((OFFER, ttnn.ReaderConfigDescriptor()), (COMPUTE, config))
    ]
    ttnn.generic_op(tensors, ttnn.ProgramDescriptor(kernels=kernels, semaphores=[], cbs=cbs))
    return ttnn.to_torch(tensors[2]).numpy().view(np.uint8)


def _in_l1(device, array):
    words = torch.from_numpy(np.ascontiguousarray(array).reshape(len(array), -1).view(np.int32))
    shard = ttnn.ShardSpec(CORE, tuple(words.shape), ttnn.ShardOrientation.ROW_MAJOR)
    memory = ttnn.MemoryConfig(ttnn.TensorMemoryLayout.HEIGHT_SHARDED, ttnn.BufferType.L1, shard)
    return ttnn.from_torch(words, dtype=ttnn.int32, layout=ttnn.ROW_MAJOR_LAYOUT, device=device, memory_config=memory)
