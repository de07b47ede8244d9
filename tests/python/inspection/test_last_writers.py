"""An element's last writer is looked up at that element's own bytes, in every layout."""

from pathlib import Path

import numpy as np
import pytest
import ttnn
from support import kernel, launch, rect

import tilewright

POKE = Path(__file__).with_name("poke.cpp")


@pytest.mark.parametrize(
    ("dtype", "layout", "offset"),
    [
        (ttnn.bfloat16, ttnn.TILE_LAYOUT, 2 * 2048 + 2 * 600 + 1),
        (ttnn.bfloat8_b, ttnn.TILE_LAYOUT, 1088 + 64 + 300),
        (ttnn.float32, ttnn.ROW_MAJOR_LAYOUT, 4 * (45 * 32 + 9) + 3),
    ],
)
def test_only_the_element_that_changed_has_a_writer(device, dtype, layout, offset):
    ones = np.ones((2, 40, 64), np.float32)
    rows = 128 if layout == ttnn.TILE_LAYOUT else 80
    shard = ttnn.ShardSpec(rect(0, 0, 1, 0), [rows, 32], ttnn.ShardOrientation.ROW_MAJOR)
    memory = ttnn.MemoryConfig(ttnn.TensorMemoryLayout.WIDTH_SHARDED, ttnn.BufferType.L1, shard)
    tensor = ttnn.from_numpy(ones, dtype=dtype, layout=layout, device=device, memory_config=memory)
    arguments = {(1, 0): [tensor.buffer_address() + offset]}
    launch([tensor, tensor], [kernel(POKE, rect(1, 0, 1, 0), ttnn.ReaderConfigDescriptor(), core_args=arguments)])
    run = tilewright.last_run(device)
    (changed,) = np.argwhere(ttnn.to_numpy(tensor) != 1).tolist()
    assert [list(index) for index in np.ndindex(ones.shape) if run.last_writer(tensor, *index)] == [changed]
    assert run.last_writer(tensor, *changed).core == (1, 0)
