import numpy as np
import pytest
import ttnn
from layer import BF16, BFP4, Layer
from tester import ON_STAND_IN

import tilewright
from tilewright import ops


def fill(tester, prefetch):
    ops.layer_norm(tester.upload(tester.normal((40, 64)), BF16), prefetch=prefetch)
    tester.check_findings()


@pytest.mark.parametrize(("shape", "outputs"), [((192, 320), 1280), ((1, 70), 40), ((500, 100), 2000)], ids=str)
def test_linear_takes_the_whole_weight_from_the_room(tester, shape, outputs):
    layer = Layer(tester, shape, outputs)
    prefetch = ops.Prefetch(layer.weight)
    fill(tester, prefetch)
    layer.spoil_weight(prefetch)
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
    second.spoil_weight(other)
    second.run(weight=other)


def test_linear_fills_a_room_while_it_reads_another(tester):
    first, second = Layer(tester, (64, 96), 500), Layer(tester, (192, 320), 1270)
    one, other = ops.Prefetch(first.weight, rows=64), ops.Prefetch(second.weight, fidelity=ttnn.MathFidelity.LoFi)
    fill(tester, one)
    first.run(weight=one, prefetch=other)
    second.spoil_weight(other)
    second.run(weight=other)
    with pytest.raises(tilewright.UsageError, match="another room"):
        ops.linear(first.x, one, prefetch=one)


def test_refusals(tester):
    weight = tester.upload(np.ones((64, 64)), BF16)
    with pytest.raises(tilewright.UsageError, match=r"max_bytes .*at least 2048"):
        ops.Prefetch(weight, 2047)
    with pytest.raises(tilewright.UsageError, match=r"max_bytes .*at least 1"):
        ops.Prefetch(weight, 0)
    with pytest.raises(tilewright.UsageError, match=r"weight .*\[64, 64\]"):
        ops.Prefetch(weight).for_weight(tester.upload(np.ones((64, 32)), BF16))
    with pytest.raises(tilewright.UsageError, match=r"weight .*\[K, N\]"):
        ops.Prefetch(tester.upload(np.ones(64)))


def by_the_host(weight, twos):
    ttnn.copy_host_to_device_tensor(twos.cpu(), weight)


def by_a_kernel(weight, twos):
    ops.layer_norm(twos, out=weight)


@pytest.mark.skipif(not ON_STAND_IN, reason="only the stand-in sees that a weight has changed")
@pytest.mark.parametrize(("rewrite", "expected"), [(by_the_host, 128), (by_a_kernel, 0)])
def test_a_rewritten_weight_is_refused_until_it_is_fetched_again(tester, rewrite, expected):
    x, weight, twos = (tester.upload(np.full((64, 64), value), BF16) for value in (1.0, 1.0, 2.0))
    prefetch = ops.Prefetch(weight)
    fill(tester, prefetch)
    rewrite(weight, twos)
    with pytest.raises(tilewright.UsageError, match="fill it again"):
        ops.linear(x, prefetch)
    fill(tester, prefetch)
    assert (ttnn.to_torch(ops.linear(x, prefetch)) == expected).all()
