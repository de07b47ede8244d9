"""Stock ops against torch. The file is plain ttnn, so the real one can run it too."""

import pytest
import torch
import torch.nn.functional as F
import ttnn

pytestmark = pytest.mark.usefixtures("reference_ops")

X = (2, 3, 32, 64)
ROW = (1, 64)
HEADS = (1, 4, 64, 32)
FEWER_HEADS = (1, 2, 64, 32)
PICKS = (torch.arange(0, 64, 2) + torch.arange(32)[:, None]).remainder(64).expand(2, 3, 32, 32)
sdpa = ttnn.transformer.scaled_dot_product_attention


def split_heads(x, counts):
    return [part.unflatten(-1, (-1, 32)).transpose(1, 2) for part in x[:, 0].split([32 * n for n in counts], -1)]


def with_k_transposed(q, k, v):
    return q, k.mT, v


def picks(beside):
    return ttnn.from_torch(PICKS.contiguous(), ttnn.uint32, layout=ttnn.TILE_LAYOUT, device=beside.device())


def rotate(x, cos, sin):
    first, second = x.chunk(2, -1)
    return x * cos + torch.cat([-second, first], -1) * sin


def multiply_in_place(a, b):
    ttnn.multiply_(a, b)
    return a


# The inputs' shapes, the call, and the same in torch.
EXACT = {
    "permute": ([(2, 5, 7, 40)], lambda x: ttnn.permute(x, (0, 2, 3, 1)), lambda x: x.permute(0, 2, 3, 1)),
    "transpose": ([X], lambda x: ttnn.transpose(x, -2, -1), lambda x: x.mT),
    "reshape": ([X], lambda x: ttnn.reshape(x, (2, -1, 96)), lambda x: x.reshape(2, -1, 96)),
    "reshape_padded_rows": ([(2, 5, 32)], lambda x: ttnn.reshape(x, (10, 32)), lambda x: x.reshape(10, 32)),
    "reshape_view": ([X], lambda x: x.reshape([192, 64]), lambda x: x.reshape(192, 64)),
    "unsqueeze": ([(32, 64)], lambda x: ttnn.unsqueeze(x, -3), lambda x: x[None]),
    "squeeze": ([(2, 1, 32, 64)], lambda x: ttnn.squeeze(x, 1), lambda x: x[:, 0]),
    "slice": ([X], lambda x: ttnn.slice(x, [1, 0, 0, 32], [2, 2, 20, 64]), lambda x: x[1:2, :2, :20, 32:]),
    "index": ([X], lambda x: x[:, 1:, :, :32], lambda x: x[:, 1:, :, :32]),
    "concat": ([X, X], lambda a, b: ttnn.concat([a, b], dim=-1), lambda a, b: torch.cat([a, b], -1)),
    "pad": ([X], lambda x: ttnn.pad(x, [(0, 32), (0, 0)], 2.0), lambda x: F.pad(x, [0, 0, 0, 32], value=2)),
    "chunk": ([(1, 5, 32, 32)], lambda x: ttnn.chunk(x, 2, 1), lambda x: x.chunk(2, 1)),
    "repeat": ([X], lambda x: ttnn.repeat(x, [1, 2, 1, 2]), lambda x: x.repeat(1, 2, 1, 2)),
    "reallocate": ([X], ttnn.reallocate, lambda x: x),
    "clone": ([X], ttnn.clone, lambda x: x),
    "typecast": ([X], lambda x: ttnn.typecast(x, ttnn.int32), torch.trunc),
    "zeros_like": ([X], ttnn.zeros_like, torch.zeros_like),
    "abs": ([X], ttnn.abs, torch.abs),
    "max": ([X], lambda x: ttnn.max(x, -1, True), lambda x: x.amax(-1, True)),
    "split": ([(1, 5, 32, 32)], lambda x: ttnn.split(x, 2, 1), lambda x: x.split(2, 1)),
    "stack": ([(32, 64), (32, 64)], lambda a, b: ttnn.stack([a, b], 0), lambda a, b: torch.stack([a, b])),
    "repeat_interleave": ([X], lambda x: ttnn.repeat_interleave(x, 2, 1), lambda x: x.repeat_interleave(2, 1)),
    "gather": ([X], lambda x: ttnn.gather(x, 3, picks(x)), lambda x: x.gather(3, PICKS)),
    "scatter": ([X, PICKS.shape], lambda x, v: ttnn.scatter(x, 3, picks(x), v), lambda x, v: x.scatter(3, PICKS, v)),
    "argmax": ([X], lambda x: ttnn.argmax(ttnn.untilize(x), -1), lambda x: x.argmax(-1).double()),
    "tilize": ([X], lambda x: ttnn.tilize(ttnn.untilize(x)), lambda x: x),
    "where": ([X, X], lambda a, b: ttnn.where(ttnn.lt(a, b), a, 2.0), lambda a, b: torch.where(a < b, a, 2)),
    "clamp": ([X], lambda x: ttnn.clamp(x, max=0.5), lambda x: x.clamp(max=0.5)),
    "arange": ([X], lambda x: ttnn.arange(3, 90, 2, device=x.device()), lambda _: torch.arange(3, 90, 2).double()),
    "rounded_operand": (
        [X, X],
        lambda a, b: ttnn.mul(a, b, input_tensor_b_activations=[ttnn.UnaryOpType.SQUARE]),
        lambda a, b: (a.bfloat16() * b.bfloat16().square()).double(),
    ),
    "max_of_all": ([X], ttnn.max, torch.max),
    "create_heads": (
        [(2, 1, 32, 256)],
        lambda x: ttnn.experimental.nlp_create_qkv_heads(x, num_heads=4, num_kv_heads=2),
        lambda x: with_k_transposed(*split_heads(x, [4, 2, 2])),
    ),
    "create_equal_heads": (
        [(2, 1, 32, 192)],
        lambda x: ttnn.experimental.nlp_create_qkv_heads(x, num_heads=2, transpose_k_heads=False),
        lambda x: split_heads(x, [2, 2, 2]),
    ),
    "concat_heads": ([HEADS], ttnn.experimental.nlp_concat_heads, lambda x: x.transpose(1, 2).reshape(1, 1, 64, 128)),
}

