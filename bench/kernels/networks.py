"""Runs the whole networks in strict mode, and fails on a finding, a low correlation or a slow HaMeR.

    python bench/kernels/networks.py python -m tilewright [--ttnn real]

The arguments are the command that runs those with seeded weights. DINOv2 runs on the stand-in.
"""

from __future__ import annotations

import math
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import skimage.data
from PIL import Image

NETWORKS = Path(__file__).resolve().parents[2] / "examples" / "networks"


class Network(NamedTuple):
    script: str
    least_correlation: float
    most_microseconds: float = math.inf
    most_block_microseconds: float = math.inf


SEEDED = Network("hamer.py", 0.999, 2400, 65), Network("diffusion_planner.py", 0.9999), Network("moge2.py", 0.995)
TRAINED = Network("dinov2.py", 0.995)


def output_of(command: list[str], network: Network, *arguments: str | Path) -> str:
    print(f"== {network.script}, in strict mode", flush=True)
    whole = [*command, "--checks", "strict", NETWORKS / network.script, *arguments]
    output = subprocess.run(whole, stdout=subprocess.PIPE, text=True, check=True).stdout
    print(output, flush=True)
    return output


def misses(network: Network, output: str) -> Iterator[str]:
    def figures(label: str) -> list[float]:
        return [float(figure) for figure in re.findall(rf"{label} ([^\s,]+)", output)]

    if figures("findings:") != [0]:
        yield f"{network.script} has findings"
    if not all(figure >= network.least_correlation for figure in figures("correlation") or [math.nan]):
        yield f"{network.script} does not correlate to {network.least_correlation}"
    if figures("on the card:")[0] > network.most_microseconds:
        yield f"{network.script} takes over {network.most_microseconds} us"
    if any(figure > network.most_block_microseconds for figure in figures("a block:")):
        yield f"a block of {network.script} takes over {network.most_block_microseconds} us"


def main(command: list[str]) -> None:
    if not command:
        raise SystemExit(__doc__)
    missed = [miss for network in SEEDED for miss in misses(network, output_of(command, network))]
    with tempfile.NamedTemporaryFile(suffix=".png") as photo:
        Image.fromarray(skimage.data.coffee()).save(photo.name)
        missed += misses(TRAINED, output_of([sys.executable, "-m", "tilewright"], TRAINED, photo.name))
    if missed:
        raise SystemExit("\n".join(missed))
    print("No network has a finding in strict mode.")


if __name__ == "__main__":
    main(sys.argv[1:])
