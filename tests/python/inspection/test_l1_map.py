"""The map of L1, and the estimate of the kernel area."""

import json
import re

import pytest
import torch
import ttnn
from bugs import buffer_cases
from bugs.twin import ONE_CORE
from support import cb, launch, rect, upload

import tilewright

L1_BYTES, FIRST_CB, RESIDENT_BYTES = 0x180000, 0x1B480, 8192 * 32 * 2


def run_nothing(device, cbs=(), source="void kernel_main() {}"):
    tensor = upload(device, torch.zeros(32, 32), ttnn.bfloat16)
    idle = ttnn.KernelDescriptor(
        kernel_source=source,
        source_type=ttnn.KernelDescriptor.SourceType.SOURCE_CODE,
        core_ranges=ONE_CORE,
        config=ttnn.ReaderConfigDescriptor(),
    )
    launch([tensor, tensor], [idle], cbs)
    return tilewright.last_run(device)


def test_the_mended_twin_accounts_for_every_byte_even_after_its_device_closes(device):
    buffer_cases.buffers_meet_l1_tensor.run(device, False)
    budget = tilewright.last_run(device).l1_map()
    device.close()
    regions = budget.regions(0, 0)
    assert [region.kind for region in regions] == ["firmware", "kernels", "CB", "CB", "CB", "free", "tensor"]
    assert [region.address + region.bytes for region in regions] == [r.address for r in regions[1:]] + [L1_BYTES]
    assert (regions[1].bytes, regions[2].address, regions[-1].bytes) == (70656, FIRST_CB, RESIDENT_BYTES)
    assert budget.regions(1, 0)[-1].kind == "tensor elsewhere"
    assert budget.free_bytes(1, 0) == L1_BYTES - FIRST_CB - RESIDENT_BYTES
    assert re.findall("L1 of .*", str(budget)) == ["L1 of 1 core: (0,0)", "L1 of 109 cores: (1,0)-(10,9)"]


def test_a_clash_prints_the_map_and_marks_what_does_not_fit(device):
    with pytest.raises(tilewright.KernelError, match=r"(?s)CB 2: .* do not fit.*tensor 1: bfloat16 \[8192, 32\]"):
        buffer_cases.buffers_meet_l1_tensor.run(device, True)
    run = tilewright.last_run(device)
    cbs = [region for region in run.l1_map().regions(0, 0) if region.kind == "CB"]
    assert sum(region.clash_bytes for region in cbs) == FIRST_CB + 3 * cbs[0].bytes - (L1_BYTES - RESIDENT_BYTES)
    with pytest.raises(tilewright.UsageError, match="refused before any kernel ran"):
        run.core(0, 0)


def test_a_cb_lies_after_the_earlier_ones_of_all_its_cores_and_the_report_shows_it(device, tmp_path):
    run = run_nothing(device, [cb(0, ttnn.bfloat16, 2, ONE_CORE), cb(5, ttnn.float32, 1, rect(0, 0, 1, 0))])
    hole, shared = run.l1_map().regions(1, 0)[2:4]
    assert (hole.kind, hole.bytes, shared.number, shared.address) == ("free", 4096, 5, FIRST_CB + 4096)
    run.save_report(tmp_path / "report.html")
    data = json.loads((tmp_path / "report.html").read_text().split('type="application/json">')[1].split("</script>")[0])
    assert "\n".join(text for text, _ in data["l1"]) == str(run.l1_map())
    assert ["CB", shared.address, 4096, shared.name] in data["l1"][1][1]


def test_code_that_nearly_fills_the_kernel_area_gets_a_warning_that_says_it_is_an_estimate(device):
    source = 'void kernel_main() {{ asm volatile(".rept {}\\n add t0, t0, t1\\n .endr" ::: "t0"); }}'
    assert not run_nothing(device, source=source.format(10000)).findings
    (finding,) = run_nothing(device, source=source.format(15000)).findings
    assert finding.severity == "warning"
    assert "70656 B" in finding.message
    assert "estimated" in finding.message
    device.configure(checks_off="out-of-bounds")
    assert not run_nothing(device, source=source.format(15000)).findings
