"""What each public name of the stand-in is, for `tilewright names`."""

from __future__ import annotations

import types

from tilewright import ttnn
from tilewright.ttnn._stock_ops import configs, elementwise, layers, moves, reductions, selecting, shaping

MODELLED = "modelled"
MOVE = "move"
REFERENCE = "reference"
NO_EFFECT = "no-effect"

_BY_MODULE = {
    **{module.__name__: MOVE for module in (moves, selecting, shaping)},
    **{module.__name__: REFERENCE for module in (elementwise, layers, reductions, ttnn.transformer, ttnn.experimental)},
    configs.__name__: NO_EFFECT,
}
_BY_VALUE = [
    (ttnn.experimental.nlp_create_qkv_heads, MOVE),
    (ttnn.experimental.nlp_concat_heads, MOVE),
    (ttnn.to_device, MODELLED),
    (ttnn.from_device, MODELLED),
    (ttnn.copy_host_to_device_tensor, MODELLED),
    (ttnn.DispatchCoreConfig, NO_EFFECT),
    (ttnn.ReadDeviceProfiler, NO_EFFECT),
]


def _status(value: object) -> str:
    special = (status for known, status in _BY_VALUE if known is value)
    return next(special, _BY_MODULE.get(getattr(value, "__module__", ""), MODELLED))


def host_names() -> dict[str, str]:
    """Each name, without `ttnn.`, and its status. Every other name is refused."""
    values = {name: value for name, value in vars(ttnn).items() if not isinstance(value, types.ModuleType)}
    for module in (ttnn.experimental, ttnn.transformer):
        prefix = module.__name__.rpartition(".")[2]
        own = (item for item in vars(module).items() if getattr(item[1], "__module__", "") == module.__name__)
        values |= {f"{prefix}.{name}": value for name, value in own}
    return {name: _status(value) for name, value in sorted(values.items()) if not name.startswith("_")}
