"""Kernels that once broke the reports on them."""

import json
import os

import pytest
from one_kernel import launch

import tilewright

WILD_STORE = "void kernel_main() { *(volatile uint32_t*)0x7000000 = 1; }"


def test_a_line_that_is_said_to_lie_in_a_pipe_is_not_waited_for(device, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(tilewright.KernelError) as caught:
        launch(device, f'#line 7 "{tmp_path}/pipe"\n{WILD_STORE}')
    (site,) = caught.value.findings[0].sites
    assert (site.line, site.text) == (7, "")


def test_findings_as_json_take_a_source_that_is_not_utf8(device, tmp_path):
    (tmp_path / "latin.h").write_bytes(WILD_STORE.encode() + b" // caf\xe9\n")
    with pytest.raises(tilewright.KernelError):
        launch(device, f'#include "{tmp_path}/latin.h"')
    assert json.loads(device.last_run.findings_json())[0]["sites"][0]["text"] == WILD_STORE + " // caf?"


def test_the_critical_path_covers_transfers_that_outlast_a_deadlocked_kernel(device):
    body = "noc_async_write(0x20000, get_noc_addr(2, 2, 0x20000), 1 << 16); cb_wait_front(0, 1);"
    with pytest.raises(tilewright.KernelError):
        launch(device, "void kernel_main() {" + body + "}")
    profile = device.last_run.profile()
    assert sum(share.cycles for share in profile.critical_path) == profile.cycles
