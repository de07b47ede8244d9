"""The cost of opening a device, of a warm LayerNorm launch, and of moving tensors. Checks off, one thread."""

import resource
import time
from functools import partial

import numpy as np

import tilewright
from tilewright import ops, ttnn

SETTINGS = {"checks": "off", "threads": 1}


def least_milliseconds(work, repeats):
    work()
    times = []
    for _ in range(repeats):
        start = time.thread_time()
        work()
        times.append(time.thread_time() - start)
    return 1e3 * min(times)


def report(what, value, unit, target=None):
    verdict = "" if target is None else f"  (target {target} {unit}: {'met' if value <= target else 'MISSED'})"
    print(f"{what:58}{value:9.2f} {unit}{verdict}")


def opening():
    start = time.perf_counter()
    device = tilewright.open_device(**SETTINGS)
    report("open the first device", 1e3 * (time.perf_counter() - start), "ms", 50)
    report(
        "peak memory of the whole process by then", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, "MB", 100
    )
    return device


def launches(device):
    rng = np.random.default_rng(0)

    def normal(*shape):
        return ttnn.from_numpy(rng.normal(size=shape), ttnn.float32, layout=ttnn.TILE_LAYOUT, device=device)

    x, residual = normal(352, 256), normal(352, 256)
    gamma, beta, gate = (normal(1, 256) for _ in range(3))
    for strategy in ("rows", "auto"):
        plain = partial(ops.layer_norm, x, gamma, beta, strategy=strategy)
        report(f"warm 352 x 256 fp32 LayerNorm, {strategy}", least_milliseconds(plain, 200), "ms", 5)
        fused = partial(plain, residual=residual, gate=gate)
        report("the same with a gated residual", least_milliseconds(fused, 200), "ms", 5)

    def empty_launch():
        cores = ttnn.num_cores_to_corerangeset(110, device.compute_with_storage_grid_size())
        text = ttnn.KernelDescriptor.SourceType.SOURCE_CODE
        kernel = ttnn.KernelDescriptor("void kernel_main() {}", text, cores, config=ttnn.ReaderConfigDescriptor())
        for x_index in range(11):
            for y_index in range(10):
                kernel.runtime_args[x_index][y_index] = [x_index, y_index, 0, 0]
        ttnn.generic_op([x, x], ttnn.ProgramDescriptor([kernel]))

    report("describe and launch an empty kernel on 110 cores", least_milliseconds(empty_launch, 200), "ms")


def transfers(device, dtype):
    values = np.random.default_rng(0).normal(size=(2048, 2048)).astype(np.float32)

    def upload():
        return ttnn.from_numpy(values, dtype, layout=ttnn.TILE_LAYOUT, device=device)

    tensor = upload()
    name = dtype.name.lower()
    report(f"2048 x 2048 floats to {name} tiles", least_milliseconds(upload, 5), "ms")
    report(f"2048 x 2048 {name} tiles to floats", least_milliseconds(lambda: ttnn.to_numpy(tensor), 5), "ms")


with opening() as opened:
    launches(opened)
    for each in (ttnn.float32, ttnn.bfloat16, ttnn.bfloat8_b):
        transfers(opened, each)
