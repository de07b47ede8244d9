"""The .npy files of `tilewright run`."""

from __future__ import annotations

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilewright._files import write_whole
from tilewright.errors import UsageError


def _refuse_other_formats(path: Path, start: bytes) -> None:
    """By content, since a renamed file is still no array. numpy's own message would only quote the bytes."""
    if start.startswith(np.lib.format.MAGIC_PREFIX):
        return
    if start[8:9] == b"{" and start[7:8] == b"\0":
        kind, array = "a .safetensors file", "safetensors.torch.load_file(FILE)[NAME].float().numpy()"
    elif start.startswith(b"PK") and (b".npy" in start or path.suffix == ".npz"):
        kind, array = "an .npz archive", "numpy.load(FILE)[NAME]"
    elif (start.startswith(b"PK") and b".pkl" in start) or start.startswith(b"\x80\x02\x8a\x0a"):
        kind, array = "a .pt file of torch", "torch.load(FILE).float().numpy()"
    else:
        raise UsageError(f"{path} is not a whole .npy file of numbers; write one array with numpy.save")
    raise UsageError(f"{path} is {kind}, and one array in a .npy file is wanted: numpy.save('x.npy', {array})")


def _read(path: Path) -> NDArray[np.generic]:
    try:
        with path.open("rb") as file:
            _refuse_other_formats(path, file.peek())
            array = np.lib.format.read_array(file, allow_pickle=False)
            if file.read(1):  # numpy takes no notice
                raise UsageError(f"{path} goes on after its array: it holds several, or was copied as text")
            return array
    except UsageError:
        raise
    except OSError as cause:
        raise UsageError(f"{path} cannot be read: {cause.strerror or cause}") from cause
    except (ValueError, MemoryError) as cause:
        raise UsageError(f"{path} is not a whole .npy file of numbers: {cause}") from cause


def _as_addend(path: Path, mask: NDArray[Any]) -> NDArray[Any]:
    """As in torch, a boolean mask keeps the keys that are true, and one of floats is added to the scores."""
    if mask.dtype.kind == "b":
        return np.where(mask, np.float32(0), np.float32("-inf"))
    if mask.dtype.kind in "iu" and mask.min() >= 0 and mask.max() == 1:
        advice = "save it as bool to keep the keys marked 1, or as float32 to add it to the scores"
        raise UsageError(f"{path} is a mask of {mask.dtype} that holds only 0 and 1; {advice}")
    return mask


def load(path: Path, is_mask: bool = False) -> NDArray[np.float32]:
    """Real numbers of any type, byte order and element order."""
    array = _read(path)
    if array.dtype.kind not in "fiub":
        raise UsageError(f"{path} holds {array.dtype} and must hold real numbers; save it as float32")
    if array.size == 0 or array.ndim == 0:
        raise UsageError(f"{path} has shape {list(array.shape)} and needs at least one dimension and one element")
    try:
        with np.errstate(over="raise"):
            return np.ascontiguousarray(_as_addend(path, array) if is_mask else array, dtype=np.float32)
    except FloatingPointError as cause:
        raise UsageError(f"{path} holds a number too large for float32") from cause


def _as_bytes(array: NDArray[np.generic]) -> bytes:
    """Given a real file, numpy does not notice a disk that fills during its last write."""
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def save(arrays: Mapping[Path, NDArray[np.generic]]) -> None:
    write_whole({path: _as_bytes(array) for path, array in arrays.items()})
