"""Every vector operation of the compute API, with what numpy says it gives."""

import math
import operator
import statistics
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

FLOAT, INT, UINT = np.float32, np.int32, np.uint32
FP32, INT32, UINT32 = "DataFormat::Float32", "DataFormat::Int32", "DataFormat::UInt32"
AS_DEST = "DST_ACCUM_MODE ? DataFormat::Float32 : DataFormat::Float16_b"
RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
erf, erfc = np.vectorize(math.erf), np.vectorize(math.erfc)


@dataclass
class Case:
    statement: str
    reference: Callable  # of as many tiles as it names, in float64 or int64
    low: float = -4
    high: float = 4
    takes: type = FLOAT
    gives: type | None = None  # as it takes, unless named
    part: tuple = np.s_[:, :]  # of the result that is defined

    def operands(self, rng):
        """Three tiles. Their first rows hold whole numbers, so that equality and zero are met."""
        if self.takes is not FLOAT:
            values = rng.integers(self.low, self.high, (3, 32, 32))
            values[:, :4] = np.clip(rng.integers(-3, 4, (3, 4, 32)), self.low, self.high)
        else:
            values = rng.uniform(self.low, self.high, (3, 32, 32))
            values[:, :4] = np.clip(np.round(values[:, :4]) + 0.0, self.low, self.high)
        return values.astype(self.takes).view(UINT)


def literal(value):
    return f"{np.float32(value).view(UINT):#x}u" if isinstance(value, float) else str(value)


def call(name, *arguments, options="", init=None):
    """The init and then the call. Float arguments are passed as their patterns."""
    options = f"<{options}>" if options else ""
    init = init or f"{name}_init{options}()"
    return f"{init}; {name}{options}({', '.join(map(literal, arguments))})"


def unary(name, reference, *parameters, options="", init=None, **fields):
    return Case(call(name, 0, *parameters, options=options, init=init), reference, **fields)


def binary(name, reference, *parameters, options="", init=None, **fields):
    return Case(call(name, 0, 1, 0, *parameters, options=options, init=init), reference, **fields)


def ternary(name, reference, *parameters, options=FP32, **fields):
    return Case(call(name, 0, 1, 2, 0, *parameters, options=options, init=f"{name}_init()"), reference, **fields)


def reduction(pool, axis, reference, data_format=AS_DEST, columns=1, **fields):
    options = f"PoolType::{pool}, {data_format}"
    statement = f"sfpu_reduce_init<{options}>(); sfpu_reduce<{options}, ReduceDim::REDUCE_{axis}>(0, {columns})"
    along, part = (1, np.s_[:, :1]) if axis == "ROW" else (0, np.s_[:1, :])
    return Case(
        statement, lambda x, y, z: reference(np.hstack([x, y, z][:columns]), along, keepdims=True), part=part, **fields
    )


def typecast(source, target, reference, **fields):
    formats = f"uint32_t(DataFormat::{source}), uint32_t(DataFormat::{target})"
    return unary("typecast_tile", reference, options=formats, **fields)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softplus(x):
    return np.logaddexp(0, x)


def with_scalar(function, scalar):
    return lambda x: function(x, scalar)


def of_two(function):
    return lambda x, y: function(x, y)


def of_one(function):
    return lambda x: function(x)


def dividing(function):
    """A quotient by zero is left open."""
    return lambda x, y: np.ma.array(function(x, np.where(y, y, 1)), mask=y == 0)


SCALAR, ROUNDING = "binop_with_scalar_tile_init()", "rounding_op_tile_init()"
POSITIVE = {"low": 0.1, "high": 9}
BASIC = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}
EXTREMES = {"max": np.maximum, "min": np.minimum}
NEAREST_EVEN = "DstRoundingMode::NearestEven"

