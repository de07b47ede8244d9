"""HaMeR (geopavlakos/hamer): a ViT-H over a 256 x 192 crop, and the decoder that gives a hand's MANO parameters.

    python -m tilewright examples/networks/hamer.py [--depth N]

The matrices are in bfp4_b and multiplied at LoFi, and hold the gamma and beta of the norms before them. The
residual stream and its norms are in bf16; inside attention and the MLPs, activations are in bfp8_b.
"""

from __future__ import annotations

from typing import Any

import torch
import ttnn
from chip import Chip, Tensor, exact, open_chip, print_error, print_times
from layers import Linear, Mlp, Norm, Table, attend, patches
from torch.nn import functional

from tilewright import ops

IMAGE, PATCH, IMAGE_PADDING, TOKENS = (3, 256, 192), 16, 2, 192
BLOCKS, WIDTH, HEADS, HEAD_SIZE, PADDED_HEAD, MLP, EPS = 32, 1280, 16, 80, 96, 5120, 1e-6
DECODER_BLOCKS, DECODER_WIDTH, DECODER_HEADS, DECODER_INNER = 6, 1024, 8, 8 * 64
BLOCKS_PER_CONTEXT = 3  # whose keys and values come from one launch
PARAMETERS = 16 * 6 + 10 + 3  # the joints' rotations, the shape and the camera
BF16, BFP8, BFP4 = ttnn.bfloat16, ttnn.bfloat8_b, ttnn.bfloat4_b
LOFI = {"fidelity": ttnn.MathFidelity.LoFi}
HIFI2 = {"fidelity": ttnn.MathFidelity.HiFi2}  # for attention, where LoFi would keep 5 bits of k and v
ROOM_KIB = 56, 112, 68, 126  # of a core's L1 for each matrix of a block


def plain_norm(h: torch.Tensor, eps: float = 1e-5) -> torch.Tensor:
    return functional.layer_norm(h, h.shape[-1:], eps=eps)


class Block:
    """Its launches take the stream with its norm, and give the same.

    Each matrix is fetched while the one before it is multiplied. All blocks share the first one's rooms.
    """

    def __init__(self, chip: Chip, first: Block | None) -> None:
        real = torch.arange(HEADS * PADDED_HEAD) % PADDED_HEAD < HEAD_SIZE
        self.qkv, self.out = Linear(chip, WIDTH, real.repeat(3), BFP4, after_norm=True), Linear(chip, real, WIDTH, BFP4)
        self.mlp = Mlp(chip, WIDTH, MLP, WIDTH, BFP4, after_norm=True)
        self._layers = self.qkv, self.out, self.mlp.first, self.mlp.second
        weights = [layer.weight.tensor for layer in self._layers]
        if first:
            self.rooms = [room.for_weight(weight) for room, weight in zip(first.rooms, weights, strict=True)]
        else:
            self.rooms = [
                ops.Prefetch(weight, size * 1024, **LOFI) for weight, size in zip(weights, ROOM_KIB, strict=True)
            ]

    def run(self, chip: Chip, y: Tensor, h: Tensor, **following: Any) -> tuple[Tensor, Tensor]:
        """`following` is the next block's first room, or the last norm's gamma and beta."""
        qkv, out, widen, narrow = (
            (room, layer.bias.tensor) for room, layer in zip(self.rooms, self._layers, strict=True)
        )
        x = chip("block: q, k, v", ops.linear, y, *qkv, dtype=BFP8, prefetch=out[0], **LOFI)
        x = chip("block: attention", ops.self_attention, x, HEADS, scale=HEAD_SIZE**-0.5, **HIFI2)
        y, h = chip("block: attention out", ops.linear_layer_norm, x, *out, h, eps=EPS, prefetch=widen[0], **LOFI)
        x = chip("block: MLP in", ops.linear, y, *widen, activation="gelu", dtype=BFP8, prefetch=narrow[0], **LOFI)
        return chip("block: MLP out", ops.linear_layer_norm, x, *narrow, h, eps=EPS, **following, **LOFI)

    def __call__(self, h: torch.Tensor) -> torch.Tensor:
        h = h + self.out(attend(*self.qkv(plain_norm(h, EPS)).chunk(3, -1), HEADS, HEAD_SIZE**-0.5))
        return h + self.mlp(plain_norm(h, EPS))


class Backbone:
    def __init__(self, chip: Chip, depth: int) -> None:
        self.embedding = Linear(chip, 3 * PATCH**2, WIDTH, BFP4)
        self.positions = Table(chip, chip.normal(TOKENS, WIDTH, deviation=0.2), BF16)
        first = Block(chip, None)
        self.blocks = [first] + [Block(chip, first) for _ in range(depth - 1)]
        self.norm = Norm(chip, WIDTH, BF16, EPS)

    def run(self, chip: Chip, x: Tensor) -> Tensor:
        first, *following = [{"prefetch": block.rooms[0]} for block in self.blocks]
        following.append({"gamma": self.norm.gamma.tensor, "beta": self.norm.beta.tensor})
        y, h = chip(
            "patches", ops.linear_layer_norm, x, *self.embedding, self.positions.tensor, eps=EPS, **first, **LOFI
        )
        for block, options in zip(self.blocks, following, strict=True):
            y, h = block.run(chip, y, h, **options)
        return y

    def __call__(self, x: torch.Tensor) -> torch.Tensor:
        h = self.embedding(x) + self.positions.values
        for block in self.blocks:
            h = block(h)
        return self.norm(h)


