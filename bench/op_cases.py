"""Calls of the library's ops on random tensors, on the stand-in or on the real ttnn."""

import numpy as np

from tilewright import ops


class Calls:
    """Each op's method uploads the operands and returns a call that launches the op once."""

    def __init__(self, ttnn, device, through_torch=False):
        self.ttnn, self.device, self.through_torch = ttnn, device, through_torch

    def normal(self, *shape, dtype="bfloat16", memory=None):
        ttnn = self.ttnn
        values = np.random.default_rng(0).standard_normal(shape, dtype=np.float32)
        placement = {"layout": ttnn.TILE_LAYOUT, "device": self.device}
        placement |= {"dtype": getattr(ttnn, dtype), "memory_config": memory or ttnn.DRAM_MEMORY_CONFIG}
        if not self.through_torch:
            return ttnn.from_numpy(values, **placement)
        import torch

        return ttnn.from_torch(torch.from_numpy(values), **placement)

    def download(self, tensor):
        return self.ttnn.to_torch(tensor) if self.through_torch else self.ttnn.to_numpy(tensor)

    def layer_norm(self, rows, width, strategy="auto"):
        x, residual = (self.normal(rows, width, dtype="float32") for _ in range(2))
        gamma, beta = self.normal(1, width), self.normal(1, width)
        return lambda: ops.layer_norm(x, gamma, beta, residual=residual, strategy=strategy)

    def rms_norm(self, rows, width):
        x, gamma = self.normal(rows, width), self.normal(1, width)
        return lambda: ops.rms_norm(x, gamma)

    def split_kcat(self, rows, width):
        x = self.normal(rows, width, dtype="float32")
        return lambda: ops.split_kcat(x)

    def linear(self, rows, width, weights="bfloat16", fidelity="HiFi4"):
        x, weight, bias = self.normal(rows, width), self.normal(width, width, dtype=weights), self.normal(1, width)
        return lambda: ops.linear(x, weight, bias, fidelity=getattr(self.ttnn.MathFidelity, fidelity))

    def linear_layer_norm(self, rows, width):
        x, residual = (self.normal(rows, width) for _ in range(2))
        weight, bias = self.normal(width, width), self.normal(1, width)
        return lambda: ops.linear_layer_norm(x, weight, bias, residual)

    def split_heads(self, rows, heads, depth):
        qkv = self.normal(rows, 3 * heads * depth, memory=self.ttnn.L1_MEMORY_CONFIG)
        return lambda: ops.split_heads(qkv, heads)

    def merge_heads(self, rows, heads, depth):
        x = self.normal(heads, rows, depth, memory=self.ttnn.L1_MEMORY_CONFIG)
        return lambda: ops.merge_heads(x)

    def attention(self, heads, rows, depth):
        q, k, v = (self.normal(heads, rows, depth) for _ in range(3))
        return lambda: ops.attention(q, k, v)

    def self_attention(self, batch, rows, heads, depth):
        qkv = self.normal(batch, rows, 3 * heads * depth)
        return lambda: ops.self_attention(qkv, heads)

    def all_gather(self, rows, width, strategy="auto"):
        """From shards of one tile row each."""
        ttnn = self.ttnn
        grid = ttnn.num_cores_to_corerangeset(rows // 32, self.device.compute_with_storage_grid_size(), row_wise=True)
        shards = ttnn.ShardSpec(grid, [32, width], ttnn.ShardOrientation.ROW_MAJOR)
        memory = ttnn.MemoryConfig(ttnn.TensorMemoryLayout.HEIGHT_SHARDED, ttnn.BufferType.L1, shards)
        x = self.normal(rows, width, memory=memory)
        return lambda: ops.all_gather(x, strategy=strategy)
