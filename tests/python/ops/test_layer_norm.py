"""layer_norm, rms_norm and split_kcat against float64. Shapes are runtime arguments, so most cases share one build."""

import numpy as np
import pytest
import ttnn
from norm_case import Case, join_kcat, kcat_shape, normalised
from tester import DRAM, L1, ON_MODEL, rectangle, sharded

import tilewright
from tilewright import ops

BF16 = ttnn.bfloat16
BOTH = pytest.mark.parametrize("strategy", ["rows", "columns"])
HAMER = sharded("block", rectangle(0, 0, 8, 6), (32, 160))
QUARTERED = sharded("block", rectangle(0, 0, 2, 2), (32, 64))


def strategy_for(memory):
    return "sharded" if memory.is_sharded() else "auto"


@BOTH
@pytest.mark.parametrize("mean", [0, 100])
@pytest.mark.parametrize("shape", [(1, 321, 256), (564, 256), (96, 1024)], ids=str)
def test_planner_shapes(tester, shape, mean, strategy):
    Case(shape, mean=mean).check(tester, strategy=strategy, return_sum=True)


@BOTH
@pytest.mark.parametrize("shape", [(77,), (1, 1), (5, 2), (3, 3, 35), (2, 3, 33, 49), (40, 10 * 32 + 1)], ids=str)
def test_edges(tester, shape, strategy):
    """Where two or three values lie close together, their difference magnifies the rounding of h."""
    limit = 2e-5 if shape[-1] < 4 else None
    Case(shape).check(tester, limit=limit, strategy=strategy, return_sum=True)


@pytest.mark.parametrize("turn", range(12))
def test_random_shapes(tester, turn):
    shape = (tester.pick(1, 1, 3), tester.size(100), 8 + tester.size(1500))
    case = Case(shape, dtype=tester.pick(ttnn.float32, BF16), memory=tester.pick(DRAM, L1))
    case.check(tester, strategy=tester.pick("auto", "rows", "columns"), return_sum=True)


@pytest.mark.parametrize("options", [{"strategy": "rows"}, {"strategy": "columns", "cores_per_row": 3}], ids=str)
def test_more_rows_than_cores(tester, options):
    Case((141, 20, 70)).check(tester, return_sum=True, **options)


@pytest.mark.parametrize("dtype", [ttnn.float32, BF16], ids=["fp32", "bf16"])
def test_many_rows_share_their_vectors_and_pace_their_writes(tester, dtype):
    """The last team is short, and only the first core of each row has a second tile of each vector."""
    Case((32 * 51 - 3, 32 * 17 - 5), dtype=dtype).check(tester, strategy="columns", cores_per_row=2, return_sum=True)


