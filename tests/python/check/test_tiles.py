"""uninitialised, compute-state, dest and precision."""

import numpy as np
import pytest
import ttnn
from support import cb, compute_config, rect

ONE_CORE = rect(0, 0, 0, 0)
FEED_TWO = "feed(0); feed(1);"
START = "compute_kernel_hw_startup(0, 1, 16); cb_wait_front(0, 1); cb_wait_front(1, 1);"
ROW_SUM = "PoolType::SUM, ReduceDim::REDUCE_ROW"


def cbs_of(**dtypes):
    return [cb(int(name[2:]), dtype, 1, ONE_CORE) for name, dtype in dtypes.items()]


@pytest.mark.parametrize(
    ("use", "says"),
    [
        ("*word(at(1) + (*word(at(0)) & 4)) = 1", "reach an address"),
        ("if (*word(at(0)) == 9) idle(10)", "reach a branch"),
        ("fetch(at(1)); word(at(1))[3] = *word(at(0)) + 1; publish(at(1))", "page 0"),
        ("publish(at(0))", "page 0"),
    ],
    ids=["address", "branch", "through a register", "tensor"],
)
def test_bytes_that_nothing_wrote(rig, use, says):
    reader = f"""
        if (!bug) fetch(at(0));
        {use};  // here
    """
    rig.finds("uninitialised", says=says, reader=reader)


def test_undefined_bytes_may_be_copied_and_may_land_in_padding(rig):
    reader = """
        noc_async_read(on(0, at(0)), at(1), TILE);
        noc_async_read_barrier();
        *word(at(2)) = *word(at(1) + 64);
        for (uint32_t i = 0; i < 4 + !bug; ++i) word(at(1))[i] = 0;
        publish(at(1));  // here
    """
    rig.finds("uninitialised", reader=reader, output=rig.tensor(np.ones((1, 10))))


def test_a_word_may_be_written_a_half_at_a_time_by_masks(rig):
    reader = """
        const uint32_t keeps[] = {bug ? ~1U : 0xFFFF0000, bug ? ~2U : 0xFFFF};
        for (uint32_t i = 0; i < 1024; ++i) word(at(0))[i / 2] = (word(at(0))[i / 2] & keeps[i % 2]) | 1 << i % 2 * 16;
        publish(at(0));  // here
    """
    rig.finds("uninitialised", reader=reader)


def test_a_tensor_is_undefined_until_some_launch_writes_its_page(rig):
    shape = ttnn.Shape([32, 64])
    fresh = ttnn.allocate_tensor_on_device(shape, ttnn.bfloat16, ttnn.TILE_LAYOUT, rig.device, ttnn.DRAM_MEMORY_CONFIG)
    copy = "fetch(at(0), bug); publish(at(0));  // here"
    rig.always_finds("uninitialised", reader=copy, input=fresh)
    rig.is_silent(reader=copy, output=fresh)
    rig.finds("uninitialised", reader=copy, input=fresh)


def test_a_broadcast_reads_only_its_row_and_acquired_dest_is_zero(rig):
    reader = """
        feed(0);
        cb_reserve_back(1, 1);
        for (uint32_t face = 0; face < 2 - bug; ++face) noc_async_read(input.get_noc_addr(0), at(1) + 512 * face, 32);
        noc_async_read_barrier();
        cb_push_back(1, 1);
    """
    compute = f"""
        {START}
        mul_bcast_rows_init(0, 1);
        tile_regs_acquire();
        mul_tiles_bcast_rows(0, 1, 0, 0, 0);  // here
        add_binary_tile_init();
        add_binary_tile(0, 1, 0);
        emit();
    """
    rig.finds("uninitialised", says="CB 1", reader=reader, compute=compute, writer="drain();")


def test_the_matrix_unit_masks_undefined_elements_by_zero(rig):
    """Only rows 0 to 15 of the right operand are written, so the left one must be zero in the other columns."""
    reader = """
        feed(0, bug);
        cb_reserve_back(1, 1);
        noc_async_read(input.get_noc_addr(1), at(1), TILE / 2);
        noc_async_read_barrier();
        cb_push_back(1, 1);
    """
    compute = f"""
        {START}
        matmul_init(0, 1);
        tile_regs_acquire();
        matmul_tiles(0, 1, 0, 0, 0);  // here
        emit();
    """
    values = np.ones((32, 64))
    values[:, 16:32] = 0
    rig.finds("uninitialised", reader=reader, compute=compute, writer="drain();", input=rig.tensor(values))


def test_packer_accumulation_needs_a_written_page(rig):
    compute = f"""
        {START}
        copy_init(0);
        pack_reconfig_l1_acc(bug);
        tile_regs_acquire();
        copy_tile(0, 0, 0);
        emit();  // here
    """
    rig.finds("uninitialised", reader=FEED_TWO, compute=compute, writer="drain();")