class DecoderBlock:
    def __init__(self, chip: Chip) -> None:
        width, inner = DECODER_WIDTH, DECODER_INNER
        self.q, self.k, self.v, self.cross_q = (
            Linear(chip, width, inner, BFP4, biased=False, after_norm=True) for _ in range(4)
        )
        self.out, self.cross_out = (Linear(chip, inner, width, BFP4) for _ in range(2))
        self.mlp = Mlp(chip, width, width, width, BFP4, after_norm=True)

    def run(self, chip: Chip, y: Tensor, h: Tensor, k: Tensor, v: Tensor) -> tuple[Tensor, Tensor]:
        layer = "decoder: self-attention"
        x = chip(layer, ops.linear, y, *self.v, dtype=BFP8, **LOFI)  # over one token, any softmax is 1
        y, h = chip(layer, ops.linear_layer_norm, x, *self.out, h, **LOFI)
        layer = "decoder: cross-attention"
        x = chip(layer, ops.linear, y, *self.cross_q, dtype=BFP8, **LOFI)
        q = chip(layer, ops.split_heads, x, DECODER_HEADS, parts=1)
        x = chip(layer, ops.merge_heads, chip(layer, ops.attention, q, k, v, **HIFI2))
        y, h = chip(layer, ops.linear_layer_norm, x, *self.cross_out, h, **LOFI)
        layer = "decoder: MLP"
        x = self.mlp.hidden(layer, y, dtype=BFP8, **LOFI)
        return chip(layer, ops.linear_layer_norm, x, *self.mlp.second, h, **LOFI)

    def __call__(self, h: torch.Tensor, k: torch.Tensor, v: torch.Tensor) -> torch.Tensor:
        y = plain_norm(h)
        h = h + self.out(attend(self.q(y), self.k(y), self.v(y), DECODER_HEADS))
        h = h + self.cross_out(attend(self.cross_q(plain_norm(h)), k, v, DECODER_HEADS))
        return h + self.mlp(plain_norm(h))


class Decoder:
    """Its one token embeds a zero, and so is a learned vector. Its result is a step from the mean hand."""

    def __init__(self, chip: Chip, depth: int) -> None:
        self.token = Table(chip, chip.normal(1, DECODER_WIDTH), BF16)
        self.blocks = [DecoderBlock(chip) for _ in range(depth)]
        self._parts = [2 * min(BLOCKS_PER_CONTEXT, depth - first) for first in range(0, depth, BLOCKS_PER_CONTEXT)]
        self.contexts = [Linear(chip, WIDTH, parts * DECODER_INNER, BFP4, biased=False) for parts in self._parts]
        self.head = Linear(chip, DECODER_WIDTH, PARAMETERS, BFP4)
        self.mean_hand = Table(chip, chip.normal(1, PARAMETERS, deviation=0.1), BF16)

    def run(self, chip: Chip, features: Tensor) -> Tensor:
        h = self.token.tensor
        y = chip("decoder: token", ops.layer_norm, h, memory_config=ttnn.L1_MEMORY_CONFIG)
        kv: list[Tensor] = []
        for context, parts in zip(self.contexts, self._parts, strict=True):
            x = chip("decoder: keys and values", ops.linear, features, *context, dtype=BFP8, **LOFI)
            kv += chip("decoder: keys and values", ops.split_heads, x, DECODER_HEADS, parts=parts)
        for block, k, v in zip(self.blocks, kv[::2], kv[1::2], strict=True):
            y, h = block.run(chip, y, h, k, v)
        return chip("decoder: head", ops.linear, h, *self.head, residual=self.mean_hand.tensor, **LOFI)

    def __call__(self, features: torch.Tensor) -> torch.Tensor:
        h = self.token.values
        kv = torch.hstack([context(features) for context in self.contexts]).split(DECODER_INNER, -1)
        for block, k, v in zip(self.blocks, kv[::2], kv[1::2], strict=True):
            h = block(h, k, v)
        return self.head(h) + self.mean_hand.values


def main() -> None:
    with open_chip(__doc__, BLOCKS) as (chip, depth):
        backbone, decoder = Backbone(chip, depth), Decoder(chip, min(depth, DECODER_BLOCKS))
        x = chip.upload(patches(functional.pad(chip.normal(*IMAGE), [IMAGE_PADDING] * 4), PATCH), BF16)
        features = backbone.run(chip, x)
        parameters = decoder.run(chip, features)

        print_times(chip.launches)
        print(f"a block: {chip.microseconds('block') / depth:.1f} us")
        expected = backbone(exact(x))
        print_error("features", exact(features), expected)
        print_error("MANO parameters", exact(parameters), decoder(expected))


if __name__ == "__main__":
    main()
