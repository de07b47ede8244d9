"""Which stock ops run, return views or refuse. Every expected value is what ttnn 0.81.1 gives."""

import copy
import math
import pickle
import tracemalloc

import numpy as np
import pytest
import torch
import ttnn

import tilewright
import tilewright.ops

SHAPE, ROWS, L1 = [1, 2, 32, 64], ttnn.ROW_MAJOR_LAYOUT, ttnn.L1_MEMORY_CONFIG
SHARDS = ttnn.create_sharded_memory_config([64, 64], ttnn.CoreGrid(x=2, y=1), ttnn.ShardStrategy.HEIGHT)
sdpa = ttnn.transformer.scaled_dot_product_attention


def like(x, shape=SHAPE, dtype=ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, memory=None):
    return ttnn.ones(shape, dtype, layout, x.device(), memory)


def row(device, values, dtype):
    return ttnn.from_numpy([values], dtype, layout=ttnn.TILE_LAYOUT, device=device)


@pytest.fixture
def x(device):
    values = np.random.default_rng(0).standard_normal(SHAPE)
    return ttnn.from_numpy(values, ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, device=device)


def steps_of(device, work):
    before = len(device.steps)
    return work(), [step.host_op for step in device.steps[before:]]


VIEWS = [
    ("slice", lambda x: ttnn.slice(x, [0] * 4, SHAPE)),
    ("slice", lambda x: x[...]),
    ("permute", lambda x: ttnn.permute(x, (0, 1, 2, 3))),
    ("transpose", lambda x: ttnn.transpose(x, 2, -2)),
    ("concat", lambda x: ttnn.concat([x], 0)),
    ("reshape", lambda x: ttnn.reshape(x, (2, 32, 64))),
    ("squeeze", lambda x: x[0]),
    ("pad", lambda x: ttnn.pad(x, [(0, 0)] * 4, 0)),
    ("repeat", lambda x: ttnn.repeat(x, [1] * 4)),
    ("repeat_interleave", lambda x: ttnn.repeat_interleave(x, 1, 1)),
    ("chunk", lambda x: ttnn.chunk(x, 1, 1)[0]),
    ("split", lambda x: ttnn.split(x, 2, 1)[0]),
    ("to_layout", lambda x: ttnn.to_layout(x, ttnn.TILE_LAYOUT, memory_config=L1)),
    ("to_memory_config", lambda x: ttnn.to_memory_config(x, ttnn.DRAM_MEMORY_CONFIG, ttnn.float32)),
    ("sharded_to_interleaved", lambda x: ttnn.sharded_to_interleaved(x, L1)),
]


@pytest.mark.parametrize(("op", "call"), VIEWS)
def test_a_view_costs_nothing_and_dies_with_its_input(device, x, op, call):
    view, steps = steps_of(device, lambda: call(x))
    assert (view.buffer_address(), view.dtype, steps) == (x.buffer_address(), x.dtype, [])
    ttnn.deallocate(x)
    freed_at = f"{__file__}:{test_a_view_costs_nothing_and_dies_with_its_input.__code__.co_firstlineno + 4}"
    for use in (ttnn.to_torch, ttnn.clone, ttnn.TensorAccessorArgs, tilewright.ops.layer_norm):
        with pytest.raises(tilewright.UsageError) as raised:
            use(view)
        assert f"the view that ttnn.{op} returned at {__file__}:{call.__code__.co_firstlineno}," in str(raised.value)
        assert str(raised.value).endswith(f"deallocated at {freed_at}")


def test_freeing_a_view_frees_its_input_unless_that_is_not_forced(x):
    view = x[...]
    view.deallocate(force=False)
    assert view.is_allocated()
    ttnn.deallocate(view)
    with pytest.raises(tilewright.UsageError, match=r"through the view that ttnn\.slice returned"):
        ttnn.generic_op([x, x], ttnn.ProgramDescriptor())


