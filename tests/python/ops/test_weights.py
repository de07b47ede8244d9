import numpy as np
import pytest
import torch

from tilewright import ops

rng = np.random.default_rng(0)
WEIGHT, BIAS = (rng.normal(size=(40, 7)).astype(np.float32), rng.normal(size=7).astype(np.float32))
GAMMA, BETA = rng.normal(size=(2, 40)).astype(np.float32)


@pytest.mark.parametrize("absent", [None, "gamma", "beta", "bias"])
def test_fold_affine_gives_the_same_layer(absent):
    given = {"gamma": GAMMA, "beta": BETA[None], "weight": WEIGHT, "bias": BIAS}
    given = {name: value for name, value in given.items() if name != absent}
    weight, bias = ops.fold_affine(given.get("gamma"), given.get("beta"), WEIGHT, given.get("bias"))
    y = np.random.default_rng(1).normal(size=(5, 40))
    expected = (y * given.get("gamma", 1) + given.get("beta", 0)) @ WEIGHT + given.get("bias", 0)
    np.testing.assert_allclose(y @ weight + bias, expected, atol=1e-5)
    assert bias.shape == (7,)


def test_torch_tensors_and_views_come_back_as_torch_tensors():
    transposed = torch.nn.Parameter(torch.from_numpy(WEIGHT.T.copy()).bfloat16()).T
    weight, bias = ops.fold_affine(torch.from_numpy(GAMMA), None, transposed, torch.from_numpy(BIAS)[None])
    assert torch.equal(weight, torch.from_numpy(GAMMA)[:, None] * transposed.float())
    assert torch.equal(bias, torch.from_numpy(BIAS)[None])
    assert ops.pack_kcat(transposed, None).dtype == torch.float32


def test_pack_kcat_puts_the_high_part_on_a_grid_for_each_column():
    weight = WEIGHT * 10.0 ** np.arange(-3, 4, dtype=np.float32)
    weight[0, 3] = 7.999
    packed = ops.pack_kcat(weight, BIAS).astype(np.float64)
    assert packed.shape == (3 * 64 + 32, 7)
    high, low, whole = (packed[first : first + 40] for first in (0, 64, 128))
    step = 2.0 ** (np.floor(np.log2(np.abs(weight).max(axis=0))) - 5)
    assert np.array_equal(high / step, np.clip(np.rint(weight / step), -63, 63))
    assert np.all(np.abs(high + low - weight) <= step * 2.0**-10)
    np.testing.assert_allclose(whole, weight, rtol=2.0**-10)
    np.testing.assert_allclose(packed[192] + packed[193], BIAS, rtol=2.0**-16)
    assert not np.delete(packed, np.r_[0:40, 64:104, 128:168, 192, 193], axis=0).any()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ops.fold_affine(GAMMA[:39], BETA, WEIGHT, BIAS), r"gamma .*\[40\]"),
        (lambda: ops.fold_affine(GAMMA, BETA[:, None], WEIGHT, BIAS), r"beta .*\[40\]"),
        (lambda: ops.fold_affine(GAMMA, BETA, WEIGHT[None], BIAS), r"weight .*\[K, N\]"),
        (lambda: ops.pack_kcat(WEIGHT, BETA), r"bias .*\[7\]"),
        (lambda: ops.pack_kcat("weight", BIAS), "weight .*host array"),
        (lambda: ops.pack_kcat(WEIGHT, BIAS * np.inf), "bias must be finite"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
