"""The methods and operators of `Tensor` that are short for functions, which themselves need `Tensor`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tilewright.ttnn._device import MeshDevice
from tilewright.ttnn._enums import Layout
from tilewright.ttnn._stock_ops import elementwise, layers, selecting, shaping
from tilewright.ttnn._stock_ops.moves import from_device, to_device, to_layout
from tilewright.ttnn._tensors.convert import to_numpy, to_torch, with_padding
from tilewright.ttnn._tensors.memory import MemoryConfig
from tilewright.ttnn._tensors.tensor import Tensor


def _to(
    tensor: Tensor, device: MeshDevice | Layout, mem_config: MemoryConfig | None = None, cq_id: int | None = None
) -> Tensor:
    return to_layout(tensor, device) if isinstance(device, Layout) else to_device(tensor, device, mem_config)


def _reshape(tensor: Tensor, *shape: Any) -> Tensor:
    return shaping.reshape(tensor, shape[0] if hasattr(shape[0], "__len__") else shape)


_METHODS: dict[str, Callable[..., Any]] = {
    "cpu": from_device,
    "to": _to,
    "to_torch": to_torch,
    "to_torch_with_padded_shape": lambda tensor: to_torch(with_padding(tensor)),
    "to_numpy": to_numpy,
    "to_list": lambda tensor: to_numpy(tensor).tolist(),
    "item": lambda tensor: to_numpy(tensor).item(),
    "reshape": _reshape,
    "__getitem__": selecting.index,
    "__add__": elementwise.add,
    "__radd__": elementwise.add,
    "__sub__": elementwise.subtract,
    "__rsub__": elementwise.rsub,
    "__mul__": elementwise.multiply,
    "__rmul__": elementwise.multiply,
    "__truediv__": elementwise.divide,
    "__rtruediv__": elementwise.rdiv,
    **{f"__{name}__": getattr(elementwise, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")},
    "__matmul__": layers.matmul,
}


def add_methods() -> None:
    for name, method in _METHODS.items():
        setattr(Tensor, name, method)
