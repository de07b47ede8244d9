"""docs/debugging.md shows what its hang, its clash and its loss of precision really print."""

import pytest
from as_a_user import blocks
from bugs import buffer_cases, compute_cases
from bugs.twin import KERNELS

import tilewright

SHOWN = [text.removesuffix("\n") for text in blocks("docs/debugging.md", "text")]


def failure(device, case):
    with pytest.raises(tilewright.KernelError) as caught:
        case.run(device, True)
    return str(caught.value).rstrip()


def test_the_hang(device):
    assert failure(device, buffer_cases.push_after_its_wait).splitlines()[0] in SHOWN
    core = tilewright.last_run(device).core(0, 0)
    assert str(core) in SHOWN
    assert f"{core.cbs[1].page(0)[0, :4]}\n{core.cbs[1].last_writer(0)}" in SHOWN


def test_the_clash(device):
    assert failure(device, buffer_cases.buffers_meet_l1_tensor) in SHOWN


def test_the_cut_copy_ranks_first_and_ideal_arithmetic_removes_it(device):
    for arithmetic, first_results in (("ideal", "[0. 1. 2. 3.]"), ("compare", "[-64. -64. -64. -64.]")):
        device.configure(arithmetic=arithmetic)
        compute_cases.fp32_cut_on_copy.run(device, True)
        assert str(tilewright.last_run(device).core(0, 0).cbs[16].page(0)[0, :4]) == first_results
        assert first_results in SHOWN
    assert str(tilewright.last_run(device).precision()).replace(f"{KERNELS}/", "") in SHOWN
