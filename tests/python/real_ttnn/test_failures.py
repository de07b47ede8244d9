"""A failure is an exception at the call that launched, and the device goes on working."""

import os
import signal
import threading
from pathlib import Path

import pytest
import ttnn
from increment import (
    DEADLOCK,
    NEVER,
    UNFINISHED,
    UNMODELLED,
    WILD_STORE,
    filled,
    holds,
    increment,
    is_filled_with,
    rows,
)
from support import accessor_args, cb, kernel, launch, rect
from test_runs import TRACING, each_dispatch

import tilewright

pytestmark = pytest.mark.expects_kernel_error


def assert_works(device):
    assert holds(increment(rows(device, 7)), 8) and not tilewright.last_run(device).findings
    assert is_filled_with(filled(device, 2) + filled(device, 3), 5)


@each_dispatch
def test_a_deadlock(device):
    with pytest.raises(tilewright.KernelError) as raised:
        increment(rows(device), DEADLOCK)
    assert [finding.rule for finding in raised.value.findings] == ["deadlock"]
    assert tilewright.last_run(device).findings == raised.value.findings
    assert tilewright.runs(device)[-1].findings == ("error: deadlock",)
    assert_works(device)


def test_an_address_keeps_its_cb_however_long_the_kernel_has_run(device):
    def alternate(offset):
        source, core = rows(device), rect(0, 0, 0, 0)
        path, common = Path(__file__).with_name("alternate.cpp"), [source.buffer_address(), 2000, offset]
        reader = kernel(path, core, ttnn.ReaderConfigDescriptor(), accessor_args(source), common_args=common)
        launch([source, source], [reader], [cb(number, ttnn.int32, 1, core, 64) for number in (0, 1)])

    alternate(0)
    assert not tilewright.last_run(device).findings
    with pytest.raises(tilewright.KernelError, match="an address from CB 0 leaves it: 64 B at offset 64"):
        alternate(64)


@each_dispatch
@pytest.mark.parametrize(("ending", "named"), [(WILD_STORE, "0x70000000"), (UNMODELLED, "mret")])
def test_a_refusal_names_its_cause(device, ending, named):
    with pytest.raises(tilewright.TilewrightError, match=named):
        increment(rows(device), ending)
    assert_works(device)


@each_dispatch
def test_the_cycle_limit(device):
    device.configure(cycle_limit=100_000)
    with pytest.raises(tilewright.KernelError, match="cycle-limit"):
        increment(rows(device), NEVER)
    assert 97_000 < tilewright.last_run(device).cycles <= 100_000  # the firmware has had the rest
    assert_works(device)


@each_dispatch
def test_ctrl_c(device):
    source = rows(device)
    increment(source)  # compiles it
    device.configure(cycle_limit=2**62, checks="off")
    timer = threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        increment(source, NEVER)
    assert_works(device)


@pytest.mark.parametrize("device", [TRACING], indirect=True)
@pytest.mark.parametrize(
    ("ending", "rule", "line"),
    [(DEADLOCK, "deadlock", "// waits"), (UNFINISHED, "unfinished-at-exit", "// has no barrier")],
)
def test_a_fault_in_a_replay_is_found_at_its_line(device, ending, rule, line):
    source = rows(device)
    increment(source)
    trace = ttnn.begin_trace_capture(device)
    increment(increment(source, ending))
    ttnn.end_trace_capture(device, trace)
    with pytest.raises(tilewright.KernelError) as raised:
        ttnn.execute_trace(device, trace)
    (finding,) = raised.value.findings
    assert finding.rule == rule and finding.sites[0].text.endswith(line)
    ttnn.release_trace(device, trace)
    assert_works(device)


def test_a_kernel_that_does_not_compile(device, tmp_path):
    (tmp_path / "wrong.cpp").write_text("void kernel_main() { no_such_call(); }\n")
    with pytest.raises(tilewright.CompileError, match="no_such_call"):
        increment(rows(device), path=tmp_path / "wrong.cpp")
    assert_works(device)
