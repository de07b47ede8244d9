import numpy as np
import pytest
import ttnn
from tester import DRAM, L1, rectangle, sharded

from tilewright import ops


def split(qkv, heads, parts=3):
    *batch, tokens, _ = qkv.shape
    return np.moveaxis(qkv.reshape(*batch, tokens, parts, heads, -1), (-3, -4), (0, -2))


def merge(x):
    *batch, _, tokens, _ = x.shape
    return x.swapaxes(-2, -3).reshape(*batch, tokens, -1)


def check_split(tester, shape, heads, dtype=ttnn.bfloat16, source=L1, destination=L1):
    qkv = tester.upload(tester.normal(shape, deviation=100), dtype, source)
    expected = split(tester.download(qkv), heads)
    out = [tester.blank(part.shape, dtype, destination) for part in expected]
    for tensor, part in zip(ops.split_heads(qkv, heads, out=out), expected, strict=True):
        tester.check(tensor, part, padding=False)


def check_merge(tester, shape, dtype=ttnn.bfloat16, source=L1, destination=L1):
    x = tester.upload(tester.normal(shape, deviation=100), dtype, source)
    expected = merge(tester.download(x))
    tester.check(ops.merge_heads(x, out=tester.blank(expected.shape, dtype, destination)), expected, padding=False)


@pytest.mark.parametrize("tokens, heads, size", [(192, 16, 96), (1825, 16, 64), (1, 1, 32)])
def test_in_l1(tester, tokens, heads, size):
    check_split(tester, (tokens, 3 * heads * size), heads)
    check_merge(tester, (heads, tokens, size))


def test_random_shapes(tester):
    for _ in range(8):
        batch = tester.pick((), (2,), (3,), (2, 2))
        tokens, heads, size = tester.size(200), tester.size(7), 32 * tester.size(5)
        memory = tester.pick(L1, DRAM)
        check_split(tester, (*batch, tokens, 3 * heads * size), heads, source=memory, destination=memory)
        check_merge(tester, (*batch, heads, tokens, size), source=memory, destination=memory)


@pytest.mark.parametrize("dtype", [ttnn.float32, ttnn.bfloat8_b, ttnn.bfloat4_b], ids=str)
def test_types_from_l1_to_dram(tester, dtype):
    check_split(tester, (321, 768), 8, dtype, L1, DRAM)


@pytest.mark.parametrize("parts, memory", [(1, L1), (2, DRAM), (6, L1)], ids=["1", "2", "6"])
def test_parts(tester, parts, memory):
    values = tester.normal((2, 70, parts * 3 * 64))
    results = ops.split_heads(tester.upload(values, memory=memory), 3, parts=parts)
    for tensor, part in zip([results] if parts == 1 else results, split(values, 3, parts), strict=True):
        tester.check(tensor, part, padding=False)


def test_more_dram_pages_than_a_stage_holds(tester):
    check_merge(tester, (16, 1825, 128), ttnn.bfloat4_b, DRAM, L1)


@pytest.mark.parametrize(
    "source",
    [
        sharded("block", rectangle(1, 2, 3, 4), (64, 160), by_columns=True),
        sharded("width", rectangle(0, 0, 6, 1), (192, 96), buffer=ttnn.BufferType.DRAM),
    ],
    ids=["blocks_that_overhang", "dram_banks"],
)
def test_sharded_source(tester, source):
    check_split(tester, (2, 70, 576), 3, source=source)


def test_sharded_at_both_ends(tester):
    source = sharded("height", rectangle(0, 0, 11, 1), (64, 64))
    check_merge(tester, (5, 100, 64), source=source, destination=sharded("width", rectangle(6, 3, 5, 1), (128, 64)))


def test_outputs_in_different_memories(tester):
    values = tester.normal((320, 3 * 7 * 64), ttnn.bfloat16)
    out = [tester.blank((7, 320, 64), ttnn.bfloat16, memory) for memory in (L1, DRAM, L1)]
    ops.split_heads(tester.upload(values, ttnn.bfloat16, L1), 7, out=out)
    for tensor, part in zip(out, split(values, 7), strict=True):
        tester.check(tensor, part)


def test_default_placement(tester):
    values = tester.normal((2, 32, 32), ttnn.bfloat16)
    for source, default in [(DRAM, DRAM), (sharded("height", rectangle(0, 0, 2, 1), (32, 32)), L1)]:
        y = ops.merge_heads(tester.upload(values, ttnn.bfloat16, source))
        tester.check(y, merge(values))
        assert y.memory_config() == default


def test_other_chips(other_chip_tester):
    check_split(other_chip_tester, (320, 3 * 7 * 64), 7, destination=DRAM)


@pytest.mark.parametrize(
    "call, shape, message",
    [
        (lambda x: ops.split_heads(x, 2), (32, 480), "qkv is 480 wide.*multiple of 32"),
        (lambda x: ops.split_heads(x, 0), (32, 96), "heads is 0.*at least 1"),
        (lambda x: ops.split_heads(x, 1.5), (32, 96), "heads is 1.5.*whole number"),
        (lambda x: ops.split_heads(x, 1), (96,), "qkv has 1 dimensions"),
        (lambda x: ops.split_heads(x, 1, parts=0), (32, 96), "parts is 0"),
        (lambda x: ops.split_heads(x, 1, parts=9), (32, 288), "parts is 9 and the limit is 8"),
        (lambda x: ops.split_heads(x, 1, parts=2), (32, 96), r"must be 2 \* heads"),
        (ops.merge_heads, (2, 32, 80), "x has heads of size 80.*multiple of 32"),
        (ops.merge_heads, (32, 64), "x has 2 dimensions.*at least 3"),
    ],
)
def test_refusals(tester, call, shape, message):
    with pytest.raises(ValueError, match=message):
        call(tester.blank(shape))
