"""What the vendor's compiler makes of RISC-V's vector intrinsics."""

from pathlib import Path

import torch
import ttnn
from support import compute_config, kernel, launch, rect, upload


def test_the_pack_thread_computes_with_its_own_vector_unit(device):
    core, values = rect(0, 0, 0, 0), torch.arange(64.0).reshape(1, 64)
    shard = ttnn.ShardSpec(core, [1, 64], ttnn.ShardOrientation.ROW_MAJOR)
    memory = ttnn.MemoryConfig(ttnn.TensorMemoryLayout.HEIGHT_SHARDED, ttnn.BufferType.L1, shard)
    tensor = upload(device, values, ttnn.float32, memory, ttnn.ROW_MAJOR_LAYOUT)
    config = compute_config()
    config.enable_trisc2_rvv = True
    squares = kernel(Path(__file__).with_name("vector_squares.cpp"), core, config, [59])
    launch([tensor, tensor], [squares], [ttnn.cb_descriptor_from_sharded_tensor(0, tensor)])
    assert torch.equal(ttnn.to_torch(tensor), torch.where(values < 59, values * values + 1, values))
