import numpy as np
import pytest
import torch
import ttnn
from layer import ACTIVATIONS, BF16, BFP4, BFP8, FP32, HALF_ULP, Layer, crowded_l1
from tester import L1, rectangle, rounded, sharded

from tilewright import ops
from tilewright._native import ffi, lib
from tilewright.ops._launch import Keyed, launch


@pytest.mark.parametrize(
    ("shape", "outputs"),
    [
        ((1, 1), 1),
        ((70,), 40),
        ((1, 768), 1000),
        ((197, 96), 768),
        ((192, 64), 4608),
        ((2, 3, 49, 588), 65),
        ((130, 33, 64), 32),
        ((40, 32), 15000),
        ((321, 256), 256),
    ],
    ids=str,
)
def test_shapes(tester, shape, outputs):
    Layer(tester, shape, outputs).run()


@pytest.mark.parametrize("seed", range(10))
def test_random_shapes(tester, seed):
    shape = (tester.size(3), tester.size(300), tester.size(600))
    Layer(tester, shape, tester.size(900), bias=tester.pick(BF16, None)).run(tester.pick(*ACTIVATIONS))


@pytest.mark.parametrize("noc", [0, 1])
@pytest.mark.parametrize(("rows", "strips"), [(1, 1), (2, 2), (3, 4), (4, 4), (8, 8)])
def test_blocks_of_a_whole_dest_on_either_noc(tester, rows, strips, noc):
    """Each of 2 x 2 cores has `rows` x 8 tiles, and 16 columns are dealt by bank."""
    layer = Layer(tester, (64 * rows - 5, 200), 500, weight=BFP4)
    layer.share = 2**-5  # LoFi keeps 7 bits of x
    fields = {"width": 2, "height": 1, "across": 1, "down": 2, "bands": 1, "senders": 2, "chunk_steps": 4}
    split = Keyed((strips, noc), ffi.new("tw_weight_split *", fields | {"strips": strips, "noc": noc}))
    inputs = {"x": layer.x, "weight": layer.weight, "room": None, "bias": layer.bias}
    (y,) = launch("linear", inputs, {"split": split, "fidelity": lib.TW_LOFI}, ["y"])
    layer.check(y)
    tester.check(ops.linear(layer.x, layer.weight, layer.bias, fidelity=ttnn.MathFidelity.LoFi), tester.download(y))


@pytest.mark.parametrize(("depth", "kilobytes"), [(70, 1400), (70, 150), (900, 500), (900, 150)])
def test_the_weights_side_writes_to_dram_whatever_is_held(tester, depth, kilobytes):
    """With the weight on NoC 1. Each of 2 x 2 cores has 7 or 6 rows, and three strips of columns."""
    layer = Layer(tester, (400, depth), 350)
    fields = {"width": 1, "height": 2, "across": 2, "down": 1, "bands": 1, "senders": 2, "chunk_steps": 2}
    split = Keyed("weight on NoC 1", ffi.new("tw_weight_split *", fields | {"strips": 3, "noc": 1}))
    inputs = {"x": layer.x, "weight": layer.weight, "room": None, "bias": layer.bias}
    with crowded_l1(tester, kilobytes * 1024):
        (y,) = launch("linear", inputs, {"split": split}, ["y"], out=tester.blank((400, 350), BF16))
    layer.check(y)


def test_columns_that_are_dealt_by_bank_keep_their_residual_and_gate(tester):
    addends = {
        "residual": tester.upload(tester.normal((70, 760)), BF16),
        "gate": tester.upload(tester.normal((760,)), BF16),
    }
    Layer(tester, (70, 107), 760).run("relu", **addends)


def test_other_chips(other_chip_tester):
    Layer(other_chip_tester, (200, 70), 1700).run()


