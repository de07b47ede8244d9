"""All-gather; see docs/ops/all-gather.md."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from tilewright._native import ffi, lib
from tilewright.errors import UsageError
from tilewright.ops._launch import Keyed, choice, launch
from tilewright.ops._stack import Tensor, core_set_fields, stack_of

STRATEGIES = {
    name: getattr(lib, f"TW_ALL_GATHER_{name.upper()}") for name in ("auto", "two_hop", "two_hop_dual", "direct")
}


def all_gather(
    x: Tensor, cores: Any = None, *, strategy: str = "auto", memory_config: Any = None, out: Tensor | None = None
) -> Tensor:
    """`x`, sharded in L1, to [cores, ...]: a whole copy in the L1 of each core.

    `cores` is a rectangular `CoreRangeSet` that includes the owners of `x`; by default the whole grid.
    """
    options: dict[str, Hashable] = {"strategy": choice("all_gather", "strategy", strategy, STRATEGIES)}
    if cores is not None:
        if not isinstance(cores, stack_of(x, "all_gather: x").ttnn.CoreRangeSet):
            raise UsageError(f"all_gather: cores is a {type(cores).__name__} and must be a ttnn.CoreRangeSet")
        fields = core_set_fields(cores)
        options["cores"] = Keyed(fields, ffi.new("tw_core_set *", fields))
    return launch("all_gather", {"x": x}, options, ["y"], memory_config=memory_config, out=out)[0]
