"""Finds the fastest way to split a LayerNorm over the cores."""

import numpy as np

import tilewright
from tilewright import ops, ttnn

X = np.random.default_rng(0).standard_normal((64, 512), dtype=np.float32)


def launch(device, **choices):
    x = ttnn.from_numpy(X, ttnn.float32, layout=ttnn.TILE_LAYOUT, device=device)
    return ops.layer_norm(x, **choices)


if __name__ == "__main__":
    exact = (X - X.mean(-1, keepdims=True)) / np.sqrt(X.var(-1, keepdims=True) + 1e-5)
    space = [{"strategy": name} for name in ("rows", "sharded")]
    space += [{"strategy": "columns", "cores_per_row": size} for size in (4, 8, 16)]
    print(tilewright.tune(launch, space, expected=exact, atol=1e-5))
