"""Runs statements of the compute API on sets of three tiles, all in one build. Plain ttnn only."""

from pathlib import Path

import numpy as np
import torch
import ttnn

HERE = Path(__file__).parent


def run_statements(device, statements, tiles, fp32_dest=True, order=None, cb_dtype=None, **options):
    """`tiles` is [set, 3, 32, 32] of uint32 patterns, and set i runs statement order[i]. Returns [set, 32, 32]."""
    order = list(range(len(tiles))) if order is None else order
    core = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(0, 0))])
    source, result = _upload(device, tiles, fp32_dest), _upload(device, np.zeros_like(tiles[:, 0]), fp32_dest)
    config = ttnn.ComputeConfigDescriptor(fp32_dest_acc_en=fp32_dest, **{"math_approx_mode": False} | options)
    if fp32_dest:
        config.unpack_to_dest_mode = [ttnn.UnpackToDestMode.UnpackToDestFp32] + [ttnn.UnpackToDestMode.Default] * 63
    accessors = [word for t in (source, result) for word in ttnn.TensorAccessorArgs(t).get_compile_time_args()]
    cases = " ".join(f"case {i}: {{ {statement}; break; }}" for i, statement in enumerate(statements))
    addresses = [source.buffer_address(), result.buffer_address(), len(tiles)]
    kernels = [
        _kernel("tiles_io.cpp", core, ttnn.ReaderConfigDescriptor(), addresses, compile_time_args=accessors),
        _kernel("run_cases.cpp", core, config, [len(tiles), *order], compile_time_args=[], defines=[("CASES", cases)]),
    ]
    if cb_dtype is None:
        cb_dtype = ttnn.float32 if fp32_dest else ttnn.bfloat16
    cbs = [_cb(0, 3, core, cb_dtype), _cb(16, 1, core, cb_dtype)]
    ttnn.generic_op([source, result], ttnn.ProgramDescriptor(kernels=kernels, semaphores=[], cbs=cbs))
    got = ttnn.to_torch(result)
    return (got if fp32_dest else got.float().view(torch.int32)).numpy().view(np.uint32).reshape(-1, 32, 32)


def _upload(device, patterns, wide):
    words = torch.from_numpy(np.ascontiguousarray(patterns).view(np.int32).reshape(-1, 32))
    values, dtype = (words, ttnn.int32) if wide else ((words >> 16).short().view(torch.bfloat16), ttnn.bfloat16)
    return ttnn.from_torch(values, dtype=dtype, layout=ttnn.TILE_LAYOUT, device=device)


def _kernel(name, core, config, arguments, **fields):
    runtime_args = ttnn.RuntimeArgs()
    runtime_args[0][0] = arguments
    return ttnn.KernelDescriptor(
        kernel_source=str(HERE / name), core_ranges=core, runtime_args=runtime_args, config=config, **fields
    )


def _cb(index, pages, core, dtype):
    size = 4096 if dtype == ttnn.float32 else 2048
    page = ttnn.CBFormatDescriptor(buffer_index=index, data_format=dtype, page_size=size)
    return ttnn.CBDescriptor(total_size=pages * size, core_ranges=core, format_descriptors=[page])
