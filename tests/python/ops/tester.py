"""What the tests of every op share. Plain ttnn, so they also run on the vendor's stack; see docs/ops.md."""

import os

import numpy as np
import torch
import ttnn

import tilewright

ON_STAND_IN = ttnn.__name__.startswith("tilewright")
ON_MODEL = ON_STAND_IN or os.environ.get("TILEWRIGHT_TTNN") == "real"
CHIPS = ("p150", "p150-12x10", "p150-13x10", "p100")
DRAM, L1 = ttnn.DRAM_MEMORY_CONFIG, ttnn.L1_MEMORY_CONFIG


def rectangle(x, y, width, height):
    return ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(x, y), ttnn.CoreCoord(x + width - 1, y + height - 1))])


def sharded(kind, cores, shard_shape, by_columns=False, buffer=ttnn.BufferType.L1):
    """`kind` is "height", "width" or "block"."""
    orientation = ttnn.ShardOrientation.COL_MAJOR if by_columns else ttnn.ShardOrientation.ROW_MAJOR
    layout = getattr(ttnn.TensorMemoryLayout, f"{kind.upper()}_SHARDED")
    return ttnn.MemoryConfig(layout, buffer, ttnn.ShardSpec(cores, list(shard_shape), orientation))


def rounded(values, dtype):
    """As float64, the nearest values that a tensor of fp32 or bf16 can hold."""
    single = torch.from_numpy(np.array(values, dtype=np.float32))
    return (single.bfloat16() if dtype == ttnn.bfloat16 else single).double().numpy()


class Tester:
    """Host values are numpy arrays of float64. Wherever an op must not read, or must write, the device holds NaN."""

    __test__ = False

    def __init__(self, device, seed):
        self.device, self.rng = device, np.random.default_rng(seed)

    def normal(self, shape, dtype=ttnn.float32, mean=0.0, deviation=1.0):
        return rounded(self.rng.normal(mean, deviation, shape), dtype)

    def size(self, largest):
        """From 1 to `largest`: as often small as large, and one time in three a multiple of 32."""
        size = int(np.exp(self.rng.uniform(0, np.log(largest + 1))))
        return min(largest, -(-size // 32) * 32) if self.rng.random() < 1 / 3 else size

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def upload(self, values, dtype=ttnn.float32, memory=DRAM):
        """None gives None. Block floats are padded with zeros, as NaN would take over their shared exponents."""
        if values is None:
            return None
        return ttnn.from_torch(
            torch.from_numpy(np.array(values, dtype=np.float32)),
            dtype=dtype,
            layout=ttnn.TILE_LAYOUT,
            device=self.device,
            memory_config=memory,
            pad_value=float("nan") if dtype in (ttnn.float32, ttnn.bfloat16) else 0.0,
        )

    def blank(self, shape, dtype=ttnn.float32, memory=DRAM):
        """For `out=`."""
        return self.upload(np.full(shape, np.nan), dtype, memory)

    def download(self, tensor):
        return ttnn.to_torch(tensor).double().numpy()

    def check_padding(self, tensor):
        padded = ttnn.from_device(tensor).to_torch_with_padded_shape().double().numpy()
        logical = [1] * (padded.ndim - len(tensor.shape)) + list(tensor.shape)
        padded[tuple(slice(size) for size in logical)] = 0
        assert not padded.any(), f"padding is {padded[padded != 0][0]} at {np.argwhere(padded != 0)[0].tolist()}"

    def check_findings(self):
        if ON_MODEL:
            assert [finding.message for finding in tilewright.last_run(self.device).findings] == []

    def check(self, tensor, expected, limit=0.0, padding=True):
        """The last launch had no finding, and `tensor` is within `limit` (a number or an array). Returns the error."""
        self.check_findings()
        result = self.download(tensor)
        assert result.shape == expected.shape
        error = np.abs(result - expected)
        wrong = ~(error <= limit)
        if wrong.any():
            worst = np.unravel_index(np.argmax(np.where(wrong, error, -1)), error.shape)
            raise AssertionError(
                f"{wrong.sum()} of {wrong.size} are wrong; at {[int(i) for i in worst]} is {result[worst]!r} "
                f"for {expected[worst]!r}, where the limit is {np.broadcast_to(limit, error.shape)[worst]:.3g}"
            )
        if padding:
            self.check_padding(tensor)
        return float(error.max())
