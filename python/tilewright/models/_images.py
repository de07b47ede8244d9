"""From a photograph to the pixels that a model was trained on."""

from __future__ import annotations

import json
import os
import re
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


Size = tuple[int, int]  # width and height

_VIT: dict[str, Any] = {
    "do_resize": True,
    "size": 224,
    "default_to_square": True,
    "resample": Image.Resampling.BILINEAR,
    "do_center_crop": False,
    "do_rescale": True,
    "rescale_factor": 1 / 255,
    "do_normalize": True,
    "image_mean": 0.5,
    "image_std": 0.5,
    "do_pad": False,
}
_DEIT = _VIT | {"size": 256, "resample": Image.Resampling.BICUBIC, "do_center_crop": True, "crop_size": 224}
_BIT = _DEIT | {
    "size": 224,
    "default_to_square": False,
    "image_mean": [0.48145466, 0.4578275, 0.40821073],
    "image_std": [0.26862954, 0.26130258, 0.27577711],
}
# What each processor of `transformers` takes for a key that its file leaves out.
_DEFAULTS = {"ViT": _VIT, "DeiT": _DEIT, "Bit": _BIT, "CLIP": _BIT}
_NEEDED_BY = {
    "resample": "do_resize",
    "rescale_factor": "do_rescale",
    "image_mean": "do_normalize",
    "image_std": "do_normalize",
}
_SIZES = ("size", "crop_size", "image_size", "patch_size")  # for width_and_height


def check_types(config: Mapping[str, Any], defaults: Mapping[str, Any]) -> None:
    """A switch or a number must be one, as its default is: the text "false" would count as true."""
    for key, usual in defaults.items():
        value = config.get(key, usual)
        if type(usual) is bool:
            fits, wanted = value in (False, True), "true or false"
        elif key in ("image_mean", "image_std"):
            parts = value if isinstance(value, list) and len(value) == 3 else [value]
            fits, wanted = all(type(part) in (int, float) for part in parts), "one number, or three"
        elif type(usual) is float:
            fits, wanted = type(value) in (int, float), "a number"
        else:
            fits, wanted = key in _SIZES or (isinstance(value, int) and value >= 0), "a whole number"
        if not fits:
            raise UsageError(f"{key} is {json.dumps(value):.80}; it must be {wanted}")


def width_and_height(key: str, size: Any) -> Size:
    """Of one number, of [height, width], or of a mapping with those two."""
    sides = [size, size] if isinstance(size, int) else size
    if isinstance(size, Mapping):
        given = {name for name, side in size.items() if side is not None}
        sides = [size["height"], size["width"]] if given == {"height", "width"} else None
    if not isinstance(sides, list) or len(sides) != 2 or not all(type(side) is int and side > 0 for side in sides):
        raise UsageError(
            f"{key} is {json.dumps(size)}, which is not supported; it must give a height and a width in pixels"
        )
    return sides[1], sides[0]


def _with_defaults(config: Mapping[str, Any], usual_processor: str) -> dict[str, Any]:
    processor = config.get("image_processor_type") or config.get("feature_extractor_type") or usual_processor
    kind = re.sub(r"(ImageProcessor|FeatureExtractor)(Fast|Pil)?$", "", processor)
    if kind not in _DEFAULTS:
        known = ", ".join(_DEFAULTS)
        raise UsageError(f"image_processor_type is {processor!r}, which is not supported; it must be that of {known}")
    check_types({key: value for key, value in config.items() if value is not None}, _DEFAULTS[kind])
    # As in `transformers`, null is not the default: it turns a step off.
    settings = {**_DEFAULTS[kind], **config}
    for key, switch in _NEEDED_BY.items():
        if settings[switch] and settings[key] is None:
            raise UsageError(f"{key} is null, and {switch} needs it")
    return settings


def _resizing(settings: Mapping[str, Any]) -> Size | int:
    size = settings["size"]
    if isinstance(size, int) and not settings["default_to_square"]:
        size = {"shortest_edge": size}
    if isinstance(size, Mapping) and {name for name, side in size.items() if side is not None} == {"shortest_edge"}:
        return width_and_height("shortest_edge", size["shortest_edge"])[0]
    return width_and_height("size", size)


@dataclass(frozen=True)
class Preprocessing:
    """The steps of a `preprocessor_config.json`. One number for `resize` is the length of the shortest edge."""

    resize: Size | int | None
    resample: Image.Resampling
    crop: Size | None
    gain: Array
    offset: Array
    pad: Size | None

    @staticmethod
    def of(config: Mapping[str, Any], usual_processor: str) -> Preprocessing:
        settings = _with_defaults(config, usual_processor)
        rescale = settings["rescale_factor"] if settings["do_rescale"] else 1
        mean, deviation = (settings["image_mean"], settings["image_std"]) if settings["do_normalize"] else (0, 1)
        if not (np.isfinite(np.hstack([rescale, mean, deviation])).all() and np.all(deviation)):
            raise UsageError("rescale_factor, image_mean and image_std must be finite, and image_std not 0")
        pads = settings["do_pad"] and settings.get("pad_size")
        return Preprocessing(
            resize=_resizing(settings) if settings["do_resize"] else None,
            resample=Image.Resampling(settings["resample"] or 0),
            crop=width_and_height("crop_size", settings["crop_size"]) if settings["do_center_crop"] else None,
            gain=np.asarray(np.divide(rescale, deviation), np.float32),
            offset=np.asarray(-np.divide(mean, deviation), np.float32),
            pad=width_and_height("pad_size", settings["pad_size"]) if pads else None,
        )

    @property
    def final_size(self) -> Size | None:
        """None if it depends on the photograph."""
        return self.pad or self.crop or (self.resize if isinstance(self.resize, tuple) else None)

    def pixels(self, image: Image.Image) -> Array:
        """[height, width, 3]."""
        image, size = as_rgb(image), self.resize
        if isinstance(size, int):
            size = image.width * size // min(image.size), image.height * size // min(image.size)
        image = image.resize(size, self.resample) if size else image
        width, height = self.crop or image.size
        left, top = (image.width - width) // 2, (image.height - height) // 2
        pixels = np.asarray(image.crop((left, top, left + width, top + height)), np.float32) * self.gain + self.offset
        right, below = np.subtract(self.pad or (width, height), (width, height))
        if min(right, below) < 0:
            raise UsageError(f"the image is {width} x {height} pixels, which is larger than pad_size")
        return np.pad(pixels, ((0, below), (0, right), (0, 0)))
