"""What the shared core and the norms refuse before any launch."""

import numpy as np
import pytest
import torch
import ttnn
from tester import DRAM, L1, rectangle, sharded

from tilewright import ops

SHAPE = (40, 64)


@pytest.fixture
def make(tester):
    def make(*shape, dtype=ttnn.float32, layout=ttnn.TILE_LAYOUT, memory=DRAM):
        return ttnn.allocate_tensor_on_device(ttnn.Shape(list(shape or SHAPE)), dtype, layout, tester.device, memory)

    return make


def freed(tensor):
    ttnn.deallocate(tensor)
    return tensor


CASES = {
    r"x is 8193 wide and the limit is 8192": lambda make: {"x": make(1, 8193)},
    r"x is bfloat8_b and must be float32 or bfloat16": lambda make: {"x": make(dtype=ttnn.bfloat8_b)},
    r"x must be in tile layout": lambda make: {"x": make(layout=ttnn.ROW_MAJOR_LAYOUT)},
    r"x is a ndarray and must be a ttnn tensor": lambda make: {"x": np.zeros(SHAPE)},
    r"x must be on a device": lambda make: {"x": ttnn.from_torch(torch.zeros(SHAPE), layout=ttnn.TILE_LAYOUT)},
    r"x is not allocated: its memory was deallocated": lambda make: {"x": freed(make())},
    r"gamma is not allocated: its memory was deallocated": lambda make: {"gamma": freed(make(64))},
    r"gamma is a list and must be a ttnn tensor": lambda make: {"gamma": [1.0] * 64},
    r"gamma has shape \[63\] and must have \[64\]": lambda make: {"gamma": make(63)},
    r"beta has shape \[2, 64\] and must have \[64\]": lambda make: {"beta": make(2, 64)},
    r"beta is int32 and must be float32 or bfloat16": lambda make: {"beta": make(64, dtype=ttnn.int32)},
    r"gate needs a residual": lambda make: {"gate": make(64)},
    r"residual has shape \[41, 64\] and must have \[40, 64\]": lambda make: {"residual": make(41, 64)},
    r"residual has shape \[40, 64\] and must have \[64, 40\]": lambda make: {
        "residual": make(),
        "residual_transposed": True,
    },
    r"residual_transposed needs a residual": lambda make: {"residual_transposed": True},
    r"kcat needs x to be float32": lambda make: {"x": make(dtype=ttnn.bfloat16), "kcat": True},
    r"eps is -1 and must be finite and at least 0": lambda make: {"eps": -1},
    r"eps is nan": lambda make: {"eps": float("nan")},
    r"eps is '1e-5' and must be a number": lambda make: {"eps": "1e-5"},
    r"strategy is 'fast' and must be one of 'auto', 'rows'": lambda make: {"strategy": "fast"},
    r"strategy 'sharded' needs x to be sharded in L1": lambda make: {"strategy": "sharded"},
    r"cores_per_row is 3 and the limit is 2": lambda make: {"strategy": "columns", "cores_per_row": 3},
    r"cores_per_row is -1 and must be from 1": lambda make: {"strategy": "columns", "cores_per_row": -1},
    r"cores_per_row needs strategy 'columns'": lambda make: {"cores_per_row": 2},
    r"out \(y\) has shape \[40, 65\] and must have \[40, 64\]": lambda make: {"out": make(40, 65)},
    r"out \(y\) is bfloat16 and must be float32": lambda make: {"out": make(dtype=ttnn.bfloat16)},
    r"out has 2 tensors and the limit is 1": lambda make: {"out": (make(), make())},
    r"out must not be the same tensor as another out": lambda make: {"out": (make(),) * 2, "return_sum": True},
    r"out must not be the same tensor as gamma": lambda make: (
        dict.fromkeys(("gamma", "out"), make(64)) | {"x": make(64)}
    ),
    r"give out or memory_config, not both": lambda make: {"out": make(), "memory_config": L1},
    r"memory_config is a str and must be a ttnn.MemoryConfig": lambda make: {"memory_config": "L1"},
    r"memory_config \(of y\): .*shards": lambda make: {
        "memory_config": sharded("height", rectangle(0, 0, 1, 1), (32, 64))
    },
    r"memory_config \(of y\) would take L1 to \d+ bytes a core, and the limit is": lambda make: {
        "x": make(8192, 8192),
        "memory_config": L1,
    },
    r"prefetch is a str and must be a Prefetch": lambda make: {"prefetch": "weight"},
}


@pytest.mark.parametrize("message", CASES)
def test_layer_norm_names_the_argument_and_the_limit(make, message):
    with pytest.raises(ValueError, match=f"^layer_norm: {message}"):
        ops.layer_norm(**{"x": make()} | CASES[message](make))


def test_split_kcat_takes_fp32_only(make):
    with pytest.raises(ValueError, match="split_kcat: x is bfloat16 and must be float32"):
        ops.split_kcat(make(dtype=ttnn.bfloat16))
