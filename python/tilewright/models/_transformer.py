"""A vision transformer as a sequence of launches."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

import tilewright
from tilewright import ops, ttnn
from tilewright.errors import UsageError
from tilewright.models._checkpoint import Affine, Branch, Checkpoint
from tilewright.models._images import Array, Size, width_and_height

Tensor = Any
Progress = Callable[[int, int], None]

WEIGHT_FORMATS = ("bfloat16", "bfloat8_b", "bfloat4_b")
# Of bf16 operands the fourth phase multiplies only the last three bits by the last one.
_FIDELITY = ttnn.MathFidelity.HiFi3
_PREFETCH_BYTES = 32768  # of each core: about what DRAM can give it during a LayerNorm


class Launch(NamedTuple):
    op: str
    layer: str
    cycles: int
    microseconds: float
    findings: list[Any]


@dataclass
class Prediction:
    """`features` are every token's, after the last LayerNorm; the class token is first."""

    features: Array
    logits: Array | None
    labels: list[str] = field(repr=False)
    launches: list[Launch] = field(repr=False)
    problem_type: str | None = None

    @property
    def microseconds(self) -> float:
        """The predicted time of the kernels on the card."""
        return sum(launch.microseconds for launch in self.launches)

    @property
    def findings(self) -> list[Any]:
        return [finding for launch in self.launches for finding in launch.findings]

    def top(self, count: int = 5) -> list[tuple[str, float]]:
        """The best labels and their scores, as a pipeline of `transformers` gives them; none without a classifier."""
        if self.logits is None:
            return []
        logits = scores = self.logits.astype(np.float64)
        if self.problem_type != "regression":
            independent = self.problem_type == "multi_label_classification" or len(logits) == 1
            scores = np.exp(logits - (np.logaddexp(0, logits) if independent else np.logaddexp.reduce(logits)))
        return [(self.labels[i], float(scores[i])) for i in np.argsort(-logits)[:count]]


class _Layer(NamedTuple):
    weight: Tensor
    bias: Tensor


class _Branch(NamedTuple):
    """A `Branch` on the device. Its norm's gamma and beta are folded into `inner`."""

    inner: _Layer  # its weight is a Prefetch
    outer: _Layer
    gate: Tensor | None


class _Run:
    """Launches ops and keeps their reports."""

    def __init__(self, device: Any, expected: int, progress: Progress | None) -> None:
        self._device, self._expected, self._progress = device, expected, progress
        self.launches: list[Launch] = []

    def __call__(self, layer: str, op: Callable[..., Any], *args: Any, **options: Any) -> Any:
        result = op(*args, **options)
        report = tilewright.last_run(self._device)
        self.launches.append(Launch(op.__name__, layer, report.cycles, report.microseconds, list(report.findings)))
        if self._progress:
            self._progress(len(self.launches), self._expected)
        return result


def _whole_patches(image_size: int | tuple[int, int], patch_size: int) -> Size:
    width, height = width_and_height("image_size", list(image_size) if isinstance(image_size, tuple) else image_size)
    if width % patch_size or height % patch_size:
        raise UsageError(
            f"image_size is {height} x {width}, and each side must be a multiple of a patch's {patch_size}"
        )
    return width, height


