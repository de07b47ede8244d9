"""Work on weights that is done once, on the host. Arrays may be numpy's or torch's; results are fp32, of that kind."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilewright._native import call, ffi, lib
from tilewright.errors import UsageError

Floats = NDArray[np.float32]


def _is_torch(array: Any) -> bool:
    return "torch" in sys.modules and isinstance(array, sys.modules["torch"].Tensor)


def _floats(name: str, array: Any) -> Floats:
    values = np.asarray(array.detach().cpu().float() if _is_torch(array) else array)
    if not np.can_cast(values.dtype, np.float32, "same_kind"):
        raise UsageError(f"{name} is a {type(array).__name__} of {values.dtype} and must be a host array of numbers")
    return np.ascontiguousarray(values, np.float32)


def _like(model: Any, result: Floats) -> Any:
    return sys.modules["torch"].from_numpy(result) if _is_torch(model) else result


def _vector(name: str, array: Any, length: int) -> Any:
    if array is None:
        return ffi.NULL
    values = _floats(name, array)
    if values.size != length or values.shape[-1] != length:
        raise UsageError(f"{name} has shape {list(values.shape)} and must have [{length}] or [1, {length}]")
    return _pointer(values)


def _pointer(values: Floats) -> Any:
    return ffi.from_buffer("float[]", values)


def _layer(op: str, weight: Any, bias: Any) -> dict[str, Any]:
    """The fields of a `tw_host_linear`, which own its arrays."""
    values = _floats(f"{op}: weight", weight)
    if values.ndim != 2 or not values.size:
        raise UsageError(f"{op}: weight has shape {list(values.shape)} and must have [K, N], both at least 1")
    k, n = values.shape
    return {"weight": _pointer(values), "bias": _vector(f"{op}: bias", bias, n), "k": k, "n": n}


def fold_affine(gamma: Any, beta: Any, weight: Any, bias: Any) -> tuple[Any, Any]:
    """The weight and bias that do to `layer_norm(x)` what these do to `layer_norm(x, gamma, beta)`.

    Any of `gamma`, `beta` and `bias` may be None. The new bias has the shape of the old one, or [N].
    """
    layer = _layer("fold_affine", weight, bias)
    vectors = (_vector("fold_affine: gamma", gamma, layer["k"]), _vector("fold_affine: beta", beta, layer["k"]))
    new_weight = np.empty((layer["k"], layer["n"]), np.float32)
    new_bias = np.empty(layer["n"] if bias is None else tuple(np.shape(bias)), np.float32)
    lib.tw_fold_affine(*vectors, ffi.new("tw_host_linear *", layer), _pointer(new_weight), _pointer(new_bias))
    return _like(weight, new_weight), _like(weight, new_bias)


def pack_kcat(weight: Any, bias: Any = None) -> Any:
    """The fp32 weight, bias included, for `linear` on the result of `split_kcat` or `layer_norm(kcat=True)`."""
    layer = _layer("pack_kcat", weight, bias)
    packed = np.empty((lib.tw_kcat_rows(layer["k"]), layer["n"]), np.float32)
    call(lib.tw_pack_kcat, ffi.new("tw_host_linear *", layer), _pointer(packed))
    return _like(weight, packed)
