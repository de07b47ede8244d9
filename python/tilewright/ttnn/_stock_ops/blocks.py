"""Reference arithmetic in float64, a block at a time: beside operands and result it needs a few tens of MB."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tilewright.ttnn._tensors.spec import Dims
from tilewright.ttnn._tensors.tensor import Array

_BLOCK_ELEMENTS = 1 << 18


def widened(values: Array) -> Array:
    return values.astype(np.float64 if values.dtype.kind == "f" else np.int64)


def blocks(dims: Dims, elements_each: int = 1) -> Iterator[tuple[slice, ...]]:
    """Cuts an array of items, each of which stands for that many elements."""
    room, cuts = max(_BLOCK_ELEMENTS // elements_each, 1), []
    for size in reversed(dims):
        cuts.append([slice(start, start + room) for start in range(0, size, room)])
        room = max(room // size, 1)
    return itertools.product(*reversed(cuts))


def in_blocks(function: Callable[..., Any], *arrays: Array, whole_rows: bool = False) -> Array:
    """For a function that keeps the shape of its broadcast operands, and works by element or along the last axis."""
    arrays = tuple(np.broadcast_arrays(*arrays))
    dims, result = arrays[0].shape, None
    for key in blocks(dims[:-1], dims[-1]) if whole_rows else blocks(dims):
        part = np.asarray(function(*(widened(array[key]) for array in arrays)))
        if result is None:
            result = np.empty(dims, np.float32 if part.dtype.kind == "f" else part.dtype)
        result[key] = part
    assert result is not None
    return result


def softmax_rows(x: Array) -> Any:
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def product(a: Array, b: Array, addend: Array, finish: Callable[[Array], Array]) -> Array:
    """`finish(a @ b + addend)`, for operands of two dimensions or more."""
    (rows, depth), columns = a.shape[-2:], b.shape[-1]
    if b.shape[-2] != depth:
        raise ValueError(f"the inner dimensions are {depth} and {b.shape[-2]}")
    batches = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    a, b = (np.broadcast_to(each, (*batches, *each.shape[-2:])) for each in (a, b))
    result = np.empty((*batches, rows, columns), np.float32)
    addend, side = np.broadcast_to(addend, result.shape), 512
    for batch in np.ndindex(batches):
        for top, left in itertools.product(range(0, rows, side), range(0, columns, side)):
            down, across = slice(top, top + side), slice(left, left + side)
            total = widened(addend[batch][down, across])
            for start in range(0, depth, side):
                inner = slice(start, start + side)
                total += widened(a[batch][down, inner]) @ widened(b[batch][inner, across])
            result[batch][down, across] = finish(total)
    return result


def attention(q: Array, k: Array, v: Array, mask: Array | None, scale: float, is_causal: bool) -> Array:
    """Of [B, H, S, D]. Keys and values may have fewer heads."""
    (batches, heads, queries, _), keys = q.shape, k.shape[2]
    addend = np.broadcast_to(0.0 if mask is None else mask, (batches, heads, queries, keys))
    result = np.empty((batches, heads, queries, v.shape[3]), np.float32)
    for batch, head in np.ndindex(batches, heads):
        head_k, head_v = (widened(each[batch, head * each.shape[1] // heads]) for each in (k, v))
        for (rows,) in blocks((queries,), keys):
            scores = q[batch, head, rows] @ head_k.T * scale + addend[batch, head, rows]
            if is_causal:
                scores[np.arange(queries)[rows, None] < np.arange(keys)] = -np.inf
            result[batch, head, rows] = softmax_rows(scores) @ head_v
    return result
