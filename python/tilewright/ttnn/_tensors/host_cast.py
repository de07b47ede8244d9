"""How ttnn's host code takes floats to integers.

C++ leaves a value beyond the type's range undefined, so the result is what the x86 instructions of release 0.81.1
give. Its loops convert four or eight elements at a time and the rest one by one, and the two forms differ.
"""

from __future__ import annotations

import numpy as np

from tilewright.ttnn._enums import DataType
from tilewright.ttnn._tensors.tensor import INTEGER_TYPES, Array

_NARROW = (DataType.UINT8, DataType.UINT16)


def _truncated(values: Array, bits: int) -> Array:
    """To a signed integer of that many bits, whose lowest value stands for an overflow."""
    limit = np.float64(2 ** (bits - 1))
    return np.where(np.abs(values, dtype=np.float64) < limit, values, -limit).astype(np.int64)


def _one_by_one(values: Array, dtype: DataType) -> Array:
    return _truncated(values, 64 if dtype is DataType.UINT32 else 32)


def cast_in_vectors(values: Array, dtype: DataType) -> Array:
    """The result fits `dtype` once it is wrapped. Other conversions than these are left to the caller."""
    if values.dtype.kind != "f" or dtype not in INTEGER_TYPES:
        return values
    if dtype in _NARROW and values.dtype == np.float32:
        return _truncated(values, 32).clip(0, np.iinfo(INTEGER_TYPES[dtype]).max)
    if dtype is not DataType.UINT32 or values.dtype == np.float16:
        return _one_by_one(values, dtype)
    is_high = values >= 2**31
    high = np.where(values < 2**32, _truncated(values, 64), 2**31 if values.dtype == np.float32 else 0)
    return np.where(is_high, high, _truncated(values, 32))


def cast_rows(values: Array, dtype: DataType, was_bfloat16: bool) -> Array:
    """The same for a tensor without tiles, whose size need not be a whole number of vectors."""
    whole = cast_in_vectors(values, dtype)
    if whole is values:
        return values
    takes_four = values.dtype == np.float64 or (dtype is DataType.UINT16 and not was_bfloat16)
    start = values.size - values.size % (4 if takes_four else 8)
    whole = np.array(whole, order="C")
    whole.flat[start:] = _one_by_one(values.flat[start:], dtype)
    return whole
