"""Tensors that hold one value, or none yet."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tilewright.ttnn._device import MeshDevice
from tilewright.ttnn._enums import DataType, Layout
from tilewright.ttnn._stock_ops.running import add_untimed_step
from tilewright.ttnn._tensors.memory import DRAM_MEMORY_CONFIG, MemoryConfig
from tilewright.ttnn._tensors.spec import make_spec
from tilewright.ttnn._tensors.tensor import Tensor, allocate, enqueue, write


def empty(
    shape: Sequence[int],
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
) -> Tensor:
    spec = make_spec(shape, dtype or DataType.BFLOAT16, layout or Layout.ROW_MAJOR, memory_config or DRAM_MEMORY_CONFIG)
    return allocate(spec, device)


def empty_like(
    tensor: Tensor,
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
) -> Tensor:
    memory = memory_config or tensor.memory_config()
    return empty(tensor.dims, dtype or tensor.dtype, layout or tensor.layout, device or tensor.device(), memory)


def _filled(tensor: Tensor, value: float) -> Tensor:
    enqueue(tensor.device(), lambda target: write(target, np.broadcast_to(value, target.dims)), tensor)
    return tensor


def full(
    shape: Sequence[int],
    fill_value: float,
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
    optional_tensor: Tensor | None = None,
) -> Tensor:
    return _filled(optional_tensor or empty(shape, dtype, layout, device, memory_config), fill_value)


def full_like(
    tensor: Tensor,
    fill_value: float,
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
    optional_tensor: Tensor | None = None,
) -> Tensor:
    made = _filled(optional_tensor or empty_like(tensor, dtype, layout, device, memory_config), fill_value)
    if tensor.device() and made.layout is Layout.TILE:  # ttnn fills tiles by a launch, and rows from the host
        add_untimed_step("full_like", [made])
    return made


def arange(
    start: int,
    end: int | None = None,
    step: int = 1,
    *,
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
) -> Tensor:
    numbers = range(start) if end is None else range(start, end, step)
    made = empty([len(numbers)], dtype, layout, device, memory_config)
    enqueue(device, lambda target: write(target, np.arange(numbers.start, numbers.stop, numbers.step)), made)
    return made


def zeros(shape: Sequence[int], *arguments: Any, **options: Any) -> Tensor:
    return full(shape, 0, *arguments, **options)


def ones(shape: Sequence[int], *arguments: Any, **options: Any) -> Tensor:
    return full(shape, 1, *arguments, **options)


def zeros_like(tensor: Tensor, *arguments: Any, **options: Any) -> Tensor:
    return full_like(tensor, 0, *arguments, **options)


def ones_like(tensor: Tensor, *arguments: Any, **options: Any) -> Tensor:
    return full_like(tensor, 1, *arguments, **options)
