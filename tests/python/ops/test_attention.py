import numpy as np
import pytest
import ttnn
from tester import DRAM, L1, rectangle, rounded, sharded

from tilewright import ops

BF16, FP32 = ttnn.bfloat16, ttnn.float32
both_types = pytest.mark.parametrize("dtype", [BF16, FP32], ids=["bf16", "fp32"])
# For N(0, 1) and the default scale.
LIMITS = {BF16: 0.012, FP32: 0.008}


def reference(q, k, v, scale=None, mask=None):
    scores = q @ k.swapaxes(-1, -2) * (q.shape[-1] ** -0.5 if scale is None else scale)
    if mask is not None:
        scores = scores + mask
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True) @ v


def operands(tester, dtype, leading, queries, keys, size, value_size=None):
    shapes = (queries, size), (keys, size), (keys, value_size or size)
    return [tester.normal((*leading, *shape), dtype) for shape in shapes]


def check(tester, dtype, qkv, *, scale=None, mask=None, mask_dtype=None, memory=L1, limit=None):
    expected = reference(*qkv, scale, mask)
    y = ops.attention(
        *[tester.upload(x, dtype, memory) for x in qkv],
        scale=scale,
        mask=tester.upload(mask, mask_dtype or dtype),
        out=tester.blank(expected.shape, dtype, memory),
    )
    return tester.check(y, expected, limit or LIMITS[dtype])


@pytest.mark.parametrize(
    "dtype, heads, tokens, size, limit",
    [
        pytest.param(BF16, 16, 192, 96, 0.005, id="hamer"),
        pytest.param(BF16, 2, 1825, 64, 0.002, id="two_heads_of_moge"),
        pytest.param(FP32, 8, 321, 32, 0.004, id="planner_321"),
        pytest.param(FP32, 8, 564, 32, 0.004, id="planner_564"),
    ],
)
def test_shapes_of_models(tester, dtype, heads, tokens, size, limit):
    check(tester, dtype, operands(tester, dtype, [heads], tokens, tokens, size), limit=limit)


@both_types
def test_random_shapes(tester, dtype):
    for _ in range(8):
        leading = tester.pick((), (3,), (2, 2))
        sizes = tester.size(100), tester.size(700), tester.size(160), tester.size(160)
        check(tester, dtype, operands(tester, dtype, leading, *sizes), memory=DRAM if dtype == FP32 else L1)


def test_one_query_and_one_key(tester):
    check(tester, BF16, operands(tester, BF16, [1], 1, 1, 32), limit=1e-30)


def test_cores_whose_rows_cross_heads_and_batches(tester):
    check(tester, BF16, operands(tester, BF16, [5, 23], 70, 40, 32))


def test_little_l1_shrinks_passes_and_blocks(tester):
    grid = tester.device.compute_with_storage_grid_size()
    ballast = ttnn.allocate_tensor_on_device(
        ttnn.Shape([32 * grid.x * grid.y, 32 * 325]), FP32, ttnn.TILE_LAYOUT, tester.device, L1
    )
    try:
        check(tester, FP32, operands(tester, FP32, [40], 200, 100, 32), memory=DRAM)
        with pytest.raises(ValueError, match=r"q, k and v would take L1 to \d+ bytes"):
            check(tester, FP32, operands(tester, FP32, [1], 32, 64, 512), memory=DRAM)
    finally:
        ttnn.deallocate(ballast)


@pytest.mark.parametrize("scale", [0.0, -0.2, 1e-30, 3.0])
def test_scales(tester, scale):
    check(tester, BF16, operands(tester, BF16, [2], 40, 50, 32), scale=scale, limit=0.02)


@pytest.mark.parametrize("offset", [-300, 300])
def test_scores_far_from_zero(tester, offset):
    """exp would overflow, or padding with its score of 0 would outweigh every key."""
    q, k, v = operands(tester, BF16, [1], 33, 530, 64)
    q[..., 32:], k[..., 32:] = 0, 0
    q[..., 32], k[..., 32] = 8, offset
    check(tester, BF16, (q, k, v))


@both_types
@pytest.mark.parametrize("closed", [-np.inf, -1e9])
def test_window_that_closes_whole_blocks(tester, dtype, closed):
    distance = np.arange(600) - 8 * np.arange(70)[:, None]
    mask = rounded(np.where((distance >= 0) & (distance < 50), 0, closed), dtype)
    check(tester, dtype, operands(tester, dtype, [2], 70, 600, 32), mask=mask)


