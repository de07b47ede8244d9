"""Layers with random weights. `*layer` gives an op its tensors, and `layer(x)` is the float64 reference.

The reference takes the weights as the device holds them, so their rounding is no part of the error.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import torch
import ttnn
from chip import Chip, Tensor, exact, tiled
from torch.nn import functional

from tilewright import ops


class Table:
    """A learned tensor."""

    def __init__(self, chip: Chip, values: torch.Tensor, dtype: Any) -> None:
        self._host = tiled(values, dtype)
        self.tensor = ttnn.to_device(self._host, chip.device, memory_config=ttnn.DRAM_MEMORY_CONFIG)

    @property
    def values(self) -> torch.Tensor:
        return exact(self._host)


def _vector_type(dtype: Any) -> Any:
    return dtype if dtype == ttnn.float32 else ttnn.bfloat16


def random_affine(chip: Chip, width: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Gamma and beta."""
    return chip.normal(1, width, mean=1, deviation=0.1), chip.normal(1, width, deviation=0.1)


class Linear:
    """A size may be a mask, which is False where a head is padded.

    With `after_norm`, the gamma and beta of the norm before it are folded into it, and that norm needs neither.
    """

    def __init__(
        self,
        chip: Chip,
        inputs: int | torch.Tensor,
        outputs: int | torch.Tensor,
        dtype: Any,
        *,
        biased: bool = True,
        after_norm: bool = False,
    ) -> None:
        rows, columns = (
            torch.ones(size, dtype=torch.bool) if isinstance(size, int) else size for size in (inputs, outputs)
        )
        weight = chip.normal(len(rows), len(columns), deviation=int(rows.sum()) ** -0.5)
        weight[~rows], weight[:, ~columns] = 0, 0
        bias = chip.normal(1, len(columns), deviation=0.1) * columns if biased else None
        if after_norm:
            weight, bias = ops.fold_affine(*random_affine(chip, len(rows)), weight, bias)
        self.weight = Table(chip, weight, dtype)
        self.bias = None if bias is None else Table(chip, bias.reshape(1, -1), _vector_type(dtype))

    def __iter__(self) -> Iterator[Tensor]:
        return iter((self.weight.tensor, self.bias.tensor if self.bias else None))

    def __call__(self, x: torch.Tensor) -> torch.Tensor:
        return x @ self.weight.values + (self.bias.values if self.bias else 0)


class Norm:
    def __init__(self, chip: Chip, width: int, dtype: Any, eps: float = 1e-5) -> None:
        self.gamma, self.beta = (Table(chip, vector, dtype) for vector in random_affine(chip, width))
        self.eps = eps

    def __iter__(self) -> Iterator[Tensor]:
        return iter((self.gamma.tensor, self.beta.tensor))

    def __call__(self, x: torch.Tensor) -> torch.Tensor:
        return functional.layer_norm(x, x.shape[-1:], eps=self.eps) * self.gamma.values + self.beta.values


class Mlp:
    def __init__(
        self,
        chip: Chip,
        inputs: int,
        hidden: int,
        outputs: int,
        dtype: Any,
        *,
        tanh: bool = False,
        after_norm: bool = False,
    ) -> None:
        self.first = Linear(chip, inputs, hidden, dtype, after_norm=after_norm)
        self.second = Linear(chip, hidden, outputs, dtype)
        self._chip, self._tanh = chip, tanh

    def hidden(self, layer: str, x: Tensor, **options: Any) -> Tensor:
        """On the chip. The caller fuses the second layer with what follows."""
        activation = "gelu_tanh" if self._tanh else "gelu"
        return self._chip(layer, ops.linear, x, *self.first, activation=activation, **options)

    def run(self, layer: str, x: Tensor, **options: Any) -> Tensor:
        """On the chip. `options` are for the second layer."""
        return self._chip(layer, ops.linear, self.hidden(layer, x), *self.second, **options)

    def __call__(self, x: torch.Tensor) -> torch.Tensor:
        return self.second(functional.gelu(self.first(x), approximate="tanh" if self._tanh else "none"))


def attend(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, heads: int, scale: float | None = None) -> torch.Tensor:
    """The reference, for tensors of [tokens, heads * size]."""
    q, k, v = (part.unflatten(1, (heads, -1)).transpose(0, 1) for part in (q, k, v))
    scale = scale or q.shape[-1] ** -0.5
    return torch.hstack([torch.softmax(q[head] @ k[head].T * scale, -1) @ v[head] for head in range(heads)])


def patches(image: torch.Tensor, size: int) -> torch.Tensor:
    """[3, H, W] to a row for each patch, so that the convolution which embeds them is a linear layer."""
    return functional.unfold(image, size, stride=size).T.contiguous()
