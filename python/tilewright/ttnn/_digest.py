"""Tells whether a tensor has changed, whoever wrote to it: the host, a stock op or a kernel."""

from __future__ import annotations

from tilewright._native import lib
from tilewright.errors import UsageError
from tilewright.ttnn._tensors.tensor import Tensor, enqueue


def _digest_of(tensor: Tensor) -> int:
    with tensor.buffer.lock:
        return int(lib.tw_tensor_digest(tensor.buffer.handle))


class Digest:
    """In a trace, both calls take effect at each replay."""

    def __init__(self) -> None:
        self._value: int | None = None

    def take(self, tensor: Tensor) -> None:
        def step(taken: Tensor) -> None:
            self._value = _digest_of(taken)

        enqueue(tensor.device(), step, tensor)

    def verify(self, tensor: Tensor, complaint: str) -> None:
        def step(verified: Tensor) -> None:
            if _digest_of(verified) != self._value:
                raise UsageError(complaint)

        enqueue(tensor.device(), step, tensor)
