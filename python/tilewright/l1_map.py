"""What a launch had in each core's L1."""

from __future__ import annotations

from typing import NamedTuple

from tilewright._native import ffi, lib, owned_text, text
from tilewright._run_handle import RunHandle, ask


class Region(NamedTuple):
    """`kind` is "firmware", "kernels", "CB", "tensor", "tensor elsewhere", "CB in tensor", "small" or "free"."""

    kind: str
    number: int
    address: int
    bytes: int
    clash_bytes: int
    name: str


class L1Map:
    """Printing shows all cores, with those that are alike as one."""

    def __init__(self, run: RunHandle) -> None:
        self._run = run

    def regions(self, x: int, y: int) -> list[Region]:
        """Of a logical core, by address."""
        made, count = ffi.new("tw_region **"), ffi.new("size_t *")
        ask(self._run, lib.tw_run_l1_regions, (x, y), made, count)
        regions = ffi.gc(made[0], lib.tw_regions_free)
        return [
            Region(
                text(lib.tw_region_kind_name(it.kind)), it.number, it.address, it.bytes, it.clash_bytes, text(it.name)
            )
            for it in regions[0 : count[0]]
        ]

    def free_bytes(self, x: int, y: int) -> int:
        return sum(region.bytes for region in self.regions(x, y) if region.kind == "free")

    def __repr__(self) -> str:
        return owned_text(lib.tw_run_l1_text(self._run.handle))
