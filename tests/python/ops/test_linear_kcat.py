import numpy as np
import pytest
from layer import FP32, normalised

from tilewright import ops


def relative_error(result, exact):
    return np.linalg.norm(result - exact) / np.linalg.norm(exact)


@pytest.mark.parametrize(("shape", "bias_size"), [((321, 256), 0.1), ((64, 256), 3.0), ((2, 33, 75), 1.0)], ids=str)
def test_layer_norm_then_linear(tester, shape, bias_size):
    width = shape[-1]
    x, gamma, beta = tester.normal(shape), tester.normal(width, mean=1, deviation=0.3), tester.normal(width)
    weight, bias = tester.normal((width, 64), deviation=width**-0.5), tester.normal(64, deviation=bias_size)
    operand = ops.layer_norm(*map(tester.upload, (x, gamma, beta)), kcat=True)
    y = ops.linear(operand, tester.upload(ops.pack_kcat(weight, bias), FP32))
    tester.check_findings()
    assert relative_error(tester.download(y), (normalised(x) * gamma + beta) @ weight + bias) < 3e-5


def test_rows_and_columns_of_any_size_are_equally_precise(tester):
    rows, columns = 2.0 ** tester.rng.integers(-20, 20, (40, 1)), 2.0 ** tester.rng.integers(-20, 20, 64)
    x, weight = tester.normal((40, 128)), tester.normal((128, 64))
    y = ops.linear(ops.split_kcat(tester.upload(x * rows)), tester.upload(ops.pack_kcat(weight * columns, None)))
    assert relative_error(tester.download(y) / rows / columns, x @ weight) < 3e-5
