"""Times stock ops at each of some rising numbers of rows, for real_ttnn.py. The last line is JSON."""

import json
import sys

import torch
import ttnn
from timers import peak_megabytes, timed

WIDTH, REPEATS = 1024, 2


def warm_seconds(device, rows):
    def tensor(height):
        on_host = ttnn.from_torch(torch.randn(1, 1, height, WIDTH, dtype=torch.bfloat16), layout=ttnn.TILE_LAYOUT)
        return ttnn.to_device(on_host, device)

    x, y, weight = tensor(rows), tensor(rows), tensor(WIDTH)
    calls = {
        "linear": lambda: ttnn.linear(x, weight),
        "layer_norm": lambda: ttnn.layer_norm(x),
        "softmax": lambda: ttnn.softmax(x, -1),
        "gelu": lambda: ttnn.gelu(x),
        "add": lambda: ttnn.add(x, y),
    }
    return {op: min(timed(device, call)[0] for _ in range(1 + REPEATS)) for op, call in calls.items()}


def main(*sizes):
    device = ttnn.open_device(device_id=0)
    idle_megabytes = peak_megabytes()
    figures = {"warm": [], "megabytes": []}
    for rows in sizes:
        figures["warm"].append(warm_seconds(device, int(rows)))
        figures["megabytes"].append(peak_megabytes() - idle_megabytes)
    print(json.dumps(figures), flush=True)
    ttnn.close_device(device)


if __name__ == "__main__":
    main(*sys.argv[1:])
