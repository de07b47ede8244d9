"""What a host program has set for its own floats and text changes nothing on the chip."""

import locale
import re
import subprocess

import numpy as np
import pytest
import torch
from numerics import goldens, harness, inputs
from numerics.cases import EXACT
from one_kernel import launch

import tilewright
import tilewright.ops
from tilewright import ttnn


@pytest.mark.parametrize("case", [case for case in EXACT if case.family == "sfpu"], ids=lambda case: case.name)
def test_flushing_denormals_on_the_host_changes_no_bit(device, case):
    operands, least_normal = inputs.make(case), np.finfo(np.float32).tiny
    assert torch.set_flush_denormal(True)
    try:
        result = harness.run(device, case, *operands)
        assert least_normal / np.float32(2) == 0
    finally:
        torch.set_flush_denormal(False)
    goldens.check(case, result)


@pytest.fixture
def decimal_comma(tmp_path, monkeypatch):
    """The computer may have no such locale. localedef complains of the categories that this one lacks."""
    characters = "".join(f"<U{code:04X}> \\x{code:02x}\n" for code in range(128))
    (tmp_path / "ascii").write_text(f"CHARMAP\n{characters}END CHARMAP\n")
    (tmp_path / "source").write_text('LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n')
    subprocess.run(["localedef", "-c", "-f", "./ascii", "-i", "./source", "./comma"], cwd=tmp_path, capture_output=True)
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    before = locale.setlocale(locale.LC_NUMERIC)
    locale.setlocale(locale.LC_NUMERIC, "comma")
    yield
    locale.setlocale(locale.LC_NUMERIC, before)


def test_a_kernel_prints_a_decimal_point_in_any_locale(device, decimal_comma, monkeypatch, capfd):
    monkeypatch.setenv("TT_METAL_DPRINT_CORES", "0,0")
    launch(device, '#include "api/debug/dprint.h"\nvoid kernel_main() { DPRINT("{},{:.2f}\\n", 1.5F, 2.25F); }')
    assert capfd.readouterr().out.endswith(" 1.5,2.25\n")
    assert locale.localeconv()["decimal_point"] == ","


def test_reports_print_a_decimal_point_in_any_locale(decimal_comma):
    with tilewright.open_device(arithmetic="compare") as device:
        values = np.random.default_rng(0).normal(size=(32, 64))
        tilewright.ops.layer_norm(ttnn.from_numpy(values, ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, device=device))
        run = tilewright.last_run(device)
    assert re.search(r"card: \d+\.\d\d us", str(run.profile()))
    assert re.search(r"error \d\.\de-", str(run.precision()))
    assert locale.localeconv()["decimal_point"] == ","