def test_a_view_that_is_gone_holds_nothing(x):
    assert x[0].shape == SHAPE[1:]
    x.deallocate(force=False)
    assert not x.is_allocated()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("op", "call"),
    [
        ("clone", ttnn.clone),
        ("copy", lambda x: ttnn.copy(x, like(x))),
        ("typecast", lambda x: ttnn.typecast(x, ttnn.float32)),
        ("to_layout", lambda x: ttnn.to_layout(x, ROWS)),
        ("untilize", ttnn.untilize),
        ("to_memory_config", lambda x: ttnn.to_memory_config(x, L1)),
        ("interleaved_to_sharded", lambda x: ttnn.interleaved_to_sharded(x, SHARDS)),
        ("reallocate", lambda x: ttnn.reallocate(x, L1)),
        ("permute", lambda x: ttnn.permute(x, (0, 1, 2, 3), memory_config=L1)),
        ("permute", lambda x: ttnn.permute(x, (1, 0, 2, 3))),
        ("reshape", lambda x: ttnn.reshape(x, (128, 32))),
        ("full_like", ttnn.zeros_like),
        ("experimental.nlp_concat_heads", ttnn.experimental.nlp_concat_heads),
        ("experimental.nlp_create_qkv_heads", lambda x: heads_of(like(x, [1, 1, 32, 96]))),
    ],
)
def test_a_move_runs_by_default_and_has_one_line(device, x, op, call):
    assert steps_of(device, lambda: call(x))[1] == [op]


def heads_of(x):
    return ttnn.experimental.nlp_create_qkv_heads(x, num_heads=1, transpose_k_heads=False)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: x + 1,
        lambda x: x == x,
        lambda x: ttnn.sum(x, -1),
        ttnn.rms_norm,
        lambda x: ttnn.experimental.minimal_matmul(x, like(x, [64, 32])),
        lambda x: ttnn.typecast(x, ttnn.bfloat8_b),
        lambda x: ttnn.typecast(x, ttnn.int32),
        lambda x: ttnn.clone(like(x, dtype=ttnn.float32), dtype=ttnn.bfloat16),
        lambda x: ttnn.to_layout(like(x, layout=ROWS), ttnn.TILE_LAYOUT, ttnn.bfloat4_b),
        lambda x: ttnn.transpose(ttnn.typecast(x.cpu(), ttnn.bfloat8_b).to(x.device()), 2, 3),
    ],
)
def test_whatever_rounds_is_refused_with_both_ways_out(x, call):
    with pytest.raises(tilewright.NotModelledError, match=r"real ttnn.*stock_ops=reference"):
        call(x)


@pytest.mark.parametrize(
    ("call", "need"),
    [
        (lambda x: ttnn.permute(x.cpu(), (1, 0, 2, 3)), "on one device"),
        (lambda x: ttnn.slice(x, [0] * 4, [1, 2, 32, 96]), "a range within 64"),
        (lambda x: x[..., :100], "a range within 64"),
        (lambda x: ttnn.pad(x, [(32, 0), (0, 0)], 0), "to pad in front"),
        (lambda x: ttnn.concat([x, like(x, dtype=ttnn.float32)]), "one type"),
        (lambda x: ttnn.gather(x, 3, like(x, dtype=ttnn.int32)), "UINT32 or UINT16"),
        (lambda x: ttnn.embedding(like(x, [1, 32], ttnn.uint32), like(x, [32, 32], ttnn.float32)), "BFLOAT16"),
        (ttnn.tilize, "ROW_MAJOR_LAYOUT"),
        (lambda x: ttnn.to_layout(x, ROWS, ttnn.float32), "BFLOAT16 for rows"),
        (lambda x: ttnn.clone(x, memory_config=SHARDS), "sharded as its input"),
        (lambda x: ttnn.clone(like(x, layout=ROWS), dtype=ttnn.float32), "TILE_LAYOUT to change the type"),
        (lambda x: ttnn.reshard(x, SHARDS), "a sharded tensor"),
        (lambda x: x + like(x, dtype=ttnn.int32), "of one type"),
        (lambda x: like(x, dtype=ttnn.int32) + 0.5, "a scalar that INT32 can hold"),
        (lambda x: ttnn.exp(like(x, dtype=ttnn.int32)), "not INT32"),
        (lambda x: ttnn.mean(like(x, dtype=ttnn.int32), -1), "not INT32"),
        (lambda x: ttnn.matmul(x, like(x, [2, 1, 64, 32])), "batch dimensions"),
        (lambda x: ttnn.layer_norm(x, weight=like(x, [64], layout=ROWS)), "rows of 32"),
        (lambda x: ttnn.rms_norm(like(x, layout=ROWS)), "TILE_LAYOUT"),
        (lambda x: sdpa(*[like(x, dtype=ttnn.float32)] * 3), "not FLOAT32"),
        (lambda x: sdpa(x, x, x, is_causal=False, attn_mask=like(x, [1, 1, 1, 32])), "a mask of"),
        (lambda x: sdpa(x, *[like(x, [1, 2, 64, 64])] * 2), "as many keys as queries"),
    ],
)
def test_what_ttnn_refuses_is_refused(reference_ops, x, call, need):
    with pytest.raises(tilewright.UsageError, match=need):
        call(x)


