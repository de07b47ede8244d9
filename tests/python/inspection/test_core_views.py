"""Looking into a core after a launch. The twins of the conformance suite serve as programs."""

from pathlib import Path

import numpy as np
import pytest
import torch
import ttnn
from bugs import buffer_cases
from bugs.twin import ONE_CORE, Program, integers, tile_cbs
from support import compute_config, kernel, rect, upload

import tilewright
from tilewright import KernelError, UsageError

DIVIDE = Path(__file__).with_name("divide.cpp")
COUNTING = torch.arange(1, 1 + 96 * 32).reshape(96, 32).float()


def hang(device):
    with pytest.raises(KernelError, match="deadlock"):
        buffer_cases.push_after_its_wait.run(device, True)
    return tilewright.last_run(device)


def divide(device, data, written_tiles=3, source=DIVIDE):
    program = Program(device, False, data.shape, [data], ttnn.float32)
    program.add_reader(pages=3)
    config = compute_config(fp32=True, exact_cbs=(0,))
    program.kernels += [kernel(source, ONE_CORE, config, core_args={(0, 0): [3]})]
    program.add_writer(pages=written_tiles)
    semaphore = ttnn.SemaphoreDescriptor(id=2, core_ranges=rect(0, 0, 1, 0), initial_value=7)
    program.run(tile_cbs({0: 3, 16: 3}, dtype=ttnn.float32), [semaphore])
    return program


@pytest.mark.parametrize("checks", ["on", "off"])
def test_a_deadlocked_twin_shows_its_counters_lines_and_pages(device, checks):
    device.configure(checks=checks)
    core = hang(device).core(0, 0)
    assert {index: (cb.pushed, cb.popped) for index, cb in core.cbs.items()} == {0: (1, 1), 1: (0, 0), 16: (0, 0)}
    state, position = core.processors["unpack"]
    assert state == "waits for pages in CB 1: wants 1, finds 0"
    assert (Path(position.file).name, position.line) == ("push_after_its_wait.cpp", 23)
    assert core.processors["brisc"].position.text == "cb_wait_front(16, 1);"
    assert core.processors["ncrisc"].state == "finished"
    np.testing.assert_array_equal(core.cbs[1].page(0), integers(32, 32))
    assert "push_after_its_wait.cpp:23  cb_wait_front(1, 1);" in str(core)


def test_raw_l1_holds_the_faces_of_a_page_and_semaphores_have_their_values(device):
    divide(device, COUNTING)
    run = tilewright.last_run(device)
    core = run.core(0, 0)
    raw = np.frombuffer(core.l1(core.cbs[0].address + 4096, 4096), np.float32)
    np.testing.assert_array_equal(raw[256:512].reshape(16, 16), COUNTING[32:48, 16:])
    np.testing.assert_array_equal(core.cbs[0].page(1, tiled=False), raw)
    assert (run.core(1, 0).semaphores, run.core(1, 0).processors, run.core(2, 0).semaphores) == ({2: 7}, {}, {})


def test_the_last_writer_of_a_page(device):
    core = hang(device).core(0, 0)
    assert core.cbs[0].last_writer(0).text.startswith("noc_async_read_page(")
    packer = core.cbs[1].last_writer(0, 31, 31)
    assert (packer.core, packer.processor, packer.text) == ((0, 0), "pack", "pack_tile(0, 1);")
    assert core.last_writer(core.cbs[1].address) == packer
    assert core.cbs[16].last_writer(1) is None


def test_the_last_writer_of_a_tensors_element(device):
    device.configure(checks_off="cb-count")
    program = divide(device, COUNTING, written_tiles=2)
    run = tilewright.last_run(device)
    assert Path(run.last_writer(program.output, 63, 31).kernel).name == "writer.cpp"
    assert run.last_writer(program.output, 64, 0) is None
    assert run.last_writer(program.inputs[0], 0, 0) is None


