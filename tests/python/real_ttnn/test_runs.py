"""A device of the real ttnn shows its launches as the stand-in's does."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import ttnn
from increment import SOURCE, counting, filled, holds, increment, increment_twice_or_hang, is_filled_with, rows
from support import cb, kernel, launch, rect, upload

import tilewright

TRACING = {"trace_region_size": 1 << 20}
each_dispatch = pytest.mark.parametrize("device", [{}, TRACING], ids=["slow", "fast"], indirect=True)


@each_dispatch
def test_each_launch_has_run_when_its_op_returns_and_knows_the_op(device):
    result = increment(rows(device))
    own = tilewright.last_run(device)
    total = filled(device, 2) + filled(device, 3)
    stock = tilewright.last_run(device)
    assert (own.op, stock.op) == ("ttnn.generic_op", "ttnn.add")
    assert 0 < own.cycles < stock.cycles and not own.findings and not stock.findings
    steps = tilewright.runs(device)
    assert [(step.op, step.cycles) for step in steps] == [(own.op, own.cycles), (stock.op, stock.cycles)]
    assert steps[1].name == "ttnn.add" and device.steps == steps
    assert holds(result, 1) and is_filled_with(total, 5)


def test_a_tensors_own_methods_are_stock_ops(device):
    result = filled(device, 2).reshape((128, 32)).to(ttnn.ROW_MAJOR_LAYOUT)
    assert [step.op for step in tilewright.runs(device)] == ["ttnn.Tensor.reshape", "ttnn.Tensor.to"]
    assert tuple(result.shape) == (128, 32) and is_filled_with(result, 2)


def test_an_op_that_calls_others_gives_their_launches_its_name(device):
    x = filled(device, 2)

    @ttnn.register_python_operation(name="ttnn.tilewright_test_op")
    def composite(x, source):
        return ttnn.add(x, x), increment(source), ttnn.add(x, x)

    composite(x, rows(device))
    names = ["ttnn.tilewright_test_op", "ttnn.generic_op", "ttnn.tilewright_test_op"]
    assert [step.op for step in tilewright.runs(device)] == names


@pytest.mark.parametrize("device", [TRACING], indirect=True)
def test_a_capture_runs_nothing_and_each_launch_of_a_replay_is_a_run(device):
    x, source = filled(device, 2), rows(device)
    ttnn.add(x, x), increment(source)
    trace = ttnn.begin_trace_capture(device)
    total, result = ttnn.add(ttnn.add(x, x), x), increment(source)
    ttnn.end_trace_capture(device, trace)
    assert len(tilewright.runs(device)) == 2
    for blocking in (True, False):
        ttnn.execute_trace(device, trace, blocking=blocking)
        assert tilewright.last_run(device).op == "ttnn.generic_op"
    assert [step.op for step in tilewright.runs(device)[2:]] == ["ttnn.add", "ttnn.add", "ttnn.generic_op"] * 2
    assert is_filled_with(total, 6) and holds(result, 1)
    ttnn.release_trace(device, trace)


def test_a_replay_is_checked_and_profiled_as_its_ops_were(monkeypatch):
    """In a replay the code lies elsewhere. On this grid, a product also ends while some cores start up the matmul."""
    monkeypatch.setenv("TILEWRIGHT_CHIP", "p150")
    monkeypatch.setenv("TILEWRIGHT_CHECKS", "strict")
    device = ttnn.open_device(device_id=0, **TRACING)
    x = upload(device, torch.ones(256, 1024), ttnn.bfloat16)

    def chain():
        for _ in range(8):
            y = x * 2.0
            ttnn.matmul(y, y, transpose_b=True)

    try:
        chain()
        direct, unchecked = tilewright.runs(device), tilewright.last_run(device).unchecked
        trace = ttnn.begin_trace_capture(device)
        chain()
        ttnn.end_trace_capture(device, trace)
        ttnn.execute_trace(device, trace)
    finally:
        ttnn.close_device(device)
    replayed = tilewright.runs(device)[len(direct) :]
    assert all(step.kernels for step in direct) and tilewright.last_run(device).unchecked == unchecked
    assert [(step.kernels, step.bound, step.findings) for step in replayed] == [
        (step.kernels, step.bound, step.findings) for step in direct
    ]


def test_a_trace_under_slow_dispatch_is_refused_with_the_setting(device):
    with pytest.raises(tilewright.UsageError, match="--dispatch fast"):
        ttnn.begin_trace_capture(device)


def test_a_mesh_of_one_chip_opens_and_a_larger_one_is_refused():
    with pytest.raises(tilewright.NotModelledError, match="a mesh of 2 chips"):
        ttnn.open_mesh_device(ttnn.MeshShape(1, 2))
    with ttnn.create_mesh_device(ttnn.MeshShape(1, 1)) as mesh:
        assert holds(increment(rows(mesh)), 1) and len(tilewright.runs(mesh)) == 1
    assert not mesh.is_open and tilewright.last_run(mesh).cycles > 0


def test_opening_an_open_device_gives_the_same_history(device):
    increment(rows(device))
    assert tilewright.last_run(ttnn.open_device(device_id=0)) is tilewright.last_run(device)


def test_each_device_starts_from_the_variables(monkeypatch):
    monkeypatch.setenv("TILEWRIGHT_SEED", "5")
    grids = {}
    for chip in ("p100", "p150", "p150-12x10", "p150-13x10"):
        monkeypatch.setenv("TILEWRIGHT_CHIP", chip)
        with ttnn.manage_device(0) as device:
            assert (device.chip, device.seed) == (chip, 5)
            device.configure(seed=6)
            assert holds(increment(rows(device)), 1)
            grids[chip] = device.compute_with_storage_grid_size().x, device.dram_grid_size().x
    assert grids == {"p100": (11, 7), "p150": (11, 8), "p150-12x10": (12, 8), "p150-13x10": (13, 8)}


def test_checks_change_no_cycle_of_vector_code(device):
    x, cycles = filled(device, 2), set()
    for checks in ("off", "on"):
        device.configure(checks=checks)
        ttnn.exp(x, fast_and_approximate_mode=True)
        cycles.add(tilewright.last_run(device).cycles)
    assert len(cycles) == 1


def test_threads_and_simd_change_no_bit_and_no_cycle(monkeypatch):
    values, outcomes = torch.randn(512, 512, generator=torch.Generator().manual_seed(0)).bfloat16(), set()
    for threads, simd in (("1", "portable"), ("4", "best")):
        monkeypatch.setenv("TILEWRIGHT_THREADS", threads)
        monkeypatch.setenv("TILEWRIGHT_SIMD", simd)
        with ttnn.manage_device(0) as device:
            x = ttnn.from_torch(values, layout=ttnn.TILE_LAYOUT, device=device)
            result = ttnn.to_torch(ttnn.matmul(x, x)).float()
            outcomes.add((result.numpy().tobytes(), tilewright.last_run(device).cycles))
    assert len(outcomes) == 1
    torch.testing.assert_close(result, values.float() @ values.float(), rtol=0.05, atol=3)


def test_a_seed_changes_the_time_and_not_the_result(device):
    x, cycles = filled(device, 2), {}
    for seed in range(4):
        device.configure(seed=seed)
        assert is_filled_with(x + x, 4)
        cycles[seed] = tilewright.last_run(device).cycles
    assert len(set(cycles.values())) > 1


def test_profiles_traces_and_reports(device, tmp_path):
    increment(rows(device))
    run = tilewright.last_run(device)
    profile = run.profile()
    assert profile.cycles == run.cycles == sum(share.cycles for share in profile.critical_path)
    assert {each.core for each in profile.processors} == {(0, 0), (1, 0)}
    assert run.kernels == (str(SOURCE),)
    run.save_trace(tmp_path / "trace.json")
    run.save_report(tmp_path / "report.html")
    assert json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert "increment.cpp" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("turns", [200, 5000])
@pytest.mark.parametrize("reader_pushes", [True, False])
def test_the_critical_path_goes_from_a_wait_to_the_push_that_ended_it(device, reader_pushes, turns):
    cores, delays = rect(0, 0, 1, 0), {(0, 0): [0], (1, 0): [turns]}
    roles = (ttnn.ReaderConfigDescriptor(), reader_pushes), (ttnn.WriterConfigDescriptor(), not reader_pushes)
    kernels = [kernel(SOURCE.with_name("late_page.cpp"), cores, config, [pushes], delays) for config, pushes in roles]
    launch([rows(device)] * 2, kernels, [cb(0, ttnn.int32, 1, cores, 64)])
    longest = tilewright.last_run(device).profile().critical_path[0]
    assert (longest.activity, longest.text) == ("instructions", "cb_push_back(0, 1);")
    assert longest.cycles >= 3 * turns


def test_inspection(device):
    increment(rows(device))
    core = tilewright.last_run(device).core(1, 0)
    assert core.l1(core.cbs[0].address, 64) == counting(1)[1].numpy().tobytes()
    assert "CB 0: 1 x 64 B of int32" in str(tilewright.last_run(device).l1_map())


def test_what_needs_the_stand_in_is_refused_by_name(device):
    increment(rows(device))
    run = tilewright.last_run(device)
    uses = {
        "Run.zones": lambda: run.zones,
        "Run.precision": run.precision,
        "stop_at": lambda: tilewright.stop_at(device, "zone").__enter__(),
        "arithmetic": lambda: device.configure(arithmetic="compare"),
    }
    for name, use in uses.items():
        with pytest.raises(tilewright.NotModelledError, match=name):
            use()


@pytest.mark.expects_kernel_error
def test_tune():
    with ThreadPoolExecutor(2) as threads:
        space = {"hangs": [True, False]}
        tuning = tilewright.tune(increment_twice_or_hang, space, expected=counting(2), executor=threads)
    assert tuning.best.parameters == {"hangs": False} and tuning.best.cycles > 0
    assert [(each.fault, each.reason.partition(":")[0]) for each in tuning.dropped] == [("finding", "deadlock")]
