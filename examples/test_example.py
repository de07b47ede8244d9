"""A test of a launch, in plain ttnn. `pytest --tilewright` gives it the device, and fails it on any error finding."""

import torch
import ttnn

from tilewright import ops


def test_rms_norm(device):
    x = torch.randn(64, 256, generator=torch.Generator().manual_seed(0))
    y = ops.rms_norm(ttnn.from_torch(x, layout=ttnn.TILE_LAYOUT, device=device))
    torch.testing.assert_close(ttnn.to_torch(y), x / (x.square().mean(-1, keepdim=True) + 1e-5).sqrt())
