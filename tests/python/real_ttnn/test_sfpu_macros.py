"""Stock ops whose kernels use SFPLOADMACRO, or modes of the SFPU that the vendor's simulator refuses.

They need the real ttnn, with TT_METAL_DISABLE_SFPLOADMACRO unset. Between them they reach each of its Blackhole
headers that has a macro.
"""

import os

import pytest
import torch
import ttnn

SHAPE = (64, 96)
RANGES = {"int32": (-(2**31) + 1, 2**31), "uint32": (0, 2**32), "uint16": (0, 2**16)}


@pytest.fixture(scope="module")
def device():
    assert "TT_METAL_DISABLE_SFPLOADMACRO" not in os.environ
    device = ttnn.open_device(device_id=0)
    yield device
    ttnn.close_device(device)


def operand(device, name, seed=0, scale=4.0, shape=SHAPE):
    """A tensor on the device, and its values as float64."""
    generator = torch.Generator().manual_seed(seed)
    if name in RANGES:
        values = torch.randint(*RANGES[name], shape, generator=generator)
        values >>= torch.randint(0, 16, shape, generator=generator)
    else:
        values = (scale * torch.randn(shape, generator=generator)).to(getattr(torch, name))
    given = values.int() if name in RANGES else values
    tensor = ttnn.from_torch(given, dtype=getattr(ttnn, name), layout=ttnn.TILE_LAYOUT)
    return ttnn.to_device(tensor, device), values.double()


def values_of(tensor):
    values = ttnn.to_torch(tensor)
    mask = {ttnn.uint32: 2**32 - 1, ttnn.uint16: 2**16 - 1}.get(tensor.dtype)
    return (values.long() & mask if mask else values).double()


def assert_close(tensor, expected, relative=0.0, absolute=0.0):
    torch.testing.assert_close(values_of(tensor), expected, rtol=relative, atol=absolute)


@pytest.mark.parametrize("source", RANGES)
@pytest.mark.parametrize(("target", "relative"), [("bfloat16", 2**-8), ("float32", 2**-23)])
def test_integers_to_floats(device, source, target, relative):
    tensor, values = operand(device, source)
    assert_close(ttnn.typecast(tensor, getattr(ttnn, target)), values, relative)


@pytest.mark.parametrize(
    ("source", "target"), [("bfloat16", "uint16"), ("int32", "uint16"), ("uint32", "uint16"), ("uint16", "uint32")]
)
def test_casts_to_integers_saturate(device, source, target):
    tensor, values = operand(device, source, scale=40000)
    assert_close(ttnn.typecast(tensor, getattr(ttnn, target)), values.clamp(0, 65535), absolute=0.5)


@pytest.mark.parametrize("name", ["bfloat16", "int32", "uint32"])
@pytest.mark.parametrize("op", ["maximum", "minimum"])
def test_extremes_of_two_tensors(device, op, name):
    (left, x), (right, y) = operand(device, name), operand(device, name, seed=1)
    assert_close(getattr(ttnn, op)(left, right), getattr(torch, op)(x, y))


@pytest.mark.parametrize(("name", "bound"), [("bfloat16", 0.5), ("int32", 70000), ("int32", -70000)])
def test_maximum_with_a_number(device, name, bound):
    tensor, values = operand(device, name)
    assert_close(ttnn.maximum(tensor, bound), values.clamp(min=bound))


@pytest.mark.parametrize("name", ["bfloat16", "int32"])
def test_signbit(device, name):
    tensor, values = operand(device, name)
    assert_close(ttnn.signbit(tensor), values.signbit().double())


@pytest.mark.parametrize(("name", "bits"), [("int32", 32), ("uint16", 16)])
def test_integer_products_wrap(device, name, bits):
    (left, x), (right, y) = operand(device, name), operand(device, name, seed=1)
    assert torch.equal(values_of(ttnn.multiply(left, right)).long() % 2**bits, x.long() * y.long() % 2**bits)


@pytest.mark.parametrize("name", ["bfloat16", "float32"])
def test_where(device, name):
    (condition, c), (left, x), (right, y) = (operand(device, name, seed) for seed in range(3))
    assert_close(ttnn.where(ttnn.relu(condition), left, right), torch.where(c > 0, x, y))


@pytest.mark.parametrize(("name", "relative"), [("bfloat16", 2**-7), ("float32", 2**-22)])
def test_reciprocal(device, name, relative):
    tensor, values = operand(device, name)
    assert_close(ttnn.reciprocal(tensor), 1 / values, relative)


def test_approximate_exp(device):
    tensor, values = operand(device, "float32")
    assert_close(ttnn.exp(tensor, fast_and_approximate_mode=True), values.exp(), 0.035)


def test_maximum_down_columns(device):
    tensor, values = operand(device, "float32")
    assert_close(ttnn.max(tensor, dim=0, keepdim=True), values.amax(0, keepdim=True))


def test_topk_of_long_rows(device):
    values = torch.randn(1, 1, 2, 4096, generator=torch.Generator().manual_seed(0)).bfloat16()
    indices = ttnn.experimental.topk_large_indices(ttnn.from_torch(values, device=device), k=512)
    chosen = values.gather(-1, values_of(indices).long())
    assert torch.equal(chosen.sort(descending=True).values, values.topk(512).values)


def test_approximate_tanh_is_the_vendors_six_lines(device):
    """The lines meet tanh to within 0.02, and the first is 0.9619 x."""
    tensor, values = operand(device, "float32", scale=1.5)
    result = ttnn.tanh(tensor, fast_and_approximate_mode=True)
    assert_close(result, values.tanh(), absolute=0.02)
    near, far = values.abs() < 0.5, values.abs() >= 3
    assert torch.equal(values_of(result)[near], (values[near] * 1970 / 2048).float().double())
    assert torch.equal(values_of(result)[far], values[far].sign())
