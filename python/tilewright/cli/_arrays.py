"""The .npy files of `tilewright run`."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tilewright.errors import UsageError


def load(path: Path) -> NDArray[np.float32]:
    """Real numbers of any type, byte order and element order."""
    with path.open("rb") as file:
        try:
            array = np.lib.format.read_array(file, allow_pickle=False)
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


def check_targets(paths: Sequence[Path]) -> None:
    """Finds before the work what would stop `save` after it."""
    for index, path in enumerate(paths):
        if path.is_dir():
            raise UsageError(f"{path} is a directory")
        if path.exists() and not path.is_file():
            raise UsageError(f"{path} is not a regular file")
        if not path.resolve().parent.is_dir():
            raise UsageError(f"{path} cannot be written, as there is no directory {path.parent}")
        if path.resolve() in (earlier.resolve() for earlier in paths[:index]):
            raise UsageError(f"{path} is named for two outputs")


def save(arrays: Mapping[Path, NDArray[np.generic]]) -> None:
    """No file is replaced until all have been written."""
    targets = [path.resolve() for path in arrays]
    drafts = [target.with_name(f".tilewright-{os.getpid()}-{index}.npy") for index, target in enumerate(targets)]
    try:
        for draft, (path, array) in zip(drafts, arrays.items(), strict=True):
            try:
                np.save(draft, array)
            except OSError as cause:
                raise UsageError(f"{path} cannot be written: {cause.strerror or cause}") from cause
        for draft, target in zip(drafts, targets, strict=True):
            draft.replace(target)
    finally:
        for draft in drafts:
            draft.unlink(missing_ok=True)
