"""A thousand launches from Python, failing ones too, leave no more behind than the first few."""

import ctypes
import gc
from pathlib import Path

import numpy as np
import pytest
from one_kernel import launch

import tilewright
from tilewright import ops, ttnn

ENDINGS = """void kernel_main() {
    if (get_arg_val<uint32_t>(0) == 1) *(volatile uint32_t*)0x7000000 = 0;
    if (get_arg_val<uint32_t>(0) == 2) noc_semaphore_wait((volatile uint32_t*)MEM_ZEROS_BASE, 1);
}"""
LAUNCHES_IN_A_ROUND = 5


class HeapUse(ctypes.Structure):
    """glibc's struct mallinfo2."""

    _fields_ = [("counts", ctypes.c_size_t * 10)]


def live(device):
    device.steps.clear()  # the summary's one row for each launch
    gc.collect()
    mallinfo2 = ctypes.CDLL(None).mallinfo2
    mallinfo2.restype = HeapUse
    _, _, _, _, in_mappings, _, _, in_arenas, _, _ = mallinfo2().counts
    return {
        "heap bytes": in_mappings + in_arenas,
        "Python objects": len(gc.get_objects()),
        "mappings": len(Path("/proc/self/maps").read_text().splitlines()),
        "open files": len(list(Path("/proc/self/fd").iterdir())),
    }


def play(device, rounds):
    for turn in range(rounds):
        device.configure(checks="on" if turn % 2 else "off")
        x = ttnn.from_numpy(np.eye(32, dtype=np.float32), layout=ttnn.TILE_LAYOUT, device=device)
        assert ttnn.to_numpy(ops.layer_norm(x))[0, 0] > 5
        assert launch(device, ENDINGS, [0]).profile().cycles > 0
        for ending in (1, 2):
            with pytest.raises(tilewright.KernelError):
                launch(device, ENDINGS, [ending])
        with pytest.raises(tilewright.UsageError):
            launch(device, "void kernel_main() {}", [0] * 4097)


def test_a_thousand_launches_leak_nothing():
    rounds = 1000 // LAUNCHES_IN_A_ROUND
    with tilewright.open_device() as device:
        play(device, 10)
        before = live(device)
        play(device, rounds)
        growth = {name: count - before[name] for name, count in live(device).items()}
    # The allocators' own caches come and go. A leak in any one launch of a round would add at least this much.
    assert growth["heap bytes"] < 32 * rounds, growth
    assert max(growth["Python objects"], growth["mappings"], growth["open files"]) < rounds // 4, growth
