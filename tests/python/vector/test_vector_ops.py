"""The values of the vector operations and of hand-written vector code, through real kernels."""

import inspect
import zlib

import float_cases
import integer_cases
import numpy as np
import pytest
import sfpi_cases
import special_cases
import ttnn
from vector_case import FLOAT, UINT
from vector_launch import run_statements

BF16_BITS = np.uint32(0xFFFF0000)
NARROW = float_cases.ARITHMETIC + float_cases.CLASSES + float_cases.FUNCTIONS + sfpi_cases.FLOATS
WIDE = NARROW + special_cases.CASES + integer_cases.INTEGERS + sfpi_cases.INTEGERS


def operands(case):
    tiles = case.operands(np.random.default_rng(zlib.crc32(case.statement.encode())))
    if case in float_cases.CLASSES:
        tiles[0, 0, :3] = np.array([np.inf, -np.inf, np.nan], FLOAT).view(UINT)
    return tiles


def run_all(device, cases, fp32_dest):
    tiles = np.stack([operands(case) for case in cases])
    tiles = tiles if fp32_dest else tiles & BF16_BITS
    return list(zip(tiles, run_statements(device, [case.statement for case in cases], tiles, fp32_dest), strict=True))


@pytest.fixture(scope="module")
def wide_results(device):
    return run_all(device, WIDE, fp32_dest=True)


@pytest.fixture(scope="module")
def narrow_results(device):
    return run_all(device, NARROW, fp32_dest=False)


def compare(case, tiles, result, relative, absolute):
    values = tiles.view(case.takes).astype(np.float64 if case.takes is FLOAT else np.int64)
    named = [p for p in inspect.signature(case.reference).parameters.values() if p.kind is not p.KEYWORD_ONLY]
    with np.errstate(all="ignore"):
        want = case.reference(*values[: len(named)])
    gives = case.gives or case.takes
    got = result.view(gives)[case.part]
    defined = ~np.broadcast_to(np.ma.getmaskarray(want), got.shape)
    got, want = got[defined], np.broadcast_to(np.ma.getdata(want), got.shape)[defined]
    if gives is FLOAT:
        np.testing.assert_allclose(got, want.astype(np.float64), rtol=relative, atol=absolute)
    else:
        np.testing.assert_array_equal(got, want.astype(np.int64).astype(gives))


@pytest.mark.parametrize("index", range(len(WIDE)), ids=lambda index: WIDE[index].statement)
def test_with_a_32_bit_dest(wide_results, index):
    compare(WIDE[index], *wide_results[index], relative=5e-7, absolute=2e-6)


@pytest.mark.parametrize("index", range(len(NARROW)), ids=lambda index: NARROW[index].statement)
def test_with_a_16_bit_dest(narrow_results, index):
    compare(NARROW[index], *narrow_results[index], relative=2**-6, absolute=2e-6)


def test_16_bit_integers(device):
    cases = integer_cases.SHORTS
    tiles = np.stack([operands(case) for case in cases])
    results = run_statements(device, [case.statement for case in cases], tiles << 16, False, cb_dtype=ttnn.uint16)
    for case, given, result in zip(cases, tiles, results >> 16, strict=True):
        compare(case, given, result, relative=0, absolute=0)
