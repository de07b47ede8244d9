"""Expressions of hand-written vector code over the vectors x, y and z, with what numpy says they give."""

import numpy as np
from vector_case import BITWISE, FLOAT, INT, POSITIVE, RELATIONS, SHIFTS, SIGNED, SMALL, UINT, Case, of_one, of_two

SYMBOLS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "and": "&", "or": "|", "xor": "^"}
TYPES = {FLOAT: "vFloat", INT: "vInt", UINT: "vUInt"}
NEAREST = "RoundMode::Nearest"


def code(body, reference, **fields):
    return Case(f"SFPI({TYPES[fields.get('takes', FLOAT)]}, {body})", reference, **fields)


def value(expression, reference, **fields):
    return code(f"return {expression}", reference, **fields)


def choice(condition, holds, **fields):
    return code(
        f"v_if({condition}) {{ x = z; }} v_endif; return x", lambda x, y, z: np.where(holds(x, y), z, x), **fields
    )


def as_vectors(tile):
    """[vector, row of lanes, lane]"""
    return tile.reshape(2, 4, 4, 2, 8, 2).transpose(0, 3, 1, 5, 2, 4).reshape(32, 4, 8)


def as_tile(vectors):
    return vectors.reshape(2, 2, 4, 2, 4, 8).transpose(0, 2, 4, 1, 5, 3).reshape(32, 32)


def exponent(x):
    return np.frexp(x)[1] - 1


def half_away(x):
    return np.trunc(x + np.copysign(0.5, x))


FLOATS = [
    value("x * y + z", lambda x, y, z: x * y + z),
    value("z - x * y", lambda x, y, z: z - x * y),
    value("-(x * y) - z", lambda x, y, z: -x * y - z),
    value("x * y - z * x", lambda x, y, z: x * y - z * x),
    code("vFloat p = x * y; p += 0.3f; p *= z; p -= x; return p", lambda x, y, z: (x * y + 0.3) * z - x),
    code("vFloat p = x * y; vFloat q = p * p; return p + q", lambda x, y: x * y * (1 + x * y)),
    value("polynomial(x, 0.1f, 0.2f, 0.3f)", lambda x: 0.1 + 0.2 * x + 0.3 * x * x),
    value("x + sFloat16b(0x3FC0) + sFloat16a(0x4100)", lambda x: x + 4),
    code("vConstFloatPrgm1 = 2.5f; return x * vConstFloatPrgm1", lambda x: 2.5 * x),
    value("sfpi::abs(x)", of_one(np.abs)),
    value("sfpi::min(x, y) - sfpi::max(x, 1.0f)", lambda x, y: np.minimum(x, y) - np.maximum(x, 1)),
    value("sfpi::clamp(x, -1.0f, 2.0f)", lambda x: np.clip(x, -1, 2)),
    value("copysgn(x, y)", of_two(np.copysign)),
    value("setsgn(x, 1)", lambda x: -abs(x)),
    value("addexp(x, -3)", lambda x: x / 8, **POSITIVE),
    value("setexp(x, exexp(y) + 127)", lambda x, y: np.ldexp(x, exponent(y) - exponent(x)), **POSITIVE),
    value("setman(x, 0x400000)", lambda x: np.ldexp(1.5, exponent(x)), **POSITIVE),
    value(f"convert<vFloat>(exexp(x), {NEAREST})", exponent, **POSITIVE),
    value(f"convert<vFloat>(convert<vSMag16>(x * 2.5f, {NEAREST}), {NEAREST})", lambda x: half_away(2.5 * x)),
    value(f"convert<vFloat>(convert<vUInt16>(x, {NEAREST}), {NEAREST})", lambda x: half_away(abs(x))),
    value(f"vFloat(convert<vFloat16b>(x, {NEAREST}))", lambda x: 2 * half_away(x / 2), low=256, high=511),
    code(
        "vFloat r = approx_recip(x); r += r * (1.0f - x * r); return r + r * (1.0f - x * r)",
        lambda x: 1 / x,
        **POSITIVE,
    ),
    *(choice(f"x {SYMBOLS[name]} y", op) for name, op in RELATIONS.items()),
    choice("!(x < 1.0f && y > 0.0f) || x == y", lambda x, y: ~((x < 1) & (y > 0)) | (x == y)),
    code(
        "vFloat r = 9.0f; v_if(x < -1.0f) { r = y; } v_elseif(x < 1.0f) { v_if(y < 0.0f) { r = z; } v_endif; }"
        " v_else { r = 2.0f; } v_endif; return r",
        lambda x, y, z: np.select([x < -1, x >= 1, y < 0], [y, 2, z], 9),
    ),
    code(
        "v_block { v_and(x > 0.0f); z += 1.0f; v_and(y > 0.0f); z += 2.0f; } v_endblock; return z",
        lambda x, y, z: z + (x > 0) * (1 + 2 * (y > 0)),
    ),
    value("vFloat(subvec_shflror1(x))", lambda x: as_tile(np.roll(as_vectors(x), 1, axis=2))),
    code(
        "vFloat w = 5.0f; subvec_transp(x, y, z, w); return y",
        lambda x, y, z: as_tile(np.stack([as_vectors(t)[:, 1] for t in (x, y, z, 0 * x + 5)], axis=1)),
    ),
]

INTEGERS = [
    value("x + y - z - 5", lambda x, y, z: x + y - z - 5, **SIGNED),
    *(value(f"~x {SYMBOLS[name]} -y", lambda x, y, *, op=op: op(~x, -y), **SIGNED) for name, op in BITWISE.items()),
    value("(x >> 3) + (y << 2)", lambda x, y: (x >> 3) + (y << 2), **SIGNED),
    value("as<vUInt>(x) >> 3", lambda x: x % 2**32 >> 3, **SIGNED),
    value("shft(x - 16, y - 16)", lambda x, y: np.floor(np.ldexp(x - 16, y - 16)).astype(int), **SHIFTS),
    value("vInt(sfpi::abs(x))", of_one(np.abs), **SIGNED),
    value("vInt(lz(x))", lambda x: np.where(x < 0, 0, 32 - np.frexp(x)[1]), **SIGNED),
    value("vInt(exman(as<vFloat>(x), MantissaMode::WithUnitBit))", lambda x: x % 2**23 + 2**23, **SIGNED),
    value(
        "vInt(fractional_mul(as<vUInt>(x), as<vUInt>(y), FractionalHalf::High))",
        lambda x, y: (x % 2**23) * (y % 2**23) >> 23,
        **SIGNED,
    ),
    value("vInt(fractional_mul(as<vUInt>(x), as<vUInt>(y)))", lambda x, y: x * y % 2**23, **SIGNED),
    value("sfpi::min(as<vUInt>(x), 500u)", lambda x: np.minimum(x % 2**32, 500), **SMALL),
    value(f"convert<vFloat>(x, {NEAREST})", lambda x: x, gives=FLOAT, **SIGNED),
    value("vInt(vConstTileId)", lambda: as_tile(np.tile(np.arange(0, 64, 2), 32)), **SMALL),
    *(choice(f"x {SYMBOLS[name]} y", op, **SIGNED) for name, op in RELATIONS.items()),
]
