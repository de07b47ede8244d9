"""The profile and the pictures of launches whose time is known to go to one place."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import ttnn
from browser import needs_chromium, rows_of, shown
from launching_staged import CORES, NAME, staged, upload
from support import cb, kernel, launch, noc_xy, rect

import tilewright
from tilewright import ops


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
    assert sender.busy_cycles > 20000 > 400 > receiver.busy_cycles
    assert receiver.blocked_cycles > 20000
    assert run.zones["delay"] == pytest.approx([10000, 10000], abs=40)
    assert run.zones[NAME][0] > sum(run.zones["delay"])


def test_one_round_trip_after_another_is_waiting(device):
    assert staged(device, 1, 1).profile().bound == "waiting"


def crowd(device, multicasts, width, height):
    """The cores of a rectangle read from, or multicast to, the row below it."""
    below = [*noc_xy(device, 0, height), *noc_xy(device, 10, height), 11]
    args = {(x, y): [multicasts, *below] for x in range(width) for y in range(height)}
    source, tensor = Path(__file__).with_name("crowd.cpp"), upload(device, 32, 32)
    program = kernel(source, rect(0, 0, width - 1, height - 1), ttnn.ReaderConfigDescriptor(), core_args=args)
    launch([tensor, tensor], [program], [cb(0, ttnn.bfloat16, 12, rect(0, 0, 10, height))])
    return tilewright.last_run(device).profile()


@pytest.mark.parametrize(
    ("multicasts", "few", "many", "doubt"),
    [
        (False, (3, 3), (8, 8), "many cores reading one core's L1 at once"),
        (True, (1, 1), (11, 1), "many cores multicasting to one rectangle at once"),
    ],
)
def test_traffic_that_is_predicted_badly_is_marked(multicasts, few, many, doubt):
    with tilewright.open_device(checks="off") as device:  # the transfers overwrite each other
        calm, crowded = crowd(device, multicasts, *few), crowd(device, multicasts, *many)
    assert (calm.doubt, calm.doubt_cycles, "Distrust" in str(calm)) == (None, 0, False)
    assert crowded.doubt == doubt
    assert crowded.cycles / 2 < crowded.doubt_cycles <= crowded.cycles
    assert re.search(f"Distrust this time: \\d+% of it is {doubt}", str(crowded))


@needs_chromium
@pytest.mark.parametrize(("side", "is_doubted"), [(3, False), (8, True)])
def test_the_page_has_the_doubt_of_the_profile(side, is_doubted, tmp_path):
    with tilewright.open_device(checks="off") as device:
        in_text = re.findall("Distrust this time.*?badly", str(crowd(device, False, side, side)))
        tilewright.last_run(device).save_report(tmp_path / "report.html")
    assert len(in_text) == is_doubted
    assert re.findall("Distrust this time.*?badly", shown(tmp_path / "report.html")) == in_text


def test_the_critical_path_of_a_whole_op_adds_up_and_outlives_the_device():
    with tilewright.open_device() as device:
        ops.linear(upload(device, 192, 512, dtype=ttnn.bfloat16), upload(device, 512, 384, dtype=ttnn.bfloat16))
        run = tilewright.last_run(device)
    profile = run.profile()
    assert sum(share.cycles for share in profile.critical_path) == profile.cycles == run.cycles
    assert {"read from DRAM", "matrix unit", "packer", "write to DRAM"} <= {s.activity for s in profile.critical_path}
    assert all(time.unit_cycles <= time.busy_cycles <= run.cycles - time.blocked_cycles for time in profile.processors)
    assert f"{run.cycles} cycles" in str(profile)
    assert profile.doubt is None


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


def test_links_are_named_by_the_logical_cores_and_banks_that_they_leave(device):
    limits = {limit.bound: limit.where for limit in staged(device, 60, 1).profile().limits}
    assert limits["NoC link"] == "NoC 0, +y from the router 2 above core (0,0)"  # on the way from bank 0


@needs_chromium
def test_the_page_of_a_hang_marks_the_stuck_core_and_shows_whole_lines_as_text(device, tmp_path):
    with pytest.raises(tilewright.KernelError):
        staged(device, 60, 1, signal=0)
    tilewright.last_run(device).save_report(tmp_path / "report.html")
    page = shown(tmp_path / "report.html")
    assert re.search(r"The launch failed, after \S+ µs predicted on a p150", page) and "error[deadlock]" in page
    assert "&lt;b&gt;whole&lt;/b&gt;&lt;/script&gt;&lt;!--" in page
    assert "the read &lt;/script&gt;&lt;img src=x&gt; é" in page
    assert "<img" not in page and "<b>" not in page
    assert page.count("<rect") == 110 + 8 * 3
    (stuck,) = re.findall(r'class="stuck".*?<title>(.*?)</title>', page, re.DOTALL)
    assert re.fullmatch(r"core \(1,0\): .*\ncore \(1,0\) ncrisc is stuck at .*noc_semaphore_wait\(arrived, 1\);", stuck)
    assert {"NoC 0, +x from core (0,0)", "NoC 1, -y from the router 1 above core (0,0)"} <= {
        *re.findall("<title>(.*?):", page)
    }
    assert [(row[0], row[-1]) for row in rows_of(page, "zones")] == [("1 × ncrisc", NAME), ("2 × ncrisc", "delay")]  # noqa: RUF001


THREADS = """#include "api/compute/common.h"
#include "tools/profiler/kernel_profiler.hpp"
void kernel_main() {
    DeviceZoneScopedN("all");
    MATH(({ uint32_t turns = 1000; asm volatile("1: addi %0, %0, -1; bnez %0, 1b" : "+r"(turns)); }));
}
"""


def test_each_compute_thread_has_its_own_zones(device, tmp_path):
    (tmp_path / "threads.cpp").write_text(THREADS)
    tensor = upload(device, 32, 32)
    launch([tensor, tensor], [kernel(tmp_path / "threads.cpp", CORES, ttnn.ComputeConfigDescriptor())])
    run = tilewright.last_run(device)
    means = {
        name: int(mean) for mean, name in re.findall(r" 2 +\d+ +(\d+) +\d+  zone all, on (\w+)", str(run.profile()))
    }
    assert means["math"] > 2000 > 100 > means["unpack"] == means["pack"]
    run.save_report(tmp_path / "report.html")
    drawn = json.loads(re.search(r'"zones":(\[.*?\]),"path"', (tmp_path / "report.html").read_text(), re.DOTALL)[1])
    assert sorted((processor, end - start > 2000) for processor, start, end, _ in drawn) == [
        (5 * core + thread, thread == 3) for core in (0, 1) for thread in (2, 3, 4)
    ]


def test_the_profile_flag_prints_every_launch(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        f"import sys; sys.path[:0] = {sys.path!r}\n"
        "import ttnn, launching_staged\n"
        "device = ttnn.open_device(device_id=0)\n"
        "for _ in range(2): launching_staged.staged(device, 60, 1)"
    )
    result = subprocess.run(
        [sys.executable, "-m", "tilewright", "--profile", script], capture_output=True, text=True, check=True
    )
    assert result.stderr.count("Bound by: DRAM") == 2
