"""A random linear layer on the device, with its result in float64 and the error to allow."""

import contextlib

import numpy as np
import torch
import ttnn
from tester import DRAM, L1

from tilewright import ops

BF16, FP32, BFP8, BFP4 = ttnn.bfloat16, ttnn.float32, ttnn.bfloat8_b, ttnn.bfloat4_b
ACTIVATIONS = {
    None: lambda values: values,
    "gelu": torch.nn.functional.gelu,
    "gelu_tanh": lambda values: torch.nn.functional.gelu(values, approximate="tanh"),
    "silu": torch.nn.functional.silu,
    "relu": torch.relu,
}

# The error of a sum, as a share of the root of its products' squares. The matrix unit rounds each product to 11 bits
# of the largest among eight. It also cuts an fp32 x to 11 bits and an fp32 weight to 10.
ROUNDED_PRODUCTS, CUT_OPERANDS = 2.5e-3, 8e-3
HALF_ULP = {BF16: 2.0**-8, FP32: 2.0**-22}


def rounding(expected, dtype, slack=0.0):
    """The error of storing values within `slack` of `expected`. In bfp8_b, 16 neighbours share a step."""
    size = np.abs(expected) + slack
    if dtype != BFP8:
        return HALF_ULP[dtype] * size
    padded = np.pad(size, [(0, 0)] * (size.ndim - 1) + [(0, -size.shape[-1] % 16)])
    return padded.reshape(*size.shape[:-1], -1, 16).max(-1).repeat(16, -1)[..., : size.shape[-1]] * 2.0**-7 * 1.01


def normalised(values, eps=1e-5):
    return (values - values.mean(-1, keepdims=True)) / np.sqrt(values.var(-1, keepdims=True) + eps)


@contextlib.contextmanager
def crowded_l1(tester, free_bytes):
    """Leaves about this much of each core's L1."""
    view = ttnn.get_memory_view(tester.device, ttnn.BufferType.L1)
    tiles = (view.largest_contiguous_bytes_free_per_bank - free_bytes) // 2048
    shape = ttnn.Shape([32 * view.num_banks, 32 * tiles])
    filler = ttnn.allocate_tensor_on_device(shape, BF16, ttnn.TILE_LAYOUT, tester.device, L1)
    try:
        yield
    finally:
        ttnn.deallocate(filler)


class Layer:
    def __init__(self, tester, shape, outputs, x=BF16, weight=BF16, bias=BF16, x_memory=DRAM, weight_memory=DRAM):
        self.tester = tester
        depth = shape[-1]
        self.x = tester.upload(tester.normal(shape), x, x_memory)
        self.weight = tester.upload(tester.normal((depth, outputs), deviation=depth**-0.5), weight, weight_memory)
        self.bias = tester.upload(tester.normal(tester.pick((outputs,), (1, outputs))), bias) if bias else None
        left, right = tester.download(self.x), tester.download(self.weight)
        self.exact = left @ right + (tester.download(self.bias).ravel() if bias else 0)
        self.scale = np.sqrt(left**2 @ right**2)
        self.share = CUT_OPERANDS if FP32 in (x, weight) else ROUNDED_PRODUCTS

    def spoil_weight(self, prefetch):
        """After this, only the copy in `prefetch` gives the right result."""
        zeros = ttnn.from_torch(torch.zeros(*self.weight.shape), dtype=self.weight.dtype, layout=ttnn.TILE_LAYOUT)
        ttnn.copy_host_to_device_tensor(zeros, self.weight)
        prefetch.filled = True

    def check(self, y, activation=None, residual=0.0, gate=1.0):
        expected = residual + gate * ACTIVATIONS[activation](torch.from_numpy(self.exact)).numpy()
        limit = np.abs(gate) * self.share * self.scale + 2e-5
        return self.tester.check(y, expected, limit + rounding(expected, y.dtype, limit))

    def run(self, activation=None, weight=None, memory=DRAM, **options):
        """Checks `linear` into a tensor of NaN."""
        out = self.tester.blank(self.exact.shape, options.get("dtype", self.x.dtype), memory)
        weight = self.weight if weight is None else weight
        addends = {name: self.tester.download(options[name]) for name in ("residual", "gate") if name in options}
        assert ops.linear(self.x, weight, self.bias, activation=activation, out=out, **options) is out
        self.check(out, activation, **addends)
        return out
