"""compute-state, for an init that disagrees with its call and for a mode that is left on."""

import pytest
import ttnn
from rig import one_of
from support import cb, compute_config, rect

ONE_CORE = rect(0, 0, 0, 0)
FEED = "for (uint32_t page = 0; page < 4; ++page) feed(0, page), feed(1, page);"
ROW_MAX = "PoolType::MAX, ReduceDim::REDUCE_ROW"
ROOM = "cb_reserve_back(16, 4);"
COPY = "copy_init(0), tile_regs_acquire(), copy_tile(0, 0, 0)"
TO_PACK = "tile_regs_commit(), tile_regs_wait()"


def matmul(init, call):
    return f"{init};  // here\ntile_regs_acquire();\nmatmul_block(0, 1, 0, 0, 0, {call});  // here\nemit();"


DISAGREEMENTS = {
    "tilize width": (
        f"{ROOM}\ntilize_init(0, bug ? 2 : 4, 16);  // here\ntilize_block(0, 4, 16);  // here",
        "rows of 4 tiles, but its init was for rows of 2",
    ),
    "plain tilize under a fast init": (
        f"{ROOM}\nbug ? fast_tilize_init(0, 4, 16) : tilize_init(0, 4, 16);\ntilize_block(0, 4, 16);  // here",
        "fast form",
    ),
    "plain uninit of a fast tilize": (
        f"{ROOM}\nfast_tilize_init(0, 4, 16);  // here\nbug ? tilize_uninit(0, 16) : fast_tilize_uninit(0, 16, 4);\n"
        f"{COPY};  // here\nemit();",
        "still set up to tilize",
    ),
    "untilize width": (
        f"{ROOM}\nbug ? pack_untilize_init<2>(0, 16) : pack_untilize_init<4>(0, 16);\n"
        "pack_untilize_block<4>(0, 1, 16);  // here",
        "its init was for rows of 2",
    ),
    "untilize row": (
        f"{ROOM}\nbug ? pack_untilize_init<2, 2>(0, 16) : pack_untilize_init<2, 4>(0, 16);\n"
        "pack_untilize_block<2, 4>(0, 1, 16);  // here",
        "blocks of 2 in rows of 4",
    ),
    "untilize with no init": (
        f"{ROOM}\nif (!bug) pack_untilize_dest_init<1>(16);\n{COPY}, {TO_PACK};\npack_untilize_dest<1>(16);  // here",
        "set up for whole tiles",
    ),
    "untilize after its uninit": (
        f"{ROOM}\npack_untilize_dest_init<1>(16);\nif (bug) pack_untilize_uninit(16);\n{COPY}, {TO_PACK};\n"
        "pack_untilize_dest<1>(16);  // here",
        "set up for whole tiles",
    ),
    "whole tile after an untilize": (
        f"pack_untilize_dest_init<1>(16);  // here\nif (!bug) pack_init(16);\n{COPY};\nemit();  // here",
        "still set up to untilize",
    ),
    "matmul block": (matmul("matmul_block_init(0, 1, 0, 1 + bug, 2 - bug, 1)", "0, 1, 2, 1"), "ct_dim 1, rt_dim 2"),
    "matmul stride": (matmul("matmul_block_init(0, 1, 0, 1, 2, 2 - bug)", "0, 1, 2, 2"), "kt_dim 1"),
    "matmul transposition": (matmul("matmul_block_init(0, 1, !bug, 2, 2, 1)", "1, 2, 2, 1"), "transposed"),
}


def program(bodies):
    compute = f"compute_kernel_hw_startup(0, 1, 16), cb_wait_front(0, 4), cb_wait_front(1, 4);\n{one_of(bodies)}"
    return {"reader": FEED, "compute": compute, "cbs": {0: 4, 1: 4, 2: 1, 16: 4}}


@pytest.mark.parametrize(("case", "name"), list(enumerate(DISAGREEMENTS)))
def test_an_init_that_disagrees_with_its_call(rig, case, name):
    bodies = [body for body, _ in DISAGREEMENTS.values()]
    rig.finds("compute-state", says=DISAGREEMENTS[name][1], case=case, **program(bodies))


@pytest.mark.parametrize("case", range(3), ids=["copy to Dest", "copy through SrcA", "transpose"])
def test_an_init_for_the_other_path_to_dest(rig, case):
    bodies = [
        "copy_init(bug ? 0 : 1);  // here\ncopy_tile(1, 0, 0);  // here",
        "copy_init(bug ? 1 : 0);  // here\ncopy_tile(0, 0, 0);  // here",
        "transpose_init(bug ? 0 : 1);  // here\ntranspose_tile(1, 0, 0);  // here",
    ]
    start = "compute_kernel_hw_startup(0, 16), cb_wait_front(0, 1), cb_wait_front(1, 1), tile_regs_acquire();"
    rig.finds(
        "compute-state",
        says="straight to Dest",
        case=case,
        reader="feed(0), feed(1);",
        compute=f"{start}\n{one_of(bodies)}emit();",
        cbs=[cb(number, ttnn.float32, 1, ONE_CORE) for number in (0, 1, 16)],
        input=rig.tensor([[1] * 32] * 32, ttnn.float32),
        configs={"compute": compute_config(fp32=True, exact_cbs=[1])},
    )


REDUCE = f"reduce_init<{ROW_MAX}>(0, 1, 2);  // here\ntile_regs_acquire(), reduce_tile<{ROW_MAX}>(0, 1, 0, 0, 0)"
MASKS = {
    "a copy": f"{REDUCE}, emit(2);\nif (!bug) reduce_uninit();\n{COPY};\nemit();  // here",
    "through another CB": f"""
        {REDUCE}, emit(2), cb_wait_front(2, 1), cb_pop_front(2, 1);
        if (!bug) reduce_uninit();
        {COPY};
        emit(2);  // here
        reduce_uninit(), cb_wait_front(2, 1), add_init(0, 2), tile_regs_acquire(), add_tiles(0, 2, 0, 0, 0), emit();
    """,
    "another reduction's": f"""
        reduce_init<{ROW_MAX}>(0, 1, 16), tile_regs_acquire(), reduce_tile<{ROW_MAX}>(0, 1, 0, 0, 0);
        if (bug) reduce_init<PoolType::MAX, ReduceDim::REDUCE_COL>(0, 1, 16);  // here
        exp_tile_init(), exp_tile(0);
        emit();  // here
    """,
}


@pytest.mark.parametrize(("case", "name"), list(enumerate(MASKS)))
def test_a_reductions_mask_on_another_tile(rig, case, name):
    rig.finds("compute-state", says="reduction's mask", case=case, writer="drain();", **program(MASKS.values()))


def test_the_packer_adds_to_partial_sums_but_not_to_a_result_that_was_sent(rig):
    compute = f"""
        compute_kernel_hw_startup(0, 16), cb_wait_front(0, 1);
        {COPY}, emit(2), cb_wait_front(2, 1), cb_pop_front(2, 1);
        {COPY}, emit();
        pack_reconfig_l1_acc(1);
        {COPY}, emit(2);
        if (!bug) pack_reconfig_l1_acc(0);
        {COPY};
        emit();  // here
    """
    writer = "drain(), drain(16, 1);"
    rig.finds(
        "compute-state",
        says="has been sent",
        reader="feed(0);",
        compute=compute,
        writer=writer,
        cbs={0: 1, 2: 1, 16: 1},
    )
