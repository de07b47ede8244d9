"""Run a gated-residual fp32 LayerNorm on the modelled card."""

from __future__ import annotations

import argparse
import time
from typing import Any

from tilewright.cli._settings import add_settings, open_device

_TOKENS, _WIDTH, _EPS = 321, 256, 1e-5
_ERROR_LIMIT = 3e-6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser)


def run(args: argparse.Namespace) -> int:
    import numpy as np

    from tilewright import last_run, ops, ttnn

    rng = np.random.default_rng(0)
    arrays = {name: rng.standard_normal((_TOKENS, _WIDTH), np.float32) for name in ("x", "residual")}
    for name, mean, deviation in (("gamma", 1.0, 0.1), ("beta", 0.0, 0.1), ("gate", 0.0, 0.5)):
        arrays[name] = mean + deviation * rng.standard_normal(_WIDTH, np.float32)

    print(f"y = LayerNorm(x + gate * residual) * gamma + beta, {_TOKENS} x {_WIDTH} in fp32", flush=True)
    with open_device(args) as device:
        tensors: dict[str, Any] = {
            name: ttnn.from_numpy(array, dtype=ttnn.float32, layout=ttnn.TILE_LAYOUT, device=device)
            for name, array in arrays.items()
        }
        seconds = []
        for _ in range(4):
            start = time.perf_counter()
            y = ops.layer_norm(**tensors, eps=_EPS)
            seconds.append(time.perf_counter() - start)
        result, report = ttnn.to_numpy(y), last_run(device)

    h = arrays["x"] + arrays["gate"].astype(np.float64) * arrays["residual"]
    exact = (h - h.mean(1, keepdims=True)) / np.sqrt(h.var(1, keepdims=True) + _EPS) * arrays["gamma"] + arrays["beta"]
    error = np.abs(result - exact).max()
    print(f"  largest error against float64  {error:.1e}")
    print(f"  predicted time on the card     {report.microseconds:.2f} us ({report.cycles:,} cycles)")
    print(f"  time here                      {1e3 * min(seconds[1:]):.1f} ms a launch", end="")
    print(f"; the first, which builds or loads the kernels, {seconds[0]:.2f} s")
    print(f"  findings                       {len(report.findings)}")
    return 0 if error <= _ERROR_LIMIT else 1
