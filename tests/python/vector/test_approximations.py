"""Approximate functions have the card's error. The digests are of what ttnn 0.81.1 gave on the vendor's simulator."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest
from approximate_cases import BY_MATH_APPROX_MODE, BY_OWN_SWITCH, operands
from vector_case import FLOAT
from vector_launch import run_statements

RECORDED = json.loads(Path(__file__).with_name("approximate_digests.json").read_text())
CASES = BY_OWN_SWITCH | BY_MATH_APPROX_MODE
BITS = {"32-bit": 0xFFFFFFFF, "16-bit": 0xFFFF0000}


def run_all(device, cases, dest, math_approx_mode):
    tiles = np.stack([operands() & np.uint32(BITS[dest])] * len(cases))
    results = run_statements(device, list(cases.values()), tiles, dest == "32-bit", math_approx_mode=math_approx_mode)
    return dict(zip(cases, results, strict=True))


@pytest.fixture(scope="module")
def results(device):
    return {dest: run_all(device, CASES, dest, math_approx_mode=True) for dest in BITS}


@pytest.mark.parametrize("dest", BITS)
@pytest.mark.parametrize("name", RECORDED)
def test_bits(results, name, dest):
    assert hashlib.sha256(results[dest][name].tobytes()).hexdigest()[:16] == RECORDED[name][dest]


def test_a_functions_own_switch_overrides_the_mode(device, results):
    for name, result in run_all(device, BY_OWN_SWITCH, "32-bit", math_approx_mode=False).items():
        assert np.array_equal(result, results["32-bit"][name]) == (name not in ("sqrt_fast", "rsqrt_fast")), name


@pytest.mark.parametrize(("name", "function", "error"), [("exp", np.exp, 0.031), ("rsqrt", lambda x: x**-0.5, 8.8e-4)])
def test_the_relative_error_is_the_cards(results, name, function, error):
    x = operands()[0, 8:].view(FLOAT).astype(np.float64)
    ratio = results["32-bit"][name][8:].view(FLOAT)[x > 0] / function(x[x > 0])
    assert abs(ratio - 1).max() == pytest.approx(error, rel=0.05)


def test_tanh_is_six_straight_lines(results):
    """The vendor's simulator cannot run this one, so the lines are those of the vendor's header."""
    x = operands()[0, 8:].view(FLOAT).astype(np.float64)
    line = np.searchsorted([0.5, 1, 1.5, 2, 3], abs(x), side="right")
    slope = np.float16([0.96191, 0.57617, 0.28711, 0.096436, 0.039063, 0])[line]
    offset = np.float16([0, 0.19287, 0.48193, 0.76807, 0.88281, 1])[line]
    expected = np.sign(x) * (slope * abs(x) + offset)
    np.testing.assert_allclose(results["32-bit"]["tanh"][8:].view(FLOAT), expected, rtol=1e-7)
