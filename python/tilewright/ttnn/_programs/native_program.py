"""A `ProgramDescriptor` as a `tw_program`."""

from __future__ import annotations

import functools
import os
from collections.abc import Hashable
from typing import Any

from tilewright._native import ffi, lib
from tilewright.errors import NotModelledError, UsageError
from tilewright.ttnn._cores import native_cores
from tilewright.ttnn._enums import NOC_MODE, CoreType, MathFidelity, SourceType, UnpackToDestMode
from tilewright.ttnn._programs.descriptors import (
    CBDescriptor,
    ComputeConfigDescriptor,
    KernelConfig,
    KernelDescriptor,
    ProgramDescriptor,
    SemaphoreDescriptor,
)
from tilewright.ttnn._programs.frozen import FrozenProgram, KernelArguments
from tilewright.ttnn._tensors.spec import NATIVE_DTYPES

_Fields = dict[str, Any]
_CBS = 64
_TEMPLATES = 1024


def _exact_cbs(modes: list[UnpackToDestMode]) -> int:
    return sum(1 << cb for cb, mode in enumerate(modes) if mode is UnpackToDestMode.UnpackToDestFp32)


def _config_fields(config: KernelConfig) -> _Fields:
    if not isinstance(config, ComputeConfigDescriptor):
        kind = getattr(lib, f"TW_KERNEL_{config.processor.name}")
        return {"kind": kind, "noc": config.noc.value, "dynamic_noc": config.noc_mode is NOC_MODE.DM_DYNAMIC_NOC}
    if config.math_fidelity is MathFidelity.Invalid:
        raise UsageError("a compute kernel's math_fidelity is Invalid")
    if 0 < len(config.unpack_to_dest_mode) < _CBS:
        raise UsageError(f"unpack_to_dest_mode has {len(config.unpack_to_dest_mode)} entries; it needs {_CBS}, or none")
    compute = {
        "fidelity": getattr(lib, f"TW_{config.math_fidelity.name.upper()}"),
        "fp32_dest": bool(config.fp32_dest_acc_en),
        "full_sync": bool(config.dst_full_sync_en),
        "approximate": bool(config.math_approx_mode),
        "bfp8_pack_precise": bool(config.bfp8_pack_precise),
        "unpack_to_dest": _exact_cbs(config.unpack_to_dest_mode[:_CBS]),
    }
    return {"kind": lib.TW_KERNEL_COMPUTE, "compute": compute}


def _semaphore_fields(semaphore: SemaphoreDescriptor) -> tuple[Any, ...]:
    if semaphore.core_type is not CoreType.WORKER:
        raise NotModelledError(f"a semaphore on {semaphore.core_type} is not modelled by Tilewright")
    return semaphore.id, semaphore.initial_value, native_cores(semaphore.core_ranges)


