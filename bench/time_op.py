"""Times one op on whichever ttnn runs it, for bench_ops.py. The argument and the last result line are JSON."""

import json
import sys
import time

import ttnn
from op_cases import Calls
from timers import peak_megabytes, timed

WARM_SECONDS, MOST_REPEATS = 1.0, 30


def main(op, sizes, through_torch, download):
    device = ttnn.open_device(device_id=0)
    idle_megabytes = peak_megabytes()
    calls = Calls(ttnn, device, through_torch)
    call = getattr(calls, op)(*sizes)
    cold, result = timed(device, call)
    if download:
        calls.download(result)
    first_result_at = time.monotonic()
    del result
    warm = []
    while sum(warm) < WARM_SECONDS and len(warm) < MOST_REPEATS:
        warm.append(timed(device, call)[0])
    figures = {"cold": cold, "warm": min(warm), "first_result_at": first_result_at}
    print(json.dumps(figures | {"megabytes": peak_megabytes() - idle_megabytes}), flush=True)
    ttnn.close_device(device)


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
