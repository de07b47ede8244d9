"""The approximate forms of the vector functions, and operands for them that are the same on every machine."""

import hashlib

import numpy as np
from vector_case import FLOAT, UINT, call, literal

UNCLAMPED = "InputClamping::None"
SCALED = f"exp_tile_init<true, {literal(0.3)}>(); exp_tile<true>(0)"


def sfpi(expression, init=""):
    return f"MATH(({init or 'void()'})); SFPI(vFloat, return sfpu::{expression})"


# These have the card's bits whatever math_approx_mode says.
BY_OWN_SWITCH = {
    "exp": call("exp_tile", 0, options="true"),
    "exp_scaled": SCALED,
    "exp_unclamped": f"exp_tile_init<true, {literal(1.0)}, {UNCLAMPED}>(); exp_tile<true, false, {UNCLAMPED}>(0)",
    "recip": call("recip_tile", 0, options="ReciprocalDestAcc::BF16, ReciprocalApproxMode::Approximate"),
    "sqrt_fast": call("sqrt_tile", 0, options="true", init="sqrt_tile_init()"),
    "rsqrt_fast": call("rsqrt_tile", 0, options="RsqrtMode::Fast", init="rsqrt_tile_init()"),
    "log": call("log_tile", 0),
    "log_fast": call("log_tile", 0, options="true"),
    "log10": call("log_with_base_tile", 0, 0.4342945),
    "log2": call("log_with_base_tile", 0, 1.442695, options="true, true", init="log_with_base_tile_init<true>()"),
    "gelu": call("gelu_tile", 0),
    "gelu_tanh": call("gelu_tanh_tile", 0, options="DST_ACCUM_MODE, true", init="gelu_tanh_tile_init<true>()"),
    "tanh": call("tanh_tile", 0, options="true"),
    "sigmoid": call("sigmoid_tile", 0, options="VectorMode::RC, true", init="sigmoid_tile_init<true>()"),
    "mish": call("mish_tile", 0, options="true"),
    "erf": call("erf_tile", 0),
    "vector_exp": sfpi("_sfpu_exp_21f_bf16_<DST_ACCUM_MODE>(x)"),
    "vector_log": sfpi("_calculate_log_body_no_init_(x)"),
    "vector_sqrt": sfpi("_calculate_sqrt_body_<true>(x)", "sfpu::sqrt_init<true>()"),
    "vector_rsqrt": sfpi("_calculate_sqrt_body_<true, true, true>(x)", "sfpu::sqrt_init<true>()"),
}

BY_MATH_APPROX_MODE = {
    "recip_by_mode": call("recip_tile", 0),
    "sqrt": call("sqrt_tile", 0),
    "rsqrt": call("rsqrt_tile", 0),
    "softsign": call("softsign_tile", 0),
    "atan2": call("atan2_binary_tile", 0, 1, 0),
    "rdiv": call("rdiv_tile", 0, 3.3),
    "rdiv_trunc": call("rdiv_tile", 0, 33.3, options="RoundingMode::Trunc", init="rdiv_tile_init()"),
    "rdiv_floor": call("rdiv_tile", 0, 33.3, options="RoundingMode::Floor", init="rdiv_tile_init()"),
}

SPECIAL = [0, 1e-40, 1.2e-38, 0.5, 1, 1.5, 2, 3, 8, 10, 88, 89, 200, 1e38, np.inf, np.nan]


def operands(label=b""):
    """Three tiles. Row 0 has special values, rows 1 to 7 any patterns, and the rest numbers below 8 in size."""
    words = np.frombuffer(hashlib.shake_128(label).digest(3 * 4096), "<u4").reshape(3, 32, 32).copy()
    words[:, 8:] = (words[:, 8:].view(np.int32) / 2**28).astype(FLOAT).view(UINT)
    special = np.array(SPECIAL, FLOAT).view(UINT)
    words[:, 0] = np.concatenate([special, special | 0x80000000])
    return words