def _first_values(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """As in ttnn, the first of two defines of one name counts."""
    values: dict[str, Any] = {}
    for name, value in pairs:
        values.setdefault(name, value)
    return values


def _named_args(kernel: KernelDescriptor) -> dict[str, int]:
    values = _first_values(kernel.named_compile_time_args)
    for name, value in kernel.named_compile_time_args:
        if value != values[name]:
            raise UsageError(f"the named compile-time argument '{name}' is given as both {values[name]} and {value}")
    return values


class _Template:
    """The arrays of a program, less its arguments and its tensors' addresses. Launches copy it and never change it."""

    def __init__(self, program: ProgramDescriptor) -> None:
        self._owned: list[Any] = []
        self.kernels = ffi.new("tw_kernel[]", [self._kernel_fields(kernel) for kernel in program.kernels])
        self.cbs = ffi.new("tw_circular_buffer[]", [self._cb_fields(cb) for cb in program.cbs])
        self.semaphores = self._array("tw_semaphore[]", [_semaphore_fields(each) for each in program.semaphores])

    def _own(self, value: Any) -> Any:
        self._owned.append(value)
        return value

    def _array(self, kind: str, items: list[Any]) -> tuple[Any, int]:
        return (self._own(ffi.new(kind, items)) if items else ffi.NULL), len(items)

    def _text(self, value: str | os.PathLike[str]) -> Any:
        encoded = os.fsencode(value)
        if b"\0" in encoded:
            raise UsageError(f"a kernel's source, define or path holds a NUL character: {value!r:.80}")
        return self._own(ffi.new("char[]", encoded))

    def _kernel_fields(self, kernel: KernelDescriptor) -> _Fields:
        fields = _config_fields(kernel.config)
        fields["source"] = self._text(kernel.kernel_source)
        fields["source_is_text"] = kernel.source_type is SourceType.SOURCE_CODE
        fields["cores"] = native_cores(kernel.core_ranges)
        fields["compile_args"] = self._array("uint32_t[]", kernel.compile_time_args.tolist())
        named = [(self._text(name), value) for name, value in _named_args(kernel).items()]
        fields["named_args"], fields["named_args_count"] = self._array("tw_named_arg[]", named)
        defines = [(self._text(name), self._text(value)) for name, value in _first_values(kernel.defines).items()]
        fields["defines"], fields["defines_count"] = self._array("tw_define[]", defines)
        paths = [self._text(path) for path in kernel.compiler_include_paths]
        fields["include_paths"], fields["include_paths_count"] = self._array("char *[]", paths)
        return fields

    def _cb_fields(self, cb: CBDescriptor) -> tuple[Any, ...]:
        pages = [(page.buffer_index, NATIVE_DTYPES[page.data_format], page.page_size) for page in cb.format_descriptors]
        formats = self._array("tw_cb_format[]", pages)
        return native_cores(cb.core_ranges), cb.total_size, *formats


@functools.lru_cache(maxsize=_TEMPLATES)
def _template_slot(parts: Hashable) -> list[_Template]:
    """Holds the template of the programs with these parts, once it is made."""
    return []


def _copy_of(kind: str, items: Any) -> Any:
    made = ffi.new(kind, len(items))
    ffi.memmove(made, items, ffi.sizeof(items))
    return made


class NativeProgram:
    """`pointer` is valid for as long as this lives, and shares nothing with the descriptor."""

    def __init__(self, program: ProgramDescriptor, frozen: FrozenProgram) -> None:
        slot = _template_slot(frozen.parts)
        try:
            if not slot:
                slot.append(_Template(program))
            kernels, cbs = _copy_of("tw_kernel[]", slot[0].kernels), _copy_of("tw_circular_buffer[]", slot[0].cbs)
            for index, cb in enumerate(program._cbs):
                if cb.tensor_address or cb.address_offset:
                    cbs[index].tensor_address, cbs[index].tensor_offset = cb.tensor_address, cb.address_offset
        except OverflowError as error:
            raise UsageError(f"a size, index or value in the program is out of range: {error}") from None
        self._owned = [slot[0], kernels, cbs, *map(_pass_arguments, kernels, frozen.arguments)]
        self.pointer = ffi.new("tw_program *", (kernels, len(kernels), cbs, len(cbs), *slot[0].semaphores))


def _pass_arguments(kernel: Any, arguments: KernelArguments) -> object:
    """Returns what the `tw_kernel` now points to."""
    count = len(arguments.counts)
    common, own = ffi.from_buffer("uint32_t[]", arguments.common), ffi.from_buffer("uint32_t[]", arguments.own)
    by_core = ffi.new("tw_core_args[]", count)
    cores, counts = ffi.from_buffer("tw_core[]", arguments.cores), ffi.from_buffer("uint32_t[]", arguments.counts)
    lib.tw_core_args_split(by_core, cores, counts, own, count)
    kernel.common_args, kernel.core_args, kernel.core_args_count = (common, len(common)), by_core, count
    return common, own, by_core