@pytest.mark.parametrize("leading", [(2, 3), (1, 3), (2, 1), (3,)], ids=str)
def test_bias_broadcasts(tester, leading):
    mask = tester.normal((*leading, 40, 135), deviation=2)
    check(tester, FP32, operands(tester, FP32, [2, 3], 40, 135, 32), mask=mask)


def test_one_mask_row_for_all_queries(tester):
    mask = np.where(np.arange(100) < np.reshape([37, 100], (2, 1, 1, 1)), tester.normal((2, 1, 1, 100)), -np.inf)
    check(tester, BF16, operands(tester, BF16, [2, 2], 50, 100, 64), mask=mask, mask_dtype=FP32)


def test_query_with_every_key_closed(tester):
    """As torch in fp32: -infinity gives zeros, and a number that swamps the scores gives the plain mean."""
    q, k, v = operands(tester, FP32, [1], 40, 40, 32)
    mask, expected = np.zeros((40, 40)), reference(q, k, v)
    mask[7], expected[0, 7] = -np.inf, 0
    mask[9], expected[0, 9] = np.finfo(np.float32).min, v[0].mean(0)
    y = ops.attention(*[tester.upload(x, FP32, L1) for x in (q, k, v)], mask=tester.upload(mask))
    tester.check(y, expected, LIMITS[FP32])


def test_huge_scores_pick_one_value(tester):
    _, k, v = operands(tester, BF16, [1], 40, 40, 64)
    check(tester, BF16, (k * 2**20, k * 2**10, v), limit=1e-30)


def test_sharded_tensors(tester):
    memory = sharded("height", rectangle(2, 2, 3, 2), (64, 64))
    qkv = operands(tester, BF16, [4], 70, 70, 64)
    y = ops.attention(*[tester.upload(x, BF16, memory) for x in qkv])
    tester.check(y, reference(*qkv), LIMITS[BF16])
    assert y.memory_config() == memory


@pytest.mark.parametrize("batch, masked", [((), False), ((2,), True)])
def test_self_attention_has_the_bits_of_three_launches(tester, batch, masked):
    qkv = tester.upload(tester.normal((*batch, 70, 3 * 3 * 64)), BF16, L1)
    mask = tester.upload(tester.normal((*batch, 3, 70, 70)), BF16) if masked else None
    expected = tester.download(ops.merge_heads(ops.attention(*ops.split_heads(qkv, 3), scale=0.2, mask=mask)))
    tester.check(ops.self_attention(qkv, 3, scale=0.2, mask=mask, out=tester.blank(expected.shape, BF16, L1)), expected)


def test_other_chips(other_chip_tester):
    check(other_chip_tester, BF16, operands(other_chip_tester, BF16, [70], 40, 40, 32))


@pytest.mark.parametrize(
    "changes, message",
    [
        ({"k": (2, 50, 32)}, r"k has shape \[2, 50, 32\].*\[2, 50, 64\]"),
        ({"v": (2, 51, 64)}, r"v has shape \[2, 51, 64\].*\[2, 50, 64\]"),
        ({"k": (1, 50, 64)}, "k has shape"),
        ({"q": (64,)}, "q has 1 dimensions"),
        ({"mask": (40, 1)}, r"mask has shape \[40, 1\]"),
        ({"mask": (3, 40, 50)}, "mask has shape"),
    ],
)
def test_wrong_shapes(tester, changes, message):
    shapes = {"q": (2, 40, 64), "k": (2, 50, 64), "v": (2, 50, 64)} | changes
    with pytest.raises(ValueError, match=message):
        ops.attention(**{name: tester.blank(shape) for name, shape in shapes.items()})


def test_wrong_types_and_scales(tester):
    x, narrow = tester.blank((1, 32, 32)), tester.upload(np.zeros((1, 32, 32)), ttnn.bfloat8_b)
    for arguments, message in [
        ({"q": narrow}, "q .*bfloat8_b"),
        ({"v": tester.blank((1, 32, 32), BF16)}, "v .*bfloat16"),
        ({"mask": narrow}, "mask .*bfloat8_b"),
        ({"scale": float("inf")}, "scale is inf.*finite"),
        ({"scale": "1"}, "scale is '1'.*number"),
    ]:
        with pytest.raises(ValueError, match=message):
            ops.attention(**{"q": x, "k": x, "v": x} | arguments)
