"""The profile and the pictures of launches whose time is known to go to one place."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import ttnn
from support import accessor_args, cb, kernel, launch, rect, semaphores

import tilewright
from tilewright import ops

NAME = "<b>whole</b></script><!--"
CORES = rect(0, 0, 1, 0)


def upload(device, *shape, dtype=ttnn.float32):
    return ttnn.from_numpy(np.ones(shape, np.float32), dtype=dtype, layout=ttnn.TILE_LAYOUT, device=device)


def staged(device, reads, turns, signal=1):
    tensor = upload(device, 32, 32)
    args = dict.fromkeys([(0, 0), (1, 0)], (tensor.buffer_address(), reads, turns, signal))
    source, config = Path(__file__).with_name("staged.cpp"), ttnn.ReaderConfigDescriptor()
    program = kernel(source, CORES, config, accessor_args(tensor), args, defines={"NAME": f'"{NAME}"'})
    launch([tensor, tensor], [program], [cb(0, ttnn.float32, 64, CORES)], semaphores(1, CORES))
    return tilewright.last_run(device)


def test_reads_of_one_bank_are_bound_by_it(device):
    profile = staged(device, 60, 1).profile()
    assert (profile.bound, profile.limits[0].where) == ("DRAM", "bank 0")
    assert profile.limits[0].cycles == pytest.approx(60 * 4096 / 47.2, rel=0.01)
    assert 1 < profile.times_limit < 1.3
    first = profile.critical_path[0]
    assert (first.activity, "// the read" in first.text) == ("read from DRAM", True)


def test_a_delay_is_bound_by_its_processor_and_blocks_the_other_core(device):
    run = staged(device, 0, 5000)
    profile = run.profile()
    assert (profile.bound, profile.limits[0].where) == ("processor", "core (0,0) ncrisc")
    sender, receiver = profile.processors
    assert (sender.core, receiver.core, Path(sender.kernel).name) == ((0, 0), (1, 0), "staged.cpp")
    assert sender.busy_cycles > 20000 > 100 > receiver.busy_cycles
    assert receiver.blocked_cycles > 20000
    assert run.zones["delay"] == pytest.approx([10000, 10000], abs=40)
    assert run.zones[NAME][0] > sum(run.zones["delay"])


def test_one_round_trip_after_another_is_waiting(device):
    assert staged(device, 1, 1).profile().bound == "waiting"


def test_the_critical_path_of_a_whole_op_adds_up_and_outlives_the_device():
    with tilewright.open_device() as device:
        ops.linear(upload(device, 192, 512, dtype=ttnn.bfloat16), upload(device, 512, 384, dtype=ttnn.bfloat16))
        run = tilewright.last_run(device)
    profile = run.profile()
    assert sum(share.cycles for share in profile.critical_path) == profile.cycles == run.cycles
    assert {"read from DRAM", "matrix unit", "packer", "write to DRAM"} <= {s.activity for s in profile.critical_path}
    assert all(time.unit_cycles <= time.busy_cycles <= run.cycles - time.blocked_cycles for time in profile.processors)
    assert f"{run.cycles} cycles" in str(profile)


def test_the_trace_has_nested_slices_on_named_tracks_and_an_arrow_for_each_transfer(device, tmp_path):
    run = staged(device, 3, 100)
    run.save_trace(tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text(encoding="utf-8"))["traceEvents"]
    tracks = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
    assert sorted(tracks.values()) == ["landings", "landings", "ncrisc", "ncrisc", "ncrisc zones"]
    slices = [event for event in events if event["ph"] == "X"]
    assert max(event["ts"] + event["dur"] for event in slices) == pytest.approx(run.microseconds, abs=0.002)
    for a in slices:
        for b in slices:
            if a["tid"] == b["tid"] and a["ts"] < b["ts"] < a["ts"] + a["dur"] - 1e-9:
                assert b["ts"] + b["dur"] <= a["ts"] + a["dur"] + 1e-9
    starts, ends = ({e["bind_id"]: e for e in slices if e.get(side)} for side in ("flow_out", "flow_in"))
    assert [event["name"] for event in starts.values()] == ["read from DRAM"] * 3 + ["increment"]
    assert all(starts[arrow]["ts"] < ends[arrow]["ts"] for arrow in starts)
    assert NAME in {event["name"] for event in slices}


def test_the_noc_trace_is_in_physical_coordinates(device, tmp_path):
    staged(device, 2, 1).save_noc_trace(tmp_path / "noc.json")
    events = json.loads((tmp_path / "noc.json").read_text())
    fields = ("type", "proc", "noc", "sx", "sy", "dx", "dy", "num_bytes")
    assert [tuple(event[field] for field in fields) for event in events if "type" in event] == [
        *[("READ", "NCRISC", "NOC_0", 1, 2, 0, 11, 4096)] * 2,
        ("SEMAPHORE_INC", "NCRISC", "NOC_0", 1, 2, 2, 2, 4),
    ]
    assert [event["zone_phase"] for event in events if "zone" in event] == ["ZONE_START", "ZONE_END"] * 2


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_of_a_failed_launch_shows_names_from_kernels_as_text(device, tmp_path):
    with pytest.raises(tilewright.KernelError):
        staged(device, 60, 1, signal=0)
    tilewright.last_run(device).save_report(tmp_path / "report.html")
    command = ["chromium", "--headless", "--no-sandbox", f"--user-data-dir={tmp_path}/profile", "--dump-dom"]
    page = subprocess.run(
        [*command, (tmp_path / "report.html").as_uri()], capture_output=True, text=True, check=True
    ).stdout
    shown = re.sub(r"<script.*?</script>| title=\".*?\"", "", page, flags=re.DOTALL)
    assert re.search(r"The launch failed, after \S+ µs predicted on a p150", shown) and "error[deadlock]" in shown
    assert "&lt;b&gt;whole&lt;/b&gt;&lt;/script&gt;&lt;!--" in shown
    assert "the read &lt;/script&gt;&lt;img src=x&gt; é" in shown
    assert "<img" not in shown and "<b>" not in shown
    assert shown.count("<rect") == 110 + 8 * 3


def test_the_profile_flag_prints_every_launch(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        f"import sys; sys.path[:0] = {sys.path!r}\n"
        "import ttnn, test_profile\n"
        "device = ttnn.open_device(device_id=0)\n"
        "for _ in range(2): test_profile.staged(device, 60, 1)"
    )
    result = subprocess.run(
        [sys.executable, "-m", "tilewright", "--profile", script], capture_output=True, text=True, check=True
    )
    assert result.stderr.count("Bound by: DRAM") == 2
