"""What the checker costs on the library's ops, at a model's size and at ten times that work. One thread."""

import resource
import time

import numpy as np

import tilewright
from tilewright import ops, ttnn

MOST_SLOWDOWN, MOST_MEGABYTES = 3, 1024
REPEAT_SECONDS = 1.0


def normal(*shape, dtype=ttnn.bfloat16, memory=ttnn.DRAM_MEMORY_CONFIG):
    values = np.random.default_rng(0).standard_normal(shape, dtype=np.float32)
    return ttnn.from_numpy(values, dtype, layout=ttnn.TILE_LAYOUT, device=device, memory_config=memory)


def layer_norm(scale, strategy):
    x, residual = (normal(321 * scale, 256, dtype=ttnn.float32) for _ in range(2))
    gamma, beta = normal(1, 256), normal(1, 256)
    return lambda: ops.layer_norm(x, gamma, beta, residual=residual, strategy=strategy)


def linear(scale):
    x, weight, bias = normal(192 * scale, 1280), normal(1280, 1280, dtype=ttnn.bfloat8_b), normal(1, 1280)
    return lambda: ops.linear(x, weight, bias, fidelity=ttnn.MathFidelity.LoFi)


def linear_layer_norm(scale):
    x, residual = (normal(321 * scale, 256) for _ in range(2))
    weight, bias = normal(256, 256), normal(1, 256)
    return lambda: ops.linear_layer_norm(x, weight, bias, residual)


def split_heads(scale):
    qkv = normal(321 * scale, 3072, memory=ttnn.L1_MEMORY_CONFIG)
    return lambda: ops.split_heads(qkv, 16)


def attention(scale):
    q, k, v = (normal(8 * scale, 321, 32) for _ in range(3))
    return lambda: ops.attention(q, k, v)


def all_gather(scale, strategy):
    grid = ttnn.num_cores_to_corerangeset(11 * scale, device.compute_with_storage_grid_size(), row_wise=True)
    shards = ttnn.ShardSpec(grid, [32, 32], ttnn.ShardOrientation.ROW_MAJOR)
    memory = ttnn.MemoryConfig(ttnn.TensorMemoryLayout.HEIGHT_SHARDED, ttnn.BufferType.L1, shards)
    x = normal(32 * 11 * scale, 32, memory=memory)
    return lambda: ops.all_gather(x, strategy=strategy)


CASES = {
    "layer_norm, rows, 321 x 256 fp32": lambda scale: layer_norm(scale, "rows"),
    "layer_norm, columns": lambda scale: layer_norm(scale, "columns"),
    "linear, 192 x 1280 x 1280 LoFi": linear,
    "linear_layer_norm, 321 x 256 x 256": linear_layer_norm,
    "split_heads, 321 x 3072 in L1": split_heads,
    "attention, 8 x 321 x 32": attention,
    "all_gather, direct, 11 shards to 110": lambda scale: all_gather(scale, "direct"),
    "all_gather, two_hop": lambda scale: all_gather(scale, "two_hop"),
}


def least_milliseconds(launch):
    """With checks off and on. The two take turns, so that both meet the same load."""
    times = {"off": [], "on": []}
    while len(times["on"]) < 3 or sum(times["on"][1:]) < REPEAT_SECONDS / 2:
        for checks, taken in times.items():
            device.configure(checks=checks)
            start = time.thread_time()
            launch()
            taken.append(time.thread_time() - start)
            assert not tilewright.last_run(device).findings
    return 1e3 * min(times["off"]), 1e3 * min(times["on"])


def verdict(value, target):
    return f"target {target}: {'met' if value <= target else 'MISSED'}"


with tilewright.open_device(threads=1) as device:
    print(f"{'CPU ms':38}{'off':>8}{'on':>8}{'ratio':>7}{'10 x: off':>12}{'on':>8}{'ratio':>7}")
    ratios = []
    for name, case in CASES.items():
        (off, on), (large_off, large_on) = (least_milliseconds(case(scale)) for scale in (1, 10))
        ratios += [on / off, large_on / large_off]
        print(f"{name:38}{off:8.1f}{on:8.1f}{ratios[-2]:7.2f}{large_off:12.1f}{large_on:8.1f}{ratios[-1]:7.2f}")
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"largest ratio {max(ratios):.2f} ({verdict(max(ratios), MOST_SLOWDOWN)})")
    print(f"peak memory of the whole process {megabytes:.0f} MB ({verdict(megabytes, MOST_MEGABYTES)})")
