"""Classify a photograph with a vision transformer that runs on the modelled chip."""

from __future__ import annotations

import argparse
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from tilewright._files import check_targets
from tilewright.cli._settings import add_settings, open_device
from tilewright.errors import UsageError

if TYPE_CHECKING:
    from rich.progress import Progress
    from rich.table import Table

    from tilewright.models import Launch, Prediction

_FORMATS = {"bf16": "bfloat16", "bfp8_b": "bfloat8_b", "bfp4_b": "bfloat4_b"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photo", type=Path, help="an image in any format that Pillow reads")
    parser.add_argument(
        "--model",
        default="google/vit-base-patch16-224",
        help="a ViT or a DINOv2: a name on Hugging Face, or a folder (default: %(default)s)",
    )
    parser.add_argument(
        "--weights", choices=[*_FORMATS, *_FORMATS.values()], default="bf16", help="their format (default: bf16)"
    )
    parser.add_argument(
        "--image-size",
        type=int,
        nargs=2,
        metavar=("HEIGHT", "WIDTH"),
        help="resize the whole photograph to this (default: as the model was trained)",
    )
    parser.add_argument("--features", type=Path, metavar="FILE.npy", help="save every token's features")
    add_settings(parser)


def _task(bars: Progress, name: str) -> Callable[[int, int], None]:
    task = bars.add_task(name, total=None)
    return lambda done, total: bars.update(task, completed=done, total=total)


def _time_table(prediction: Prediction) -> Table:
    from rich.table import Column, Table

    groups: dict[tuple[str, str], list[Launch]] = defaultdict(list)
    for launch in prediction.launches:
        groups[launch.op, launch.layer].append(launch)
    figures = [Column(name, justify="right") for name in ("launches", "us each", "us in all", "share")]
    table = Table("op", "layer", *figures, box=None)
    for names, launches in groups.items():
        time, count = sum(launch.microseconds for launch in launches), len(launches)
        table.add_row(*names, str(count), f"{time / count:.1f}", f"{time:.1f}", f"{time / prediction.microseconds:.1%}")
    return table


def run(args: argparse.Namespace) -> int:
    from rich.console import Console
    from rich.progress import Progress

    from tilewright.cli import _arrays

    try:
        from tilewright import models
    except ModuleNotFoundError as error:
        raise UsageError(f"classify needs {error.name}: pip install 'tilewright[models]'") from error

    image = models.read_image(args.photo)
    check_targets([args.features] if args.features else [])
    checkpoint = models.Checkpoint(args.model)
    with open_device(args) as device, Progress(console=Console(stderr=True)) as bars:
        weights = _FORMATS.get(args.weights, args.weights)
        try:
            model = models.VisionTransformer(
                checkpoint, device, weights, _task(bars, "weights"), image_size=args.image_size
            )
            prediction = model(image, _task(bars, "launches"))
        except ValueError as refusal:
            raise UsageError(f"{args.model} cannot run: {refusal}") from refusal
    if args.features:
        _arrays.save({args.features: prediction.features})

    for label, score in prediction.top(5):
        print(f"{score:{'6.4g' if prediction.problem_type == 'regression' else '6.1%'}}  {label}")
    if prediction.logits is None:
        print(f"{args.model} has no classifier; --features saves its {list(prediction.features.shape)} features")
    count = len(prediction.launches)
    print(f"\npredicted time on the card: {prediction.microseconds:,.0f} us in {count} launches\n")
    Console().print(_time_table(prediction))
    return 0