def test_shards_that_ttnn_would_choose_are_not_guessed(x):
    sharded = like(x, memory=SHARDS)
    assert ttnn.permute(sharded, (1, 0, 2, 3)).memory_config() == SHARDS
    with pytest.raises(tilewright.NotModelledError, match="choosing the shards"):
        ttnn.transpose(sharded, 2, 3)


FLOATS, INTEGERS = [2.7, -2.7, 2.5, 70000, 3e9, math.nan], [-2, 257, 70000]


@pytest.mark.parametrize(
    ("values", "source", "target", "expected"),
    [
        (FLOATS, ttnn.float32, ttnn.uint8, [2, 254, 2, 112, 0, 0]),
        (FLOATS, ttnn.float32, ttnn.uint16, [3, 0, 3, 65535, 65535, 65535]),
        (FLOATS, ttnn.float32, ttnn.int32, [2, -2, 2, 70000, 2**31 - 1, 2**31 - 1]),
        (FLOATS, ttnn.float32, ttnn.uint32, [2, 0, 2, 70000, 3_000_000_000, 2**32 - 1]),
        (INTEGERS, ttnn.int32, ttnn.uint8, [254, 1, 112]),
        (INTEGERS, ttnn.int32, ttnn.uint16, [0, 257, 65535]),
        (INTEGERS, ttnn.int32, ttnn.bfloat16, [-2, 258, 70144]),
    ],
)
def test_typecast_rounds_and_saturates(device, reference_ops, values, source, target, expected):
    assert ttnn.typecast(row(device, values, source), target).to_list() == [expected]


def test_integer_arithmetic(device, reference_ops):
    odd = row(device, [7, -7], ttnn.int32)
    assert (odd * 0.5).to_list() == (odd / 2).to_list() == [[3.5, -3.5]]
    assert [(odd + 2.0).dtype, (odd * 2.0).dtype, (odd * 2).dtype] == [ttnn.int32, ttnn.float32, ttnn.int32]
    assert (row(device, [65535], ttnn.uint16) + 2).item() == 1


def test_floats_beyond_an_integer_type_on_the_host():
    values = np.array([-2.7, 70000, 3e9], np.float32)
    assert ttnn.from_numpy(values[:2], ttnn.uint8, layout=ttnn.TILE_LAYOUT).to_list() == [0, 255]
    assert ttnn.from_torch(torch.tensor([-2.7, 300]), ttnn.uint8).to_list() == [254, 44]
    assert ttnn.from_torch(torch.tensor([-2.7, 70000]).bfloat16(), ttnn.uint16).to_list() == [65534, 4608]
    assert ttnn.from_numpy(values, ttnn.int32).to_list() == [-2, 70000, -(2**31)]


@pytest.mark.parametrize(
    ("source", "dtype", "value", "expected"),
    [
        (torch.float32, ttnn.uint8, 300, [255] * 8 + [44] * 7),
        (torch.float32, ttnn.uint16, 7e4, [65535] * 12 + [4464] * 3),
        (torch.bfloat16, ttnn.uint16, -2.5, [0] * 8 + [65534] * 7),
        (torch.float32, ttnn.uint32, 5e9, [2**31] * 8 + [705032704] * 7),
        (torch.float32, ttnn.uint32, 3e9, [3_000_000_000] * 15),
        (torch.float64, ttnn.uint16, 5e9, [0] * 15),
        (torch.float64, ttnn.uint32, -3e9, [2**31] * 12 + [1294967296] * 3),
        (torch.float64, ttnn.int32, 3e9, [-(2**31)] * 15),
    ],
)
def test_the_last_floats_of_rows_overflow_in_another_way_than_the_rest(source, dtype, value, expected):
    """The expected values are those of ttnn 0.81.1."""
    values = torch.full((3, 5), value, dtype=source)
    assert ttnn.to_numpy(ttnn.from_torch(values, dtype)).ravel().tolist() == expected
    assert ttnn.to_numpy(ttnn.from_torch(values, dtype, layout=ttnn.TILE_LAYOUT)).ravel().tolist() == expected[:1] * 15


