"""A plan's program as a `ttnn.ProgramDescriptor`, built once and pointed at each launch's tensors."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tilewright._native import call, ffi, lib, text
from tilewright.ops._stack import Stack, Tensor

KERNELS = Path(os.fsdecode(ffi.string(lib.tw_kernels_directory())))
_CB_COUNT = 64


def _items(pointer: Any, count: int) -> list[Any]:
    return [pointer[i] for i in range(count)]


def _words(words: Any) -> list[int]:
    return list(ffi.unpack(words.words, words.count)) if words.count else []


def _config(stack: Stack, kernel: Any) -> Any:
    ttnn = stack.ttnn
    if kernel.kind != lib.TW_KERNEL_COMPUTE:
        processors, modes = ttnn.DataMovementProcessor, ttnn.NOC_MODE
        return ttnn.DataMovementConfigDescriptor(
            processor=processors.RISCV_0 if kernel.kind == lib.TW_KERNEL_RISCV_0 else processors.RISCV_1,
            noc=ttnn.NOC.NOC_1 if kernel.noc else ttnn.NOC.NOC_0,
            noc_mode=modes.DM_DYNAMIC_NOC if kernel.dynamic_noc else modes.DM_DEDICATED_NOC,
        )
    compute = kernel.compute
    config = ttnn.ComputeConfigDescriptor(
        math_fidelity=stack.fidelities.member(compute.fidelity or lib.TW_HIFI4),
        math_approx_mode=compute.approximate,
        fp32_dest_acc_en=compute.fp32_dest,
        dst_full_sync_en=compute.full_sync,
        bfp8_pack_precise=compute.bfp8_pack_precise,
    )
    if compute.unpack_to_dest:
        choices = ttnn.UnpackToDestMode.Default, ttnn.UnpackToDestMode.UnpackToDestFp32
        config.unpack_to_dest_mode = [choices[compute.unpack_to_dest >> cb & 1] for cb in range(_CB_COUNT)]
    return config


def _kernel(stack: Stack, kernel: Any) -> Any:
    ttnn = stack.ttnn
    core_args = _items(kernel.core_args, kernel.core_args_count)
    include_paths = _items(kernel.include_paths, kernel.include_paths_count)
    return ttnn.KernelDescriptor(
        kernel_source=os.fsdecode(ffi.string(kernel.source)),
        core_ranges=stack.core_range_set(kernel.cores),
        compile_time_args=_words(kernel.compile_args),
        defines=[(text(define.name), text(define.value)) for define in _items(kernel.defines, kernel.defines_count)],
        runtime_args=[(ttnn.CoreCoord(each.core.x, each.core.y), _words(each.args)) for each in core_args],
        common_runtime_args=_words(kernel.common_args),
        config=_config(stack, kernel),
        compiler_include_paths=[os.fsdecode(ffi.string(path)) for path in include_paths],
    )


def _cb(stack: Stack, cb: Any) -> Any:
    ttnn = stack.ttnn
    formats = [
        ttnn.CBFormatDescriptor(
            buffer_index=page.index, data_format=stack.dtypes.member(page.dtype), page_size=page.page_bytes
        )
        for page in _items(cb.formats, cb.formats_count)
    ]
    return ttnn.CBDescriptor(
        total_size=cb.bytes, core_ranges=stack.core_range_set(cb.cores), format_descriptors=formats
    )


class Descriptor:
    def __init__(self, stack: Stack, plan: Any) -> None:
        self._ttnn, self._plan = stack.ttnn, plan
        # With these for addresses, a CB's address tells which tensor backs it.
        places = lib.tw_plan_input_count(plan) + lib.tw_plan_output_count(plan)
        self._addresses = list(range(1, places + 1))
        program = self._program()
        cbs = _items(program.cbs, program.cbs_count)
        self._cbs = [_cb(stack, cb) for cb in cbs]
        self._backed = {i: (cb.tensor_address - 1, cb.tensor_offset) for i, cb in enumerate(cbs) if cb.tensor_address}
        self._descriptor = self._ttnn.ProgramDescriptor(
            kernels=[_kernel(stack, kernel) for kernel in _items(program.kernels, program.kernels_count)],
            semaphores=[
                self._ttnn.SemaphoreDescriptor(
                    id=each.id, core_ranges=stack.core_range_set(each.cores), initial_value=each.initial_value
                )
                for each in _items(program.semaphores, program.semaphores_count)
            ],
            cbs=self._cbs,
        )

    def _program(self) -> Any:
        program = ffi.new("const tw_program **")
        call(lib.tw_plan_program, self._plan, self._addresses, program)
        return program[0]

    def _backed_cb(self, index: int, tensors: Sequence[Tensor | None]) -> Any:
        plain, (place, offset) = self._cbs[index], self._backed[index]
        cb = self._ttnn.cb_descriptor_from_sharded_tensor(
            0, tensors[place], address_offset=offset, total_size=plain.total_size, core_ranges=plain.core_ranges
        )
        cb.format_descriptors = plain.format_descriptors
        return cb

    def launch(self, tensors: Sequence[Tensor | None]) -> None:
        """`tensors` are the plan's inputs, then its outputs."""
        addresses = [0 if tensor is None else tensor.buffer_address() for tensor in tensors]
        if addresses != self._addresses:
            self._addresses = addresses
            kernels = self._program().kernels
            for index, kernel in enumerate(self._descriptor.kernels):
                kernel.common_runtime_args = _words(kernels[index].common_args)
        present = [tensor for tensor in tensors if tensor is not None]
        if not self._backed:
            self._ttnn.generic_op(present, self._descriptor)
            return
        # Such a CB refers to its tensor and not to an address, so it serves one launch and is not kept.
        self._descriptor.cbs = [
            self._backed_cb(index, tensors) if index in self._backed else cb for index, cb in enumerate(self._cbs)
        ]
        try:
            self._ttnn.generic_op(present, self._descriptor)
        finally:
            self._descriptor.cbs = self._cbs
