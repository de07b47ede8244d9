import numpy as np
import pytest
from layer import BF16, BFP4, Layer

from tilewright import ops


def fill(tester, prefetch):
    ops.layer_norm(tester.upload(tester.normal((40, 64)), BF16), prefetch=prefetch)
    tester.check_findings()


@pytest.mark.parametrize(("shape", "outputs"), [((192, 320), 1280), ((1, 70), 40), ((500, 100), 2000)], ids=str)
def test_linear_takes_the_whole_weight_from_the_room(tester, shape, outputs):
    layer = Layer(tester, shape, outputs)
    prefetch = ops.Prefetch(layer.weight)
    fill(tester, prefetch)
    layer.spoil_weight()
    layer.run(weight=prefetch)


@pytest.mark.parametrize("tiles", [1, 7])
def test_max_bytes_limits_the_room(tester, tiles):
    layer = Layer(tester, (64, 700), 1500, weight=BFP4)
    prefetch = ops.Prefetch(layer.weight, np.int64(tiles * 576 + 100), rows=64)
    assert prefetch.room.memory_config().shard_spec.shape[1] == 32 * tiles
    fill(tester, prefetch)
    layer.run(weight=prefetch)


def test_weights_share_a_room_and_an_empty_one_is_not_read(tester):
    first, second = (Layer(tester, (64, 96), 200) for _ in range(2))
    one = ops.Prefetch(first.weight)
    other = one.for_weight(second.weight)
    first.run(weight=one)
    fill(tester, one)
    fill(tester, other)
    first.run(weight=one)
    second.spoil_weight()
    second.run(weight=other)


def test_refusals(tester):
    weight = tester.upload(np.ones((64, 64)), BF16)
    with pytest.raises(ValueError, match=r"max_bytes .*at least 2048"):
        ops.Prefetch(weight, 2047)
    with pytest.raises(ValueError, match=r"max_bytes .*at least 1"):
        ops.Prefetch(weight, 0)
    with pytest.raises(ValueError, match=r"weight .*\[64, 64\]"):
        ops.Prefetch(weight).for_weight(tester.upload(np.ones((64, 32)), BF16))
    with pytest.raises(ValueError, match=r"weight .*\[K, N\]"):
        ops.Prefetch(tester.upload(np.ones(64)))
