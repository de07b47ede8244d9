"""What the checker costs on the library's ops, at a model's size and at ten times that work. One thread."""

import resource
import time

from op_cases import Calls

import tilewright
from tilewright import ttnn

MOST_SLOWDOWN, MOST_MEGABYTES = 3, 1024
REPEAT_SECONDS = 1.0

CASES = {
    "layer_norm, rows, 321 x 256 fp32": lambda scale: calls.layer_norm(321 * scale, 256, "rows"),
    "layer_norm, columns": lambda scale: calls.layer_norm(321 * scale, 256, "columns"),
    "linear, 192 x 1280 x 1280 LoFi": lambda scale: calls.linear(192 * scale, 1280, "bfloat8_b", "LoFi"),
    "linear_layer_norm, 321 x 256 x 256": lambda scale: calls.linear_layer_norm(321 * scale, 256),
    "split_heads, 321 x 3072 in L1": lambda scale: calls.split_heads(321 * scale, 16, 64),
    "attention, 8 x 321 x 32": lambda scale: calls.attention(8 * scale, 321, 32),
    "all_gather, direct, 11 shards to 110": lambda scale: calls.all_gather(352 * scale, 32, "direct"),
    "all_gather, two_hop": lambda scale: calls.all_gather(352 * scale, 32, "two_hop"),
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
    calls = Calls(ttnn, device)
    print(f"{'CPU ms':38}{'off':>8}{'on':>8}{'ratio':>7}{'10 x: off':>12}{'on':>8}{'ratio':>7}")
    ratios = []
    for name, case in CASES.items():
        (off, on), (large_off, large_on) = (least_milliseconds(case(scale)) for scale in (1, 10))
        ratios += [on / off, large_on / large_off]
        print(f"{name:38}{off:8.1f}{on:8.1f}{ratios[-2]:7.2f}{large_off:12.1f}{large_on:8.1f}{ratios[-1]:7.2f}")
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"largest ratio {max(ratios):.2f} ({verdict(max(ratios), MOST_SLOWDOWN)})")
    print(f"peak memory of the whole process {megabytes:.0f} MB ({verdict(megabytes, MOST_MEGABYTES)})")
