"""The ops of `tilewright run`. Each module here has a list `RUNNERS`, and keeps heavy imports inside its functions."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Job:
    """`arrays` holds the input files that were given, as float32, by the names of their options."""

    args: argparse.Namespace
    device: Any
    arrays: Mapping[str, Any]

    def tensor(self, name: str, dtype: str | None = None, memory_config: Any = None) -> Any:
        """An input on the device, in the type of `--dtype` unless another is named. None if it was not given."""
        from tilewright import ttnn

        if name not in self.arrays:
            return None
        return ttnn.from_numpy(
            self.arrays[name],
            dtype=getattr(ttnn, dtype or self.args.dtype),
            layout=ttnn.TILE_LAYOUT,
            device=self.device,
            memory_config=memory_config or ttnn.DRAM_MEMORY_CONFIG,
        )


@dataclass(frozen=True)
class Runner:
    """The mappings go from the name of an option that takes a .npy file to its help.

    `run` returns a tensor for each of `outputs`, then for each of `optional_outputs` that was asked for.
    """

    name: str
    help: str
    run: Callable[[Job], Sequence[Any]]
    inputs: Mapping[str, str]
    outputs: Mapping[str, str]
    optional_inputs: Mapping[str, str] = field(default_factory=dict)
    optional_outputs: Mapping[str, str] = field(default_factory=dict)
    add_options: Callable[[argparse.ArgumentParser], None] | None = None


def add_fidelity(parser: argparse.ArgumentParser, help_text: str) -> None:
    parser.add_argument("--fidelity", choices=("LoFi", "HiFi2", "HiFi3", "HiFi4"), help=help_text)


def fidelity_of(job: Job) -> Any:
    from tilewright import ttnn

    return job.args.fidelity and getattr(ttnn.MathFidelity, job.args.fidelity)
