"""Launches staged.cpp."""

from pathlib import Path

import numpy as np
import ttnn
from support import accessor_args, cb, kernel, launch, rect, semaphores

import tilewright

NAME = "<b>whole</b></script><!--"
CORES = rect(0, 0, 1, 0)
SOURCE = Path(__file__).with_name("staged.cpp")


def upload(device, *shape, dtype=ttnn.float32):
    return ttnn.from_numpy(np.ones(shape, np.float32), dtype=dtype, layout=ttnn.TILE_LAYOUT, device=device)


def staged(device, reads, turns, signal=1, rows=32, source=SOURCE):
    tensor = upload(device, rows, 32)
    args = dict.fromkeys([(0, 0), (1, 0)], (tensor.buffer_address(), reads, turns, signal))
    config = ttnn.ReaderConfigDescriptor()
    program = kernel(source, CORES, config, accessor_args(tensor), args, defines={"NAME": f'"{NAME}"'})
    launch([tensor, tensor], [program], [cb(0, ttnn.float32, 64, CORES)], semaphores(1, CORES))
    return tilewright.last_run(device)
