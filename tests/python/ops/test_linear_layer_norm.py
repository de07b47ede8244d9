import numpy as np
import pytest
import ttnn
from layer import BF16, BFP4, FP32, HALF_ULP, Layer, crowded_l1, normalised
from tester import DRAM, L1

from tilewright import ops

VECTORS = ("gamma", "beta", "gate")


class Fused:
    def __init__(self, tester, shape, outputs, dtype=BF16, weight=BF16, residual=None, vectors=VECTORS, memory=DRAM):
        self.tester, self.dtype, self.memory = tester, dtype, memory
        self.layer = Layer(tester, shape, outputs, dtype, weight, dtype if vectors else None, memory)
        self.host = {name: tester.normal(outputs, dtype, mean=1, deviation=0.3) for name in vectors}
        self.vectors = {name: tester.upload(values, dtype) for name, values in self.host.items()}
        values = tester.normal(self.layer.exact.shape, residual or dtype)
        self.residual = tester.upload(values, residual or dtype, memory)
        self.h = values + self.host.get("gate", 1) * self.layer.exact

    def run(self, weight=None, h=None, eps=1e-5, **options):
        tester, layer = self.tester, self.layer
        y = tester.blank(self.h.shape, self.dtype, self.memory)
        h = tester.blank(self.h.shape, self.dtype, self.memory) if h is None else h
        weight = layer.weight if weight is None else weight
        ops.linear_layer_norm(
            layer.x, weight, layer.bias, self.residual, **self.vectors, eps=eps, out=(y, h), **options
        )
        product_limit = np.abs(self.host.get("gate", 1)) * layer.share * layer.scale + 2e-6
        tester.check(h, self.h, product_limit + HALF_ULP[h.dtype] * (np.abs(self.h) + product_limit))

        # y is judged by the h that came with it where that is exact, and so to LayerNorm's own limit.
        exact = h.dtype == FP32
        expected = normalised(tester.download(h) if exact else self.h, eps) * self.host.get("gamma", 1)
        expected += self.host.get("beta", 0)
        inherited = (
            0 if exact else 2 * product_limit.max(-1, keepdims=True) / np.sqrt(self.h.var(-1, keepdims=True) + eps)
        )
        tester.check(y, expected, 3e-6 + inherited + HALF_ULP[y.dtype] * np.abs(expected))


@pytest.mark.parametrize(
    ("shape", "outputs"),
    [((1, 40), 50), ((197, 96), 768), ((2, 3, 49, 70), 65), ((33, 32), 8192), ((130, 33, 32), 32)],
    ids=str,
)
def test_shapes(tester, shape, outputs):
    Fused(tester, shape, outputs).run()


@pytest.mark.parametrize("seed", range(5))
def test_random_shapes_in_fp32(tester, seed):
    shape = (tester.size(3), tester.size(200), tester.size(300))
    Fused(tester, shape, tester.size(900), FP32, FP32).run(eps=tester.pick(1e-5, 0.1))


def test_other_chips(other_chip_tester):
    Fused(other_chip_tester, (200, 40), 500).run()


def test_an_fp32_residual_updated_in_place_in_l1_with_no_vectors(tester):
    fused = Fused(tester, (192, 128), 1280, weight=BFP4, residual=FP32, vectors=(), memory=L1)
    fused.run(h=fused.residual)


@pytest.mark.parametrize(("shape", "outputs"), [((3300, 64), 450), ((70, 4000), 64)], ids=str)
def test_streaming_through_a_crowded_l1(tester, shape, outputs):
    fused = Fused(tester, shape, outputs)
    with crowded_l1(tester, 280 * 1024):
        fused.run()


def test_fp32_in_the_least_l1(tester):
    fused = Fused(tester, (14100, 64), 64, FP32, FP32)
    with crowded_l1(tester, 256 * 1024):
        fused.run()


def test_it_reads_one_prefetch_and_fills_another(tester):
    fused, following = Fused(tester, (70, 100), 300), Layer(tester, (70, 300), 700)
    own, next_one = ops.Prefetch(fused.layer.weight), ops.Prefetch(following.weight)
    fused.run(prefetch=own)
    fused.layer.spoil_weight(own)
    fused.run(own, prefetch=next_one)
    following.spoil_weight(next_one)
    following.run(weight=next_one)
    with pytest.raises(ValueError, match="prefetch must have another room"):
        fused.run(own, prefetch=own)


def test_its_longest_code_fits_the_card(tester):
    """Every vector in fp32, a prefetch, and a K so long that a block takes all of Dest."""
    layer = Fused(tester, (1825, 4096), 1024, memory=L1, vectors=())
    vector = tester.upload(np.ones(1024))
    room = ops.Prefetch(layer.layer.weight, 16384)
    operands = layer.layer.x, layer.layer.weight, vector, layer.residual, vector, vector
    ops.linear_layer_norm(*operands, gate=vector, prefetch=room, fidelity=ttnn.MathFidelity.HiFi3)
    tester.check_findings()


def test_new_results_are_like_x(tester):
    fused = Fused(tester, (5, 32), 64)
    results = ops.linear_layer_norm(
        fused.layer.x, fused.layer.weight, fused.layer.bias, fused.residual, **fused.vectors
    )
    assert [(tuple(each.shape), each.dtype, each.memory_config()) for each in results] == [((5, 64), BF16, DRAM)] * 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"residual": (32, 32)}, r"residual .*\[32, 64\]"),
        ({"residual": None}, "residual is required"),
        ({"gamma": (32,)}, "gamma .*64"),
        ({"gate": (2, 64)}, "gate .*64"),
        ({"eps": -1.0}, "eps .*at least 0"),
        ({"prefetch": "weight"}, "prefetch .*Prefetch"),
    ],
)
def test_refusals(tester, change, message):
    arguments = {"x": (32, 32), "weight": (32, 64), "bias": None, "residual": (32, 64)} | change
    for name, value in arguments.items():
        if isinstance(value, tuple):
            arguments[name] = tester.upload(np.ones(value), ttnn.bfloat16)
    with pytest.raises(ValueError, match=message):
        ops.linear_layer_norm(**arguments)


def test_bfp8_x_and_vectors_for_each_batch(tester):
    layer = Layer(tester, (40, 40, 64), 100, ttnn.bfloat8_b)
    residual = tester.normal((40, 40, 100))
    gamma, beta, gate = (tester.normal((40, 1, 100), deviation=0.5) for _ in range(3))
    vectors = [tester.upload(values) for values in (residual, gamma, beta)]
    y, h = ops.linear_layer_norm(layer.x, layer.weight, layer.bias, *vectors, gate=tester.upload(gate))
    layer.check(h, residual=residual, gate=gate)
    tester.check(y, normalised(tester.download(h)) * gamma + beta, 3e-6)
