"""What a process measures of itself, on whichever ttnn runs it."""

import resource
import time

import ttnn


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def timed(device, call):
    start = time.perf_counter()
    result = call()
    ttnn.synchronize_device(device)
    return time.perf_counter() - start, result
