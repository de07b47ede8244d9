"""Programs that both front ends can time, in plain ttnn. As a script it writes their cycles to the JSON file named."""

import json
import re
import sys
from functools import partial
from pathlib import Path

import torch
import ttnn
from support import accessor_args, cb, compute_config, kernel, launch, noc_xy, rect, semaphores, upload

import tilewright
from tilewright import ops

HERE = Path(__file__).parent
ROUNDS = 64
FORMS = {
    "bf16": (ttnn.bfloat16, ttnn.MathFidelity.HiFi4, False),
    "bfp8": (ttnn.bfloat8_b, ttnn.MathFidelity.LoFi, False),
    "fp32": (ttnn.float32, ttnn.MathFidelity.HiFi2, True),
}


def cases_of(source):
    return enumerate(re.findall(r"^ +CASE\((\w+),", source.read_text(), re.MULTILINE))


def normal(device, *shape, dtype=ttnn.bfloat16, memory=ttnn.DRAM_MEMORY_CONFIG, layout=ttnn.TILE_LAYOUT):
    return upload(device, torch.randn(shape), dtype, memory, layout)


def in_shards(cores, height, width):
    shards = ttnn.ShardSpec(cores, [height, width], ttnn.ShardOrientation.ROW_MAJOR)
    return ttnn.MemoryConfig(ttnn.TensorMemoryLayout.HEIGHT_SHARDED, ttnn.BufferType.L1, shards)


def four_tiles_of_ones(device, dtype, core):
    return ttnn.to_device(
        ttnn.from_torch(torch.ones(32, 128), dtype=dtype, layout=ttnn.TILE_LAYOUT), device, in_shards(core, 32, 128)
    )


def calls(device):
    """Loops of single calls, on one core."""
    core, both = rect(0, 0, 0, 0), rect(0, 0, 1, 0)
    tensors = [
        normal(device, ROUNDS, 32, memory=memory, layout=ttnn.ROW_MAJOR_LAYOUT)
        for memory in (ttnn.DRAM_MEMORY_CONFIG, ttnn.L1_MEMORY_CONFIG)
    ]

    def compute(case, dtype, fidelity, fp32):
        config = compute_config(fidelity, fp32, math_approx_mode=False)
        repeat = kernel(HERE / "compute_calls.cpp", core, config, core_args={(0, 0): [case, ROUNDS]})
        ones = four_tiles_of_ones(device, dtype, core)
        operands = [ttnn.cb_descriptor_from_sharded_tensor(index, ones) for index in (0, 1)]
        launch([ones, ones], [repeat], [*operands, cb(16, dtype, 4, core), cb(24, dtype, 1, core)])

    def dataflow(case):
        arguments = [case, ROUNDS, 64, *noc_xy(device, 1, 0), *(tensor.buffer_address() for tensor in tensors)]
        config = ttnn.ReaderConfigDescriptor()
        repeat = kernel(HERE / "dataflow_calls.cpp", core, config, accessor_args(*tensors), {(0, 0): arguments})
        launch(tensors, [repeat], [cb(index, ttnn.bfloat16, 2, both) for index in (0, 1)], semaphores(1, both))

    return {name: partial(dataflow, case) for case, name in cases_of(HERE / "dataflow_calls.cpp")} | {
        f"{name} {form}": partial(compute, case, *FORMS[form])
        for form in FORMS
        for case, name in cases_of(HERE / "compute_calls.cpp")
        if form != "bfp8" or name not in ("tilize", "pack_sum", "pack_switching")
    }


def library(device):
    """Each of the library's ops."""
    x, residual = normal(device, 192, 768), normal(device, 192, 768)
    wide, vector = normal(device, 352, 256, dtype=ttnn.float32), normal(device, 1, 768)
    weight, small_weight = normal(device, 768, 768), normal(device, 768, 768, dtype=ttnn.bfloat8_b)
    qkv = normal(device, 1, 192, 3 * 8 * 64, memory=ttnn.L1_MEMORY_CONFIG)
    q, k, v = (normal(device, 8, 256, 64) for _ in range(3))
    sharded = normal(device, 256, 256, memory=in_shards(rect(0, 0, 7, 0), 32, 256))
    return {
        "layer_norm": lambda: ops.layer_norm(x, vector, vector, residual=residual),
        "layer_norm fp32": lambda: ops.layer_norm(wide),
        "rms_norm": lambda: ops.rms_norm(x, vector),
        "linear": lambda: ops.linear(x, weight, vector),
        "linear bfp8": lambda: ops.linear(x, small_weight, vector, fidelity=ttnn.MathFidelity.LoFi),
        "linear_layer_norm": lambda: ops.linear_layer_norm(x, weight, vector, residual),
        "split_kcat": lambda: ops.split_kcat(wide),
        "split_heads": lambda: ops.split_heads(qkv, 8),
        "merge_heads": lambda: ops.merge_heads(q),
        "attention": lambda: ops.attention(q, k, v),
        "self_attention": lambda: ops.self_attention(qkv, 8),
        "all_gather": lambda: ops.all_gather(sharded),
        "transpose": lambda: ops.transpose(x),
        "mean": lambda: ops.mean(x, -1),
    }


def conformance(device):
    import benchmark

    return benchmark.programs(device)


def cycles(device, group):
    """Of the launches that each of the group's programs makes."""
    times = {}
    for name, program in group(device).items():
        before = len(tilewright.runs(device))
        program()
        times[name] = sum(run.cycles for run in tilewright.runs(device)[before:])
    return times


if __name__ == "__main__":
    with ttnn.manage_device(0) as opened:
        Path(sys.argv[2]).write_text(json.dumps(cycles(opened, globals()[sys.argv[1]])))
