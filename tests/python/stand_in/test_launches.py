"""Descriptors, the placing of CBs, the program cache, and how a launch ends."""

import os
import signal
import threading

import pytest
import ttnn
from probe import FOR_EVER, SOURCE, cb, cores, holds, increment, program, rows

import tilewright

FIRST_CB = 111_744


@pytest.fixture
def own_device():
    with tilewright.open_device() as device:
        yield device


def cb_addresses(device, cbs):
    return ttnn.to_numpy(increment(rows(device), cbs=cbs))[:, :3].tolist()


def test_cbs_follow_one_another_in_descriptor_order_and_formats_share_bytes(device):
    cbs = [cb([2], 100, cores(2)), cb([0, 1], 64, cores(2))]
    assert cb_addresses(device, cbs) == [[FIRST_CB + 128, FIRST_CB + 128, FIRST_CB]] * 2


def test_a_cb_has_one_address_on_all_its_cores(device):
    cbs = [cb([5], 640, cores(1)), cb([0, 1, 2], 64, cores(2))]
    assert cb_addresses(device, cbs) == [[FIRST_CB + 640] * 3] * 2


def test_a_smaller_worker_l1_size_moves_the_cbs_up():
    with ttnn.open_device(device_id=0, worker_l1_size=1_395_712, l1_small_size=4096) as device:
        assert cb_addresses(device, [cb([0, 1, 2], 64, cores(2))])[0][0] == FIRST_CB + 65_408
        assert ttnn.get_memory_view(device, ttnn.BufferType.L1).total_bytes_per_bank == 1_395_712 - 4096
    assert ttnn.get_max_worker_l1_unreserved_size() - 1_395_712 == 136_064


def test_cbs_beyond_l1_are_a_finding_of_the_launch(device):
    with pytest.raises(tilewright.KernelError, match="CB 7 take 1461184 B") as raised:
        increment(rows(device), cbs=[cb([0, 1, 2], 64, cores(2)), cb([7], 1_461_120, cores(1))])
    (finding,) = raised.value.findings
    assert (finding.rule, finding.severity, finding.sites) == ("out-of-bounds", "error", [])
    assert tilewright.last_run(device).findings == [finding]


def test_constructors_copy_and_a_kept_program_changes_in_place(device):
    source, target = rows(device), rows(device, -100)
    kept = program(source, target)
    copy = ttnn.ProgramDescriptor(kept.kernels, cbs=kept.cbs)
    kept.kernels[0].runtime_args[1][0][0] = 0
    ttnn.generic_op([source, target], copy)
    assert holds(target, 1)

    other = rows(device, 50)
    copy.kernels[0].common_runtime_args[0] = other.buffer_address()
    copy.kernels[0].runtime_args[0][0][0], copy.kernels[0].runtime_args[1][0][0] = 1, 0
    ttnn.generic_op([other, target], copy)
    assert holds(target, 51)


def test_runtime_args_may_be_nested_by_x_and_y():
    kernel = ttnn.KernelDescriptor(runtime_args=[[[1, 2], [3, 4]], [[], [5]]])
    assert {(core.x, core.y): list(args) for core, args in kernel.runtime_args} == {
        (0, 0): [1, 2],
        (0, 1): [3, 4],
        (1, 1): [5],
    }


@pytest.mark.parametrize("value", [-1, 2**32, 1.5])
def test_an_argument_that_is_no_word_is_refused(value):
    with pytest.raises(TypeError):
        ttnn.KernelDescriptor(compile_time_args=[0, value])


def test_merged_programs_must_be_on_different_cores(device):
    x = rows(device)
    with pytest.raises(RuntimeError, match="overlap"):
        ttnn.merge_program_descriptors([program(x, x), program(x, x)])
    nothing = ttnn.ProgramDescriptor()
    ttnn.generic_op([x, x], ttnn.merge_program_descriptors([nothing, program(x, x)]))
    assert holds(x, 1)


def test_a_mesh_program_runs_on_the_one_device():
    device = ttnn.open_mesh_device(ttnn.MeshShape(1, 1))
    x = rows(device)
    ttnn.generic_op([x, x], ttnn.MeshProgramDescriptor({ttnn.MeshCoordinateRange(device.shape): program(x, x)}))
    assert holds(ttnn.get_device_tensors(x)[0], 1)
    ttnn.close_mesh_device(device)
    with pytest.raises(tilewright.NotModelledError, match=r"mesh of \[1, 2\]"):
        ttnn.open_mesh_device(ttnn.MeshShape(1, 2))


def test_the_program_cache_counts_what_differs_beyond_runtime_arguments(own_device):
    counts = []
    for source in (rows(own_device), rows(own_device, 9), rows(own_device, count=3)):
        increment(source)
        counts.append(own_device.num_program_cache_entries())
    assert counts == [1, 1, 2]
    own_device.disable_and_clear_program_cache()
    increment(source)
    assert own_device.num_program_cache_entries() == 0


