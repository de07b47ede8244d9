"""The .npy files of `tilewright run`."""

from __future__ import annotations

import io
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tilewright._files import write_whole
from tilewright.errors import UsageError


def load(path: Path) -> NDArray[np.float32]:
    """Real numbers of any type, byte order and element order."""
    try:
        with path.open("rb") as file:
            array = np.lib.format.read_array(file, allow_pickle=False)
    except OSError as cause:
        raise UsageError(f"{path} cannot be read: {cause.strerror or cause}") from cause
    except (ValueError, MemoryError) as cause:
        raise UsageError(f"{path} is not a whole .npy file of numbers: {cause}") from cause
    if array.dtype.kind not in "fiub":
        raise UsageError(f"{path} holds {array.dtype} and must hold real numbers; save it as float32")
    if array.size == 0 or array.ndim == 0:
        raise UsageError(f"{path} has shape {list(array.shape)} and needs at least one dimension and one element")
    try:
        with np.errstate(over="raise"):
            return np.ascontiguousarray(array, dtype=np.float32)
    except FloatingPointError as cause:
        raise UsageError(f"{path} holds a number too large for float32") from cause


def _as_bytes(array: NDArray[np.generic]) -> bytes:
    """Given a real file, numpy does not notice a disk that fills during its last write."""
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def save(arrays: Mapping[Path, NDArray[np.generic]]) -> None:
    write_whole({path: _as_bytes(array) for path, array in arrays.items()})
