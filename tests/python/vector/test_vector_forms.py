"""The older spellings, the face modes, and what is refused."""

import numpy as np
import pytest
from vector_case import FLOAT, UINT
from vector_launch import run_statements

import tilewright
from tilewright.errors import NotModelledError

HALF, TWO = "0x3F000000u", "0x40000000u"
ALL, TOP, LEFT, CORNER = np.s_[:, :], np.s_[:16, :], np.s_[:, :16], np.s_[:16, :16]

# The statement, its function of tile 0, and the part of the tile that it changes.
FORMS = [
    ("exp_tile_init(); exp_tile(0, VectorMode::R)", np.exp, TOP),
    ("recip_tile_init<false>(); recip_tile<false>(0, (int)VectorMode::C)", np.reciprocal, LEFT),
    ("rpow_tile_init(); rpow_tile(0, " + TWO + ", VectorMode::None)", np.exp2, CORNER),
    ("sigmoid_tile_init<true>(); sigmoid_tile<(int)VectorMode::C, true>(0)", lambda x: 1 / (1 + np.exp(-x)), LEFT),
    ("rsqrt_tile_init<true>(); rsqrt_tile<true, true>(0)", lambda x: x**-0.5, ALL),
    (f"exp_tile_init<true, {HALF}>(); exp_tile<true>(0)", lambda x: np.exp(x / 2), ALL),
    (f"exp_tile_init<true, true, {TWO}>(); exp_tile<true, true>(0)", lambda x: np.exp(2 * x), ALL),
    ("exp_tile_init<true, true>(); exp_tile<true, true>(0)", np.exp, ALL),
    (
        "exp_tile_init<false, false>(); exp_tile<false, false, true, false>(0, (int)VectorMode::RC, 0x4000)",
        lambda x: np.exp(2 * x),
        ALL,
    ),
    ("exp_tile_init(); exp_tile<false, false, InputClamping::None, 16>(0, VectorMode::None)", np.exp, TOP),
    ("tanh_tile_init(); MATH((llk_math_eltwise_unary_sfpu_tanh<false, true>(0, (int)VectorMode::C)))", np.tanh, LEFT),
    ("log_tile_init(); MATH((llk_math_eltwise_unary_sfpu_log<false, false, true>(0, VectorMode::R)))", np.log, TOP),
    (f"MATH((llk_math_eltwise_unary_sfpu_binop_with_scalar<false, RSUB_UNARY>(0, {TWO})))", lambda x: 2 - x, ALL),
    ("MATH((llk_math_eltwise_binary_sfpu_binop<false, BinaryOp::MUL>(0, 0, 0, VectorMode::R)))", np.square, TOP),
    (f"fmod_tile_init({HALF}, {TWO}); fmod_tile(0, {HALF}, {TWO})", lambda x: x % 0.5, ALL),
    ("SFPI(vFloat, return int32_to_float(float_to_int16(x * -8.0f, 0), 0))", lambda x: -np.floor(8 * x + 0.5), ALL),
    (
        "SFPI(vFloat, return setsgn(reinterpret<vFloat>(exman9(x) | 0x3F800000), vConstNeg1))",
        lambda x: -2 * np.frexp(x)[0],
        ALL,
    ),
]


# The error of the approximate forms among them, by a part of their statements.
ROUGH = {"exp_tile<true": 0.032, "VectorMode::C, true>": 0.14}


def operands(sets):
    return np.random.default_rng(0).uniform(0.1, 3, (sets, 3, 32, 32)).astype(FLOAT)


def test_older_spellings_and_face_modes(device):
    tiles = operands(len(FORMS))
    results = run_statements(device, [statement for statement, *_ in FORMS], tiles.view(UINT)).view(FLOAT)
    for (statement, function, part), (tile, *_), got in zip(FORMS, tiles.astype(np.float64), results, strict=True):
        tile[part] = function(tile[part])
        relative = next((error for text, error in ROUGH.items() if text in statement), 3e-7)
        np.testing.assert_allclose(got, tile, rtol=relative, err_msg=statement)


ELEMENTARY = {
    "_sfpu_reciprocal_<2>(x)": np.reciprocal,
    "_sfpu_exp_accurate_<true>(x)": np.exp,
    "_calculate_sqrt_body_(x)": np.sqrt,
    "_calculate_sqrt_body_<false, true>(x)": lambda x: x**-0.5,
    "_sfpu_sigmoid_(x)": lambda x: 1 / (1 + np.exp(-x)),
    "_sfpu_tanh_fp32_accurate_(x)": np.tanh,
    "PolynomialEvaluator::eval(x, 0.0f, 2.0f)": lambda x: 2 * x,
}


def test_elementary_functions_of_a_vector_over_the_range_of_floats(device):
    rng = np.random.default_rng(0)
    sizes = np.concatenate([10 ** rng.uniform(-30, 30, 256), rng.uniform(0, 2, 512), rng.uniform(0, 85, 256)])
    x = (sizes * rng.choice([-1, 1], 1024)).astype(FLOAT).reshape(32, 32)
    x[0, :5] = 0, 1, np.inf, -200, np.nan
    inits = {"_calculate_sqrt": "sqrt_tile_init()", "_sfpu_tanh": "tanh_tile_init()", "": "sigmoid_tile_init()"}
    statements = [
        f"{next(init for start, init in inits.items() if call.startswith(start))}; SFPI(vFloat, return sfpu::{call})"
        for call in ELEMENTARY
    ]
    tiles = np.broadcast_to(x, (len(statements), 3, 32, 32)).copy()
    results = run_statements(device, statements, tiles.view(UINT)).view(FLOAT)
    for (call, function), got in zip(ELEMENTARY.items(), results, strict=True):
        with np.errstate(all="ignore"):
            want = function(x.astype(np.float64)).astype(FLOAT)
        if "reciprocal" in call or "sigmoid" in call:
            want[0, 4] = 0  # The instruction that starts a reciprocal takes NaN for a large number.
        np.testing.assert_allclose(got, want, rtol=5e-7, atol=2e-38, err_msg=call)


def test_an_operation_that_is_not_modelled_is_refused_by_name(device):
    with pytest.raises(NotModelledError, match=r"(?s)run_cases\.cpp.*topk_merge|topk_merge.*run_cases\.cpp"):
        run_statements(device, ["topk_merge(0, 0, 32)"], operands(1).view(UINT))


@pytest.mark.parametrize("options", ["true, false, false", "true, false, InputClamping::ClampToNegative, 32"])
def test_approximate_forms_of_exp_with_no_known_bits_are_refused(device, options):
    statement = f"exp_tile_init<true>(); exp_tile<{options}>(0, VectorMode::None)"
    with pytest.raises(NotModelledError, match="approximate exp_tile"):
        run_statements(device, [statement], operands(1).view(UINT))


def test_faults_of_hand_written_code_name_their_cause(device):
    statements = ["SFPI(vFloat, vFloat unset; return x + unset)", "SFPI(vFloat, return vFloat(dst_reg[4 * 32]))"]
    for index, cause in enumerate(["before it has a value", "beyond the tiles of Dest"]):
        with pytest.raises(tilewright.KernelError, match=cause):
            run_statements(device, statements, operands(1).view(UINT), order=[index])
