"""A whole script's page, its ops CSV, and its progress."""

import csv
import json
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import pytest
from browser import needs_chromium, rows_of, shown

from tilewright import Summary

FOLDER = "=1+1,<b>Matmul"
SHAPES = 24
# Program k is launched k times, round by round, so the ranking changes until the end.
SCRIPT = f"""
import shutil, sys, numpy as np, ttnn, tilewright
from pathlib import Path
from tilewright import ops
sys.path[:0] = {[str(Path(__file__).parent), str(Path(__file__).parents[1] / "conformance")]!r}
from launching_staged import SOURCE, staged, upload

device = ttnn.open_device(device_id=0)
x, weight = (upload(device, *shape, dtype=ttnn.bfloat16) for shape in ((190, 512), (512, 384)))
ttnn.clone(ops.linear(x, weight, fidelity=ttnn.MathFidelity.HiFi2))
source = Path({FOLDER!r}, "staged.cpp")
source.parent.mkdir()
shutil.copy(SOURCE, source)
for turn in range({SHAPES}):
    for k in range(turn + 1, {SHAPES} + 1):
        staged(device, 1, 100, rows=k, source=source)
staged(device, 1, 1, signal=0, rows=100, source=source)
"""
LAUNCHES = 2 + SHAPES * (SHAPES + 1) // 2


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("script")
    (folder / "model.py").write_text(SCRIPT)
    files = ["--report", "report.html", "--ops-csv", "ops.csv", "--save-summary", "summary.json"]
    done = subprocess.run([sys.executable, "-m", "tilewright", *files, "model.py"], cwd=folder, capture_output=True)
    assert b"error[deadlock]" in done.stderr and b"\x1b" not in done.stderr, done.stderr.decode()
    return folder


def data_of(page, name="data"):
    return json.loads(re.findall(rf'<script id="{name}" type="application/json">({{.*?)</script>', page, re.DOTALL)[0])


def test_the_twenty_costliest_programs_and_the_failed_one_have_pages(folder):
    page = (folder / "report.html").read_text()
    data = data_of(page)
    totals = [0] * len(data["programs"])
    for program, cycles, *_ in data["steps"]:
        totals[program] += cycles
    assert sum(totals) == sum(step.cycles for step in Summary.load(folder / "summary.json").steps)
    costliest = sorted(range(len(totals)), key=totals.__getitem__)[-20:]
    failed = data["steps"][-1][0]
    assert failed not in costliest
    assert {int(index) for index in re.findall(r'<script id="data-(\d+)"', page)} == {*costliest, failed}
    assert "error[deadlock]" in data_of(page, f"data-{failed}")["findings"][0][1]
    assert not re.search(r"https?://", page)


@needs_chromium
@pytest.mark.parametrize(
    ("options", "is_checked"), [([], True), (["--checks", "off"], False), (["--checks-off", "data-race"], False)]
)
def test_pages_without_findings_say_if_races_were_not_looked_for(options, is_checked, tmp_path):
    (tmp_path / "model.py").write_text(
        SCRIPT.partition("x, weight =")[0] + 'staged(device, 1, 1).save_report("one.html")'
    )
    command = [sys.executable, "-m", "tilewright", *options, "--report", "all.html", "model.py"]
    subprocess.run(command, cwd=tmp_path, check=True)
    for name, caveat in (("one.html", "."), ("all.html", " in 1 launch.")):
        said = re.search(r"No findings\.(.*?)<", shown(tmp_path / name))[1]
        assert said == ("" if is_checked else f" Races were not looked for{caveat}")


@needs_chromium
def test_the_page_adds_up_by_op_and_by_kind_and_says_what_it_lacks(folder):
    page, summary = shown(folder / "report.html"), Summary.load(folder / "summary.json")
    assert f"The script failed, after {summary.microseconds:,.2f} µs predicted in {LAUNCHES} launches" in page
    assert "no time: ttnn.clone × 1, what an error cut short in 1 launch, the rest of the script" in page  # noqa: RUF001
    linear = f"{summary.steps[0].microseconds:.2f}"
    own = f"{summary.microseconds - summary.steps[0].microseconds:,.2f}"
    kinds = [(kind, calls, time) for kind, calls, _, time, *_ in rows_of(page, "kinds")]
    assert kinds == [("own kernels", str(LAUNCHES - 1), own), ("matmul", "1", linear), ("untimed", "1", "untimed")]
    assert [row[0] for row in rows_of(page, "ops")] == [f"{FOLDER}: stagederror", "ops.linear", "ttnn.clone"]
    assert rows_of(page, "ops")[1][-1] == summary.steps[0].bound
    assert len(rows_of(page, "programs")) == SHAPES + 3
    assert "<b>Matmul" not in page