@pytest.mark.parametrize(
    ("x", "weight", "bias", "dtype"),
    [(FP32, FP32, FP32, FP32), (BF16, BFP8, FP32, FP32), (FP32, BFP4, BF16, BF16), (BFP8, BFP8, BF16, BFP8)],
    ids=lambda dtype: dtype.name,
)
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_types_and_activations(tester, x, weight, bias, dtype, activation):
    Layer(tester, (70, 107), 150, x, weight, bias).run(activation, dtype=dtype)


@pytest.mark.parametrize(("dtype", "limit"), [(BF16, 1.3e-5), (FP32, 1e-6)], ids=["bf16", "fp32"])
@pytest.mark.parametrize("activation", ["gelu", "gelu_tanh"])
def test_gelu_over_its_whole_range(tester, activation, dtype, limit):
    values = rounded(np.r_[np.linspace(-8, 8, 2000), -np.geomspace(1e-3, 1e30, 24), np.geomspace(1e-3, 1e30, 24)], FP32)
    x, weight = tester.upload(np.zeros((1, 1)), BF16), tester.upload(np.zeros((1, values.size)), BFP8)
    y = ops.linear(x, weight, tester.upload(values), activation=activation, dtype=dtype)
    expected = ACTIVATIONS[activation](torch.from_numpy(values[None])).numpy()
    tester.check(y, expected, limit + HALF_ULP[dtype] * np.abs(expected))


@pytest.mark.parametrize(
    ("dtype", "residual", "gate", "gate_shape"),
    [
        (BF16, BF16, None, None),
        (BFP8, BFP8, None, None),
        (FP32, FP32, None, None),
        (FP32, FP32, FP32, (3, 1, 150)),
        (BF16, BF16, BF16, (150,)),
    ],
    ids=["bf16", "bfp8_b", "fp32", "fp32_gate_for_each_batch", "bf16_gate"],
)
def test_residual_and_gate(tester, dtype, residual, gate, gate_shape):
    for rows, kilobytes in ((70, 1400), (1100, 160)):
        layer = Layer(tester, (3, rows, 107), 150, dtype)
        addends = {"residual": tester.upload(tester.normal((3, rows, 150)), residual)}
        if gate:
            addends["gate"] = tester.upload(tester.normal(gate_shape), gate)
        with crowded_l1(tester, kilobytes * 1024):
            layer.run("relu", **addends)
            layer.run(**addends)  # the matrix unit then adds a narrow residual


@pytest.mark.parametrize("dtype", [BF16, FP32], ids=["bf16", "fp32"])
def test_the_residual_keeps_every_bit_and_may_be_the_output(tester, dtype):
    values = tester.normal((500, 700), dtype)
    x, weight = tester.upload(np.zeros((500, 8)), dtype), tester.upload(tester.normal((8, 700)), BF16)
    residual = tester.upload(values, dtype)
    tester.check(ops.linear(x, weight, residual=residual, out=residual), values)


def test_bfp8_x_loses_nothing_at_the_default_fidelity(tester):
    layer = Layer(tester, (40, 70), 64, BFP8)
    exact = ops.linear(layer.x, layer.weight, fidelity=ttnn.MathFidelity.HiFi4, dtype=FP32)
    tester.check(ops.linear(layer.x, layer.weight, dtype=FP32), tester.download(exact))


def test_an_fp32_bias_keeps_every_bit(tester):
    bias = tester.normal((100,))
    x, weight = tester.upload(np.zeros((40, 8))), tester.upload(tester.normal((8, 100)))
    tester.check(ops.linear(x, weight, tester.upload(bias)), np.tile(bias, (40, 1)))


def test_fidelity_trades_accuracy(tester):
    layer = Layer(tester, (64, 128), 64)
    coarse = tester.download(ops.linear(layer.x, layer.weight, layer.bias, fidelity=ttnn.MathFidelity.LoFi))
    assert 0.01 < np.sqrt(np.mean((coarse - layer.exact) ** 2)) < 0.04


