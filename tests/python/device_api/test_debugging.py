"""DPRINT and ASSERT, which the vendor's variables switch on."""

import numpy as np
import pytest
import ttnn
from launching import HERE, cb, kernel, launch, upload

import tilewright

TWO_CORES = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(1, 0))])
PRINTED = [
    "-5 1099511627776 0.1 100 true ok",
    "0x00ff|**mid**|+2.50|{  c}|{9}",
    "old ff   7 1.5 1.2",
    "on NoC 0",
    "and again",
    "0.5 -1 1.5",
    "2 3 -3.5",
    "unfinished",
]


def run(device, dtype=ttnn.bfloat16, asserted=1):
    tile = np.zeros((32, 32), np.float32)
    tile[15:17, 14:19:2] = [[0.5, -1, 1.5], [2, 3, -3.5]]
    tensor = upload(device, tile, dtype)
    printer = kernel("printing.cpp", ttnn.ReaderConfigDescriptor(), [tensor], [asserted], TWO_CORES)
    launch(device, [tensor, tensor], [printer], [cb(0, 1, dtype, 4096, TWO_CORES)])


@pytest.mark.parametrize("dtype", [ttnn.bfloat16, ttnn.bfloat8_b, ttnn.bfloat4_b], ids=str)
def test_the_chosen_core_prints_in_both_styles(device, monkeypatch, capfd, dtype):
    monkeypatch.setenv("TT_METAL_DPRINT_CORES", "1,0")
    run(device, dtype)
    assert capfd.readouterr().out.splitlines() == [f"0:(x=1,y=0):NC: {line}" for line in PRINTED]


@pytest.mark.parametrize(
    ("cores", "processors", "speakers"),
    [("all", "", 2), ("(0,0)-(5,5)", "BR+NC", 2), ("(0,0), (3,0)", "", 1), ("all", "BR+TR0", 0)],
)
def test_lines_go_to_a_file_from_the_chosen_processors(device, monkeypatch, tmp_path, cores, processors, speakers):
    monkeypatch.setenv("TT_METAL_DPRINT_CORES", cores)
    monkeypatch.setenv("TT_METAL_DPRINT_RISCVS", processors)
    monkeypatch.setenv("TT_METAL_DPRINT_FILE", str(tmp_path / "log"))
    monkeypatch.setenv("TT_METAL_DPRINT_PREPEND_DEVICE_CORE_RISC", "0")
    run(device)
    assert sorted((tmp_path / "log").read_text().splitlines()) == sorted(PRINTED * speakers)


def test_a_malformed_choice_of_cores_is_named(device, monkeypatch):
    monkeypatch.setenv("TT_METAL_DPRINT_CORES", "0,0;1,1")
    with pytest.raises(ValueError, match='TT_METAL_DPRINT_CORES is "0,0;1,1"'):
        run(device)


def test_both_are_off_by_default(device, capfd):
    run(device, asserted=2)
    assert capfd.readouterr().out == ""


def test_a_failed_assertion_gives_its_text_and_line(device, monkeypatch):
    monkeypatch.setenv("TT_METAL_WATCHER", "1")
    run(device)
    with pytest.raises(tilewright.KernelError, match=r"get_common_arg_val<uint32_t>\(1\) == 1") as caught:
        run(device, asserted=2)
    site = caught.value.findings[0].sites[0]
    assert "ASSERT(" in (HERE / "printing.cpp").read_text().splitlines()[site.line - 1]