ARITHMETIC = [
    Case("fill_tile_init(); fill_tile(0, 1.7f)", lambda: 1.7),
    unary("fill_tile_bitcast", lambda: -2.3, -2.3, init="fill_tile_init()"),
    unary("identity_tile", lambda x: x),
    Case(f"copy_dest_values_init(); copy_dest_values<{AS_DEST}>(1, 0)", lambda x, y: y),
    *(binary(f"{name}_binary_tile", of_two(op)) for name, op in BASIC.items()),
    binary("add_binary_tile", lambda x, y: x + y, options=NEAREST_EVEN, init="add_binary_tile_init()"),
    binary("rsub_binary_tile", lambda x, y: y - x),
    *(unary(f"{name}_unary_tile", with_scalar(op, 1.3), 1.3, init=SCALAR) for name, op in BASIC.items()),
    unary("rsub_unary_tile", lambda x: 1.3 - x, 1.3, init=SCALAR),
    unary("div_unary_tile", lambda x: x / 3, 1 / 3, init=SCALAR),
    unary("rsub_tile", lambda x: 1.3 - x, 1.3),
    unary("square_tile", lambda x: x * x),
    Case(call("mac_tile", 0, 1, 2, 0, options=FP32), lambda x, y, z: x * y + z),
    ternary("addcmul_tile", lambda x, y, z: x + 0.3 * y * z, 0.3),
    ternary("lerp_tile", lambda x, y, z: x + z * (y - x)),
    ternary("where_tile", lambda x, y, z: np.where(x, y, z), options=AS_DEST),
    unary("negative_tile", lambda x: -x),
    unary("abs_tile", of_one(np.abs)),
    unary("sign_tile", of_one(np.sign)),
    unary("signbit_tile", of_one(np.signbit)),
    *(unary(f"{name}_tile", of_one(getattr(np, name)), init=ROUNDING) for name in ("floor", "ceil", "trunc")),
    unary("frac_tile", lambda x: x - np.trunc(x), init=ROUNDING),
    *(unary("round_tile", with_scalar(np.round, decimals), decimals, init=ROUNDING) for decimals in (0, 1)),
    *(binary(f"binary_{name}_tile", of_two(op)) for name, op in EXTREMES.items()),
    *(unary(f"unary_{name}_tile", with_scalar(op, -1.5), -1.5) for name, op in EXTREMES.items()),
    *(unary(f"{name}_tile", lambda x: np.clip(x, -1, 2.5), -1.0, 2.5) for name in ("clamp", "hardtanh")),
    unary("relu_tile", lambda x: np.maximum(x, 0)),
    unary("relu_min_tile", lambda x: np.maximum(x, -1.5), -1.5),
    unary("relu_max_tile", lambda x: np.clip(x, 0, 2), 2.0),
    *(unary(f"{name}_tile", lambda x: np.where(x < 0, 0.1 * x, x), 0.1) for name in ("leaky_relu", "prelu")),
    unary("threshold_tile", lambda x: np.where(x > 1, x, 7), 1.0, 7.0),
    unary("heaviside_tile", lambda x: np.heaviside(x, 0.25), 0.25),
    unary("hardsigmoid_tile", lambda x: np.clip(x / 6 + 0.5, 0, 1)),
    unary("hardmish_tile", lambda x: x * np.clip(x / 2 + 1, 0, 1)),
    unary("hardshrink_tile", lambda x: x * (abs(x) > 1), 1.0),
    unary("softshrink_tile", lambda x: x - np.clip(x, -1, 1), 1.0),
    unary("mask_tile", lambda x, y: x * (y != 0), 1),
    unary("mask_posinf_tile", lambda x, y: np.where(y, x, np.inf), 1, init="mask_tile_init()"),
    *(binary(f"{name}_binary_tile", of_two(op)) for name, op in RELATIONS.items()),
    *(unary(f"unary_{name}_tile", with_scalar(op, -1), -1.0) for name, op in RELATIONS.items()),
    *(unary(f"{name}z_tile", with_scalar(op, 0)) for name, op in RELATIONS.items()),
    unary("logical_not_tile", lambda x: x == 0, options=FP32, init="logical_not_tile_init()"),
    binary("isclose_binary_tile", lambda x, y: np.isclose(x, y, 0.25, 0.5), 0.25, 0.5),
    *(unary(f"sfpu_{name}_bcast_col", lambda x, y, *, op=op: op(x, y[:, :1]), 1) for name, op in BASIC.items()),
    *(unary(f"sfpu_{name}_bcast_row", lambda x, y, *, op=op: op(x, y[:1]), 1) for name, op in BASIC.items()),
    *(reduction(pool, axis, f, **POSITIVE) for pool, f in (("SUM", np.sum),) for axis in ("ROW", "COL")),
    *(reduction(pool, axis, f) for pool, f in (("MAX", np.max), ("MIN", np.min)) for axis in ("ROW", "COL")),
    reduction("AVG", "COL", np.mean, **POSITIVE),
    reduction("SUM", "ROW", np.sum, columns=3, **POSITIVE),
    reduction("MAX", "ROW", np.max, columns=2),
    Case("cumsum_tile_init(); cumsum_tile(0)", lambda x: np.cumsum(x, 0), **POSITIVE),
    Case(
        "cumsum_tile_init(); cumsum_tile(1); cumsum_tile(0, false)", lambda x, y: y.sum(0) + np.cumsum(x, 0), **POSITIVE
    ),
]

