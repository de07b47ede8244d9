"""What the networks share: the command line, a device that keeps the time of each launch, and the report."""

from __future__ import annotations

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import torch
import ttnn

import tilewright

Tensor = Any
LAUNCH_GAP_MICROSECONDS = 0.53  # between the programs of a trace on a p150


class Launch(NamedTuple):
    layer: str
    op: str
    microseconds: float  # with the gap
    findings: int


class Chip:
    """Activations are in L1, and weights in DRAM."""

    def __init__(self, device: Any, seed: int) -> None:
        self.device, self._generator = device, torch.Generator().manual_seed(seed)
        self.launches: list[Launch] = []

    def normal(self, *shape: int, mean: float = 0.0, deviation: float = 1.0) -> torch.Tensor:
        return torch.empty(shape).normal_(mean, deviation, generator=self._generator)

    def upload(self, values: torch.Tensor, dtype: Any) -> Tensor:
        return ttnn.to_device(tiled(values, dtype), self.device, memory_config=ttnn.L1_MEMORY_CONFIG)

    def __call__(self, layer: str, op: Callable[..., Any], *args: Any, **options: Any) -> Any:
        """Runs an op, and counts its launches towards `layer`."""
        before = len(tilewright.runs(self.device))
        result = op(*args, **options)
        for step in tilewright.runs(self.device)[before:]:
            self.launches.append(
                Launch(layer, op.__name__, step.microseconds + LAUNCH_GAP_MICROSECONDS, len(step.findings))
            )
        return result

    def microseconds(self, prefix: str) -> float:
        return sum(launch.microseconds for launch in self.launches if launch.layer.startswith(prefix))


def tiled(values: torch.Tensor, dtype: Any) -> Tensor:
    return ttnn.from_torch(values, dtype=dtype, layout=ttnn.TILE_LAYOUT)


def exact(tensor: Tensor) -> torch.Tensor:
    return ttnn.to_torch(tensor).double()


@contextmanager
def open_chip(description: str | None, blocks: int) -> Iterator[tuple[Chip, int]]:
    """Also gives the depth that the command line asks for."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "--depth",
        type=int,
        choices=range(1, blocks + 1),
        default=blocks,
        metavar=f"1..{blocks}",
        help="the most blocks in each stack (default: all)",
    )
    parser.add_argument("--seed", type=int, default=0, help="of the weights and the input (default: 0)")
    args = parser.parse_args()
    print(f"The weights and the input are random, from seed {args.seed}. They are not the trained network's.\n")
    device = ttnn.open_device(device_id=0)
    try:
        yield Chip(device, args.seed), args.depth
    finally:
        ttnn.close_device(device)


def print_times(launches: Iterable[Launch]) -> None:
    groups: dict[tuple[str, str], list[Launch]] = defaultdict(list)
    for launch in launches:
        groups[launch.layer, launch.op].append(launch)
    print(f"{'layer':28}{'op':20}{'launches':>8}{'us each':>10}{'us in all':>11}")
    for (layer, op), group in groups.items():
        time = sum(launch.microseconds for launch in group)
        print(f"{layer:28}{op:20}{len(group):8}{time / len(group):10.1f}{time:11.1f}")
    _, _, times, findings = zip(*(launch for group in groups.values() for launch in group), strict=True)
    print(f"\npredicted time on the card: {sum(times):.1f} us in {len(times)} launches, with the gaps between them")
    print(f"findings: {sum(findings)}")


def print_error(name: str, result: Any, expected: Any, reference: str = "float64") -> None:
    ours, theirs = (np.asarray(values, np.float64).ravel() for values in (result, expected))
    error = np.linalg.norm(ours - theirs) / np.linalg.norm(theirs)
    print(f"{name} against {reference}: correlation {np.corrcoef(ours, theirs)[0, 1]:.7f}, relative error {error:.2g}")
