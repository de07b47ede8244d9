"""The Diffusion Planner's encoder: each entity of a scene becomes a token, and the fusion encoder relates them."""

from __future__ import annotations

from typing import NamedTuple

import torch
import ttnn
from chip import Chip, Tensor
from layers import Linear, Mlp, Norm, attend

from tilewright import ops

WIDTH, HEADS, MLP = 256, 8, 1024
MIXER_TOKENS, MIXER_CHANNELS, PLACE = 64, 128, 14  # a place is a pose and the kind of its entity
FP32 = ttnn.float32


class Kind(NamedTuple):
    entities: int
    points: int  # an entity with one needs no mixer
    features: int  # of a point
    attributes: int = 0  # of an entity


KINDS = {
    "ego": Kind(1, 31, 4),
    "neighbours": Kind(320, 31, 9, 3),
    "static objects": Kind(5, 1, 10),
    "lanes": Kind(140, 20, 8, 26),
    "route": Kind(25, 20, 8, 26),
    "polygons": Kind(10, 40, 3),
    "line strings": Kind(60, 20, 4),
    "goal": Kind(1, 1, 4),
    "ego shape": Kind(1, 1, 3),
    "turn indicator": Kind(1, 1, 30),
}
TOKENS = sum(kind.entities for kind in KINDS.values())


class Scene(NamedTuple):
    """On the chip or on the host. Every entity is present, so nothing is masked."""

    points: list[Tensor]  # for each kind
    attributes: list[Tensor | None]
    places: Tensor


class MixerBlock:
    """Its launches take the stream with its first norm, and overwrite both, as they fill much of L1."""

    def __init__(self, chip: Chip) -> None:
        self.norm1, self.norm2 = Norm(chip, MIXER_CHANNELS, FP32), Norm(chip, MIXER_CHANNELS, FP32)
        self.tokens = Mlp(chip, MIXER_TOKENS, MIXER_TOKENS, MIXER_TOKENS, FP32)
        self.channels = Mlp(chip, MIXER_CHANNELS, MIXER_CHANNELS, MIXER_CHANNELS, FP32)

    def run(self, chip: Chip, y: Tensor, h: Tensor, following: Norm | None) -> tuple[Tensor, Tensor]:
        layer = "mixer: tokens"
        x = self.tokens.run(layer, chip(layer, ops.transpose, y))
        y, h = chip(
            layer, ops.layer_norm, h, *self.norm2, residual=x, residual_transposed=True, return_sum=True, out=(y, h)
        )
        layer = "mixer: channels"
        if following is None:
            return None, self.channels.run(layer, y, residual=h)
        return chip(
            layer,
            ops.linear_layer_norm,
            self.channels.hidden(layer, y),
            *self.channels.second,
            h,
            *following,
            out=(y, h),
        )

    def __call__(self, h: torch.Tensor) -> torch.Tensor:
        h = h + self.tokens(self.norm1(h).mT).mT
        return h + self.channels(self.norm2(h))


class Mixer:
    """[entities, points, channels] to [entities, 1, channels]."""

    def __init__(self, chip: Chip, points: int, depth: int) -> None:
        self.points = Mlp(chip, points, MIXER_TOKENS, MIXER_TOKENS, FP32)
        self.blocks = [MixerBlock(chip) for _ in range(depth)]

    def run(self, chip: Chip, x: Tensor) -> Tensor:
        layer = "mixer: points"
        h = chip(layer, ops.transpose, self.points.run(layer, chip(layer, ops.transpose, x)))
        first, *following = [block.norm1 for block in self.blocks]
        y = chip(layer, ops.layer_norm, h, *first)
        for block, norm in zip(self.blocks, [*following, None], strict=True):
            y, h = block.run(chip, y, h, norm)
        return chip("mixer: pool", ops.mean, h, -2)

    def __call__(self, x: torch.Tensor) -> torch.Tensor:
        h = self.points(x.mT).mT
        for block in self.blocks:
            h = block(h)
        return h.mean(-2, keepdim=True)


