"""Column statistics, quantization and the special functions."""

import math
import statistics

import numpy as np
from vector_case import (
    FLOAT,
    FP32,
    INT,
    POSITIVE,
    SMALL,
    Case,
    binary,
    call,
    literal,
    of_one,
    sigmoid,
    ternary,
    unary,
)

lgamma = np.vectorize(math.lgamma)
SHARE, ROW_0 = literal(1 / 37), np.s_[:1, :]
SHIFTED = "two_pass_stats_update_shifted_rows<TwoPassAccumulation::ShiftedSum"
TWO_PASSES = (
    f"two_pass_stats_init_shifted(); {SHIFTED}, TwoPassAnchor::Initialise>(1, 0, 32); {SHIFTED}>(2, 3, 5); "
    f"two_pass_stats_finish_shifted_mean<true, true>({SHARE}); "
    "two_pass_stats_update_rows(1, 0, 32); two_pass_stats_update_rows(2, 3, 5)"
)
TWO_BLOCKS = "two_pass_stats_init_shifted(); " + "; ".join(
    f"{SHIFTED}, TwoPassAnchor::Initialise>(2, {first}, 16); two_pass_stats_finish_shifted_mean({literal(1 / 16)}); "
    f"two_pass_stats_update_rows(2, {first}, 16); {ending}"
    for first, ending in (
        (0, "two_pass_stats_save_state(0)"),
        (16, f"two_pass_stats_combine_block(0, {literal(1 / 32)}, {literal(16.0)})"),
    )
)
WELFORD = (
    "welford_init(); welford_update<0>(1, 0, {}); welford_save_state(0, 3); welford_clear(); "
    "welford_restore_state(0, 3); welford_update_rows<0>(2, 32, 3, 5, {}); welford_finalize_to_row<0>(0, 36, {})"
)
QUARTERS = "fill_tile_init(); fill_tile(1, 0.25f)"
SECOND_TILE = f"copy_dest_values_init(); copy_dest_values<{FP32}>(1, 0)"


def statistic(statement, function):
    """Of tile 1 and five rows of tile 2."""
    return Case(statement, lambda x, y, z: function(np.vstack([y, z[3:8]]), 0), part=ROW_0)


def moving_average(x):
    return sum(np.pad(0.25 * 0.75**age * x, ((age, 0), (0, 0)))[:32] for age in range(32))


def bessel_1(x):
    angles = (np.arange(64) + 0.5) * np.pi / 64
    return (np.exp(x[..., None] * np.cos(angles)) * np.cos(angles)).mean(-1)


def inverse_erf(x):
    return np.vectorize(statistics.NormalDist().inv_cdf)((x + 1) / 2) / 2**0.5


def quantized(x):
    return np.trunc(x + np.copysign(0.5, x)).clip(-127, 127)


ACROSS = f"{TWO_PASSES}; two_pass_stats_finalize_and_combine_to_face(0, 0, {SHARE})"

CASES = [
    Case(ACROSS, lambda x, y, z: np.vstack([y, z[3:8]]).mean(), part=np.s_[:4, :16]),
    Case(f"{ACROSS}; {SECOND_TILE}", lambda x, y, z: np.vstack([y, z[3:8]]).var(), part=np.s_[:1, :16]),
    statistic(WELFORD, np.mean),
    statistic(f"{WELFORD}; {SECOND_TILE}", np.var),
    statistic(f"{TWO_PASSES}; two_pass_stats_finalize_to_row(0, {SHARE})", np.mean),
    statistic(f"{TWO_PASSES}; two_pass_stats_finalize_to_row(0, {SHARE}); {SECOND_TILE}", np.var),
    Case(
        f"{TWO_PASSES}; two_pass_stats_finalize_split_mean_to_row(0, {SHARE})",
        lambda x, y, z: y[0] - np.vstack([y, z[3:8]]).mean(0),
        part=np.s_[16:17, :],
    ),
    Case(
        f"{TWO_BLOCKS}; two_pass_stats_finalize_to_row<false>(0, {literal(1 / 32)}); {SECOND_TILE}",
        lambda x, y, z: z.var(0),
        part=ROW_0,
    ),
    Case(
        f"ema_init({literal(0.75)}, {literal(0.25)}); ema_clear_previous_output(); ema_tile(0); {SECOND_TILE}",
        moving_average,
    ),
    Case(
        "static uint8_t table[48]; for (int row = 0; row < 32; ++row) table[16 + row] = row < 24 ? 31 - row / 2 : 255; "
        f"reshuffle_rows_tile_init(); reshuffle_rows_tile(0, (uint32_t)table); {SECOND_TILE}",
        lambda x, y: y + np.pad(x[:24:2] + x[1:24:2], [(0, 20), (0, 0)])[::-1],
    ),
    unary("sfpu_normalize_bcast_col", lambda x, y, z: (x - y[:, :1]) * z[:, :1], 1, 2, init="sfpu_bcast_col_init()"),
    unary(
        "sfpu_residual_normalize_bcast_col",
        lambda x, y, z: (x + z - y[:, :1]) * z[:, :1],
        2,
        1,
        2,
        init="sfpu_bcast_col_init()",
        low=-2,
        high=2,
    ),
    unary(
        "sfpu_sum_int_col", lambda x: x.reshape(8, 4, 32).sum(0), init="sfpu_sum_int_init()", part=np.s_[:4, :], **SMALL
    ),
    unary(
        "sfpu_sum_int_row",
        lambda x: x.reshape(32, 2, 8, 2).sum((1, 3)),
        init="sfpu_sum_int_init()",
        part=np.s_[:, :16:2],
        **SMALL,
    ),
    unary("sfpu_add_int", lambda x, y: x + y, init="sfpu_sum_int_init()", **SMALL),
    binary(
        "quant_tile",
        lambda x, y: quantized((x * y + 3).astype(FLOAT)),
        init=f"quant_tile_init({literal(3.0)})",
        gives=INT,
        low=-14,
        high=14,
    ),
    Case(
        call("requant_tile", 0, 1, 0, init=f"{QUARTERS}; requant_tile_init({literal(3.0)})"),
        lambda x: quantized(x / 4 + 3),
        **SMALL,
    ),
    Case(
        call("dequant_tile", 0, 1, 0, init=f"{QUARTERS}; dequant_tile_init({literal(-3.0)})"),
        lambda x: (x - 3) / 4,
        gives=FLOAT,
        **SMALL,
    ),
    unary("xielu_tile", lambda x: x / 2 + np.where(x > 0, 0.8 * x * x, 0.6 * (np.expm1(x) - x)), 0.8, 0.6),
    binary("situ_glu_tile", lambda x, y: 4 * np.tanh(x / 4) * sigmoid(x) * 25 * np.tanh(y / 25)),
    binary(
        "clamped_silu_glu_tile",
        lambda x, y: x.clip(max=10) * sigmoid(x.clip(max=10)) * y.clip(-10, 10),
        low=-15,
        high=15,
    ),
    unary("erfinv_tile", inverse_erf, low=-0.9999, high=0.9999),
    unary("i0_tile", of_one(np.i0)),
    unary("i1_tile", bessel_1),
    unary("digamma_tile", lambda x: (lgamma(x + 1e-6) - lgamma(x - 1e-6)) / 2e-6, **POSITIVE),
    unary("lgamma_stirling_tile", lambda x: lgamma(np.maximum(x, 1 - x))),
    binary("lgamma_stirling_float_tile", lambda x: lgamma(np.maximum(x, 1 - x))),
    ternary("lgamma_adjusted_tile", lambda x, y, z: np.where(z < 0.5, np.log(np.pi) - y - x, x), options=""),
]
