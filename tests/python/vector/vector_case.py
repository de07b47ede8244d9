"""A statement for the vector unit with what numpy says it gives, and short ways to write one."""

import math
import operator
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

SIGNED = {"takes": INT, "low": -(2**30), "high": 2**30}
UNSIGNED = {"takes": UINT, "low": 0, "high": 2**32}
SMALL = {"takes": INT, "low": -1000, "high": 1000}
SHIFTS = {"takes": INT, "low": 0, "high": 32}
BITWISE = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}
