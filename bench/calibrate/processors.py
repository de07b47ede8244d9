"""Loops of single instructions on a p150's compute processors."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from calibrate.rig import Kernel, Row, Trial, durations, read_rows, rig_of
from tilewright import ttnn

FOUR = ("a1", "a2", "a3", "a4")
INCREMENT = ["addi a1, a1, 1"]
TOGGLE = "xori a1, a1, 1"
# A probe of four instructions counts as four of the row's `unroll`; one of two counts as one.
PROBES = {
    "loop_overhead": [],
    "rv_addi_indep": [f"addi {register}, {register}, 1" for register in FOUR],
    "rv_addi_dep": INCREMENT,
    "rv_mul_indep": [f"mul {register}, {register}, t2" for register in FOUR],
    "rv_mul_dep": ["mul a1, a1, t2"],
    "rv_div": ["divu a1, t1, t2"],
    "rv_load_chase": ["lw a5, 0(a5)"],
    "rv_load_indep": [f"lw {register}, {16 * i}(a5)" for i, register in enumerate(FOUR)],
    "rv_store_spread": [f"sw a1, {16 * i}(a5)" for i in range(4)],
    "rv_store_coalesce": [f"sw a1, {4 * i}(a5)" for i in range(4)],
    "rv_load_stack": ["lw a6, 0(a6)"],
    "rv_store_stack": ["sw a1, 0(a6)"],
    "c_ctrl_xor": [TOGGLE],
    "c_nt": ["bne a1, a1, 1f; 1:"],
    "c_t": ["beq a1, a1, 1f; 1:"],
    "c_xor_nt": [TOGGLE, "bne a1, a1, 1f; 1:"],
    "c_xor_t": [TOGGLE, "beq a1, a1, 1f; 1:"],
    "c_xor_alt": [TOGGLE, "beqz a1, 1f; 1:"],
    "c_jal": ["j 1f; 1:"],
}


def predict(row: Row) -> list[float]:
    probe = INCREMENT if row["phase"] in "fg" and row["probe"] not in PROBES else PROBES[row["probe"]]
    repeats = int(row["unroll"]) // (4 if len(probe) == 4 else 1)
    defines = [("PROBE", f'"{"; ".join(probe)}"'), ("REPEATS", str(repeats))]
    kernel = Kernel("instructions", ttnn.ComputeConfigDescriptor(), {(0, 0): []}, defines=defines)
    return list(durations(rig_of("p150-12x10").launch([kernel], int(row["n"]))))


def trials(silicon: Path) -> Iterator[Trial]:
    for row in read_rows(silicon / "p150_bench" / "riscvbench-blackhole.csv"):
        if row["phase"] in "cfg" or (row["phase"], row["variant"]) == ("r", "t1"):
            label = "{probe} {variant} x {n}".format_map(row)
            yield Trial(f"riscvbench {row['phase']}", label, [float(row["cycles"])], partial(predict, row))