@needs_chromium
def test_a_link_opens_the_page_of_a_launch(folder):
    page = shown(folder / "report.html", f"#program-{SHAPES + 2}")
    assert re.search(rf'id="viewed-more">step {LAUNCHES + 1}\. 100.32&nbsp;fp32.*<iframe', page, re.DOTALL)


def test_names_stay_text_in_a_spreadsheet(folder):
    with (folder / "ops.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == LAUNCHES + 1
    assert rows[2]["OP CODE"] == f"'{FOLDER.lower()}: staged"
    assert rows[2]["DATA MOVEMENT KERNEL SOURCE"].endswith(f"{FOLDER}/staged.cpp")
    assert not [cell for row in rows for cell in row.values() if cell.startswith(tuple("=+-@"))]


def test_tt_perf_report_reads_times_shapes_and_fidelity(folder):
    line = [sys.executable, "-m", "tt_perf_report.perf_report", "ops.csv", "--csv", "read.csv", "--no-summary"]
    subprocess.run(line, cwd=folder, check=True, capture_output=True)
    with (folder / "read.csv").open(newline="") as file:
        linear, clone, *own, failed = csv.DictReader(file)
    steps = Summary.load(folder / "summary.json").steps
    assert linear["OP Code"] == "Matmul ops.linear 192 x 512 x 384"
    assert (linear["Math Fidelity"], linear["Input 0 Memory"]) == (
        "HiFi2 BF16 x BF16 => BF16",
        "DEV_0_DRAM_INTERLEAVED",
    )
    assert float(linear["FLOPs"]) == pytest.approx(2 * 192 * 512 * 384 / steps[0].microseconds / 1e6, rel=1e-3)
    assert [float(row["Device Time"]) for row in own] == pytest.approx(
        [it.microseconds for it in steps[2:-1]], abs=1e-3
    )
    assert {row["Cores"] for row in own} == {"2"}
    assert (clone["Bound"], clone["Device Time"], failed["Device Time"]) == ("HOST", "", "")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--report", "model.py"], "would be overwritten"),
        (["--report", "x", "--ops-csv", "x"], "named for two outputs"),
    ],
)
def test_a_file_that_would_be_lost_is_refused_before_the_script_runs(tmp_path, options, message):
    (tmp_path / "model.py").write_text("print('ran')")
    line = [sys.executable, "-m", "tilewright", *options, "model.py"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, message in done.stderr, (tmp_path / "model.py").read_text()) == ("", True, "print('ran')")


LONG_SCRIPT = """
import time, tilewright
from tilewright._launches import LaunchHistory

hour_later = time.monotonic() + 3600
time.monotonic = lambda: hour_later
LaunchHistory().add_step(tilewright.Step(("k.cpp",), 2700, 2.0))
print("own words")
"""


def test_a_long_run_shows_progress_on_a_terminal_and_clears_it_for_the_script(tmp_path):
    (tmp_path / "long.py").write_text(LONG_SCRIPT)
    ours, theirs = pty.openpty()
    line, variables = [sys.executable, "-m", "tilewright", "long.py"], os.environ | {"TERM": "xterm"}
    subprocess.run(line, cwd=tmp_path, env=variables, stdout=theirs, stderr=theirs, check=True)
    seen = os.read(ours, 4096).decode()
    os.close(ours), os.close(theirs)
    assert re.fullmatch(
        r"\x1b7\x1b\[(\d+)Gtilewright: launch 1, 2 us, after \d+ s\x1b8\x1b7\x1b\[\1G\x1b\[K\x1b8own words\r\n", seen
    )