# The input is 40 wide, so page 1 has 8 columns of elements. The output's page 0, all ones, is the scaler.
FEED_PADDED = """
    feed(0, 0);
    feed(0, 1);
    cb_reserve_back(1, 1);
    noc_async_read_page(1, output, at(1));
    noc_async_read_barrier();
    cb_push_back(1, 1);
"""
SUMS = {
    "reduce": f"reduce_init<{ROW_SUM}>(2, 1, 16);\nreduce_tile<{ROW_SUM}>(2, 1, 0, 0, 0);  // here",
    "matmul": "matmul_init(2, 1);\nmatmul_tiles(2, 1, 0, 0, 0);  // here",
    "tile by tile": "add_init(0, 2);\nadd_tiles(0, 2, 0, 0, 0);  // here",
}


@pytest.mark.parametrize("total", SUMS)
def test_padding_may_be_summed_only_while_it_is_zero(rig, total):
    compute = f"""
        {START}
        cb_wait_front(0, 2);
        tile_regs_acquire();
        if (bug) {{
            sub_bcast_cols_init(0, 1);
            sub_tiles_bcast_cols(0, 1, 1, 0, 0);
        }} else {{
            mul_bcast_cols_init(0, 1);
            mul_tiles_bcast_cols(0, 1, 1, 0, 0);
        }}
        emit(2);
        cb_wait_front(2, 1);
        tile_regs_acquire();
        {SUMS[total]}
        emit();
    """
    padded = rig.tensor(np.full((32, 40), 3))
    rig.finds("uninitialised", "warning", reader=FEED_PADDED, compute=compute, writer="drain();", input=padded)


@pytest.mark.parametrize(
    ("shape", "clean", "padded"), [((1, 32), 512, 32), ((32, 24), 0, 512)], ids=["below the rows", "beside the columns"]
)
def test_a_face_row_that_is_copied_about_brings_only_its_own_padding(rig, shape, clean, padded):
    reader = f"""
        fetch(at(2));
        cb_reserve_back(0, 1);
        for (uint32_t row = 0; row < TILE; row += 32) {{
            noc_async_read(on(0, at(2) + (bug ? {padded} : {clean})), at(0) + row, 32);
        }}
        noc_async_read_barrier();
        cb_push_back(0, 1);
    """
    compute = """
        compute_kernel_hw_startup(0, 16);
        cb_wait_front(0, 1);
        copy_init(0);
        tile_regs_acquire();
        copy_tile(0, 0, 0);
        exp_tile_init();
        exp_tile(0);
        fill_tile_init();
        fill_tile(1, 1.0f);
        add_binary_tile_init();
        add_binary_tile(1, 0, 0);  // here
        emit();
    """
    rig.finds(
        "uninitialised", "warning", reader=reader, compute=compute, writer="drain();", input=rig.tensor(np.ones(shape))
    )


def test_padding_may_be_computed_on_and_summed_into_padding(rig):
    compute = f"""
        {START}
        copy_init(0);
        tile_regs_acquire();
        copy_tile(0, 0, 0);
        exp_tile_init();
        exp_tile(0);
        sfpu_reduce_init<PoolType::SUM, DataFormat::Float16_b>();
        if (bug) {{
            sfpu_reduce<PoolType::SUM, DataFormat::Float16_b, ReduceDim::REDUCE_COL>(0);  // here
        }} else {{
            sfpu_reduce<{ROW_SUM.replace(", ", ", DataFormat::Float16_b, ")}>(0);
        }}
        emit();
    """
    tensors = {name: rig.tensor(np.ones((5, 32))) for name in ("input", "output")}
    rig.finds("uninitialised", "warning", reader=FEED_TWO, compute=compute, writer="drain();", **tensors)


@pytest.mark.parametrize(
    ("init", "says"),
    [("sub_init(0, 1)", "subtract"), ("add_bcast_rows_init(0, 1)", "row broadcast"), ("copy_init(0)", "copy")],
)
def test_a_matrix_operation_under_anothers_init(rig, init, says):
    compute = f"""
        {START}
        {init};
        if (!bug) add_init(0, 1), add_init(0, 1);
        exp_tile_init();
        tile_regs_acquire();
        add_tiles(0, 1, 0, 0, 0);  // here
        exp_tile(0);
        fill_tile(1, 2.0f);
        emit();
    """
    rig.finds("compute-state", says=says, reader=FEED_TWO, compute=compute)