class EntityEncoder:
    """[entities, points, features] to [entities, 1, width]."""

    def __init__(self, chip: Chip, kind: Kind, depth: int) -> None:
        self.features = Mlp(chip, kind.features, MIXER_CHANNELS, MIXER_CHANNELS, FP32)
        self.mixer = Mixer(chip, kind.points, depth) if kind.points > 1 else None
        self.attributes = Linear(chip, kind.attributes, MIXER_CHANNELS, FP32) if kind.attributes else None
        self.norm, self.token = Norm(chip, MIXER_CHANNELS, FP32), Mlp(chip, MIXER_CHANNELS, WIDTH, WIDTH, FP32)

    def run(self, chip: Chip, points: Tensor, attributes: Tensor | None) -> Tensor:
        x, layer = self.features.run("entities: features", points), "entities: token"
        if self.mixer:
            x = self.mixer.run(chip, x)
        if self.attributes:
            y, _ = chip(layer, ops.linear_layer_norm, attributes, *self.attributes, x, *self.norm)
        else:
            y = chip(layer, ops.layer_norm, x, *self.norm)
        return self.token.run(layer, y)

    def __call__(self, points: torch.Tensor, attributes: torch.Tensor | None) -> torch.Tensor:
        x = self.features(points)
        if self.mixer:
            x = self.mixer(x)
        if self.attributes:
            x = x + self.attributes(attributes)
        return self.token(self.norm(x))


class CrossAttention:
    def __init__(self, chip: Chip) -> None:
        self.q, self.kv, self.out = (Linear(chip, WIDTH, parts * WIDTH, FP32) for parts in (1, 2, 1))
        self._chip = chip

    def attended(self, layer: str, x: Tensor, context: Tensor) -> Tensor:
        """On the chip, as far as `out`."""
        chip = self._chip
        q = chip(layer, ops.split_heads, chip(layer, ops.linear, x, *self.q), HEADS, parts=1)
        k, v = chip(layer, ops.split_heads, chip(layer, ops.linear, context, *self.kv), HEADS, parts=2)
        return chip(layer, ops.merge_heads, chip(layer, ops.attention, q, k, v))

    def __call__(self, x: torch.Tensor, context: torch.Tensor) -> torch.Tensor:
        return self.out(attend(self.q(x), *self.kv(context).chunk(2, -1), HEADS))


class FusionBlock:
    """Only the queries are normalised, so its attention is a cross-attention to the stream itself."""

    def __init__(self, chip: Chip) -> None:
        self.norm1, self.norm2 = Norm(chip, WIDTH, FP32), Norm(chip, WIDTH, FP32)
        self.attention = CrossAttention(chip)
        self.mlp = Mlp(chip, WIDTH, MLP, WIDTH, FP32)

    def run(self, chip: Chip, y: Tensor, h: Tensor, following: Norm) -> tuple[Tensor, Tensor]:
        layer = "fusion: attention"
        y, h = chip(
            layer, ops.linear_layer_norm, self.attention.attended(layer, y, h), *self.attention.out, h, *self.norm2
        )
        layer = "fusion: MLP"
        return chip(layer, ops.linear_layer_norm, self.mlp.hidden(layer, y), *self.mlp.second, h, *following)

    def __call__(self, h: torch.Tensor) -> torch.Tensor:
        h = h + self.attention(self.norm1(h), h)
        return h + self.mlp(self.norm2(h))


class Encoder:
    def __init__(self, chip: Chip, depth: int) -> None:
        self.entities = [EntityEncoder(chip, kind, depth) for kind in KINDS.values()]
        self.places = Linear(chip, PLACE, WIDTH, FP32)
        self.blocks = [FusionBlock(chip) for _ in range(depth)]
        self.norm = Norm(chip, WIDTH, FP32)

    def run(self, chip: Chip, scene: Scene) -> Tensor:
        layer, inputs = "fusion: tokens", zip(self.entities, scene.points, scene.attributes, strict=True)
        h = chip(layer, ops.concat_rows, [encoder.run(chip, *tensors) for encoder, *tensors in inputs])
        first, *following = [block.norm1 for block in self.blocks] + [self.norm]
        y, h = chip(layer, ops.linear_layer_norm, scene.places, *self.places, h, *first)
        for block, norm in zip(self.blocks, following, strict=True):
            y, h = block.run(chip, y, h, norm)
        return y

    def __call__(self, scene: Scene) -> torch.Tensor:
        inputs = zip(self.entities, scene.points, scene.attributes, strict=True)
        h = torch.cat([encoder(*tensors) for encoder, *tensors in inputs])[:, 0] + self.places(scene.places)
        for block in self.blocks:
            h = block(h)
        return self.norm(h)