CLASSES = [
    unary(f"{name}_tile", of_one(getattr(np, name))) for name in ("isinf", "isposinf", "isneginf", "isnan", "isfinite")
]

WITHIN_ONE = {"low": -0.99, "high": 0.99}
FUNCTIONS = [
    binary("div_binary_tile", lambda x, y: x / y, **POSITIVE),
    unary("rdiv_tile", lambda x: 3 / x, 3.0, **POSITIVE),
    unary(
        "rdiv_tile",
        lambda x: np.trunc(-7.25 / x),
        -7.25,
        options="RoundingMode::Trunc",
        init="rdiv_tile_init()",
        **POSITIVE,
    ),
    unary(
        "rdiv_tile",
        lambda x: np.floor(-7.25 / x),
        -7.25,
        options="RoundingMode::Floor",
        init="rdiv_tile_init()",
        **POSITIVE,
    ),
    ternary("addcdiv_tile", lambda x, y, z: x + 0.3 * y / z, 0.3, **POSITIVE),
    binary("fmod_binary_tile", dividing(np.fmod)),
    binary("remainder_binary_tile", dividing(np.remainder)),
    unary("fmod_tile", with_scalar(np.fmod, 1.5), init=f"fmod_tile_init({literal(1.5)}, {literal(1 / 1.5)})"),
    unary(
        "remainder_tile",
        with_scalar(np.remainder, 1.5),
        init=f"remainder_tile_init({literal(1.5)}, {literal(1 / 1.5)})",
    ),
    unary("recip_tile", lambda x: 1 / x, **POSITIVE),
    unary("rsqrt_tile", lambda x: x**-0.5, **POSITIVE),
    *(unary(f"{name}_tile", of_one(getattr(np, name)), **POSITIVE) for name in ("sqrt", "log", "log1p")),
    *(
        unary(f"{name}_tile", of_one(getattr(np, name)))
        for name in ("cbrt", "exp", "exp2", "expm1", "sin", "cos", "sinh", "cosh", "tanh")
    ),
    Case("exp_tile_init(); exp_tile<false, true>(0, VectorMode::RC, 0x3F00)", lambda x: np.exp(x / 2)),
    unary("tan_tile", of_one(np.tan), low=-1.5, high=1.5),
    *(unary(f"a{name}_tile", of_one(getattr(np, f"arc{name}")), **WITHIN_ONE) for name in ("sin", "cos", "tanh")),
    *(unary(f"a{name}_tile", of_one(getattr(np, f"arc{name}"))) for name in ("tan", "sinh")),
    unary("acosh_tile", of_one(np.arccosh), low=1, high=9),
    binary("atan2_binary_tile", of_two(np.arctan2)),
    unary("log_with_base_tile", of_one(np.log10), 1 / math.log(10), **POSITIVE),
    unary(
        "log_with_base_tile",
        of_one(np.log2),
        1 / math.log(2),
        options="false, true",
        init="log_with_base_tile_init()",
        **POSITIVE,
    ),
    binary("xlogy_binary_tile", lambda x, y: x * np.log(y), **POSITIVE),
    *(binary(f"{name}_binary_tile", of_two(getattr(np, name))) for name in ("logaddexp", "logaddexp2")),
    binary("power_binary_tile", lambda x, y: x**y, low=0.1, high=3),
    unary("power_tile", lambda x: x**2.5, 2.5, **POSITIVE),
    unary("power_iterative_tile", lambda x: x**3, 3),
    unary("rpow_tile", lambda x: 1.5**x, 1.5),
    unary("erf_tile", lambda x: erf(x), options="false"),
    unary("erfc_tile", lambda x: erfc(x)),
    unary("sigmoid_tile", sigmoid),
    unary("silu_tile", lambda x: x * sigmoid(x)),
    unary("gelu_tile", lambda x: x / 2 * erfc(-x / 2**0.5), options="false"),
    unary("gelu_tanh_tile", lambda x: x / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3)))),
    unary("gelu_derivative_tile", lambda x: erfc(-x / 2**0.5) / 2 + x * np.exp(-x * x / 2) / (2 * np.pi) ** 0.5),
    unary("tanh_derivative_tile", lambda x: np.cosh(x) ** -2),
    unary("tanhshrink_tile", lambda x: x - np.tanh(x)),
    unary("elu_tile", lambda x: np.where(x > 0, x, 0.5 * np.expm1(x)), 0.5),
    unary("celu_tile", lambda x: np.where(x > 0, x, 2 * np.expm1(x / 2)), 2.0, 0.5),
    unary("selu_tile", lambda x: 1.05 * np.where(x > 0, x, 1.67 * np.expm1(x)), 1.05, 1.67),
    unary("softplus_tile", lambda x: np.where(2 * x > 5, x, softplus(2 * x) / 2), 2.0, 0.5, 5.0),
    unary("softsign_tile", lambda x: x / (1 + abs(x))),
    unary("softcap_tile", lambda x: 2 * np.tanh(x / 2), 2.0, 0.5),
    unary("mish_tile", lambda x: x * np.tanh(softplus(x)), options="false"),
    binary("logsigmoid_tile", lambda x: -softplus(-x), low=-3.4, high=3.4),
    ternary("snake_beta_tile", lambda x, y, z: x + np.sin(x * y) ** 2 / z, low=0.5, high=2),
]

