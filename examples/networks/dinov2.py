"""facebook/dinov2-large, which has the architecture of MoGe-2's backbone, at MoGe-2's 32 x 57 patches.

    python -m tilewright examples/networks/dinov2.py photo.jpg [--model NAME_OR_FOLDER]

The weights are the trained ones, in bf16, and the reference is `transformers` in fp32. It runs on the stand-in.
"""

from __future__ import annotations

import argparse

import torch
import transformers
from chip import LAUNCH_GAP_MICROSECONDS, Launch, print_error, print_times

import tilewright
from tilewright import models

ROWS, COLUMNS = 32, 57


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("photo", help="an image in any format that Pillow reads")
    parser.add_argument("--model", default="facebook/dinov2-large", help="a DINOv2 (default: %(default)s)")
    args = parser.parse_args()
    image, checkpoint = models.read_image(args.photo), models.Checkpoint(args.model)
    height, width = ROWS * checkpoint.patch_size, COLUMNS * checkpoint.patch_size

    device = tilewright.open_device()
    prediction = models.VisionTransformer(checkpoint, device, image_size=(height, width))(image)
    tilewright.ttnn.close_device(device)
    print_times(
        Launch(launch.layer, launch.op, launch.microseconds + LAUNCH_GAP_MICROSECONDS, len(launch.findings))
        for launch in prediction.launches
    )

    processor = transformers.BitImageProcessorPil.from_pretrained(checkpoint.folder)
    pixels = processor(image, size={"height": height, "width": width}, do_center_crop=False, return_tensors="pt")
    with torch.no_grad():
        expected = transformers.Dinov2Model.from_pretrained(checkpoint.folder, dtype=torch.float32)(**pixels)
    print_error("features", prediction.features, expected.last_hidden_state, "transformers")
    print_error("class token", prediction.features[0], expected.pooler_output, "transformers")


if __name__ == "__main__":
    main()
