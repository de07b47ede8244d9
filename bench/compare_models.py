"""Prints the figures of docs/models.md: each model and weight format against `transformers` in fp32.

    python bench/compare_models.py

`transformers` runs last, so that the peak memory is Tilewright's own.
"""

from __future__ import annotations

import resource
import time
from typing import Any

import numpy as np
import skimage.data
from PIL import Image

import tilewright
from tilewright import models, ttnn

NAMES = "google/vit-base-patch16-224", "facebook/dinov2-small"
PHOTOGRAPHS = [Image.fromarray(getattr(skimage.data, name)()) for name in ("chelsea", "coffee", "rocket", "astronaut")]


def predict(name: str, weights: str) -> tuple[list[models.Prediction], float, float]:
    """Also the least seconds for an image, by the clock and of CPU."""
    device = tilewright.open_device(checks="off")
    model = models.load(name, device, weights)
    predictions, times = [], []
    for image in PHOTOGRAPHS:
        clock, cpu = time.perf_counter(), time.process_time()
        predictions.append(model(image))
        times.append((time.perf_counter() - clock, time.process_time() - cpu))
    ttnn.close_device(device)
    least = np.min(times, axis=0)
    return predictions, least[0], least[1]


def references(name: str) -> Any:
    import torch
    import transformers

    is_vit = name == NAMES[0]
    processor = (transformers.ViTImageProcessorPil if is_vit else transformers.BitImageProcessorPil).from_pretrained(
        name
    )
    model = (transformers.ViTForImageClassification if is_vit else transformers.Dinov2Model).from_pretrained(name)
    with torch.no_grad():
        return model(**processor(PHOTOGRAPHS, return_tensors="pt"))[0].numpy()


def main() -> None:
    runs = {(name, weights): predict(name, weights) for name in NAMES for weights in models.WEIGHT_FORMATS}
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB\n")
    exact = {name: references(name) for name in NAMES}
    print("| Model | Weights | Least correlation | Same top label | Predicted us | Seconds | CPU seconds |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for (name, weights), (predictions, seconds, cpu_seconds) in runs.items():
        pairs = [
            (p.features if p.logits is None else p.logits, e) for p, e in zip(predictions, exact[name], strict=True)
        ]
        correlation = min(np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] for ours, theirs in pairs)
        same = sum(ours.argmax() == theirs.argmax() for ours, theirs in pairs)
        labels = "" if predictions[0].logits is None else f"{same} of {len(pairs)}"
        times = f"{predictions[0].microseconds:,.0f} | {seconds:.1f} | {cpu_seconds:.1f}"
        print(f"| {name} | {weights} | {correlation:.5f} | {labels} | {times} |")


if __name__ == "__main__":
    main()