@pytest.mark.parametrize("passage", [1, 2, 3])
def test_a_launch_stops_at_the_nth_passage_with_that_tile_in_dest(device, passage):
    with tilewright.stop_at(device, "copied", core=(0, 0), passage=passage, processor="math"):
        divide(device, COUNTING)
    run = tilewright.last_run(device)
    core = run.core(0, 0)
    assert [finding.rule for finding in run.findings] == ["stopped"]
    assert 'DeviceZoneScopedN("copied")' in core.processors["math"].position.text
    np.testing.assert_array_equal(core.dest(0), COUNTING[32 * (passage - 1) : 32 * passage])
    divide(device, COUNTING)
    assert not tilewright.last_run(device).findings


def test_a_stop_hides_neither_an_error_nor_that_it_was_never_reached(device):
    with (
        pytest.raises(UsageError, match="no launch reached passage 4"),
        tilewright.stop_at(device, "copied", passage=4),
    ):
        divide(device, COUNTING)
    with pytest.raises(KernelError, match="deadlock"), tilewright.stop_at(device, "copied"):
        buffer_cases.push_after_its_wait.run(device, True)


def test_the_lines_that_made_the_first_infinity_and_nan(device):
    divide(device, COUNTING)
    assert tilewright.last_run(device).nonfinite() == []
    data = COUNTING.clone()
    data[37, 20] = 0
    divide(device, data)
    found = [(*first[:4], first.position.text) for first in tilewright.last_run(device).nonfinite()]
    assert found == [("infinity", False, 5, 20, "recip_tile(0);"), ("NaN", False, 5, 20, "mul_unary_tile(0, 0);")]


def test_hand_written_vector_code_makes_them_at_its_stores(device):
    data = COUNTING.clone()
    data[37, 21] = 3e38
    divide(device, data, source=DIVIDE.with_name("overflow.cpp"))
    found = [(*first[:4], first.position.text) for first in tilewright.last_run(device).nonfinite()]
    assert found == [
        ("infinity", False, 5, 21, "sfpi::dst_reg[i] = doubled;"),
        ("NaN", False, 5, 21, "sfpi::dst_reg[i] = doubled * 0.0f;"),
    ]


def test_what_needs_checks_is_refused_without_them(device):
    device.configure(checks="off")
    run = hang(device)
    for ask in (run.nonfinite, lambda: run.core(0, 0).cbs[1].last_writer(0)):
        with pytest.raises(UsageError, match="checks on"):
            ask()


@pytest.mark.parametrize(
    ("cause", "change"),
    [
        ("a write to a tensor", lambda device: upload(device, COUNTING, ttnn.float32)),
        ("a later launch", lambda device: device.launch(tilewright._native.ffi.new("tw_program *"))),
        ("the closing of its device", lambda device: device.close()),
    ],
)
def test_a_stale_view_refuses(device, cause, change):
    run = hang(device)
    core = run.core(0, 0)
    change(device)
    for ask in (lambda: run.core(0, 0), core.l1, lambda: core.dest(0), lambda: core.cbs[1].page(0)):
        with pytest.raises(UsageError, match=cause):
            ask()
    assert "cb_wait_front(1, 1);" in str(core)


def test_a_core_shows_nothing_of_an_earlier_launch(device):
    hang(device)
    x = upload(device, COUNTING, ttnn.float32)
    text = ttnn.KernelDescriptor.SourceType.SOURCE_CODE
    idle = ttnn.KernelDescriptor("void kernel_main() {}", text, ONE_CORE, config=ttnn.ReaderConfigDescriptor())
    ttnn.generic_op([x, x], ttnn.ProgramDescriptor([idle]))
    core = tilewright.last_run(device).core(0, 0)
    assert (list(core.processors), core.cbs) == (["ncrisc"], {})
    with pytest.raises(UsageError, match="no compute kernel"):
        core.dest(0)


def test_what_is_not_there_is_refused_by_name(device):
    run = hang(device)
    core = run.core(0, 0)
    refusals = {
        "outside the 11 x 10 grid": lambda: run.core(11, 0),
        "negative": lambda: run.core(-1, 0),
        "no page 2": lambda: core.cbs[16].page(2),
        "no element": lambda: core.cbs[1].last_writer(0, 0, 32),
        "no Dest tile 8": lambda: core.dest(8),
        "no compute kernel": lambda: run.core(1, 0).dest(0),
        "do not lie in L1": lambda: core.l1(0x17FFFF, 2),
    }
    for message, ask in refusals.items():
        with pytest.raises(UsageError, match=message):
            ask()
