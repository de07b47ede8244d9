"""The Diffusion Planner (tier4/Diffusion-Planner): its mixers and fusion encoder, and one denoising step of its DiT.

    python -m tilewright examples/networks/diffusion_planner.py [--depth N]

All is in fp32. The last two layers, which give the trajectories, get past the matrix unit's 11 bits by kcat.
"""

from __future__ import annotations

import math

import torch
from chip import Chip, Tensor, exact, open_chip, print_error, print_times
from layers import Linear, Mlp, Norm, Table, attend, random_affine
from planner_encoder import FP32, HEADS, KINDS, MLP, PLACE, TOKENS, WIDTH, CrossAttention, Encoder, Scene
from torch.nn import functional

from tilewright import ops

ENCODER_BLOCKS, DIT_BLOCKS = 6, 3
AGENTS, TRAJECTORY, EMBEDDING_MLP = 321, 81 * 4, 512  # a trajectory is the present pose and 80 more
FREQUENCIES, LONGEST_PERIOD, DIFFUSION_TIME = 128, 10000, 0.5


class AdaptiveNorm:
    """`norm(h) * (1 + scale) + shift`, and a gate. All three are linear in the condition.

    So the norm's own gamma and beta fold into that layer, which then gives the vectors that the ops take.
    """

    def __init__(self, chip: Chip, gated: bool = True) -> None:
        self._parts = 2 + gated
        self._gamma, self._beta = (vector[0].double() for vector in random_affine(chip, WIDTH))
        self._layer = chip.normal(WIDTH + 1, self._parts * WIDTH, deviation=WIDTH**-0.5).double()  # the bias is last
        shift, scale, *gate = self._layer.clone().chunk(self._parts, -1)
        scale[-1] += 1
        folded = torch.hstack([scale * self._gamma, scale * self._beta + shift, *gate]).float()
        self._folded = [Table(chip, part, FP32).tensor for part in folded.split(WIDTH)]

    def vectors(self, chip: Chip, condition: Tensor) -> tuple[Tensor, ...]:
        """On the chip: gamma, beta and the gate."""
        joined = chip("DiT: modulation", ops.linear, condition, *self._folded)
        return chip("DiT: modulation", ops.split_heads, joined, 1, parts=self._parts)

    def __call__(self, h: torch.Tensor, condition: torch.Tensor) -> tuple[torch.Tensor, ...]:
        shift, scale, *gate = (condition @ self._layer[:-1] + self._layer[-1]).chunk(self._parts, -1)
        return functional.layer_norm(h, (WIDTH,), self._gamma, self._beta) * (1 + scale) + shift, *gate


class DitBlock:
    def __init__(self, chip: Chip) -> None:
        self.norm1, self.norm2 = AdaptiveNorm(chip), AdaptiveNorm(chip)
        self.norm3, self.norm4 = Norm(chip, WIDTH, FP32), Norm(chip, WIDTH, FP32)
        self.qkv, self.out = Linear(chip, WIDTH, 3 * WIDTH, FP32), Linear(chip, WIDTH, WIDTH, FP32)
        self.cross = CrossAttention(chip)
        self.mlp1, self.mlp2 = (Mlp(chip, WIDTH, MLP, WIDTH, FP32, tanh=True) for _ in range(2))

    def run(self, chip: Chip, h: Tensor, scene: Tensor, condition: Tensor) -> Tensor:
        *affine1, gate1 = self.norm1.vectors(chip, condition)
        *affine2, gate2 = self.norm2.vectors(chip, condition)
        layer = "DiT: self-attention"
        qkv = chip(layer, ops.linear, chip(layer, ops.layer_norm, h, *affine1), *self.qkv)
        x = chip(layer, ops.self_attention, qkv, HEADS)
        y, h = chip(layer, ops.linear_layer_norm, x, *self.out, h, *affine2, gate=gate1)
        x = self.mlp1.hidden("DiT: MLPs", y)
        y, h = chip("DiT: MLPs", ops.linear_layer_norm, x, *self.mlp1.second, h, *self.norm3, gate=gate2)
        layer = "DiT: cross-attention"
        y, h = chip(layer, ops.linear_layer_norm, self.cross.attended(layer, y, scene), *self.cross.out, h, *self.norm4)
        return self.mlp2.run("DiT: MLPs", y, residual=h)

    def __call__(self, h: torch.Tensor, scene: torch.Tensor, condition: torch.Tensor) -> torch.Tensor:
        y, gate = self.norm1(h, condition)
        h = h + gate * self.out(attend(*self.qkv(y).chunk(3, -1), HEADS))
        y, gate = self.norm2(h, condition)
        h = h + gate * self.mlp1(y)
        h = h + self.cross(self.norm3(h), scene)
        return h + self.mlp2(self.norm4(h))


