"""One program gives the same bits and the same cycles, however the model is run."""

import numpy as np
import pytest

import tilewright
from tilewright import ops, ttnn


def outcome(**settings):
    random = np.random.default_rng(0)
    with tilewright.open_device(seed=0, **settings) as device:
        x, weight = (
            ttnn.from_numpy(
                random.normal(size=shape).astype(np.float32),
                dtype=ttnn.bfloat16,
                layout=ttnn.TILE_LAYOUT,
                device=device,
            )
            for shape in [(192, 512), (512, 384)]
        )
        results = []
        for _ in range(2):
            product = ops.linear(x, weight, activation="gelu")
            cycles = tilewright.last_run(device).cycles
            normed = ops.layer_norm(product)
            results.append((cycles, tilewright.last_run(device).cycles, ttnn.to_numpy(normed).tobytes()))
    assert results[0] == results[1]
    return results[0]


@pytest.fixture(scope="module")
def plain():
    return outcome(threads=1, checks="off")


@pytest.mark.parametrize(
    "settings",
    [{"threads": 2}, {"threads": 7}, {"checks": "on"}, {"checks": "strict"}, {"simd": "portable"}],
    ids=str,
)
def test_settings_change_neither_bits_nor_cycles(plain, settings):
    assert outcome(**{"threads": 1, "checks": "off"} | settings) == plain
