"""Why is this fp32 linear layer wrong in the third digit: a mistake in the logic, or rounding? And on which line?

python examples/precision.py
"""

import numpy as np

import tilewright
from tilewright import ops, ttnn

rng = np.random.default_rng(0)
x = rng.standard_normal((64, 256), np.float32)
weight = rng.standard_normal((256, 64), np.float32) / 16
exact = x.astype(np.float64) @ weight

with tilewright.open_device() as device:
    tensors = [ttnn.from_numpy(a, dtype=ttnn.float32, layout=ttnn.TILE_LAYOUT, device=device) for a in (x, weight)]
    for arithmetic in ("card", "ideal", "compare"):
        device.configure(arithmetic=arithmetic)
        y = ttnn.to_numpy(ops.linear(*tensors, fidelity=ttnn.MathFidelity.HiFi2))
        print(f"{arithmetic}: relative error {np.linalg.norm(y - exact) / np.linalg.norm(exact):.1e}")
    print(tilewright.last_run(device).precision())
