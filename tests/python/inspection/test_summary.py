"""The table of a whole script, and the difference between two."""

import json
import math
import os
import random
import subprocess
import sys
import weakref
from pathlib import Path

import pytest
from bugs import buffer_cases

import tilewright
from tilewright import Step, Summary
from tilewright._alignment import align
from tilewright.cli import main

SCRIPT = """
import numpy as np, ttnn
device = ttnn.open_device(device_id=0)
x = ttnn.from_numpy(np.ones((32, 32), np.float32), device=device)
trace = ttnn.begin_trace_capture(device)
y = ttnn.clone(x)
ttnn.end_trace_capture(device, trace)
ttnn.execute_trace(device, trace)
ttnn.execute_trace(device, trace)
idle = ttnn.KernelDescriptor(
    kernel_source="void kernel_main() {}",
    source_type=ttnn.KernelDescriptor.SourceType.SOURCE_CODE,
    core_ranges=ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(0, 0))]),
    config=ttnn.ReaderConfigDescriptor(),
)
ttnn.generic_op([x, y], ttnn.ProgramDescriptor(kernels=[idle], semaphores=[], cbs=[]))
ttnn.close_device(device)
raise SystemExit(3)
"""


def test_every_launch_is_listed_and_none_is_kept_alive(device):
    buffer_cases.push_after_its_wait.run(device, False)
    run = tilewright.last_run(device)
    expected, reference = (run.cycles, run.microseconds, run.profile().bound, ()), weakref.ref(run)
    del run
    for case in (buffer_cases.push_after_its_wait, buffer_cases.buffers_meet_l1_tensor):
        with pytest.raises(tilewright.KernelError):
            case.run(device, True)
    mended, hung, refused = tilewright.runs(device)
    assert reference() is None
    assert mended[1:5] == expected
    assert [Path(path).name for path in hung.kernels] == ["reader.cpp", "push_after_its_wait.cpp", "writer.cpp"]
    assert "error: deadlock" in hung.findings
    assert refused == Step(findings=("error: out-of-bounds",))


def test_a_script_ends_with_its_table_however_it_ends(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, "-m", "tilewright", "--summary", "--save-summary", "saved.json", "script.py"]
    environment = {**os.environ, "PYTHONPATH": str(Path(tilewright.__file__).parents[1])}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    saved = Summary.load(tmp_path / "saved.json")
    assert done.returncode == 3
    assert [step.host_op for step in saved.steps] == ["clone", "clone", ""]
    assert done.stderr.endswith(f"{saved}\n")
    assert done.stderr.endswith("no time: ttnn.clone x 2, the rest of the script, which failed.\n")


