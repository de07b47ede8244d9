import numpy as np
import pytest
import ttnn
from layer import BF16, BFP8, FP32, HALF_ULP
from tester import DRAM, L1, rectangle, sharded

from tilewright import ops

both_types = pytest.mark.parametrize("dtype", [BF16, FP32], ids=["bf16", "fp32"])


def shapes(tester):
    yield from [(1, 1), (130, 64, 128), (1825, 70)]
    for _ in range(5):
        yield (*tester.pick((), (3,), (2, 2)), tester.size(400), tester.size(400))


@both_types
def test_transpose_is_exact(tester, dtype):
    for shape in shapes(tester):
        x = tester.normal(shape, dtype) * 2.0 ** tester.rng.integers(-90, 90, shape)
        expected = x.swapaxes(-1, -2)
        tester.check(ops.transpose(tester.upload(x, dtype), out=tester.blank(expected.shape, dtype)), expected)


@both_types
@pytest.mark.parametrize("dim", [-1, -2])
def test_mean(tester, dtype, dim):
    for shape in shapes(tester):
        x = tester.normal(shape, dtype, mean=3)
        expected = x.mean(dim, keepdims=True)
        y = ops.mean(tester.upload(x, dtype), dim, out=tester.blank(expected.shape, dtype))
        tester.check(y, expected, 1e-6 + HALF_ULP[dtype] * np.abs(expected))


def check_concat(tester, arrays, dtype, memories):
    *places, result = memories
    expected = np.vstack([array.reshape(-1, array.shape[-1]) for array in arrays])
    parts = [tester.upload(array, dtype, place) for array, place in zip(arrays, places, strict=True)]
    tester.check(ops.concat_rows(parts, out=tester.blank(expected.shape, dtype, result)), expected)


@both_types
def test_concat_rows(tester, dtype):
    """The first has more tiles than all stages hold, and the second ends on a whole tile."""
    cases = [([(700, 1), (), (3, 50)], 100), ([(32,), (15,), (17,)], 64)]
    cases += [([(tester.size(5), tester.size(80)) for _ in range(3)], tester.size(200)) for _ in range(5)]
    for leading, width in cases:
        arrays = [tester.normal((*rows, width), dtype) for rows in leading]
        check_concat(tester, arrays, dtype, [DRAM, L1, DRAM, DRAM if dtype == BF16 else L1])


def test_concat_rows_of_the_most_parts_and_of_shards(tester):
    shards = sharded("width", rectangle(1, 1, 2, 1), (96, 32))
    arrays = [tester.normal((3, 7, 64)), *(tester.normal((rows, 64)) for rows in range(1, 12))]
    check_concat(tester, arrays, FP32, [shards, *[DRAM] * 11, shards])
    y = ops.concat_rows([tester.upload(arrays[0], FP32, shards)])
    tester.check(y, arrays[0].reshape(21, 64))
    assert y.memory_config() == L1


def test_dim_may_count_from_the_front(tester):
    x = np.arange(24.0).reshape(3, 2, 4)
    tester.check(ops.mean(tester.upload(x), 1), x.mean(1, keepdims=True))
    tester.check(ops.mean(tester.upload(x[0, 0]), 0), np.array([1.5]))


def test_the_results_of_a_sharded_x_are_interleaved(tester):
    values = tester.normal((128, 64))
    x = tester.upload(values, FP32, sharded("height", rectangle(1, 1, 2, 1), (64, 64)))
    tester.check(y := ops.transpose(x), values.T)
    assert y.memory_config() == L1
    tester.check(y := ops.mean(x, -2, memory_config=DRAM), values.mean(0, keepdims=True), 2e-7)
    assert y.memory_config() == DRAM


@pytest.mark.parametrize(
    "call, shape, dtype, message",
    [
        (ops.transpose, (32,), FP32, "x has 1 dimensions"),
        (ops.transpose, (32, 32), BFP8, "x is bfloat8_b"),
        (lambda x: ops.mean(x, -1), (32, 32), ttnn.bfloat4_b, "x is bfloat4_b"),
        (lambda x: ops.mean(x, 0), (2, 32, 32), FP32, "dim is 0.*last two"),
        (lambda x: ops.mean(x, 3), (2, 32, 32), FP32, "dim is 3"),
        (lambda x: ops.mean(x, -2), (32,), FP32, "dim is -2"),
        (lambda x: ops.mean(x, None), (32,), FP32, "dim is None"),
        (ops.concat_rows, (32,), FP32, "parts is a Tensor and must be a list"),
        (lambda x: ops.concat_rows([]), (32,), FP32, "parts has 0 tensors"),
        (lambda x: ops.concat_rows([x] * 13), (32,), FP32, "parts has 13 tensors and must have 1 to 12"),
        (lambda x: ops.concat_rows([x, None]), (32,), FP32, r"parts\[1\] is a NoneType"),
        (lambda x: ops.concat_rows([x]), (32, 32), BFP8, "part 0 is bfloat8_b"),
        (lambda x: ops.concat_rows([x, ops.transpose(x)]), (3, 5), FP32, "part 1 is 3 wide and must be 5"),
        (lambda x: ops.concat_rows([x, ops.linear(x, x, dtype=BF16)]), (5, 5), FP32, "part 1 is bfloat16"),
    ],
)
def test_refusals(tester, call, shape, dtype, message):
    with pytest.raises(ValueError, match=message):
        call(tester.upload(np.ones(shape), dtype))
