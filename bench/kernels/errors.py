"""Prints the errors of docs/ops/layer-norm.md and attention.md: python -m tilewright bench/kernels/errors.py"""

import torch
import ttnn

from tilewright import ops

SHAPES = (321, 256), (96, 1024), (32, 8192)
INPUTS = ("fp32", torch.float32, 0), ("fp32", torch.float32, 100), ("bf16", torch.bfloat16, 0)


def largest_norm_error(device, shape, dtype, mean):
    torch.manual_seed(1)
    row = 1, shape[1]
    spreads = {"x": (shape, mean, 1), "residual": (shape, 0, 1)}
    spreads |= {"gamma": (row, 1, 0.1), "beta": (row, 0, 0.3), "gate": (row, 0, 0.5)}
    values = {name: torch.normal(centre, spread, size).to(dtype) for name, (size, centre, spread) in spreads.items()}
    x, residual, gamma, beta, gate = (each.double() for each in values.values())
    exact = torch.nn.functional.layer_norm(x + gate * residual, shape[1:], gamma[0], beta[0])
    tensors = {name: ttnn.from_torch(each, layout=ttnn.TILE_LAYOUT, device=device) for name, each in values.items()}
    results = (ttnn.to_torch(ops.layer_norm(**tensors, strategy=strategy)) for strategy in ("rows", "columns"))
    return max((y.double() - exact).abs().max().item() for y in results)


def attention_error(device, fidelity):
    torch.manual_seed(1)
    values = torch.randn(3, 4, 256, 64).bfloat16()
    exact = torch.nn.functional.scaled_dot_product_attention(*values.double())
    tensors = (ttnn.from_torch(each, layout=ttnn.TILE_LAYOUT, device=device) for each in values)
    y = ttnn.to_torch(ops.attention(*tensors, fidelity=getattr(ttnn.MathFidelity, fidelity, None)))
    return ((y.double() - exact).norm() / exact.norm()).item()


if __name__ == "__main__":
    device = ttnn.open_device(device_id=0)
    print("layer_norm, largest error, at", ", ".join(f"{rows} x {width}" for rows, width in SHAPES))
    for name, dtype, mean in INPUTS:
        errors = (largest_norm_error(device, shape, dtype, mean) for shape in SHAPES)
        print(f"  {name}, N({mean}, 1):", *(f"{error:.1e}" for error in errors))
    print("attention, RMS error")
    for fidelity in ("default", "HiFi4", "HiFi3", "HiFi2", "LoFi"):
        print(f"  {fidelity}: {attention_error(device, fidelity):.2%}")
    ttnn.close_device(device)
