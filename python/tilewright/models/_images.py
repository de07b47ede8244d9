"""From a photograph to the pixels that a model was trained on."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from tilewright.errors import UsageError

Array = NDArray[np.float32]


def read_image(path: str | os.PathLike[str]) -> Image.Image:
    """Upright, and in RGB."""
    try:
        with Image.open(path) as image:
            return as_rgb(image)
    except (OSError, Image.DecompressionBombError) as error:
        raise UsageError(f"{path} cannot be read as an image: {error}") from error


def as_rgb(image: Image.Image) -> Image.Image:
    upright = ImageOps.exif_transpose(image)
    if upright.mode in ("I", "F"):
        raise UsageError("the image has 32-bit pixels, whose range is not known; save it as a PNG")
    if upright.mode.startswith("I;16"):  # convert() would clip it to white
        upright = Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
    return upright.convert("RGB")


def _width_and_height(size: int | Mapping[str, int]) -> tuple[int, int]:
    return (size, size) if isinstance(size, int) else (size["width"], size["height"])


@dataclass(frozen=True)
class Preprocessing:
    """The steps of a `preprocessor_config.json`."""

    size: tuple[int, int]
    shortest_edge: int | None
    crop: tuple[int, int] | None
    resample: Image.Resampling
    gain: Array
    offset: Array

    @staticmethod
    def of(config: Mapping[str, Any]) -> Preprocessing:
        size = config["size"]
        crop = _width_and_height(config["crop_size"]) if config.get("do_center_crop") else None
        edge = size.get("shortest_edge") if isinstance(size, Mapping) and crop else None
        rescale = config.get("rescale_factor", 1 / 255) if config.get("do_rescale", True) else 1
        mean, deviation = (config["image_mean"], config["image_std"]) if config.get("do_normalize", True) else (0, 1)
        if not (np.isfinite(np.hstack([rescale, mean, deviation])).all() and np.all(deviation)):
            raise UsageError("rescale_factor, image_mean and image_std must be finite, and image_std not 0")
        return Preprocessing(
            size=(edge, edge) if edge else _width_and_height(size),
            shortest_edge=edge,
            crop=crop,
            resample=Image.Resampling(config.get("resample", Image.Resampling.BILINEAR)),
            gain=np.asarray(np.divide(rescale, deviation), np.float32),
            offset=np.asarray(-np.divide(mean, deviation), np.float32),
        )

    @property
    def final_size(self) -> tuple[int, int]:
        return self.crop or self.size

    def pixels(self, image: Image.Image) -> Array:
        """[height, width, 3]."""
        image = as_rgb(image)
        size = self.size
        if self.shortest_edge:
            shortest = min(image.size)
            size = image.width * self.shortest_edge // shortest, image.height * self.shortest_edge // shortest
        image = image.resize(size, self.resample)
        width, height = self.final_size
        left, top = (image.width - width) // 2, (image.height - height) // 2
        return np.asarray(image.crop((left, top, left + width, top + height)), np.float32) * self.gain + self.offset
