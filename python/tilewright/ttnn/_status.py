"""What each public name of the stand-in is, for the table of compatibility."""

from __future__ import annotations

import types

from tilewright import ttnn
from tilewright.ttnn import _configs, _elementwise, _layers, _reductions, _shaping

MODELLED = "modelled"
LIBRARY_OP = "library op, else host-computed"
HOST_COMPUTED = "host-computed"
NO_EFFECT = "accepted, with no effect"

_BY_MODULE = {
    _elementwise.__name__: HOST_COMPUTED,
    _reductions.__name__: HOST_COMPUTED,
    _shaping.__name__: HOST_COMPUTED,
    _layers.__name__: LIBRARY_OP,
    ttnn.transformer.__name__: LIBRARY_OP,
    ttnn.experimental.__name__: LIBRARY_OP,
    _configs.__name__: NO_EFFECT,
}
_BY_VALUE = [
    (ttnn.experimental.rotary_embedding, HOST_COMPUTED),
    (ttnn.DispatchCoreConfig, NO_EFFECT),
    (ttnn.ReadDeviceProfiler, NO_EFFECT),
    (ttnn.WormholeComputeKernelConfig, MODELLED),
    (ttnn.init_device_compute_kernel_config, MODELLED),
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
