"""The vendor's data-movement tests, noc.csv. The card appears to have been a p100."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from calibrate.rig import Core, Kernel, Rig, Row, Trial, data_movement, durations, read_rows, rig_of

DRAM_FLAG = 2
PAGES_CYCLED = 16


def rectangle(text: str) -> list[Core]:
    x, y, width, height = map(int, text.split(":"))
    return [(x + across, y + down) for down in range(height) for across in range(width)]


def config_of(row: Row) -> object:
    """Where the NoC was not recorded, it is taken to be the processor's usual one."""
    processor = int(row["risc"][-1])
    return data_movement(processor, int(row["noc"] or 1 - processor))


def corners(rig: Rig, row: Row) -> list[int]:
    targets = rectangle(row["targets"])
    return [*rig.noc_xy(targets[0]), *rig.noc_xy(targets[-1]), int(row["n_targets"])]


def unicast(rig: Rig, row: Row) -> list[Kernel]:
    initiators, targets = rectangle(row["initiators"]), rectangle(row["targets"])
    if len(targets) > int(row["n_targets"]):
        targets.remove(initiators[0])
    args = [len(targets), *(word for target in targets for word in rig.noc_xy(target))]
    constants = [row["direction"] == "read", row["stateful"] == "1"]
    return [Kernel("unicast", config_of(row), dict.fromkeys(initiators, args), constants)]


def multicast(rig: Rig, row: Row) -> list[Kernel]:
    args = dict.fromkeys(rectangle(row["initiators"]), corners(rig, row))
    return [Kernel("multicast", config_of(row), args, ["linked" in row["mechanism"], row["loopback"] == "1"])]


def pages(rig: Rig, row: Row) -> list[Kernel]:
    initiators, in_dram = rectangle(row["initiators"]), row["memory"].startswith("dram")
    cycle = PAGES_CYCLED if row["suite"] == "pages" else 0 if row["memory"] == "dram_sharded" else rig.banks
    address = (rig.in_dram if in_dram else rig.in_l1).buffer_address()
    meeting = [len(initiators), *rig.noc_xy(initiators[0])]
    args = {core: [address, place % rig.banks, *meeting] for place, core in enumerate(initiators)}
    return [Kernel("pages", config_of(row), args, [row["direction"] == "read", cycle, DRAM_FLAG * in_dram, 64])]


def atomic(rig: Rig, row: Row) -> list[Kernel]:
    (sender,), (target,) = rectangle(row["initiators"]), rectangle(row["targets"])
    return [Kernel("atomic", config_of(row), {sender: rig.noc_xy(target)})]


def handshake(rig: Rig, row: Row) -> list[Kernel]:
    (sender,), loopback = rectangle(row["initiators"]), row["loopback"] == "1"
    receivers = [core for core in rectangle(row["targets"]) if loopback or core != sender]
    return [
        Kernel("handshake_receiver", data_movement(1, 1), dict.fromkeys(receivers, rig.noc_xy(sender))),
        Kernel("handshake_sender", data_movement(0, 0), {sender: corners(rig, row)}, [loopback]),
    ]


def predict(row: Row) -> list[float]:
    rig = rig_of("p100")
    method = {"atomic": atomic, "handshake": handshake}.get(row["suite"])
    method = method or (pages if row["memory"] != "l1" else unicast if row["mechanism"] == "unicast" else multicast)
    times = rig.launch(method(rig, row), int(row["transactions"]), int(row["bytes"]))
    span = times[:, 1].max() - times[:, 0].min()
    return [float(span if row["statistic"] == "span" else np.median(durations(times)))]


def moved_bytes(row: Row) -> int:
    per_target = row["memory"] == "l1" and row["mechanism"] == "unicast"
    transfers = int(row["transactions"]) * int(row["n_initiators"]) * (int(row["n_targets"]) if per_target else 1)
    return transfers * int(row["bytes"])


def trials(silicon: Path) -> Iterator[Trial]:
    for row in read_rows(silicon / "noc.csv"):
        group = " ".join(row[column] for column in ("suite", "pattern", "mechanism", "memory"))
        label = "{initiators} {targets} noc{noc} s{stateful} l{loopback} {transactions}x{bytes}".format_map(row)
        yield Trial(group, label, [float(row["cycles"])], partial(predict, row), moved_bytes(row))