CLOSE = {
    "add_broadcast": ([X, ROW], ttnn.add, torch.add),
    "subtract_scalar": ([X], lambda x: ttnn.subtract(x, 1.5), lambda x: x - 1.5),
    "operators": ([X, X], lambda a, b: 2 * a - b * a + 1, lambda a, b: 2 * a - b * a + 1),
    "multiply_in_place": ([X, X], multiply_in_place, torch.mul),
    "activated_operand": (
        [X, X],
        lambda a, b: ttnn.mul(a, b, input_tensor_b_activations=[ttnn.UnaryOpType.SILU]),
        lambda a, b: a * F.silu(b),
    ),
    "activation_with_a_parameter": (
        [X, X],
        lambda a, b: ttnn.add(a, b, activations=[ttnn.UnaryWithParam(ttnn.UnaryOpType.MUL_UNARY_SFPU, 0.3)]),
        lambda a, b: 0.3 * (a + b),
    ),
    "pow": ([X], lambda x: ttnn.pow(x, 3), lambda x: x**3),
    "elu": ([X], lambda x: ttnn.elu(x, alpha=2.0), lambda x: F.elu(x, 2)),
    "leaky_relu": ([X], lambda x: ttnn.leaky_relu(x, 0.3), lambda x: F.leaky_relu(x, 0.3)),
    "addcmul": ([X, X, X], lambda *x: ttnn.addcmul(*x, value=0.5), lambda *x: torch.addcmul(*x, value=0.5)),
    "lerp": ([X, X], lambda a, b: ttnn.lerp(a, b, 0.25), lambda a, b: a.lerp(b, 0.25)),
    "cumsum": ([X], lambda x: ttnn.cumsum(x, 1), lambda x: x.cumsum(1)),
    "swiglu": ([X], ttnn.swiglu, lambda x: x[..., :32] * F.silu(x[..., 32:])),
    "exp": ([X], ttnn.exp, torch.exp),
    "gelu": ([X], ttnn.gelu, F.gelu),
    "geglu": ([X], ttnn.geglu, lambda x: x[..., :32] * F.gelu(x[..., 32:])),
    "sum": ([X], lambda x: ttnn.sum(x, dim=[1, 2]), lambda x: x.sum((1, 2))),
    "softmax": ([X], lambda x: ttnn.softmax(x, dim=-2), lambda x: x.softmax(-2)),
    "softmax_in_place": ([X], ttnn.softmax_in_place, lambda x: x.softmax(-1)),
    "batched_matmul": ([X, X], lambda a, b: ttnn.matmul(a, b, transpose_b=True), lambda a, b: a @ b.mT),
    "linear": (
        [X, (64, 64), ROW],
        lambda x, w, b: ttnn.linear(x, w, bias=b, activation="relu"),
        lambda x, w, b: F.relu(x @ w + b),
    ),
    "layer_norm": (
        [X, X, ROW, ROW],
        lambda x, r, g, b: ttnn.layer_norm(x, weight=g, bias=b, residual_input_tensor=r, epsilon=0.5),
        lambda x, r, g, b: F.layer_norm(x + r, [64], g[0], b[0], 0.5),
    ),
    "rms_norm_with_bias": (
        [X, ROW, ROW],
        lambda x, g, b: ttnn.rms_norm(x, weight=g, bias=b, epsilon=0.5),
        lambda x, g, b: F.rms_norm(x, [64], g[0], 0.5) + b,
    ),
    "causal_attention": (
        [HEADS, FEWER_HEADS, FEWER_HEADS],
        sdpa,
        lambda q, k, v: F.scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=True),
    ),
    "masked_attention": (
        [HEADS, HEADS, HEADS, (1, 1, 64, 64)],
        lambda q, k, v, mask: sdpa(q, k, v, attn_mask=mask, is_causal=False, scale=0.25),
        lambda q, k, v, mask: F.scaled_dot_product_attention(q, k, v, mask, scale=0.25),
    ),
    "rotary": ([X, (1, 1, 32, 64), (1, 1, 32, 64)], ttnn.experimental.rotary_embedding, rotate),
    "rotary_at_a_token": (
        [(1, 1, 8, 64), (1, 1, 32, 64), (1, 1, 32, 64)],
        lambda x, cos, sin: ttnn.experimental.rotary_embedding(x, cos, sin, 5)[:, :, :8],
        lambda x, cos, sin: rotate(x, cos[:, :, 5], sin[:, :, 5]),
    ),
}