def test_one_custom_hash_serves_one_program(own_device):
    def run(**options):
        data = rows(own_device, 10)
        made = program(data, data, **options)
        made.custom_program_hash = 7
        return ttnn.generic_op([data, data], made)

    assert holds(run(), 11) and holds(run(turns=5), 11)
    with pytest.raises(tilewright.KernelError, match=r"program-cache.*custom_program_hash 7 .* other kernels"):
        run(step=5)
    with pytest.raises(tilewright.KernelError, match="other CBs"):
        run(cbs=[cb([0], 128, cores(2))])
    own_device.clear_program_cache()
    assert holds(run(step=5), 15)


def test_a_cached_program_has_no_room_for_more_runtime_arguments(own_device):
    def run(extra, common=0):
        data = rows(own_device)
        made = program(data, data)
        made.kernels[0].extend_runtime_args_uniform([0] * extra)
        made.kernels[0].common_runtime_args = [*made.kernels[0].common_runtime_args, *[0] * common]
        return ttnn.generic_op([data, data], made)

    assert holds(run(1), 1) and holds(run(0), 1) and holds(run(2, common=1), 1)
    with pytest.raises(tilewright.KernelError, match=r"3 runtime arguments on core \(0,0\).* room for 2"):
        run(2)
    own_device.disable_and_clear_program_cache()
    assert holds(run(1), 1) and holds(run(2), 1)


def test_a_run_outlives_later_launches_and_its_device(own_device):
    with pytest.raises(tilewright.UsageError, match="nothing was launched"):
        tilewright.last_run(own_device)
    runs = []
    for turns in (0, 10_000):
        increment(rows(own_device), turns=turns)
        runs.append(tilewright.last_run(own_device))
    own_device.close()
    assert runs[1].cycles > runs[0].cycles + 10_000
    assert runs[1].microseconds == pytest.approx(runs[1].cycles / 1350)


def test_the_cycle_limit_names_the_loop(own_device):
    own_device.configure(cycle_limit=100_000)
    with pytest.raises(tilewright.KernelError) as raised:
        increment(rows(own_device), turns=FOR_EVER)
    site = raised.value.findings[0].sites[0]
    assert site.file == str(SOURCE)
    assert "turn" in site.text or "spins" in site.text
    assert holds(increment(rows(own_device)), 1)


def test_ctrl_c_ends_a_launch_and_leaves_the_device_usable(own_device):
    increment(rows(own_device))
    own_device.configure(cycle_limit=2**62)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT])
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            increment(rows(own_device, count=8), turns=FOR_EVER)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)
    with pytest.raises(tilewright.UsageError):
        tilewright.last_run(own_device)
    assert holds(increment(rows(own_device)), 1)


def test_a_launch_needs_live_tensors_of_one_device(device, own_device):
    x, gone = rows(device), rows(device)
    gone.deallocate()
    for other in (gone, rows(own_device), rows(None)):
        with pytest.raises(tilewright.UsageError, match="tensor 1"):
            ttnn.generic_op([x, other], program(x, x))


def test_a_lack_of_l1_is_told_in_the_words_that_launchers_retry_on(device):
    with pytest.raises(RuntimeError, match="circular buffers"):
        increment(rows(device), cbs=[cb([0, 1, 2], 1_500_032, cores(2))])
    resident = ttnn.zeros([32, 32], device=device, memory_config=ttnn.L1_MEMORY_CONFIG)
    with pytest.raises(RuntimeError, match="circular buffers clash with L1 buffers"):
        increment(rows(device), cbs=[cb([0, 1, 2], 1_461_120, cores(2))])
    resident.deallocate()


def test_runtime_arguments_grow_in_place():
    arguments = ttnn.RuntimeArgs()
    arguments[0].append(1, 5)
    arguments[0].extend(1, [6, 7])
    arguments[2][0] = [1]
    kernel = ttnn.KernelDescriptor(runtime_args=arguments)
    kernel.extend_runtime_args_uniform([9])
    assert [list(kernel.runtime_args[0][1]), list(kernel.runtime_args[2][0])] == [[5, 6, 7, 9], [1, 9]]
    kernel.clear_runtime_args()
    assert (len(kernel.runtime_args), len(arguments)) == (0, 2)


def test_a_worker_is_found_by_its_virtual_coordinates(device):
    core = ttnn.CoreCoord(8, 3)
    assert device.logical_core_from_worker_core(device.worker_core_from_logical_core(core)) == core
    with pytest.raises(tilewright.UsageError, match="no worker"):
        device.logical_core_from_worker_core(ttnn.CoreCoord(0, 0))


@pytest.mark.parametrize(
    ("core", "count", "pages", "message"),
    [
        ((2, 0), 1, 1, r"core \(2, 0\), beyond its own last column or row"),
        ((0, 0), 4094, 1, "4094 runtime arguments beside its common ones"),
        ((0, 0), 1, 65536, "CB 9 has 65536 pages; the limit is 65535"),
    ],
)
def test_what_ttnn_refuses_at_a_launch(device, core, count, pages, message):
    x, page = rows(device), ttnn.CBFormatDescriptor(9, ttnn.uint32, 16)
    refused = program(x, x)
    refused.kernels[0].runtime_args[core[0]][core[1]] = [0] * count
    refused.cbs = [*refused.cbs, ttnn.CBDescriptor(16 * pages, cores(1), [page])]
    with pytest.raises(tilewright.UsageError, match=message):
        ttnn.generic_op([x, x], refused)
