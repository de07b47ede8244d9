"""Flows between cores, and to and from DRAM, measured on a p150 with 12 x 10 workers."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np

from calibrate.rig import Core, Kernel, Row, Trial, data_movement, durations, read_rows, rig_of

CHIP = "p150-12x10"
SLICE_BYTES, SLICES = 1 << 20, 16
# Virtual coordinates of the port that each bank offers to NoC 0.
DRAM_PORTS = [(17, 14), (17, 15), (17, 18), (17, 21), (18, 14), (18, 17), (18, 20), (18, 23)]


def run_flows(flows: dict[Core, Sequence[int]], processor: int = 0, noc: int = 0) -> np.ndarray:
    rig = rig_of(CHIP)
    places = {core: rig.noc_xy(core) for core in flows}
    args = {
        core: [*words, len(flows) - 1, *(word for peer in flows if peer != core for word in places[peer])]
        for core, words in flows.items()
    }
    return durations(rig.launch([Kernel("flow", data_movement(processor, noc), args)]))


def predict_flows(rows: list[Row]) -> list[float]:
    fields = ("direction", "vc", "num_tx", "tx_bytes", "sub_nx", "sub_ny")
    flows = {(int(row["mst_lx"]), int(row["mst_ly"])): [*(int(row[field]) for field in fields), 0, 0] for row in rows}
    return list(run_flows(dict(flows), int(rows[0]["proc"]), int(rows[0]["noc"])))


def predict_dram(row: Row) -> list[float]:
    rig, size = rig_of(CHIP), int(row["tx_bytes"])
    common = [int(row.get("direction", "read") == "read"), 1, int(row["num_tx"]), size]
    flows: dict[Core, Sequence[int]] = {}
    for place, core in enumerate(rig.cores[: int(row["num_readers"])]):
        port = DRAM_PORTS[place % len(DRAM_PORTS) if row["arm"].startswith("fanchan") else 0]
        flows[core] = [*common, *port, rig.in_dram.buffer_address() + place % SLICES * SLICE_BYTES + 64, size]
    return [float(run_flows(flows).max())]


def trials(silicon: Path) -> Iterator[Trial]:
    for path in sorted((silicon / "p150_bench").glob("nocbench-blackhole*.csv")):
        for run, together in groupby(read_rows(path), lambda row: row["run"]):
            rows = list(together)
            label = f"{path.stem} run {run}: {len(rows)} x {rows[0]['tx_bytes']}"
            measured = [float(row["cycles"]) for row in rows]
            yield Trial(f"nocbench {rows[0]['exp']}", label, measured, partial(predict_flows, rows))
    for path in sorted((silicon / "p150_bench").glob("dramratebench-*.csv")):
        for row in read_rows(path):
            group = f"dramratebench {row['arm'].removesuffix('-write')} {row.get('direction', 'read')}"
            label = f"{row['num_readers']} cores"
            yield Trial(group, label, [float(row["max_cycles"])], partial(predict_dram, row), int(row["total_bytes"]))