SIGNED = {"takes": INT, "low": -(2**30), "high": 2**30}
UNSIGNED = {"takes": UINT, "low": 0, "high": 2**32}
SMALL = {"takes": INT, "low": -1000, "high": 1000}
SHIFTS = {"takes": INT, "low": 0, "high": 32}
BITWISE = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}


def by_format(name, reference, *parameters, make=binary, init=None):
    """The operation on Int32 and on UInt32."""
    return [
        make(name, reference, *parameters, options=data_format, init=init, **fields)
        for data_format, fields in ((INT32, SIGNED), (UINT32, UNSIGNED))
    ]


INTEGERS = [
    unary("fill_tile_int", lambda: -7, -7, options=INT32, init="fill_tile_init()", **SIGNED),
    unary("identity_tile_uint32", lambda x: x, init="identity_tile_init()", **UNSIGNED),
    Case(f"copy_dest_values_init(); copy_dest_values<{INT32}>(1, 0)", lambda x, y: y, **SIGNED),
    ternary("where_tile", lambda x, y, z: np.where(x, y, z), options=INT32, **SIGNED),
    unary("mask_tile", lambda x, y: x * (y != 0), 1, INT32, **SIGNED),
    *by_format("add_int_tile", lambda x, y: x + y, init="add_int_tile_init()"),
    *by_format("sub_int_tile", lambda x, y: x - y, init="sub_int_tile_init()"),
    *by_format("rsub_int_tile", lambda x, y: y - x, init="rsub_int_tile_init()"),
    *by_format("mul_int_tile", lambda x, y: x * y),
    unary("add_unary_tile_int32", lambda x: x + 5, 5, init=SCALAR, **SIGNED),
    unary("sub_unary_tile_int32", lambda x: x - 5, 5, init=SCALAR, **SIGNED),
    unary("rsub_unary_int32_tile", lambda x: 5 - x, 5, **SIGNED),
    unary("negative_tile_int32", lambda x: -x, init="negative_tile_init()", **SIGNED),
    unary("abs_tile_int32", of_one(np.abs), init="abs_tile_init()", **SIGNED),
    unary("signbit_tile_int32", lambda x: x < 0, **SIGNED),
    binary("div_int32_floor_tile", dividing(operator.floordiv), **SMALL),
    binary("div_int32_trunc_tile", dividing(lambda x, y: np.trunc(x / y).astype(int)), **SMALL),
    binary("div_int32_tile", dividing(operator.truediv), gives=FLOAT, **SMALL),
    binary("fmod_int32_tile", dividing(np.fmod), **SIGNED),
    binary("remainder_int32_tile", dividing(np.remainder), **SIGNED),
    binary("remainder_uint32_tile", dividing(np.remainder), **UNSIGNED),
    unary("remainder_tile_uint32", lambda x: x % 1000, 1000, **UNSIGNED),
    binary("gcd_tile", of_two(np.gcd), **SIGNED),
    binary("lcm_tile", of_two(np.lcm), **SMALL),
    *(binary(f"binary_{name}_int32_tile", of_two(op), **SIGNED) for name, op in EXTREMES.items()),
    *(binary(f"binary_{name}_uint32_tile", of_two(op), **UNSIGNED) for name, op in EXTREMES.items()),
    *(unary(f"unary_{name}_int32_tile", with_scalar(op, -2), -2, **SIGNED) for name, op in EXTREMES.items()),
    *(unary(f"unary_{name}_uint32_tile", with_scalar(op, 2), 2, **UNSIGNED) for name, op in EXTREMES.items()),
    unary("clamp_tile_int32", lambda x: np.clip(x, -2, 500), -2, 500, init="clamp_tile_init()", **SMALL),
    unary("relu_tile_int32", lambda x: np.maximum(x, 0), init="relu_tile_init()", **SIGNED),
    unary("relu_min_tile_int32", lambda x: np.maximum(x, -2), -2, init="relu_min_tile_init()", **SIGNED),
    unary("relu_max_tile_int32", lambda x: np.clip(x, 0, 2), 2, init="relu_max_tile_init()", **SIGNED),
    unary("relu_max_tile_uint32", lambda x: np.minimum(x, 2), 2, init="relu_max_tile_init()", **UNSIGNED),
    *(
        binary(f"bitwise_{name}_binary_tile", of_two(op), options=INT32, init="binary_bitwise_tile_init()", **SIGNED)
        for name, op in BITWISE.items()
    ),
    *(
        unary(
            f"bitwise_{name}_tile",
            with_scalar(op, 0x5A5A5),
            0x5A5A5,
            options=INT32,
            init=f"bitwise_{name}_tile_init()",
            **SIGNED,
        )
        for name, op in BITWISE.items()
    ),
    unary("bitwise_not_tile", lambda x: ~x, **SIGNED),
    *by_format("left_shift_tile", lambda x: x << 5, 5, make=unary, init="left_shift_tile_init()"),
    *by_format("right_shift_tile", lambda x: x >> 5, 5, make=unary, init="right_shift_tile_init()"),
    binary("binary_left_shift_tile", lambda x, y: x << y, options=INT32, init="binary_shift_tile_init()", **SHIFTS),
    *(
        binary(
            f"binary_{name}_shift_tile",
            lambda x, y: x >> y,
            options=data_format,
            init="binary_shift_tile_init()",
            **SHIFTS,
        )
        for name, data_format in (("right", INT32), ("right", UINT32), ("logical_right", INT32))
    ),
    *(case for name, op in RELATIONS.items() for case in by_format(f"{name}_int_tile", of_two(op))),
    *(
        unary(f"unary_{name}_tile_int32", with_scalar(op, -2), -2, init=f"unary_{name}_tile_init()", **SIGNED)
        for name, op in RELATIONS.items()
    ),
    *(
        unary(f"{name}z_tile_int32", with_scalar(op, 0), init=f"{name}z_tile_init()", **SIGNED)
        for name, op in RELATIONS.items()
    ),
    unary("logical_not_tile", lambda x: x == 0, options=INT32, init="logical_not_tile_init()", **SIGNED),
    *(
        reduction(pool, axis, f, INT32, **SMALL)
        for pool, f in (("SUM", np.sum), ("MAX", np.max), ("MIN", np.min))
        for axis in ("ROW", "COL")
    ),
    typecast("Float32", "Int32", of_one(np.trunc), low=-1e9, high=1e9, gives=INT),
    typecast("Float32", "UInt32", lambda x: np.trunc(x).clip(0), low=-1e9, high=4e9, gives=UINT),
    typecast("Int32", "Float32", lambda x: x, gives=FLOAT, **SIGNED),
    typecast("UInt32", "Float32", lambda x: x, gives=FLOAT, **UNSIGNED),
    typecast("Int32", "Float16_b", lambda x: x, gives=FLOAT, takes=INT, low=-256, high=256),
    typecast("Float32", "Float16_b", lambda x: np.round(x / 2) * 2, low=256, high=511),
]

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


# These are tried with a 32-bit Dest only.
MORE = [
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
        f"fill_tile_init(); fill_tile(1, 0.25f); {call('requant_tile', 0, 1, 0, init=f'requant_tile_init({literal(3.0)})')}",
        lambda x: quantized(x / 4 + 3),
        **SMALL,
    ),
    Case(
        f"fill_tile_init(); fill_tile(1, 0.25f); {call('dequant_tile', 0, 1, 0, init=f'dequant_tile_init({literal(-3.0)})')}",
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