class VisionTransformer:
    """Weights are in DRAM and activations in L1. `weights` is the format of the blocks' matrices.

    `image_size` is one side or (height, width), in pixels. Each image is then resized to it whole, with no crop.
    """

    def __init__(
        self,
        checkpoint: Checkpoint,
        device: Any,
        weights: str = "bfloat16",
        progress: Progress | None = None,
        *,
        image_size: int | tuple[int, int] | None = None,
    ) -> None:
        if weights not in WEIGHT_FORMATS:
            raise UsageError(f"weights is {weights!r} and must be one of {', '.join(WEIGHT_FORMATS)}")
        self.checkpoint, self.device = checkpoint, device
        self._preprocessing = checkpoint.preprocessing
        if image_size is not None:
            size = _whole_patches(image_size, checkpoint.patch_size)
            self._preprocessing = replace(checkpoint.preprocessing, resize=size, crop=None, pad=None)
        classifier, projection = checkpoint.classifier(), checkpoint.patch_projection()
        self._classifier = self._layer(classifier) if classifier else None
        self._projection = self._layer(projection)
        self._projection_bias = projection.bias
        self._size = self._preprocessing.final_size or checkpoint.image_size
        self._positions = self._positions_for(self._size)
        self._final_norm = [self._upload(vector) for vector in checkpoint.final_norm()]
        self._branches: list[_Branch] = []
        for block in range(checkpoint.blocks):
            for branch in checkpoint.branches(block):
                self._add_branch(branch, getattr(ttnn, weights))
            if progress:
                progress(block + 1, checkpoint.blocks)

    def _upload(self, values: Array, dtype: Any = ttnn.float32, memory: Any = ttnn.DRAM_MEMORY_CONFIG) -> Tensor:
        return ttnn.from_numpy(values, dtype=dtype, layout=ttnn.TILE_LAYOUT, device=self.device, memory_config=memory)

    def _positions_for(self, size: Size) -> Tensor:
        positions = self.checkpoint.positions(size)
        positions[0] -= self._projection_bias  # the class token goes through the projection as a patch of zeros
        return self._upload(positions, ttnn.bfloat16)

    def _layer(self, layer: Affine, dtype: Any = ttnn.bfloat16) -> _Layer:
        return _Layer(self._upload(layer.weight, dtype), self._upload(layer.bias))

    def _add_branch(self, branch: Branch, dtype: Any) -> None:
        weight, bias = self._layer(Affine(*ops.fold_affine(*branch.norm, *branch.inner)), dtype)
        if len(self._branches) < 2:
            prefetch = ops.Prefetch(weight, _PREFETCH_BYTES, rows=self._positions.shape[0])
        else:
            prefetch = self._branches[-2].inner.weight.for_weight(weight)  # all blocks share the first one's rooms
        gate = None if branch.gate is None else self._upload(branch.gate)
        self._branches.append(_Branch(_Layer(prefetch, bias), self._layer(branch.outer, dtype), gate))

    def _patches(self, pixels: Array) -> Tensor:
        size = self.checkpoint.patch_size
        if min(pixels.shape[:2]) < size:
            raise UsageError(f"the image is {pixels.shape[1]} x {pixels.shape[0]} pixels, which is less than one patch")
        down, across = pixels.shape[0] // size, pixels.shape[1] // size
        patches = pixels[: down * size, : across * size].reshape(down, size, across, size, 3).transpose(0, 2, 4, 1, 3)
        tokens = np.pad(patches.reshape(down * across, -1), ((1, 0), (0, 0)))
        return self._upload(tokens, ttnn.bfloat16, ttnn.L1_MEMORY_CONFIG)

    def _join(
        self, run: _Run, name: str, x: Tensor, layer: _Layer, h: Tensor, gate: Tensor | None, following: int
    ) -> tuple[Tensor, Tensor]:
        """Adds `gate * layer(x)` to `h`, and norms that for branch `following`, whose first weight loads meanwhile."""
        last = following == len(self._branches)
        affine, prefetch = (self._final_norm, None) if last else ([], self._branches[following].inner.weight)
        options = {"eps": self.checkpoint.eps, "gate": gate, "prefetch": prefetch, "fidelity": _FIDELITY}
        normed, h = run(name, ops.linear_layer_norm, x, *layer, h, *affine, **options)
        return normed, h

    def _attend(self, run: _Run, normed: Tensor, layer: _Layer) -> Tensor:
        qkv = run("q, k, v", ops.linear, normed, *layer, fidelity=_FIDELITY)
        heads = run("heads", ops.split_heads, qkv, self.checkpoint.heads)
        return run("heads", ops.merge_heads, run("heads", ops.attention, *heads))

    def __call__(self, image: Image.Image, progress: Progress | None = None) -> Prediction:
        """`progress` is called after each launch, with the number done and the number in all."""
        run = _Run(self.device, 1 + 7 * self.checkpoint.blocks + (self._classifier is not None), progress)
        pixels = self._preprocessing.pixels(image)
        size, patches = (pixels.shape[1], pixels.shape[0]), self._patches(pixels)
        positions = self._positions if size == self._size else self._positions_for(size)
        normed, h = self._join(run, "patches", patches, self._projection, positions, None, 0)
        del patches  # frees its L1
        for index, (inner, outer, gate) in enumerate(self._branches):
            if index % 2 == 0:
                name, x = "attention out", self._attend(run, normed, inner)
            else:
                name, x = "MLP out", run("MLP in", ops.linear, normed, *inner, activation="gelu", fidelity=_FIDELITY)
            normed, h = self._join(run, name, x, outer, h, gate, index + 1)
        logits = None
        if self._classifier:
            scores = run("classifier", ops.linear, normed, *self._classifier, dtype=ttnn.float32)
            logits = ttnn.to_numpy(scores)[0]
        return Prediction(
            ttnn.to_numpy(normed), logits, self.checkpoint.labels, run.launches, self.checkpoint.problem_type
        )


def load(
    source: str | os.PathLike[str],
    device: Any,
    weights: str = "bfloat16",
    progress: Progress | None = None,
    *,
    image_size: int | tuple[int, int] | None = None,
) -> VisionTransformer:
    """Puts a model on the device, from a folder or by its name on Hugging Face."""
    return VisionTransformer(Checkpoint(source), device, weights, progress, image_size=image_size)
