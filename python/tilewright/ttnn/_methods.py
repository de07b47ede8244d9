"""The methods and operators of `Tensor` that are short for functions, which themselves need `Tensor`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tilewright.ttnn import _elementwise, _layers, _shaping
from tilewright.ttnn._convert import to_numpy, to_torch, with_padding
from tilewright.ttnn._device import MeshDevice
from tilewright.ttnn._enums import Layout
from tilewright.ttnn._memory import MemoryConfig
from tilewright.ttnn._moves import from_device, to_device, to_layout
from tilewright.ttnn._tensor import Tensor


def _to(
    tensor: Tensor, device: MeshDevice | Layout, mem_config: MemoryConfig | None = None, cq_id: int | None = None
) -> Tensor:
    return to_layout(tensor, device) if isinstance(device, Layout) else to_device(tensor, device, mem_config)


def _reshape(tensor: Tensor, *shape: Any) -> Tensor:
    return _shaping.reshape(tensor, shape[0] if isinstance(shape[0], (tuple, list)) else shape)


_METHODS: dict[str, Callable[..., Any]] = {
    "cpu": from_device,
    "to": _to,
    "to_torch": to_torch,
    "to_torch_with_padded_shape": lambda tensor: to_torch(with_padding(tensor)),
    "to_numpy": to_numpy,
    "to_list": lambda tensor: to_numpy(tensor).tolist(),
    "item": lambda tensor: to_numpy(tensor).item(),
    "reshape": _reshape,
    "__getitem__": _shaping.index,
    "__add__": _elementwise.add,
    "__radd__": _elementwise.add,
    "__sub__": _elementwise.subtract,
    "__rsub__": _elementwise.rsub,
    "__mul__": _elementwise.multiply,
    "__rmul__": _elementwise.multiply,
    "__truediv__": _elementwise.divide,
    "__neg__": _elementwise.neg,
    "__matmul__": _layers.matmul,
}


def add_methods() -> None:
    for name, method in _METHODS.items():
        setattr(Tensor, name, method)