class Head:
    def __init__(self, chip: Chip) -> None:
        self.norm0, self.norm1, self.norm2 = (
            AdaptiveNorm(chip, gated=False),
            Norm(chip, WIDTH, FP32),
            Norm(chip, MLP, FP32),
        )
        self.first, self.second = Linear(chip, WIDTH, MLP, FP32), Linear(chip, MLP, TRAJECTORY, FP32)
        packed = (ops.pack_kcat(layer.weight.values, layer.bias.values) for layer in (self.first, self.second))
        self.packed = [Table(chip, weight, FP32).tensor for weight in packed]

    def run(self, chip: Chip, h: Tensor, condition: Tensor) -> Tensor:
        layer = "DiT: head"
        x = chip(layer, ops.layer_norm, h, *self.norm0.vectors(chip, condition))
        x = chip(layer, ops.layer_norm, x, *self.norm1, kcat=True)
        x = chip(layer, ops.linear, x, self.packed[0], activation="gelu_tanh")
        return chip(layer, ops.linear, chip(layer, ops.layer_norm, x, *self.norm2, kcat=True), self.packed[1])

    def __call__(self, h: torch.Tensor, condition: torch.Tensor) -> torch.Tensor:
        x = self.first(self.norm1(self.norm0(h, condition)[0]))
        return self.second(self.norm2(functional.gelu(x, approximate="tanh")))


class Dit:
    def __init__(self, chip: Chip, depth: int) -> None:
        self.time = [Linear(chip, 2 * FREQUENCIES, WIDTH, FP32), Linear(chip, WIDTH, WIDTH, FP32)]
        self.embedding = Mlp(chip, TRAJECTORY, EMBEDDING_MLP, WIDTH, FP32)
        ego, neighbour = chip.normal(2, 1, WIDTH, deviation=0.2)
        self.roles = Table(chip, torch.vstack([ego, neighbour.expand(AGENTS - 1, -1)]), FP32)
        self.blocks, self.head = [DitBlock(chip) for _ in range(depth)], Head(chip)

    def run(self, chip: Chip, trajectories: Tensor, scene: Tensor, condition: Tensor) -> Tensor:
        for layer in self.time:
            condition = chip("DiT: time", ops.linear, condition, *layer, activation="silu")
        h = self.embedding.run("DiT: trajectories", trajectories, residual=self.roles.tensor)
        for block in self.blocks:
            h = block.run(chip, h, scene, condition)
        return self.head.run(chip, h, condition)

    def __call__(self, trajectories: torch.Tensor, scene: torch.Tensor, condition: torch.Tensor) -> torch.Tensor:
        for layer in self.time:
            condition = functional.silu(layer(condition))
        h = self.embedding(trajectories) + self.roles.values
        for block in self.blocks:
            h = block(h, scene, condition)
        return self.head(h, condition)


def random_scene(chip: Chip) -> tuple[Scene, Scene]:
    """On the chip, and in float64."""
    points = [chip.normal(kind.entities, kind.points, kind.features) for kind in KINDS.values()]
    attributes = [chip.normal(kind.entities, 1, kind.attributes) for kind in KINDS.values()]
    places = chip.normal(TOKENS, PLACE)
    on_chip, on_host = (
        Scene([place(x) for x in points], [place(x) if x.numel() else None for x in attributes], place(places))
        for place in (lambda x: chip.upload(x, FP32), torch.Tensor.double)
    )
    return on_chip, on_host


def time_features() -> torch.Tensor:
    angles = DIFFUSION_TIME * torch.exp(-math.log(LONGEST_PERIOD) * torch.arange(FREQUENCIES) / FREQUENCIES)
    return torch.cat([angles.cos(), angles.sin()])[None]


def main() -> None:
    with open_chip(__doc__, ENCODER_BLOCKS) as (chip, depth):
        encoder, dit = Encoder(chip, depth), Dit(chip, min(depth, DIT_BLOCKS))
        (scene, exact_scene), noisy, time = random_scene(chip), chip.normal(AGENTS, TRAJECTORY), time_features()
        tokens = encoder.run(chip, scene)
        trajectories = dit.run(chip, chip.upload(noisy, FP32), tokens, chip.upload(time, FP32))

        print_times(chip.launches)
        expected = encoder(exact_scene)
        print_error("scene tokens", exact(tokens), expected)
        print_error("trajectories", exact(trajectories), dit(noisy.double(), expected, time.double()))


if __name__ == "__main__":
    main()