def test_diff_matches_launches_across_an_insertion_and_a_move_of_the_project(tmp_path, capsys):
    def launch(root, name, microseconds, bound="DRAM", *findings):
        return Step((f"/{root}/ops/{name}.cpp",), int(1350 * microseconds), microseconds, bound, findings)

    old = [launch("a", "norm", 2.0), Step(host_op="exp"), launch("a", "same", 1.0), launch("a", "matmul", 8.0)]
    new = [launch("b", "norm", 2.0), launch("b", "exp", 1.0), launch("b", "same", 1.0)]
    new.append(launch("b", "matmul", 4.0, "math", "warning: precision"))
    paths = [str(tmp_path / name) for name in ("old.json", "new.json")]
    Summary(old).save(paths[0])
    Summary(new).save(paths[1])
    assert main(["diff", *paths]) == 0
    assert [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()[1:]] == [
        "2 ttnn.exp host removed",
        "2 ops: exp 1.00 added",
        "4 ops: matmul 8.00 4.00 bound: DRAM -> math; findings: none -> warning: precision",
        "total 11.00 8.00",
        "The old total leaves out work that has no time: ttnn.exp x 1.",
    ]
    assert Summary(old).diff(Summary.load(paths[0])).startswith("No change: 11.00 us predicted.\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_summary_that_windows_has_saved_again_is_the_same(tmp_path, encoding):
    path, steps = tmp_path / "a summary.json", [Step(("/crème/a.cpp",), 1350, 1.0, "DRAM")]
    Summary(steps).save(path)
    path.write_text(json.dumps(json.loads(path.read_text()), ensure_ascii=False, indent=4), encoding, newline="\r\n")
    assert Summary.load(path).steps == steps


@pytest.mark.parametrize("time", [math.nan, math.inf, -1, "1.0", None])
def test_a_time_that_is_none_is_named(tmp_path, time):
    Summary([Step(microseconds=time)]).save(tmp_path / "saved.json")
    with pytest.raises(tilewright.UsageError, match=f"microseconds cannot be {json.dumps(time)}"):
        Summary.load(tmp_path / "saved.json")


@pytest.mark.parametrize("contents", [b"", b"\xff\xfe\xfd", b"[]", b'{"format": "tilewright summary 1", "steps": [1]}'])
def test_diff_names_a_file_that_is_no_summary(tmp_path, capsys, contents):
    (tmp_path / "bad.json").write_bytes(contents)
    assert main(["diff", str(tmp_path / "bad.json"), str(tmp_path / "bad.json")]) == 1
    assert "bad.json is not a summary" in capsys.readouterr().err


NORM, QUICKER = (Step(("ops/norm.cpp",), 1350 * time, time, "DRAM") for time in (2, 1))
SMALL, LARGE = (Step(host_op="clone", operands=operands) for operands in ("[32, 32]", "[4096, 4096]"))


@pytest.mark.parametrize(
    ("old", "new", "percentages"),
    [
        (Summary([NORM]), Summary([QUICKER]), 2),
        (Summary([NORM, SMALL]), Summary([QUICKER, SMALL]), 1),
        (Summary([NORM]), Summary([QUICKER, SMALL]), 0),
        (Summary([NORM, SMALL]), Summary([QUICKER, LARGE]), 0),
        (Summary([NORM]), Summary([QUICKER], failed=True), 0),
        (Summary([NORM], failed=True), Summary([QUICKER]), 0),
        (Summary([NORM]), Summary([QUICKER._replace(findings=("error: deadlock",))]), 0),
    ],
)
def test_a_percentage_compares_only_whole_times(old, new, percentages):
    text = old.diff(new)
    assert text.count("%") == text.count("-50.0%") == percentages
    assert ("leaves out" in text) == (percentages < 2)


def test_a_summary_of_the_first_release_opens_whole(tmp_path):
    path = Path(__file__).with_name("summary_1.json")
    summary, stored = Summary.load(path), json.loads(path.read_text())
    assert stored["format"] == "tilewright summary 1" and len(stored["steps"]) == 3
    for step, fields in zip(summary.steps, stored["steps"], strict=True):
        assert json.loads(json.dumps(step._asdict())) == fields | {"op": "", "operands": ""}
    summary.save(tmp_path / "again.json")
    again = Summary.load(tmp_path / "again.json")
    assert (again.steps, again.failed) == (summary.steps, None)
    assert "format 1" in summary.diff(again)


def common_length(old, new):
    lengths = [0] * (len(new) + 1)
    for name in old:
        above = lengths.copy()
        for j, other in enumerate(new):
            lengths[j + 1] = above[j] + 1 if name == other else max(above[j + 1], lengths[j])
    return lengths[-1]


@pytest.mark.parametrize("seed", range(30))
def test_steps_are_matched_as_well_as_can_be(seed):
    chance = random.Random(seed)
    old, new = (chance.choices(names, k=chance.randrange(60)) for names in ("abcd", "bcde"))
    pairs = list(align(old, new))
    assert [i for i, _ in pairs if i is not None] == list(range(len(old)))
    assert [j for _, j in pairs if j is not None] == list(range(len(new)))
    assert [old[i] == new[j] for i, j in pairs if None not in (i, j)] == [True] * common_length(old, new)


def test_ops_of_one_name_are_told_apart_by_their_operands():
    narrow, wide = (Step((), width, width, op="ttnn.linear", operands=f"[32, {width}]") for width in (32, 64))
    lines = Summary([narrow, wide]).diff(Summary([wide])).splitlines()
    assert lines[1].split() == ["1", "ttnn.linear", "32.00", "removed"] and len(lines) == 3
    assert "+100.0%  operands: [32, 32] -> [32, 64]" in Summary([narrow]).diff(Summary([wide]))


def test_a_step_dropped_from_every_layer_is_all_that_differs():
    old = list("abcbdbe") * 1000
    assert [old[i] for i, j in align(old, list("abcdbe") * 1000) if None in (i, j)] == ["b"] * 1000
