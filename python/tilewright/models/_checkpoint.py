"""A ViT or a DINOv2 as Hugging Face stores it, in the terms of the library's ops."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import huggingface_hub
import ml_dtypes  # noqa: F401  (lets safetensors give bfloat16 to numpy)
import numpy as np
import safetensors

from tilewright.errors import UsageError
from tilewright.models._images import Array, Preprocessing, Size, check_types, width_and_height

_FILES = ["config.json", "*processor_config.json", "model*.safetensors", "model.safetensors.index.json"]

# What `transformers` takes for a key that config.json leaves out. A family has some of its own.
_DEFAULTS = {
    "hidden_size": 768,
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "image_size": 224,
    "qkv_bias": True,
    "num_labels": 2,
}
# Keys that change the result, and the values that the launches here compute, the usual one first.
_SUPPORTED: dict[str, tuple[Any, ...]] = {
    "hidden_act": ("gelu", "gelu_python"),
    "use_swiglu_ffn": (False, None),
    "num_channels": (3,),
    "is_causal": (False, None),
    "pruned_heads": ({}, None),
    "quantization_config": (None,),
    "problem_type": (None, "single_label_classification", "multi_label_classification", "regression"),
}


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


class _Family(NamedTuple):
    norms: tuple[str, str]
    mlp: tuple[str, str]
    gates: tuple[str, str] | None
    processor: str
    defaults: dict[str, Any]


_FAMILIES = {
    "vit": _Family(
        ("layernorm_before", "layernorm_after"),
        ("intermediate.dense", "output.dense"),
        None,
        "ViTImageProcessor",
        {"patch_size": 16, "layer_norm_eps": 1e-12},
    ),
    "dinov2": _Family(
        ("norm1", "norm2"),
        ("mlp.fc1", "mlp.fc2"),
        ("layer_scale1.lambda1", "layer_scale2.lambda1"),
        "BitImageProcessor",
        {"patch_size": 14, "layer_norm_eps": 1e-6},
    ),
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


def _number(text: str) -> float:
    """Some tools write a size as 224.0."""
    return int(float(text)) if float(text).is_integer() else float(text)


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes(), parse_float=_number)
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
            config = _read_json(self.folder / "config.json")
            self._take_config(config)
            usual_processor = config.get("image_processor_type") or _FAMILIES[self._family].processor
            self.preprocessing = Preprocessing.of(self._processor_config(), usual_processor)
            self._files = self._index_weights(config.get("transformers_weights"))
        except UsageError:
            raise
        except KeyError as error:
            raise UsageError(f"the settings in {self.folder} lack {error}") from error
        except (TypeError, ValueError, AttributeError, ZeroDivisionError) as error:
            raise UsageError(f"the settings in {self.folder} are malformed: {error}") from error
        if (self.folder / "adapter_config.json").exists():
            raise UsageError(f"{self.folder} has an adapter_config.json; merge the adapter into the weights")
        if "embeddings.register_tokens" in self._files:
            raise UsageError(f"{self.folder} has register tokens, which are not supported")
        if "classifier.weight" not in self._files:
            self.labels = []

    def _take_config(self, config: Any) -> None:
        self._family = config["model_type"]
        if self._family not in _FAMILIES:
            raise UsageError(f"{self.folder} holds a model of type {self._family!r}; it must be 'vit' or 'dinov2'")
        defaults = _DEFAULTS | _FAMILIES[self._family].defaults
        check_types(config, defaults)
        config = defaults | config
        for key, values in _SUPPORTED.items():
            if config.get(key, values[0]) not in values:
                wanted = "a plain GELU MLP" if key in ("hidden_act", "use_swiglu_ffn") else json.dumps(values[0])
                raise UsageError(f"{self.folder} has {key} {json.dumps(config[key]):.80}; {wanted} is supported")
        self.blocks: int = config["num_hidden_layers"]
        self.heads: int = config["num_attention_heads"]
        self.width: int = config["hidden_size"]
        self.patch_size, patch_height = width_and_height("patch_size", config["patch_size"])
        self.image_size = width_and_height("image_size", config["image_size"])
        self.eps: float = config["layer_norm_eps"]
        self.problem_type: str | None = config.get("problem_type")
        self._qkv_bias = config["qkv_bias"]
        names: Any = config.get("id2label") or {str(i): f"LABEL_{i}" for i in range(config["num_labels"])}
        self.labels = [names.get(str(i), i) for i in range(len(names))]
        if not all(isinstance(label, str) for label in self.labels):
            raise UsageError(f"id2label in {self.folder} must give a name to each number from 0 to {len(names) - 1}")
        if patch_height != self.patch_size:
            raise UsageError(f"{self.folder} has patch_size {config['patch_size']}; patches must be square")
        if self._family == "vit" and config.get("head_dim") not in (None, self.width // self.heads):
            raise UsageError(f"{self.folder} has head_dim {config['head_dim']}; the heads must add up to hidden_size")
        if self.width % (32 * self.heads):
            raise UsageError(
                f"{self.folder} has heads of size {self.width / self.heads:g}; it must be a multiple of 32"
            )

    def _processor_config(self) -> Any:
        """As in `transformers`, one that is nested in processor_config.json comes first."""
        outer = self.folder / "processor_config.json"
        nested = _read_json(outer).get("image_processor") if outer.exists() else None
        return _read_json(self.folder / "preprocessor_config.json") if nested is None else nested

    def _weight_files(self, named: str | None) -> list[Path]:
        """Only those that `transformers` would read, so that a backup beside them changes nothing."""
        names = [named] if named else ["model.safetensors", "model.safetensors.index.json"]
        path = next((self.folder / name for name in names if (self.folder / name).is_file()), None)
        if path is None:
            raise UsageError(f"{self.folder} has no {' and no '.join(names)}")
        if path.suffix != ".json":
            return [path]
        return [self.folder / name for name in sorted(set(_read_json(path)["weight_map"].values()))]

    def _index_weights(self, named: str | None) -> dict[str, tuple[Path, str]]:
        files: dict[str, tuple[Path, str]] = {}
        for path in self._weight_files(named):
            try:
                with safetensors.safe_open(path, "numpy") as file:
                    files |= {key.removeprefix(self._family + "."): (path, key) for key in file.keys()}  # noqa: SIM118
            except (safetensors.SafetensorError, OSError) as error:
                raise UsageError(f"{path} cannot be read: {error}") from error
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

    def positions(self, size: Size | None = None) -> Array:
        """What is added to each token of an image of that width and height. The first includes the class token."""
        table = self._read("embeddings.position_embeddings")[0]
        size = size or self.preprocessing.final_size or self.image_size
        columns, rows = (side // self.patch_size for side in self.image_size)
        if len(table) != 1 + rows * columns:
            raise UsageError(f"{self.folder} has {len(table)} positions, unlike its image_size and patch_size")
        if rows != columns and (size != self.image_size or self._family != "vit"):
            raise UsageError(f"{self.folder} has an oblong image_size, so its positions cannot be resampled")
        across, down = _bicubic(columns, size[0] // self.patch_size), _bicubic(rows, size[1] // self.patch_size)
        patches = np.einsum("ya,xb,abc->yxc", down, across, table[1:].reshape(rows, columns, -1), optimize=True)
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