def test_float64_is_rounded_to_bfloat16_once():
    tie, little = 1 + 2**-8, 2**-30
    values = np.array([tie + little, tie, tie - little, -tie - little, tie + 2**-7 - little, 1e40, np.nan])
    rounded = ttnn.to_numpy(ttnn.from_numpy(values, ttnn.bfloat16))
    np.testing.assert_array_equal(rounded, [1 + 2**-7, 1, 1, -1 - 2**-7, 1 + 2**-7, np.inf, np.nan])
    assert ttnn.to_numpy(ttnn.from_numpy(values[0], ttnn.bfloat16)) == 1 + 2**-7


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (ttnn.gelu, torch.nn.functional.gelu),
        (lambda x: ttnn.softmax(x, -2), lambda x: x.softmax(-2)),
        (ttnn.layer_norm, lambda x: torch.nn.functional.layer_norm(x, [1100], eps=1e-12)),
        (lambda x: ttnn.matmul(x, x, transpose_b=True), lambda x: x @ x.mT),
    ],
)
def test_operands_of_many_blocks(device, reference_ops, call, expected):
    values = torch.randn(2, 600, 1100, generator=torch.Generator().manual_seed(0))
    result = call(ttnn.from_torch(values, layout=ttnn.TILE_LAYOUT, device=device))
    torch.testing.assert_close(ttnn.to_torch(result), expected(values.double()).float())


def test_causal_attention_over_many_blocks(device, reference_ops):
    values = torch.randn(1, 1, 1024, 32, generator=torch.Generator().manual_seed(0)).bfloat16()
    result = sdpa(*[ttnn.from_torch(values, layout=ttnn.TILE_LAYOUT, device=device)] * 3, scale=0.05)
    expected = torch.nn.functional.scaled_dot_product_attention(*[values.double()] * 3, is_causal=True, scale=0.05)
    torch.testing.assert_close(ttnn.to_torch(result), expected.bfloat16())


@pytest.mark.parametrize("call", [ttnn.silu, ttnn.softmax, ttnn.layer_norm, lambda x: ttnn.sum(x, 0)])
def test_a_reference_op_holds_no_whole_float64_copy(reference_ops, x, call):
    large = like(x, [4096, 2048])
    tracemalloc.start()
    try:
        call(large)
        assert tracemalloc.get_traced_memory()[1] < 11 * large.volume()
    finally:
        tracemalloc.stop()


CORE, DIMS = ttnn.CoreCoord(1, 2), ttnn.Shape([2, 3])


@pytest.mark.parametrize(
    "use",
    [
        *(lambda: tuple(CORE), lambda: CORE[0], lambda: len(CORE), lambda: CORE < CORE, lambda: copy.deepcopy(CORE)),
        *(lambda: ttnn.CoreCoord(x=1, y=2), lambda: tuple(ttnn.CoreRange(CORE, CORE)), lambda: torch.zeros(DIMS)),
        *(
            lambda: DIMS[:1],
            lambda: DIMS + DIMS,
            lambda: DIMS < DIMS,
            lambda: ttnn.Shape([-1]),
            lambda: copy.copy(DIMS),
        ),
    ],
)
def test_shapes_and_cores_are_no_tuples(use):
    with pytest.raises(TypeError):
        use()


def test_what_shapes_and_cores_can_do():
    assert (DIMS, DIMS, CORE, pickle.loads(pickle.dumps(CORE))) == ([2, 3], (2, 3), (1, 2), CORE)
    assert (DIMS[-1], DIMS[-3], list(reversed(DIMS)), np.zeros(DIMS).shape) == (3, 1, [3, 2], (2, 3))
    assert [key in {CORE, DIMS} for key in (ttnn.CoreCoord(1, 2), (1, 2), ttnn.Shape([2, 3]))] == [True, False, False]


def test_a_core_that_all_its_users_share_cannot_be_changed():
    for change in (lambda: setattr(CORE, "x", 5), lambda: delattr(CORE, "y")):
        with pytest.raises(AttributeError, match="cannot be changed"):
            change()
    assert (ttnn.CoreCoord(1, 2).x, ttnn.CoreCoord(1, 2).y) == (1, 2)


def test_as_tensor_does_not_pass_over_a_cache_file(tmp_path):
    assert ttnn.as_tensor(torch.ones(2), ttnn.bfloat16, preprocess=lambda x: 2 * x).to_list() == [2, 2]
    with pytest.raises(tilewright.NotModelledError, match="cache_file_name"):
        ttnn.as_tensor(torch.ones(2), cache_file_name=tmp_path / "w")
