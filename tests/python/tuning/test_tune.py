"""One small kernel, whose runtime arguments make it slow, wrong or faulty."""

import io
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tilewright
from tilewright import ttnn

SOURCE = """
void kernel_main() {
    auto* words = reinterpret_cast<volatile tt_l1_ptr uint32_t*>(get_write_ptr(0));
    for (uint32_t pass = 0; pass < get_arg_val<uint32_t>(0); ++pass) {
        for (uint32_t i = 0; i < 1024; ++i) {
            words[i] = get_arg_val<uint32_t>(1);
        }
    }
    if (get_arg_val<uint32_t>(2)) {
        cb_wait_front(0, 1);
    }
}
"""
SEVENS = np.full((32, 32), 7)


def fill(device, passes=1, value=7, hangs=False, rows=32, source=SOURCE, launches=1):
    core = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(0, 0))])
    shard = ttnn.ShardSpec(core, [32, 32], ttnn.ShardOrientation.ROW_MAJOR)
    memory = ttnn.MemoryConfig(ttnn.TensorMemoryLayout.HEIGHT_SHARDED, ttnn.BufferType.L1, shard)
    words = ttnn.from_numpy(
        np.zeros((rows, 32), np.int32), layout=ttnn.TILE_LAYOUT, device=device, memory_config=memory
    )
    kernel = ttnn.KernelDescriptor(
        kernel_source=source,
        source_type=ttnn.KernelDescriptor.SourceType.SOURCE_CODE,
        core_ranges=core,
        runtime_args=[(ttnn.CoreCoord(0, 0), [passes, value, int(hangs)])],
        config=ttnn.ReaderConfigDescriptor(),
    )
    program = ttnn.ProgramDescriptor(kernels=[kernel], cbs=[ttnn.cb_descriptor_from_sharded_tensor(0, words)])
    for _ in range(launches):
        ttnn.generic_op([words, words], program)
    return words


def on_threads(launch, space, **options):
    with ThreadPoolExecutor(2) as threads:
        return tilewright.tune(launch, space, executor=threads, **options)


def check_sweep(device, executor):
    space = [{"passes": 3}, {"value": 8}, {"passes": 1}, {"hangs": True}, {"rows": 64}, {"passes": 2}]
    tuning = tilewright.tune(fill, space, expected=SEVENS, executor=executor)
    assert [each.parameters["passes"] for each in tuning.ranked] == [1, 2, 3]
    fill(device)
    assert tuning.best.cycles == tilewright.last_run(device).cycles
    wrong, hung, refused = tuning.dropped
    assert wrong == ({"value": 8}, None, "wrong result", "1,024 of 1,024 values differ; [0, 0] is 8, not 7")
    assert hung.fault == "finding" and hung.reason.startswith("deadlock") and "cb_wait_front" in hung.reason
    assert refused.fault == "refused" and "shard" in refused.reason


def test_a_process_pool_is_the_default(device):
    check_sweep(device, None)


def test_a_dask_cluster(device):
    from dask.distributed import Client, LocalCluster

    options = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        check_sweep(device, client.get_executor(pure=False))


def test_a_mapping_gives_every_combination_and_launches_add_up():
    tuning = on_threads(fill, {"launches": [2, 1], "value": range(2)})
    assert [tuple(each.parameters.values()) for each in tuning.ranked] == [(1, 0), (1, 1), (2, 0), (2, 1)]
    assert tuning.ranked[-1].cycles == 2 * tuning.best.cycles


def test_tolerances():
    for tolerance in ({"atol": 1}, {"rtol": 0.2}):
        tuning = on_threads(fill, {"value": [8, 9]}, expected=SEVENS, **tolerance)
        assert [each.parameters for each in tuning.ranked] == [{"value": 8}]


def swallows_a_deadlock(device):
    with pytest.raises(tilewright.KernelError):
        fill(device, hangs=True)
    return fill(device)


def asserts(device):
    raise AssertionError("too far")


@pytest.mark.parametrize(
    ("launch", "fault", "reason"),
    [
        (swallows_a_deadlock, "finding", "deadlock"),
        (asserts, "wrong result", "too far"),
        (lambda device: ttnn.to_numpy(fill(device)) * np.nan, "wrong result", "is nan"),
        (lambda device: ttnn.to_numpy(fill(device))[0], "wrong result", "the shape is (32,)"),
        (lambda device: fill(device, source="void kernel_main() { missing(); }"), "does not compile", "missing"),
        (lambda device: SEVENS, "untimed", "nothing was launched"),
        (lambda device: ttnn.clone(fill(device)), "untimed", "leave out ttnn.clone x 1"),
        (lambda device: ThreadPoolExecutor(1).submit(fill, device).result(), "untimed", "another thread"),
        (lambda device: ttnn.abs(fill(device)), "refused", "stock_ops=reference"),
        (lambda device: 1 // 0, "failed", "ZeroDivisionError"),
    ],
)
def test_says_why_a_candidate_was_dropped(launch, fault, reason):
    tuning = on_threads(launch, [{}], expected=SEVENS)
    (dropped,) = tuning.dropped
    assert dropped.fault == fault and reason in dropped.reason.splitlines()[0]
    with pytest.raises(tilewright.UsageError, match="every candidate was dropped"):
        _ = tuning.best


def test_the_table_shows_names_as_text_and_a_terminal_gets_a_bar(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", io.StringIO())
    space = [{"label": "[/bold]", "launches": 2}, {"label": "idle", "launches": 0}, {"label": "once", "launches": 1}]
    tuning = on_threads(lambda device, label, launches: fill(device, launches=launches), space)
    assert "Tuning" in sys.stderr.getvalue()
    assert [" ".join(line.split()) for line in str(tuning).splitlines()[2:]] == [
        f"once 1 {tuning.best.cycles:,} +0.0%",
        f"[/bold] 2 {2 * tuning.best.cycles:,} +100.0%",
        "idle 0 untimed: nothing was launched",
    ]


@pytest.mark.parametrize(
    ("space", "options", "message"),
    [
        ({"passes": "12"}, {}, "must be a list of values"),
        ({"passes": []}, {}, "no candidate"),
        ([3], {}, "space holds 3"),
        ([{}], {"chip": "p1"}, "p1"),
        ([{}], {"executor": 4}, "Executor"),
    ],
)
def test_wrong_arguments_raise(space, options, message):
    with pytest.raises(tilewright.UsageError, match=message):
        tilewright.tune(fill, space, **options)
