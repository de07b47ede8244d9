"""The plain fp32 matmul of the conformance suite: its error is all rounding, as ideal arithmetic shows."""

from pathlib import Path

import numpy as np
import pytest
import ttnn
from support import accessor_args, cb, compute_config, kernel, launch, rect

import tilewright

KERNELS = Path(__file__).with_name("plain_matmul")
CORE = rect(0, 0, 0, 0)
INNER_TILES, COLUMN_TILES, RESULT_TILES = 8, 2, 4


@pytest.fixture
def device(arithmetic):
    with tilewright.open_device(arithmetic=arithmetic) as device:
        yield device


@pytest.mark.parametrize(("arithmetic", "least", "most"), [("card", 1.0e-3, 1.3e-3), ("ideal", 0, 1e-6)])
def test_its_relative_error(device, least, most):
    random = np.random.default_rng(0)
    arrays = [random.standard_normal(shape, np.float32) for shape in [(64, 256), (256, 64), (64, 64)]]
    a, b, out = (ttnn.from_numpy(array, layout=ttnn.TILE_LAYOUT, device=device) for array in arrays)
    tiles = {(0, 0): [0, RESULT_TILES]}
    reads = [INNER_TILES, COLUMN_TILES, *accessor_args(a, b)], tiles, [a.buffer_address(), b.buffer_address()]
    writes = accessor_args(out), tiles, [out.buffer_address()]
    kernels = [
        kernel(KERNELS / "matmul_reader.cpp", CORE, ttnn.ReaderConfigDescriptor(), *reads),
        kernel(KERNELS / "matmul_compute.cpp", CORE, compute_config(fp32=True), [INNER_TILES], tiles),
        kernel(KERNELS / "matmul_writer.cpp", CORE, ttnn.WriterConfigDescriptor(), *writes),
    ]
    launch([a, b, out], kernels, [cb(index, ttnn.float32, 2, CORE) for index in (0, 1, 16)])
    exact = arrays[0].astype(np.float64) @ arrays[1]
    assert least < np.linalg.norm(ttnn.to_numpy(out) - exact) / np.linalg.norm(exact) < most
