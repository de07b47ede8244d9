"""The encoder of MoGe-2 (microsoft/MoGe): a DINOv2 ViT-L/14 over 32 x 57 patches, four of whose blocks give features.

    python -m tilewright examples/networks/moge2.py [--depth N]

All is in bf16, multiplied at HiFi2. dinov2.py runs the same backbone with trained weights.
"""

from __future__ import annotations

import torch
import ttnn
from chip import Chip, Tensor, exact, open_chip, print_error, print_times
from layers import Linear, Mlp, Norm, Table, attend, patches
from torch.nn import functional

from tilewright import ops

ROWS, COLUMNS, PATCH = 32, 57, 14
BLOCKS, WIDTH, HEADS, MLP, EPS = 24, 1024, 16, 4096, 1e-6
TAPS = 4  # evenly spaced, and the last after the last block
BF16 = ttnn.bfloat16
HIFI2 = {"fidelity": ttnn.MathFidelity.HiFi2}


class Block:
    """Its launches take the stream with its first norm, and give it with the norm that follows the block."""

    def __init__(self, chip: Chip) -> None:
        self.norm1, self.norm2 = Norm(chip, WIDTH, BF16, EPS), Norm(chip, WIDTH, BF16, EPS)
        self.qkv, self.out = Linear(chip, WIDTH, 3 * WIDTH, BF16), Linear(chip, WIDTH, WIDTH, BF16)
        self.mlp = Mlp(chip, WIDTH, MLP, WIDTH, BF16)
        self.scale1, self.scale2 = (Table(chip, chip.normal(1, WIDTH, deviation=0.5), BF16) for _ in range(2))

    def run(self, chip: Chip, y: Tensor, h: Tensor, following: Norm) -> tuple[Tensor, Tensor]:
        x = chip("q, k, v", ops.linear, y, *self.qkv, **HIFI2)
        x = chip("attention", ops.self_attention, x, HEADS, **HIFI2)
        options = {"eps": EPS, **HIFI2}
        y, h = chip(
            "attention out", ops.linear_layer_norm, x, *self.out, h, *self.norm2, gate=self.scale1.tensor, **options
        )
        x = self.mlp.hidden("MLP in", y, **HIFI2)
        return chip(
            "MLP out", ops.linear_layer_norm, x, *self.mlp.second, h, *following, gate=self.scale2.tensor, **options
        )

    def __call__(self, h: torch.Tensor) -> torch.Tensor:
        h = h + self.scale1.values * self.out(attend(*self.qkv(self.norm1(h)).chunk(3, -1), HEADS))
        return h + self.scale2.values * self.mlp(self.norm2(h))


class Encoder:
    """Gives the sum of the taps' projections, whose first row is unused, and the last tap, for its class token."""

    def __init__(self, chip: Chip, depth: int) -> None:
        self.embedding = Linear(chip, 3 * PATCH**2, WIDTH, BF16)
        # The class token goes through the embedding as a patch of zeros, so this table's first row holds it too.
        self.positions = Table(chip, chip.normal(1 + ROWS * COLUMNS, WIDTH, deviation=0.2), BF16)
        self.blocks = [Block(chip) for _ in range(depth)]
        self.norm = Norm(chip, WIDTH, BF16, EPS)
        taps = sorted({(depth * tap - 1) // TAPS for tap in range(1, TAPS + 1)})
        self.projections = {block: Linear(chip, WIDTH, WIDTH, BF16) for block in taps}

    def run(self, chip: Chip, x: Tensor) -> tuple[Tensor, Tensor]:
        first, *following = [block.norm1 for block in self.blocks] + [self.norm]
        y, h = chip(
            "patches", ops.linear_layer_norm, x, *self.embedding, self.positions.tensor, *first, eps=EPS, **HIFI2
        )
        total = None
        for index, (block, norm) in enumerate(zip(self.blocks, following, strict=True)):
            y, h = block.run(chip, y, h, norm)
            if index in self.projections:
                tap = y if norm is self.norm else chip("taps", ops.layer_norm, h, *self.norm, eps=EPS)
                total = chip("taps", ops.linear, tap, *self.projections[index], residual=total, out=total, **HIFI2)
        return total, y

    def __call__(self, x: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        h, total = self.embedding(x) + self.positions.values, torch.zeros(())
        for index, block in enumerate(self.blocks):
            h = block(h)
            if index in self.projections:
                total = total + self.projections[index](self.norm(h))
        return total, self.norm(h)


def main() -> None:
    with open_chip(__doc__, BLOCKS) as (chip, depth):
        encoder = Encoder(chip, depth)
        image = chip.normal(3, ROWS * PATCH, COLUMNS * PATCH)
        x = chip.upload(functional.pad(patches(image, PATCH), [0, 0, 1, 0]), BF16)
        features, last = map(exact, encoder.run(chip, x))

        print_times(chip.launches)
        expected_features, expected_last = encoder(exact(x))
        print_error("features", features[1:], expected_features[1:])
        print_error("class token", last[0], expected_last[0])


if __name__ == "__main__":
    main()