@pytest.mark.parametrize("cores", [8, 9, 33, 110])
def test_large_groups_take_several_rows(tester, cores):
    """Eight partials fill a tile, and a third row uses the first one's mailbox again."""
    rows = 3 if cores > 32 else 1
    Case((rows * (110 // cores), 2, 32 * cores + 5), mean=100).check(
        tester, strategy="columns", cores_per_row=cores, return_sum=True
    )


@pytest.mark.parametrize(("strategy", "mean"), [("rows", 0), ("rows", 100), ("auto", 100)])
def test_widest_rows(tester, strategy, mean):
    """On one core, such a row and its vectors do not fit L1."""
    Case((32, 8192), mean=mean).check(tester, strategy=strategy, return_sum=True)


@pytest.mark.parametrize("parts", [(), ("gamma", "beta", "residual", "gate")], ids=["bare", "all"])
@pytest.mark.parametrize("options", [{"strategy": "rows"}, {"strategy": "columns", "cores_per_row": 2}], ids=str)
@pytest.mark.parametrize("free_kib", [120, 200])
def test_streams_where_l1_is_short(tester, free_kib, options, parts):
    free_tiles = ttnn.get_memory_view(tester.device, ttnn.BufferType.L1).largest_contiguous_bytes_free_per_bank // 4096
    height = 32 * (free_tiles - free_kib // 4)
    memory = sharded("height", rectangle(0, 0, 1, 1), (height, 32))
    ballast = ttnn.allocate_tensor_on_device(
        ttnn.Shape([height, 32]), ttnn.float32, ttnn.TILE_LAYOUT, tester.device, memory
    )
    Case((33, 1700), parts).check(tester, return_sum=bool(parts), **options)
    ttnn.deallocate(ballast)


@pytest.mark.parametrize("parts", [("gamma",), ("beta", "residual")], ids="+".join)
def test_inputs_may_be_left_out(tester, parts):
    Case((40, 300), parts, vector_dtype=BF16).check(tester)


def test_the_sum_without_a_residual_is_x(tester):
    Case((40, 70), ()).check(tester, return_sum=True)


@BOTH
@pytest.mark.parametrize("shape", [(6, 64, 128), (3, 50, 70)], ids=str)
def test_transposed_residual(tester, shape, strategy):
    Case(shape).check(tester, strategy=strategy, residual_transposed=True, return_sum=True)


@BOTH
@pytest.mark.parametrize("shape", [(70, 300), (1, 3), (8, 2500)], ids=str)
def test_rms_norm(tester, shape, strategy):
    Case(shape, ("gamma", "residual", "gate"), rms=True).check(tester, strategy=strategy, eps=1e-6)


def test_moge_shape(tester):
    Case((1825, 1024), dtype=BF16, memory=L1).check(tester, return_sum=True)


@pytest.mark.parametrize(
    ("shape", "memory"),
    [
        ((192, 1280), HAMER),
        ((150, 300), sharded("block", rectangle(6, 3, 3, 3), (64, 128))),
        ((150, 300), sharded("block", rectangle(1, 1, 2, 3), (96, 128), by_columns=True)),
        ((2, 70, 100), sharded("height", rectangle(0, 0, 3, 1), (64, 128))),
        ((40, 700), sharded("width", rectangle(0, 0, 4, 3), (64, 64))),
    ],
    ids=["hamer", "short_shards", "by_columns", "height", "width"],
)
def test_sharded(tester, shape, memory):
    Case(shape, ("gamma", "beta", "residual"), BF16, memory=memory).check(tester, strategy="sharded", return_sum=True)


@pytest.mark.parametrize("strategy", ["sharded", "rows"])
def test_only_x_is_sharded(tester, strategy):
    memory = sharded("block", rectangle(0, 0, 3, 2), (64, 128))
    case = Case((100, 300), memory=memory, residual_memory=DRAM, out_memory=DRAM)
    case.check(tester, strategy=strategy, return_sum=True)


@pytest.mark.parametrize("strategy", ["rows", "auto"])
def test_other_chips(other_chip_tester, strategy):
    Case((14, 20, 290)).check(other_chip_tester, strategy=strategy, return_sum=True)


def test_eps_reaches_the_result(tester):
    Case((32, 64), ()).check(tester, eps=0.5)


@BOTH
def test_rows_that_would_cancel(tester, strategy):
    """Equal values; an outlier where the centre starts; a first tile unlike the rest; tiny and huge values."""
    x = tester.normal((6, 2048))
    x[0] = 1234.5
    x[1, 0] = 1e4
    x[2, :32] += 300
    x[3] *= 2.0**-30
    x[4] *= 2.0**40
    x[5] += np.arange(2048)
    x = x.astype(np.float32).astype(np.float64)
    limit = 1e-6 * np.maximum(np.abs(normalised(x)), 1)
    Case(x.shape, ()).check(tester, {"x": x}, limit, strategy=strategy)


def test_a_row_of_nan_spoils_no_other(tester):
    x = tester.normal((32, 64))
    x[5, 9] = np.nan
    y = tester.download(ops.layer_norm(tester.upload(x)))
    np.testing.assert_allclose(y, normalised(x), atol=3e-6)


def test_results_lie_where_x_does_or_as_asked(tester):
    x = tester.normal((40, 64))
    for memory, asked, found in [(DRAM, None, DRAM), (L1, None, L1), (L1, DRAM, DRAM)]:
        y = ops.layer_norm(tester.upload(x, memory=memory), memory_config=asked)
        assert y.memory_config() == found
        tester.check(y, normalised(x), 3e-6)


@BOTH
def test_in_place(tester, strategy):
    case = Case((70, 300))
    values = case.draw(tester)
    tensors = case.upload(tester, values)
    expected = [tester.download(t) for t in ops.layer_norm(**tensors, strategy=strategy, return_sum=True)]
    ops.layer_norm(**tensors, strategy=strategy, return_sum=True, out=(tensors["residual"], tensors["x"]))
    tester.check(tensors["residual"], expected[0])
    tester.check(tensors["x"], expected[1])


@pytest.mark.parametrize("memory", [DRAM, QUARTERED], ids=["dram", "sharded"])
def test_a_repeated_call_uses_its_own_tensors(tester, memory):
    values = [tester.normal((64, 128)) for _ in range(3)]
    inputs = [tester.upload(x, memory=memory) for x in values]
    outputs = [tester.blank((64, 128), memory=memory) for _ in values]
    for x, y in zip(inputs, outputs, strict=True):
        ops.layer_norm(x, strategy=strategy_for(memory), out=y)
    for x, y in zip(values, outputs, strict=True):
        tester.check(y, normalised(x), 3e-6)


@BOTH
@pytest.mark.parametrize("shape", [(321, 256), (113, 9, 40)], ids=str)
def test_kcat_operand(tester, shape, strategy):
    Case(shape).check(tester, strategy=strategy, kcat=True, return_sum=True)


@pytest.mark.parametrize("shape", [(5,), (2, 70, 300), (3, 9000)], ids=str)
def test_split_kcat_is_exact(tester, shape):
    x = tester.normal(shape) * 2.0 ** tester.rng.integers(-20, 20, (*shape[:-1], 1))
    operand = ops.split_kcat(tester.upload(x), out=tester.blank(kcat_shape(shape)))
    assert np.array_equal(join_kcat(tester, operand, shape[-1]), x)


def test_kcat_makes_linear_precise(tester):
    case = Case((321, 256))
    values = case.draw(tester)
    weight, bias = tester.normal((256, 64), deviation=1 / 16), tester.normal((1, 64), deviation=0.1)
    operand, _ = ops.layer_norm(**case.upload(tester, values), kcat=True, return_sum=True)
    result = tester.download(ops.linear(operand, tester.upload(ops.pack_kcat(weight, bias))))
    y = normalised(values["x"] + values["gate"] * values["residual"], values["gamma"], values["beta"])
    exact = y @ weight + bias
    assert np.linalg.norm(result - exact) / np.linalg.norm(exact) < 3e-5


@pytest.mark.parametrize("memory", [DRAM, QUARTERED], ids=["dram", "sharded"])
def test_a_prefetch_is_filled_on_the_side(tester, memory):
    weight = tester.normal((256, 128), BF16, deviation=1 / 16)
    tensor, x = tester.upload(weight, BF16), tester.upload(tester.normal((64, 256), BF16), BF16)
    prefetch = ops.Prefetch(tensor)
    Case((64, 128), (), memory=memory).check(tester, prefetch=prefetch, strategy=strategy_for(memory))
    assert prefetch.filled
    tester.check(ops.linear(x, prefetch), tester.download(ops.linear(x, tensor)), 2**-6)


@pytest.mark.skipif(not ON_MODEL, reason="only the model predicts cycles")
@pytest.mark.parametrize("shape", [(321, 256), (32, 4096), (3600, 64)], ids=str)
def test_auto_is_near_the_best_strategy(tester, shape):
    case = Case(shape)
    tensors, cycles = case.upload(tester, case.draw(tester)), {}
    for strategy in ("auto", "rows", "columns"):
        ops.layer_norm(**tensors, strategy=strategy, return_sum=True)
        cycles[strategy] = tilewright.last_run(tester.device).cycles
    assert cycles["auto"] <= 1.1 * min(cycles.values())


@pytest.mark.parametrize(
    "shape, options",
    [
        ((3, 70, 300), {}),
        ((130, 40, 70), {"strategy": "rows"}),
        ((60, 33, 540), {"strategy": "columns", "cores_per_row": 2}),
    ],
    ids=str,
)
@pytest.mark.parametrize("shared", [(), ("gamma",)], ids=["all", "all_but_gamma"])
def test_vectors_for_each_batch(tester, shape, options, shared):
    case = Case(shape)
    values = case.draw(tester)
    for name in sorted({"gamma", "beta", "gate"} - set(shared)):
        values[name] = tester.normal((shape[0], 1, shape[2]), deviation=0.5)
    case.check(tester, values, return_sum=True, **options)
