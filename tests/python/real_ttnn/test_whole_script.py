"""A script's report and ops CSV, for stock ops."""

import csv
import json
import re

import pytest
import torch
import ttnn

import tilewright
from tilewright import _calls, _launches
from tilewright._report import Report


@pytest.fixture
def report(monkeypatch):
    monkeypatch.setattr(_calls, "are_wanted", False)
    observers = list(_launches.launch_observers), list(_launches.step_observers)
    made = Report(keeps_pages=True)
    made.listen()
    yield made
    _launches.launch_observers[:], _launches.step_observers[:] = observers


def test_stock_ops_have_their_kinds_operands_and_fidelity(device, report, tmp_path):
    x, weight = (
        ttnn.from_torch(torch.ones(shape), ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, device=device)
        for shape in ((30, 64), (64, 96))
    )
    config = ttnn.init_device_compute_kernel_config(device.arch(), math_fidelity=ttnn.MathFidelity.HiFi3)
    product = ttnn.matmul(x, weight, compute_kernel_config=config, dtype=ttnn.float32)
    nanoseconds = 1000 * tilewright.last_run(device).microseconds
    ttnn.add(x, x)
    assert product.shape == (30, 96)

    report.save_ops_csv(tmp_path / "ops.csv")
    with (tmp_path / "ops.csv").open(newline="") as file:
        matmul, add = csv.DictReader(file)
    assert (matmul["OP CODE"], add["OP CODE"]) == ("Matmul ttnn.matmul", "BinaryNg ttnn.add")
    assert matmul["MATH FIDELITY"] == "HiFi3"
    assert int(matmul["AVAILABLE WORKER CORE COUNT"]) == device.core_grid.x * device.core_grid.y
    assert float(matmul["DEVICE KERNEL DURATION [ns]"]) == pytest.approx(nanoseconds, abs=0.5)
    output = [matmul[f"OUTPUT_0_{column}"] for column in ("Y_PAD[LOGICAL]", "X_PAD[LOGICAL]", "DATATYPE", "MEMORY")]
    assert output == ["32[30]", "96[96]", "FLOAT32", "DEV_0_DRAM_INTERLEAVED"]

    report.save_page(tmp_path / "report.html", "two ops", has_failed=False)
    page = (tmp_path / "report.html").read_text()
    programs = json.loads(re.search(r'"programs":(\[.*?\]),"steps"', page, re.DOTALL)[1])
    assert [(each["kind"], each["pageStep"]) for each in programs] == [("matmul", 0), ("elementwise", 1)]
