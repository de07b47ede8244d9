"""Forks, threads and Ctrl-C around launches that have worker threads."""

import multiprocessing
import os
import re
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import ttnn
from one_kernel import launch

import tilewright
from tilewright import ops

THREADS = Path("/proc/self/task")
pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded, use of fork")


@pytest.fixture
def threaded_device():
    with tilewright.open_device(threads=3) as device:
        yield device


def multiply(device, seed=0):
    """Small integers, whose product is exact. Returns the cycles."""
    rng = np.random.default_rng(seed)
    x, weight = (rng.integers(-3, 4, shape).astype(np.float32) for shape in ((128, 512), (512, 256)))
    y = ops.linear(*(ttnn.from_numpy(each, layout=ttnn.TILE_LAYOUT, device=device) for each in (x, weight)))
    np.testing.assert_array_equal(ttnn.to_numpy(y), x @ weight)
    return tilewright.last_run(device).cycles


def succeeds_in_a_fork(function):
    child = multiprocessing.get_context("fork").Process(target=function)
    child.start()
    child.join(60)
    child.kill()
    return child.exitcode == 0


def test_a_fork_before_and_after_a_launch_has_a_device_of_its_own(threaded_device):
    kept = ttnn.from_numpy([7.0], device=threaded_device)

    def child():
        multiply(threaded_device, seed=1)
        multiply(tilewright.open_device(threads=2), seed=2)
        assert ttnn.to_numpy(kept) == 7
        threaded_device.close()

    for _ in range(2):
        assert succeeds_in_a_fork(child)
        multiply(threaded_device)
    assert ttnn.to_numpy(kept) == 7


def workers_after_a_launch(device):
    multiply(device)
    return {thread for thread in THREADS.iterdir() if (thread / "comm").read_text() == "tilewright-work\n"}


def have_ended(threads):
    """The system lists a thread for a moment after it has been joined."""
    deadline = time.monotonic() + 30
    while any(map(Path.exists, threads)) and time.monotonic() < deadline:
        time.sleep(0.001)
    return not any(map(Path.exists, threads))


def test_workers_serve_later_launches_until_a_fork_or_the_close(threaded_device):
    first = workers_after_a_launch(threaded_device)
    assert first
    assert first <= workers_after_a_launch(threaded_device)
    assert succeeds_in_a_fork(lambda: None)
    assert have_ended(first)

    with tilewright.open_device(threads=2) as device:
        second = workers_after_a_launch(device)
    assert len(second) == 1
    assert have_ended(second)


def test_workers_take_no_signal_that_the_script_waits_for(threaded_device):
    workers = workers_after_a_launch(threaded_device)
    assert workers
    for worker in workers:
        blocked = int(re.search(r"SigBlk:\s*(\w+)", (worker / "status").read_text())[1], 16)
        assert all(blocked >> number - 1 & 1 for number in (signal.SIGINT, signal.SIGTERM, signal.SIGCHLD))


def test_a_fork_while_another_thread_launches(threaded_device):
    busy = threading.Event()

    def multiply_under_the_lock():
        with threaded_device.lock:
            busy.set()
            multiply(threaded_device)

    with ThreadPoolExecutor() as pool:
        other = pool.submit(multiply_under_the_lock)
        busy.wait()
        assert succeeds_in_a_fork(lambda: multiply(threaded_device, seed=1))
        other.result()


def test_two_devices_on_two_threads_agree_with_one(threaded_device):
    def on_a_new_device(first_seed):
        with tilewright.open_device(threads=2) as device:
            return {multiply(device, first_seed + turn) for turn in range(3)}

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(on_a_new_device, (0, 10))) == [{multiply(threaded_device)}] * 2


def test_two_threads_on_one_device_take_turns(threaded_device):
    operands = [np.full((32, 32), value, np.float32) for value in range(1, 9)]

    def square(x):
        tensor = ttnn.from_numpy(x, layout=ttnn.TILE_LAYOUT, device=threaded_device)
        return ttnn.to_numpy(ops.linear(tensor, tensor))

    with ThreadPoolExecutor(2) as pool:
        np.testing.assert_array_equal(list(pool.map(square, operands)), [x @ x for x in operands])


def test_ctrl_c_amid_tile_arithmetic_leaves_nothing_behind(threaded_device):
    launch(threaded_device, "void kernel_main() {}")  # which starts no worker
    large = ttnn.from_numpy(np.ones((2048, 2048), np.float32), layout=ttnn.TILE_LAYOUT, device=threaded_device)
    threads = set(THREADS.iterdir())

    def interrupt_once_the_workers_run():
        while not ended.wait(0.001):
            if len(set(THREADS.iterdir()) - threads) > 1:
                os.kill(os.getpid(), signal.SIGINT)
                return

    ended, handler = threading.Event(), signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Thread(target=interrupt_once_the_workers_run).start()
        with pytest.raises(KeyboardInterrupt):
            ops.linear(large, large)
    finally:
        ended.set()
        signal.signal(signal.SIGINT, handler)
    assert len(tilewright.runs(threaded_device)) == 1
    multiply(threaded_device)
    assert tilewright.last_run(threaded_device).findings == []
