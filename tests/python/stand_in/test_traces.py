import numpy as np
import pytest
import ttnn
from probe import counting, holds, increment, program, rows

import tilewright

pytestmark = pytest.mark.filterwarnings("ignore::tilewright.HostComputedWarning")


@pytest.fixture
def device():
    with tilewright.open_device(stock_ops="reference") as device:
        yield device


def capture(device, work):
    trace = ttnn.begin_trace_capture(device, cq_id=0)
    result = work()
    ttnn.end_trace_capture(device, trace, cq_id=0)
    return trace, result


def refill(tensor, first):
    ttnn.copy_host_to_device_tensor(ttnn.from_numpy(counting(first)), tensor)


def test_a_replay_reads_new_inputs_through_tensors_that_are_long_freed(device):
    x = rows(device)
    trace, y = capture(device, lambda: increment(ttnn.add(ttnn.clone(increment(increment(x))), 10)))
    assert device.last_run is None
    memory = ttnn.get_memory_view(device, ttnn.BufferType.DRAM)
    for first in (5, 70):
        refill(x, first)
        ttnn.execute_trace(device, trace, cq_id=0, blocking=False)
        assert holds(y, first + 13)
        assert not tilewright.last_run(device).findings
        assert ttnn.get_memory_view(device, ttnn.BufferType.DRAM) == memory


def test_a_capture_keeps_the_arguments_that_it_saw(device):
    x, other = rows(device), rows(device, 100)
    kept = program(x, x)
    trace, _ = capture(device, lambda: ttnn.generic_op([x, x], kept))
    kept.kernels[0].common_runtime_args[1] = other.buffer_address()
    for _ in range(3):
        ttnn.execute_trace(device, trace)
    assert holds(x, 3)
    assert holds(other, 100)


def test_an_input_that_the_capture_freed_is_the_tensor_now_at_its_address(device):
    x = rows(device)
    address = x.buffer_address()

    def work():
        y = increment(x)
        x.deallocate()
        return y

    trace, y = capture(device, work)
    again = rows(device, 40)
    assert again.buffer_address() == address
    for _ in range(2):
        ttnn.execute_trace(device, trace)
        assert holds(y, 41)
    assert again.is_allocated()
    assert not x.is_allocated()


def test_a_later_tensor_that_the_card_would_overwrite_stops_the_replay(device):
    x = rows(device)
    trace, y = capture(device, lambda: increment(increment(x)))
    late = rows(device, 7)
    with pytest.raises(tilewright.KernelError, match=r"out-of-bounds.*the card would overwrite it"):
        ttnn.execute_trace(device, trace)
    assert holds(late, 7)
    late.deallocate()
    ttnn.execute_trace(device, trace)
    assert holds(y, 2)


def test_a_replay_over_a_freed_tensor_is_a_finding_unless_the_trace_never_used_it(device):
    x, unused = rows(device), rows(device)
    trace, (y, _) = capture(device, lambda: (increment(x), unused.deallocate()))
    ttnn.execute_trace(device, trace)
    x.deallocate()
    with pytest.raises(tilewright.KernelError, match="has been freed"):
        ttnn.execute_trace(device, trace)
    assert [finding.rule for finding in tilewright.last_run(device).findings] == ["out-of-bounds"]
    assert holds(y, 1)


@pytest.mark.parametrize(
    "transfer", [ttnn.to_numpy, ttnn.from_device, lambda x: refill(x, 0), lambda x: rows(x.device())]
)
def test_the_host_cannot_read_or_write_during_a_capture(device, transfer):
    x = rows(device, 3)
    trace = ttnn.begin_trace_capture(device)
    with pytest.raises(tilewright.UsageError, match="being captured"):
        transfer(x)
    ttnn.end_trace_capture(device, trace)
    np.testing.assert_array_equal(ttnn.to_numpy(x), counting(3))


def test_a_released_trace_is_refused(device):
    trace, _ = capture(device, lambda: None)
    ttnn.release_trace(device, trace)
    with pytest.raises(tilewright.UsageError, match="no such trace"):
        ttnn.execute_trace(device, trace)
