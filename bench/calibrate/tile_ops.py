"""Tile operations, in cycles for each tile."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from calibrate.rig import Kernel, Trial, data_movement, durations, read_rows, rig_of
from tilewright import ttnn

UNPACK, MATH = 0, 1
TILES = 256
Calls = tuple[str, str]


def vector(name: str, switches: str = "") -> Calls:
    return f"{name}_tile_init{switches}()", f"{name}_tile{switches}(0)"


def reduce(pool: str, direction: str) -> Calls:
    kind = f"<PoolType::{pool}, ReduceDim::REDUCE_{direction}>"
    return f"reduce_init{kind}(0, 1, 16)", f"reduce_tile{kind}(0, 1, i, 0, 0)"


# Rows that time code which has been replaced, or was never merged, are not here.
CURRENT = {
    ("sfpu_identity", "load and store only"): vector("identity"),
    ("tanh", "approximate (3-segment table)"): vector("tanh", "<true>"),
    ("exp", "approximate"): vector("exp", "<true>"),
    ("exp", "approximate without clamping (SDPA)"): (
        "exp_tile_init<true, 0x3F800000, InputClamping::None>()",
        "exp_tile<true, false, InputClamping::None>(0)",
    ),
    ("exp", "accurate bf16"): vector("exp"),
    ("abs", "bf16"): vector("abs"),
    ("atan", "bf16"): vector("atan"),
    ("gelu", "accurate bf16"): vector("gelu", "<false>"),
    ("gelu", "tanh form bf16"): vector("gelu_tanh"),
    ("gelu", "table approximation bf16"): vector("gelu", "<true>"),
    ("reduce_row_max", "math thread"): reduce("MAX", "ROW"),
}
REPLACED = ("before May 2026", "proposed (pull request closed)")
# Whole fp32 tile operations at HiFi4, timed on a p150a by moritztng/tt-bio. Its row sum is a routine since replaced.
WHOLE_FP32 = {
    "transpose": (36, ("transpose_init(0)", "transpose_tile(0, i, 0)")),
    "column sum": (83, reduce("SUM", "COL")),
    "trunc_tile": (387, ("rounding_op_tile_init()", "trunc_tile(0)")),
}


def cycles(calls: Calls, count: int, fidelity: str = "HiFi4", fp32: bool = False, thread: int = MATH) -> list[float]:
    rig = rig_of("p150-12x10")
    dtype, tile_bytes, ones = (ttnn.float32, 4096, 0x3F800000) if fp32 else (ttnn.bfloat16, 2048, 0x3F803F80)
    config = ttnn.ComputeConfigDescriptor(math_fidelity=getattr(ttnn.MathFidelity, fidelity), fp32_dest_acc_en=fp32)
    defines = [("TILE_INIT", calls[0]), ("TILE_OP", calls[1]), ("TIMED_THREAD", str(thread))]
    kernels = [
        Kernel("tile_op", config, {(0, 0): []}, defines=defines),
        Kernel("feed", data_movement(1, 0), {(0, 0): [ones]}),
    ]
    cbs = [rig.buffer(index, 16, tile_bytes, dtype) for index in (0, 1, 16)]
    return list(durations(rig.launch(kernels, count, cbs=cbs)))


def per_tile(calls: Calls, fp32: bool = False) -> list[float]:
    return [total / TILES for total in cycles(calls, TILES, fp32=fp32)]


def trials(silicon: Path) -> Iterator[Trial]:
    matmul = ("matmul_init(0, 1)", "matmul_tiles(0, 1, i, i, 0)")
    for row in read_rows(silicon / "p150_bench" / "tensixbench-blackhole.csv"):
        if row["phase"] == "B":
            predict = partial(cycles, matmul, int(row["n"]), row["variant"], thread=int(row["thread"]))
            label = "{variant} thread {thread} x {n}".format_map(row)
            yield Trial("tensixbench matmul_tiles", label, [float(row["cycles"])], predict)
    for row in read_rows(silicon / "compute_tiles.csv"):
        calls = CURRENT.get((row["op"], row["variant"]))
        if calls and row["code_state"] not in REPLACED:
            label = "{op}, {variant}".format_map(row)
            yield Trial("tile operations", label, [float(row["cycles_per_tile"])], partial(per_tile, calls))
    for name, (measured, calls) in WHOLE_FP32.items():
        yield Trial("tile operations", f"fp32 {name}", [measured], partial(per_tile, calls, fp32=True))
