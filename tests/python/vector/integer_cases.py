"""The compute API's vector operations on integers, and its conversions."""

import operator

import numpy as np
from vector_case import (
    BITWISE,
    EXTREMES,
    FLOAT,
    INT,
    INT32,
    RELATIONS,
    SCALAR,
    SHIFTS,
    SIGNED,
    SMALL,
    UINT,
    UINT32,
    UNSIGNED,
    Case,
    binary,
    dividing,
    of_one,
    of_two,
    reduction,
    ternary,
    typecast,
    unary,
    with_scalar,
)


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

INTEGERS += [
    typecast("Float32", "UInt8", lambda x: np.trunc(x) % 256, low=-999, high=999, gives=INT),
    typecast("Int32", "UInt8", lambda x: x % 256, **SIGNED),
    typecast("UInt16", "UInt32", lambda x: x % 2**16, **UNSIGNED),
    typecast("UInt16", "Float32", lambda x: x % 2**16, gives=FLOAT, **UNSIGNED),
    # A float's pattern counts its places, so this is exact where a tolerance would hide the step.
    binary("nextafter_binary_tile", lambda x, y: x + np.sign(y - x), takes=INT, low=2**29, high=2**30),
    binary("nextafter_bf16_binary_tile", lambda x, y: x + 2**16 * np.sign(y - x), takes=INT, low=2**29, high=2**30),
]

UINT16, SHORT = "DataFormat::UInt16", {"takes": UINT, "low": 0, "high": 2**16}
SHORTS = [
    unary("fill_tile_int", lambda: 54321, 54321, options=UINT16, init="fill_tile_init()", **SHORT),
    *(
        binary(
            f"{name}_int_tile",
            lambda x, y, *, op=op: op(x, y) % 2**16,
            options=UINT16,
            init=f"{name}_int_tile_init{options}()",
            **SHORT,
        )
        for name, op, options in (
            ("add", operator.add, ""),
            ("sub", operator.sub, ""),
            ("mul", operator.mul, f"<{UINT16}>"),
        )
    ),
    *(binary(f"{name}_int_tile", of_two(op), options=UINT16, **SHORT) for name, op in RELATIONS.items()),
    binary("bitwise_xor_binary_tile", lambda x, y: x ^ y, options=UINT16, init="binary_bitwise_tile_init()", **SHORT),
    unary("left_shift_tile", lambda x: (x << 3) % 2**16, 3, options=UINT16, init="left_shift_tile_init()", **SHORT),
    unary("right_shift_tile", lambda x: x >> 3, 3, options=UINT16, init="right_shift_tile_init()", **SHORT),
    unary("eqz_tile_uint16", lambda x: x == 0, init="eqz_tile_init()", **SHORT),
    unary("relu_min_tile_uint16", lambda x: np.maximum(x, 40000), 40000, init="relu_min_tile_init()", **SHORT),
    reduction("MAX", "COL", np.max, UINT16, **SHORT),
    reduction("SUM", "COL", np.sum, UINT16, takes=UINT, low=0, high=2000),
    Case(
        f"fill_tile_init(); fill_tile(0, 2.5f); {typecast('Float16_b', 'UInt16', None).statement}", lambda: 3, **SHORT
    ),
]
