import contextlib

import numpy as np
import pytest
import ttnn
from tester import DRAM, L1, ON_MODEL, rectangle, rounded, sharded

import tilewright
from tilewright import ops

BF16, FP32 = ttnn.bfloat16, ttnn.float32
both_types = pytest.mark.parametrize("dtype", [BF16, FP32], ids=["bf16", "fp32"])
# For N(0, 1) and the default scale.
LIMITS = {BF16: 0.012, FP32: 0.008}


# With a fidelity below HiFi4, as a share of the largest result. The approximate exponential alone is 3% off.
APPROXIMATE_LIMIT = 0.04
HIFI2 = ttnn.MathFidelity.HiFi2
both_modes = pytest.mark.parametrize("fidelity", [None, HIFI2], ids=["precise", "approximate"])


def reference(q, k, v, scale=None, mask=None, causal=False):
    if q.ndim > 2:
        k, v = (x.repeat(q.shape[-3] // x.shape[-3], -3) for x in (k, v))
    scores = q @ k.swapaxes(-1, -2) * (q.shape[-1] ** -0.5 if scale is None else scale)
    if mask is not None:
        scores = scores + mask
    if causal:
        scores = np.where(np.tri(*scores.shape[-2:], dtype=bool), scores, -np.inf)
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True) @ v


def operands(tester, dtype, leading, queries, keys, size, value_size=None):
    shapes = (queries, size), (keys, size), (keys, value_size or size)
    return [tester.normal((*leading, *shape), dtype) for shape in shapes]


def check(tester, dtype, qkv, *, scale=None, mask=None, mask_dtype=None, memory=L1, limit=None, **options):
    expected = reference(*qkv, scale, mask, options.get("causal"))
    y = ops.attention(
        *[tester.upload(x, dtype, memory) for x in qkv],
        scale=scale,
        mask=tester.upload(mask, mask_dtype or dtype),
        out=tester.blank(expected.shape, dtype, memory),
        **options,
    )
    if options.get("fidelity") == HIFI2:
        limit = APPROXIMATE_LIMIT * np.abs(expected).max()
    return tester.check(y, expected, limit or LIMITS[dtype])


@contextlib.contextmanager
def l1_taken(device, kibibytes):
    grid = device.compute_with_storage_grid_size()
    shape = ttnn.Shape([32 * grid.x * grid.y, 8 * kibibytes])
    ballast = ttnn.allocate_tensor_on_device(shape, FP32, ttnn.TILE_LAYOUT, device, L1)
    try:
        yield
    finally:
        ttnn.deallocate(ballast)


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
    with l1_taken(tester.device, 1300):
        check(tester, FP32, operands(tester, FP32, [40], 200, 100, 32), memory=DRAM)
        with pytest.raises(ValueError, match=r"q, k and v would take L1 to \d+ bytes"):
            check(tester, FP32, operands(tester, FP32, [1], 32, 64, 512), memory=DRAM)


@both_modes
@pytest.mark.parametrize("trend", [-1, 1], ids=["falling", "rising"])
def test_maximum_that_moves_from_block_to_block(tester, fidelity, trend):
    q, k, v = operands(tester, BF16, [2], 70, 1500, 32)
    q[..., 0], k[..., 0] = 1, rounded(np.linspace(-60, 0, 1500)[::trend], BF16)
    with l1_taken(tester.device, 1280):
        check(tester, BF16, (q, k, v), memory=DRAM, fidelity=fidelity)


@pytest.mark.parametrize("scale", [0.02, 0.18], ids=["flat", "usual"])
def test_long_sum_of_approximate_weights_keeps_the_small_ones(tester, scale):
    """With values of one the result is one, unless the weights' own sum has drifted."""
    q, k, v = operands(tester, BF16, [1], 32, 9000, 32)
    check(tester, BF16, (q, k, np.ones_like(v)), scale=scale, fidelity=HIFI2, memory=DRAM)


def test_lofi_keeps_the_sums_of_earlier_blocks_whole(tester):
    """The first key outweighs all others, so its value passes through every block's rescaling."""
    q, k, v = operands(tester, BF16, [1], 32, 4000, 32)
    q[..., 0], k[:, 0, 0], v[:, 0] = 8, 30, np.arange(32) / 16  # five bits, which a product at LoFi keeps
    y = ops.attention(*[tester.upload(x, BF16, DRAM) for x in (q, k, v)], fidelity=ttnn.MathFidelity.LoFi)
    tester.check(y, reference(q, k, v), 0.02)


@both_modes
def test_passes_of_unequal_size(tester, fidelity):
    qkv = operands(tester, BF16, [110], 7 * 32, 70, 32)
    with l1_taken(tester.device, 1330):
        check(tester, BF16, qkv, fidelity=fidelity, memory=DRAM)


@pytest.mark.parametrize("heads, rows", [(10, 11), (11, 10), (3, 33)], ids=str)
def test_large_teams_with_keys_in_dram(tester, heads, rows):
    """Their packets are linked, and their senders need not be corners."""
    check(tester, BF16, operands(tester, BF16, [heads], 32 * rows, 600, 64), memory=DRAM)


def test_random_shapes_at_a_low_fidelity(tester):
    for _ in range(4):
        sizes = tester.size(100), tester.size(700), tester.size(160), tester.size(300)
        check(tester, BF16, operands(tester, BF16, [3], *sizes), fidelity=HIFI2)


def test_hifi4_is_as_precise_as_the_default(tester):
    check(tester, FP32, operands(tester, FP32, [2], 40, 70, 32), memory=DRAM, fidelity=ttnn.MathFidelity.HiFi4)


@both_modes
@pytest.mark.parametrize("queries, keys", [(333, 333), (70, 200), (200, 70)])
def test_causal(tester, fidelity, queries, keys):
    check(tester, BF16, operands(tester, BF16, [3], queries, keys, 32), causal=True, fidelity=fidelity, limit=0.02)


def test_causal_rows_that_end_in_different_blocks(tester):
    qkv = operands(tester, BF16, [24], 500, 500, 32)
    with l1_taken(tester.device, 1320):
        check(tester, BF16, qkv, causal=True, fidelity=HIFI2, memory=DRAM)


@pytest.mark.skipif(not ON_MODEL, reason="needs predicted cycles")
def test_causal_skips_the_closed_keys(tester):
    qkv, cycles = [tester.upload(x, BF16, L1) for x in operands(tester, BF16, [20], 1024, 1024, 32)], {}
    for causal in (False, True):
        ops.attention(*qkv, causal=causal, fidelity=HIFI2)
        cycles[causal] = tilewright.last_run(tester.device).cycles
    assert cycles[True] < 0.8 * cycles[False]


@pytest.mark.parametrize("key_heads, causal", [(1, False), (2, True)])
def test_grouped_heads(tester, key_heads, causal):
    q, (_, k, v) = tester.normal((2, 6, 100, 64), BF16), operands(tester, BF16, [2, key_heads], 1, 100, 64)
    check(tester, BF16, (q, k, v), causal=causal, mask=tester.normal((1, 6, 100, 100), BF16), limit=0.02)


@pytest.mark.parametrize("fidelity, limit", [(None, 0.015), (HIFI2, APPROXIMATE_LIMIT)], ids=["precise", "approximate"])
def test_block_floats(tester, fidelity, limit):
    qkv = [tester.upload(x, ttnn.bfloat8_b, L1) for x in operands(tester, FP32, [2], 50, 90, 40)]
    mask = tester.normal((50, 90), BF16)
    expected = reference(*map(tester.download, qkv), mask=mask)
    y = ops.attention(*qkv, mask=tester.upload(mask, BF16), fidelity=fidelity)
    assert y.dtype == ttnn.bfloat8_b
    tester.check(y, expected, limit * np.abs(expected).max())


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


@both_modes
def test_query_with_every_key_closed(tester, fidelity):
    """As torch in fp32: -infinity gives zeros, and a number that swamps the scores gives the plain mean."""
    q, k, v = operands(tester, FP32, [1], 40, 40, 32)
    mask, expected = np.zeros((40, 40)), reference(q, k, v)
    mask[7], expected[0, 7] = -np.inf, 0
    mask[9], expected[0, 9] = np.finfo(np.float32).min, v[0].mean(0)
    y = ops.attention(*[tester.upload(x, FP32, L1) for x in (q, k, v)], mask=tester.upload(mask), fidelity=fidelity)
    tester.check(y, expected, APPROXIMATE_LIMIT if fidelity else LIMITS[FP32])


@both_modes
def test_huge_scores_pick_one_value(tester, fidelity):
    _, k, v = operands(tester, BF16, [1], 40, 40, 64)
    check(tester, BF16, (k * 2**20, k * 2**10, v), limit=1e-30, fidelity=fidelity)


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
        ({"k": (1, 50, 64)}, r"v has shape \[2, 50, 64\].*\[1, 50, 64\]"),
        ({"k": (3, 50, 64)}, "k has 3 heads, which must divide the 2 of q"),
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
    x, narrow = tester.blank((1, 32, 32)), tester.upload(np.zeros((1, 32, 32)), ttnn.bfloat4_b)
    for arguments, message in [
        ({"q": narrow}, "q .*bfloat4_b"),
        ({"v": tester.blank((1, 32, 32), BF16)}, "v .*bfloat16"),
        ({"mask": narrow}, "mask .*bfloat4_b"),
        ({"scale": float("inf")}, "scale is inf.*finite"),
        ({"fidelity": "LoFi"}, "fidelity"),
        ({"scale": "1"}, "scale is '1'.*number"),
    ]:
        with pytest.raises(ValueError, match=message):
            ops.attention(**{"q": x, "k": x, "v": x} | arguments)