@pytest.mark.parametrize(
    ("init", "block", "uninit"),
    [
        ("tilize_init(0, 1, 2)", "tilize_block(0, 1, 2)", "tilize_uninit(0, 2)"),
        ("pack_untilize_init<1>(0, 2)", "pack_untilize_block<1>(0, 1, 2)", "pack_untilize_uninit(2)"),
        ("tilize_init(0, 1, 2)", "tilize_block(0, 1, 2)", "compute_kernel_hw_startup(0, 16)"),
    ],
    ids=["tilize", "untilize", "start-up again"],
)
def test_a_change_of_layout_needs_its_uninit(rig, init, block, uninit):
    compute = f"""
        {START}
        {init};  // here
        cb_reserve_back(2, 1), {block}, cb_push_back(2, 1);
        if (!bug) {uninit};
        copy_init(0);
        tile_regs_acquire();
        copy_tile(0, 0, 0);
        emit();  // here
    """
    rig.finds("compute-state", says=init.partition("_init")[0] + "_uninit()", reader=FEED_TWO, compute=compute)


def test_formats_are_state_and_a_matmul_swaps_its_operands(rig):
    compute = """
        compute_kernel_hw_startup(0, 1, 16);  // here
        if (!bug) reconfig_data_format(1, 0);
        cb_wait_front(1, 1);
        cb_wait_front(2, 1);
        matmul_init(2, 1);
        tile_regs_acquire();
        if (!bug) compute_kernel_hw_startup<SrcOrder::Reverse>(0, 1, 16);
        matmul_tiles(2, 1, 0, 0, 0);  // here
        emit();
    """
    cbs = cbs_of(cb0=ttnn.bfloat16, cb1=ttnn.float32, cb2=ttnn.bfloat16, cb16=ttnn.bfloat16)
    raw = rig.tensor(np.ones((1, 1024)), layout=ttnn.ROW_MAJOR_LAYOUT)
    rig.finds("compute-state", says="is set up for", reader="feed(1); feed(2);", compute=compute, cbs=cbs, input=raw)


FP32 = {"cb0": ttnn.float32, "cb1": ttnn.float32, "cb16": ttnn.float32}


def fp32_program(rig, value, exact_cbs, **dtypes):
    return {
        "reader": FEED_TWO,
        "cbs": cbs_of(**FP32 | dtypes),
        "input": rig.tensor(np.full((32, 32), value), ttnn.float32),
        "configs": {"compute": compute_config(fp32=True, exact_cbs=exact_cbs)},
    }


def test_an_unpack_to_dest_cb_must_not_feed_the_matrix_unit(rig):
    compute = f"""
        {START}
        add_init(0, 0);
        tile_regs_acquire();
        add_tiles(bug, 0, 0, 0, 0);  // here
        copy_init(1);
        copy_tile(1, 0, 1);
        emit();
    """
    rig.finds("compute-state", says="unpack to Dest", compute=compute, **fp32_program(rig, 1.001, exact_cbs=[1]))


def test_fp32_that_loses_bits_in_a_copy_is_noted_unless_the_output_is_narrow(rig):
    compute = f"""
        {START}
        copy_init(!bug);
        tile_regs_acquire();
        copy_tile(!bug, 0, 0);  // here
        exp_tile_init();
        exp_tile(0);
        emit();  // here
    """
    rig.finds("precision", "note", compute=compute, **fp32_program(rig, 1.001, exact_cbs=[1]))
    assert rig.run(bug=True, compute=compute, **fp32_program(rig, 1.5, exact_cbs=[1])) == []
    assert rig.run(bug=True, compute=compute, **fp32_program(rig, 1.001, exact_cbs=[1], cb16=ttnn.bfloat16)) == []


def test_an_approximate_function_is_noted_with_the_cards_error(rig):
    compute = """
        compute_kernel_hw_startup(0, 16);
        xlogy_binary_tile_init();
        tile_regs_acquire();
        if (bug) xlogy_binary_tile(0, 0, 0);  // here
        emit();
    """
    rig.finds("precision", "note", says="0.004", compute=compute)


@pytest.mark.parametrize(
    ("steps", "says"),
    [
        ("tile_regs_acquire();\nfill_tile(7 + bug, 1.0f);  // here\nemit();", "capacity"),
        ("if (!bug) tile_regs_acquire();\nfill_tile(0, 1.0f);  // here\nemit();", "tile_regs_acquire"),
        ("tile_regs_acquire(); emit();\nif (bug) pack_tile(0, 1);  // here", "tile_regs_wait"),
    ],
    ids=["index", "math", "pack"],
)
def test_dest(rig, steps, says):
    rig.finds("dest", says=says, compute=f"compute_kernel_hw_startup(0, 16);\nfill_tile_init();\n{steps}")


def test_the_older_order_of_dest_calls_and_accumulation_are_fine(rig):
    compute = f"""
        {START}
        mul_init(0, 1);
        cb_reserve_back(16, 1);
        tile_regs_acquire();
        tile_regs_wait();
        mul_tiles(0, 1, 0, 0, 0);
        mul_tiles(0, 1, 0, 0, 0);
        pack_tile(0, 16);
        tile_regs_commit();
        tile_regs_release();
        cb_push_back(16, 1);
    """
    rig.is_silent(reader=FEED_TWO, compute=compute, writer="drain();")