def results_and_references(device, case):
    shapes, call, reference = case
    generator = torch.Generator().manual_seed(0)
    inputs = [torch.randn(shape, generator=generator).bfloat16() for shape in shapes]
    results = call(*(ttnn.from_torch(x, layout=ttnn.TILE_LAYOUT, device=device) for x in inputs))
    expected = reference(*(x.double() for x in inputs))
    if isinstance(expected, torch.Tensor):
        results, expected = [results], [expected]
    return [(ttnn.to_torch(result).double(), want) for result, want in zip(results, expected, strict=True)]


@pytest.mark.parametrize("name", EXACT)
def test_elements_arrive_unchanged(device, name):
    for result, expected in results_and_references(device, EXACT[name]):
        torch.testing.assert_close(result, expected, rtol=0, atol=0)


@pytest.mark.parametrize("name", CLOSE)
def test_arithmetic_is_as_close_as_bfloat16_allows(device, name):
    for result, expected in results_and_references(device, CLOSE[name]):
        torch.testing.assert_close(result, expected, rtol=0, atol=expected.abs().max().item() / 64)


UNARY = "acos acosh asin asinh atan atanh ceil cosh erf erfc exp2 expm1 floor hardsigmoid hardswish isfinite isinf"
UNARY += " isnan log10 log1p log2 relu6 sign sinh tan trunc"
BINARY = "maximum minimum hypot eq ne lt le gt ge"


@pytest.mark.parametrize("name", UNARY.split() + BINARY.split())
def test_element_wise_ops_are_torchs_of_the_same_name(device, name):
    reference = getattr(torch, name, None) or getattr(F, name)
    case = [X] * (1 + (name in BINARY.split())), getattr(ttnn, name), reference
    [(result, expected)] = results_and_references(device, case)
    defined = ~expected.isnan()
    torch.testing.assert_close(result[defined], expected[defined].double(), rtol=2**-7, atol=2**-9)


def test_embedding_picks_rows(device):
    table, indices = torch.randn(50, 64).bfloat16(), torch.randint(50, (2, 32))
    result = ttnn.embedding(ttnn.from_torch(indices, ttnn.uint32, device=device), ttnn.from_torch(table, device=device))
    assert (result.dtype, result.layout) == (ttnn.bfloat16, ttnn.ROW_MAJOR_LAYOUT)
    assert torch.equal(ttnn.to_torch(result), table[indices])


def test_results_lie_where_the_input_does_except_for_a_matmul(device):
    x = ttnn.full([32, 32], 2.0, ttnn.bfloat16, ttnn.TILE_LAYOUT, device, ttnn.L1_MEMORY_CONFIG)
    assert ttnn.add(x, x).memory_config() == ttnn.transpose(x, 0, 1).memory_config() == ttnn.L1_MEMORY_CONFIG
    assert ttnn.matmul(x, x, transpose_a=True).memory_config() == ttnn.DRAM_MEMORY_CONFIG
    wide = ttnn.add(x, x, dtype=ttnn.float32, memory_config=ttnn.DRAM_MEMORY_CONFIG)
    assert (wide.dtype, wide.memory_config()) == (ttnn.float32, ttnn.DRAM_MEMORY_CONFIG)
