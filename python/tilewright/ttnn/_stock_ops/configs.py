"""The settings of stock ops. They are kept for scripts to read back."""

from __future__ import annotations

import dataclasses
import types

from tilewright.ttnn._enums import Arch, MathFidelity


@dataclasses.dataclass(kw_only=True)
class WormholeComputeKernelConfig:
    math_fidelity: MathFidelity = MathFidelity.Invalid
    math_approx_mode: bool = True
    fp32_dest_acc_en: bool = False
    packer_l1_acc: bool = False
    dst_full_sync_en: bool = False
    throttle_level: object = None


BlackholeComputeKernelConfig = DeviceComputeKernelConfig = WormholeComputeKernelConfig


def init_device_compute_kernel_config(
    arch: Arch,
    device_kernel_config: WormholeComputeKernelConfig | None = None,
    *,
    math_fidelity: MathFidelity = MathFidelity.LoFi,
    **fields: bool,
) -> WormholeComputeKernelConfig:
    return device_kernel_config or WormholeComputeKernelConfig(math_fidelity=math_fidelity, **fields)


class SDPAProgramConfig(types.SimpleNamespace):
    pass


class MatmulMultiCoreReuseProgramConfig(types.SimpleNamespace):
    pass


class MatmulMultiCoreReuseMultiCastProgramConfig(types.SimpleNamespace):
    pass


class MatmulMultiCoreReuseMultiCast1DProgramConfig(types.SimpleNamespace):
    pass


class MatmulMultiCoreReuseMultiCastDRAMShardedProgramConfig(types.SimpleNamespace):
    pass


class MinimalMatmulConfig(types.SimpleNamespace):
    pass


class LayerNormDefaultProgramConfig(types.SimpleNamespace):
    pass


class LayerNormShardedMultiCoreProgramConfig(types.SimpleNamespace):
    pass
