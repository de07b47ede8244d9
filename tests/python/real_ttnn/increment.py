"""Launches increment.cpp, the kernel of our own that most of these tests use."""

from pathlib import Path

import torch
import ttnn
from support import accessor_args, cb, kernel, launch, rect, upload

SOURCE = Path(__file__).with_name("increment.cpp")
WELL, DEADLOCK, NEVER, WILD_STORE, UNMODELLED, UNFINISHED = range(6)
ROWS = 2


def counting(first=0):
    return torch.arange(first, first + 16 * ROWS, dtype=torch.int32).reshape(ROWS, 16)


def rows(device, first=0):
    return upload(device, counting(first), ttnn.int32, layout=ttnn.ROW_MAJOR_LAYOUT)


def increment(source, ending=WELL, path=SOURCE):
    target, cores = ttnn.allocate_tensor_on_device(source.spec, source.device()), rect(0, 0, ROWS - 1, 0)
    common = [source.buffer_address(), target.buffer_address(), ending]
    own = {(row, 0): [row] for row in range(ROWS)}
    reader = kernel(path, cores, ttnn.ReaderConfigDescriptor(), accessor_args(source), own, common)
    return launch([source, target], [reader], [cb(0, ttnn.int32, 1, cores, 64)])


def holds(tensor, first):
    return torch.equal(ttnn.to_torch(tensor), counting(first))


def filled(device, value):
    return upload(device, torch.full((64, 64), value, dtype=torch.bfloat16), ttnn.bfloat16)


def is_filled_with(tensor, value):
    return bool((ttnn.to_torch(tensor) == value).all())


def increment_twice_or_hang(device, hangs):
    """For `tune`."""
    return increment(increment(rows(device), DEADLOCK if hangs else WELL))
