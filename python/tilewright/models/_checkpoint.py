"""A ViT or a DINOv2 as Hugging Face stores it, in the terms of the library's ops."""

from __future__ import annotations

import json
import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import huggingface_hub
import ml_dtypes  # noqa: F401  (lets safetensors give bfloat16 to numpy)
import numpy as np
import safetensors

from tilewright.errors import UsageError
from tilewright.models._images import Array, Preprocessing

_FILES = ["config.json", "preprocessor_config.json", "model*.safetensors"]


class Affine(NamedTuple):
    """A linear layer with `weight` of [K, N], or a LayerNorm's gamma and beta."""

    weight: Array
    bias: Array


@dataclass(frozen=True)
class Branch:
    """Attention or the MLP: `h += gate * outer(f(inner(norm(h))))`."""

    norm: Affine
    inner: Affine
    outer: Affine
    gate: Array | None


class _Names(NamedTuple):
    norms: tuple[str, str]
    mlp: tuple[str, str]
    gates: tuple[str, str] | None


_FAMILIES = {
    "vit": _Names(("layernorm_before", "layernorm_after"), ("intermediate.dense", "output.dense"), None),
    "dinov2": _Names(("norm1", "norm2"), ("mlp.fc1", "mlp.fc2"), ("layer_scale1.lambda1", "layer_scale2.lambda1")),
}


def _find_folder(source: str | os.PathLike[str]) -> Path:
    if Path(source).is_dir():
        return Path(source)
    try:
        return Path(huggingface_hub.snapshot_download(os.fspath(source), allow_patterns=_FILES))
    except (OSError, ValueError) as error:
        raise UsageError(
            f"{source} is no folder, and Hugging Face did not give a model of that name: {error}"
        ) from error


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise UsageError(f"{path} cannot be read: {error}") from error


def _bicubic(old: int, new: int) -> Array:
    """The [new, old] matrix of torch's bicubic resampling. Pillow's has another kernel."""
    centres = (np.arange(new) + 0.5) * old / new - 0.5
    taps = np.floor(centres)[:, None] + np.arange(-1, 3)
    x = np.abs(taps - centres[:, None])
    weights = np.where(x <= 1, (1.25 * x - 2.25) * x * x + 1, -0.75 * (((x - 5) * x + 8) * x - 4))
    matrix = np.zeros((new, old), np.float32)
    np.add.at(matrix, (np.arange(new)[:, None], taps.astype(int).clip(0, old - 1)), weights)
    return matrix


class Checkpoint:
    """`source` is a folder or a name on Hugging Face. Weights are read when they are asked for."""

    def __init__(self, source: str | os.PathLike[str]) -> None:
        self.folder = _find_folder(source)
        self.labels: list[str] = []
        try:
            self._take_config(_read_json(self.folder / "config.json"))
            self.preprocessing = Preprocessing.of(_read_json(self.folder / "preprocessor_config.json"))
        except KeyError as error:
            raise UsageError(f"the settings in {self.folder} lack {error}") from error
        except (TypeError, AttributeError, ZeroDivisionError) as error:
            raise UsageError(f"the settings in {self.folder} are malformed: {error}") from error
        self._files = self._index_weights()
        if "embeddings.register_tokens" in self._files:
            raise UsageError(f"{self.folder} has register tokens, which are not supported")
        if "classifier.weight" not in self._files:
            self.labels = []

    def _take_config(self, config: Any) -> None:
        self._family = config["model_type"]
        if self._family not in _FAMILIES:
            raise UsageError(f"{self.folder} holds a model of type {self._family!r}; it must be 'vit' or 'dinov2'")
        if config.get("hidden_act", "gelu") != "gelu" or config.get("use_swiglu_ffn"):
            raise UsageError(f"{self.folder} holds a model whose MLP is not a plain GELU one, as it must be")
        self.blocks: int = config["num_hidden_layers"]
        self.heads: int = config["num_attention_heads"]
        self.width: int = config["hidden_size"]
        self.patch_size: int = config["patch_size"]
        self.eps: float = config["layer_norm_eps"]
        self._qkv_bias = config.get("qkv_bias", True)
        names = config.get("id2label", {"0": "LABEL_0", "1": "LABEL_1"})  # transformers leaves this default out
        self.labels = [names[str(i)] for i in range(len(names))]
        if self.width % (32 * self.heads):
            raise UsageError(
                f"{self.folder} has heads of size {self.width / self.heads:g}; it must be a multiple of 32"
            )

    def _index_weights(self) -> dict[str, tuple[Path, str]]:
        files: dict[str, tuple[Path, str]] = {}
        for path in sorted(self.folder.glob(_FILES[-1])):
            try:
                with safetensors.safe_open(path, "numpy") as file:
                    files |= {key.removeprefix(self._family + "."): (path, key) for key in file.keys()}  # noqa: SIM118
            except safetensors.SafetensorError as error:
                raise UsageError(f"{path} cannot be read: {error}") from error
        if not files:
            raise UsageError(f"{self.folder} has no model.safetensors")
        return files

    def _read(self, name: str) -> Array:
        if name not in self._files:
            raise UsageError(f"the weights in {self.folder} lack {name}")
        path, key = self._files[name]
        with safetensors.safe_open(path, "numpy") as file:
            return np.asarray(file.get_tensor(key), np.float32)

    def _norm(self, name: str) -> Affine:
        return Affine(self._read(name + ".weight"), self._read(name + ".bias"))

    def _linear(self, name: str, biased: bool = True) -> Affine:
        weight = self._read(name + ".weight")
        bias = self._read(name + ".bias") if biased else np.zeros(len(weight), np.float32)
        return Affine(weight.reshape(len(weight), -1).T, bias)

    def patch_projection(self) -> Affine:
        """For patches flattened as [channel, row, column]."""
        return self._linear("embeddings.patch_embeddings.projection")

    def positions(self) -> Array:
        """What is added to each token. The first token's includes the class token."""
        table = self._read("embeddings.position_embeddings")[0]
        side = math.isqrt(len(table) - 1)
        across, down = (_bicubic(side, size // self.patch_size) for size in self.preprocessing.final_size)
        patches = np.einsum("ya,xb,abc->yxc", down, across, table[1:].reshape(side, side, -1), optimize=True)
        return np.vstack([table[:1] + self._read("embeddings.cls_token")[0], patches.reshape(-1, self.width)])

    def branches(self, block: int) -> tuple[Branch, Branch]:
        at, names = f"encoder.layer.{block}.", _FAMILIES[self._family]
        parts = [self._linear(f"{at}attention.attention.{part}", self._qkv_bias) for part in ("query", "key", "value")]
        qkv = Affine(np.hstack([part.weight for part in parts]), np.hstack([part.bias for part in parts]))
        norms = [self._norm(at + name) for name in names.norms]
        gates = [self._read(at + name) for name in names.gates] if names.gates else [None, None]
        return (
            Branch(norms[0], qkv, self._linear(at + "attention.output.dense"), gates[0]),
            Branch(norms[1], self._linear(at + names.mlp[0]), self._linear(at + names.mlp[1]), gates[1]),
        )

    def final_norm(self) -> Affine:
        return self._norm("layernorm")

    def classifier(self) -> Affine | None:
        if not self.labels:
            return None
        layer = self._linear("classifier")
        if layer.weight.shape != (self.width, len(self.labels)):
            raise UsageError(
                f"the classifier in {self.folder} is {list(layer.weight.shape)}; it must take the class token's "
                f"{self.width} features to the {len(self.labels)} labels"
            )
        return layer