@pytest.mark.parametrize(("dtype", "most_loss"), [(BF16, 0.0155), (BFP8, 0.0135)], ids=["bf16", "bfp8"])
def test_lofi_rounds_against_what_it_cuts_and_keeps_exact_results(tester, dtype, most_loss):
    lofi = {"fidelity": ttnn.MathFidelity.LoFi}
    layer = Layer(tester, (64, 256), 256, weight=BFP8, bias=None)
    y = tester.download(ops.linear(layer.x, layer.weight, dtype=dtype, **lofi))
    assert 0 < 1 - (y * layer.exact).sum() / (layer.exact**2).sum() < most_loss
    x, weight = tester.rng.integers(-3, 4, (50, 14)), tester.rng.integers(-3, 4, (14, 70))
    tester.check(ops.linear(tester.upload(x, BF16), tester.upload(weight, BFP8), dtype=dtype, **lofi), x @ weight)


def test_a_weight_sharded_over_dram_banks_and_x_in_l1(tester):
    banks = tester.device.dram_grid_size().x
    by_bank = sharded("width", rectangle(0, 0, banks, 1), (96, 96), buffer=ttnn.BufferType.DRAM)
    Layer(tester, (100, 90), 96 * banks - 40, weight=BFP4, x_memory=L1, weight_memory=by_bank).run(memory=L1)


def test_the_result_of_a_sharded_x_is_sharded_over_the_same_cores(tester):
    cores = rectangle(1, 2, 4, 3)
    layer = Layer(tester, (192, 128), 350, x_memory=sharded("block", cores, (64, 32)))
    y = ops.linear(layer.x, layer.weight, layer.bias)
    layer.check(y)
    assert y.memory_config() == sharded("block", cores, (64, 96))


@pytest.mark.parametrize(
    ("shape", "outputs", "kilobytes"),
    [
        ((32, 2000), 64, 64),
        ((64, 640), 7100, 48),
        ((7200, 64), 40, 48),
        ((1400, 160), 1100, 88),
        ((1400, 160), 1100, 160),
    ],
    ids=str,
)
def test_streaming_through_a_crowded_l1(tester, shape, outputs, kilobytes):
    layer = Layer(tester, shape, outputs)
    with crowded_l1(tester, kilobytes * 1024):
        layer.run()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"weight": ((33, 64), BF16)}, "weight has 33 rows and must have 32"),
        ({"weight": ((2, 32, 64), BF16)}, r"weight .*\[32, 64\]"),
        ({"weight": ((32,), BF16)}, r"weight .*\[K, N\]"),
        ({"x": ((32, 32), BFP4)}, "x .*float32"),
        ({"bias": ((32,), BF16)}, "bias .*64"),
        ({"bias": ((2, 64), BF16)}, "bias .*64"),
        ({"out": ((32, 32), BF16)}, r"out .*\[32, 64\]"),
        ({"activation": "tanh"}, "activation .*'gelu'"),
        ({"fidelity": 4}, "fidelity .*HiFi4"),
        ({"dtype": BFP4}, "dtype .*float32"),
        ({"residual": ((32, 32), BF16)}, r"residual .*\[32, 64\]"),
        ({"gate": ((64,), BF16)}, "gate needs a residual"),
        ({"residual": ((32, 64), BF16), "gate": ((2, 1, 64), BF16)}, r"gate .*\[64\]"),
    ],
)
def test_refusals(tester, change, message):
    arguments = {"x": ((32, 32), BF16), "weight": ((32, 64), BF16)} | change
    for name, value in arguments.items():
        if isinstance(value, tuple):
            arguments[name] = tester.upload(np.ones(value[0]), value[1])
    with pytest.raises(ValueError, match=message):
        ops.linear(**arguments)


def test_a_full_l1_is_refused(tester):
    layer = Layer(tester, (32, 32), 32)
    with crowded_l1(tester, 8192), pytest.raises(ValueError, match=r"x and weight .* limit"):
        layer.run()
