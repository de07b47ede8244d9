"""LayerNorm and a linear layer in fp32, plainly and with the split operand that gets past the matrix unit's 11 bits.

python examples/precise_linear.py
"""

import numpy as np

import tilewright
from tilewright import ops, ttnn

rng = np.random.default_rng(0)
x = rng.standard_normal((64, 256), np.float32)
weight = rng.standard_normal((256, 64), np.float32) / 16
bias = rng.standard_normal(64, np.float32)

wide = x.astype(np.float64)
exact = (wide - wide.mean(1, keepdims=True)) / np.sqrt(wide.var(1, keepdims=True) + 1e-5) @ weight + bias

device = ttnn.open_device(device_id=0)


def upload(array: np.ndarray) -> ttnn.Tensor:
    return ttnn.from_numpy(array, dtype=ttnn.float32, layout=ttnn.TILE_LAYOUT, device=device)


def report(name: str, result: ttnn.Tensor) -> None:
    error = np.linalg.norm(ttnn.to_numpy(result) - exact) / np.linalg.norm(exact)
    print(
        f"{name}: relative error {error:.1e}; linear is predicted at {tilewright.last_run(device).microseconds:.1f} us"
    )


report("plain", ops.linear(ops.layer_norm(upload(x)), upload(weight), upload(bias)))
report("kcat", ops.linear(ops.layer_norm(upload(x), kcat=True), upload(ops.pack_kcat(weight, bias))))
ttnn.close_device(device)
