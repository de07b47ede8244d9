"""cb-count, cb-window, out-of-bounds, argument and stack."""

import numpy as np
import pytest
import ttnn
from support import cb, rect

ONE_CORE = rect(0, 0, 0, 0)
START = "compute_kernel_hw_startup(0, 16); copy_init(0);"


def shard(rig, tiles):
    """A tensor of ones in the L1 of core 0."""
    spec = ttnn.ShardSpec(ONE_CORE, [32 * tiles, 32], ttnn.ShardOrientation.ROW_MAJOR)
    memory = ttnn.MemoryConfig(ttnn.TensorMemoryLayout.HEIGHT_SHARDED, ttnn.BufferType.L1, spec)
    return rig.tensor(np.ones((32 * tiles, 32)), memory=memory)


@pytest.mark.parametrize(
    ("reader", "says"),
    [
        ("cb_reserve_back(0, 2 + bug);  // here", "room for 2"),
        ("cb_reserve_back(bug ? 7 : 0, 1);  // here", "no CB 7"),
        ("feed(0); cb_wait_front(0, 1);\ncb_pop_front(0, 1 + bug);  // here", "not have been pushed"),
        ("feed(0); feed(0);\nif (bug) cb_push_back(0, 1);  // here", "no room"),
    ],
    ids=["above capacity", "missing CB", "pop of too many", "push with no room"],
)
def test_counts(rig, reader, says):
    rig.finds("cb-count", says=says, also=["deadlock"], reader=reader)


def test_a_pop_needs_its_wait_although_the_push_came_long_before(rig):
    writer = """
        idle(20000);
        if (!bug) cb_wait_front(0, 1);
        cb_pop_front(0, 1);  // here
    """
    rig.finds("cb-count", reader="feed(0);", writer=writer)


def test_a_push_needs_its_reserve_although_the_pop_came_long_before(rig):
    reader = """
        for (uint32_t i = 0; i < 3; ++i) {
            idle(5000);
            if (!bug) cb_reserve_back(0, 1);
            cb_push_back(0, 1);  // here
        }
    """
    rig.finds("cb-count", reader=reader, writer="for (int i = 0; i < 3; ++i) cb_wait_front(0, 1), cb_pop_front(0, 1);")


def test_two_producers_must_take_turns(rig):
    reader = """
        cb_reserve_back(0, 1);
        cb_push_back(0, 1);  // here
        *semaphore(0) = 1;
    """
    writer = """
        if (!bug) await();
        cb_reserve_back(0, 1); cb_push_back(0, 1);  // here
    """
    rig.finds("cb-count", says="two producers", reader=reader, writer=writer)


def test_a_pop_must_follow_another_processors_wait_for_that_page(rig):
    reader = """
        feed(0);
        cb_wait_front(0, 1);
        if (!bug) await();
        cb_pop_front(0, 1);  // here
    """
    writer = """
        cb_wait_front(0, 1);  // here
        *semaphore(0) = 1;
    """
    rig.finds("cb-count", says="two consumers", also=["deadlock"], reader=reader, writer=writer)


def test_with_compute_at_both_ends_pops_count_in_source_order(rig):
    compute = f"""
        {START}
        cb_wait_front(0, 1);
        tile_regs_acquire();
        copy_tile(0, 0, 0);
        emit(1);
        for (uint32_t i = 0; i < 3; ++i) {{
            cb_wait_front(1, 1);
            tile_regs_acquire();
            copy_tile(1, 0, 0);
            tile_regs_commit();
            if (!bug || i == 0) cb_pop_front(1, 1);
            tile_regs_wait();
            pack_tile(0, 1);
            tile_regs_release();
            cb_push_back(1, 1);  // here
        }}
    """
    rig.finds("cb-count", also=["cb-window"], reader="feed(0);", compute=compute, cbs={0: 1, 1: 1, 16: 1})


def test_constants_scratch_and_shards_need_no_pop_push_or_write(rig):
    tensor = shard(rig, 2)
    reader = """
        cb_reserve_back(1, 1);
        fetch(at(1));
        publish(at(1), 2);
        cb_push_back(0, 2);
    """
    compute = f"""
        {START}
        for (uint32_t tile = 0; tile < 2; ++tile) {{
            tile_regs_acquire();
            copy_tile(0, tile, 0);
            emit();
        }}
    """
    cbs = [ttnn.cb_descriptor_from_sharded_tensor(0, tensor), *(cb(i, ttnn.bfloat16, 1, ONE_CORE) for i in (1, 16))]
    rig.is_silent(reader=reader, compute=compute, writer="drain(); drain(16, 1);", cbs=cbs)


@pytest.mark.parametrize("pusher_late", [0, 20000])
def test_pops_may_walk_through_a_shard_unless_somebody_pushes_it(rig, pusher_late):
    writer = """
        idle(5000);
        for (uint32_t page = 0; page < 2; ++page) publish(get_read_ptr(0), page), cb_pop_front(0, 1);  // here
    """
    tensor = shard(rig, 2)
    cbs = [ttnn.cb_descriptor_from_sharded_tensor(0, tensor)]
    rig.finds("cb-count", reader=f"idle({pusher_late}); if (bug) cb_push_back(0, 2);", writer=writer, cbs=cbs)


def test_steps_may_be_uneven_but_must_end_on_the_limit(rig):
    reader = """
        for (uint32_t i = 0; i < 4; ++i) {
            const uint32_t pages = bug || i % 2 ? 2 : 1;
            cb_reserve_back(0, 2);
            cb_push_back(0, pages);  // here
            for (uint32_t page = 0; page < pages; ++page) cb_wait_front(0, pages - page), cb_pop_front(0, 1);
        }
    """
    rig.finds("cb-window", says="crosses the end", reader=reader, cbs={0: 3, 1: 1})


def test_an_access_does_not_wrap_with_its_pages(rig):
    reader = """
        feed(0);
        drain(0);
        cb_reserve_back(0, 2);
        fetch(at(0) + (bug ? TILE : 0));  // here
    """
    rig.finds("cb-window", says="do not wrap", reader=reader)


@pytest.mark.parametrize(
    ("waited", "tile", "says"), [("2 - bug", "1", "1 page waited"), ("2", "1 + bug", "ring's end")]
)
def test_unpack_stays_within_the_waited_pages(rig, waited, tile, says):
    reader = """
        cb_reserve_back(0, 2);
        fetch(at(0));
        fetch(at(0) + TILE);
        cb_push_back(0, 2);
    """
    compute = f"""
        {START}
        cb_wait_front(0, {waited});
        tile_regs_acquire();
        copy_tile(0, {tile}, 0);  // here
        emit();
        cb_pop_front(0, 1);
    """
    rig.finds("cb-window", says=says, reader=reader, compute=compute)


def test_pack_must_follow_the_last_read_of_its_page(rig):
    compute = f"""
        {START}
        cb_wait_front(0, 1);
        for (uint32_t i = 0; i < 3; ++i) {{
            tile_regs_acquire();
            copy_tile(0, 0, 0);
            tile_regs_commit();
            tile_regs_wait();
            if (!bug) cb_reserve_back(16, 1);
            pack_tile(0, 16);  // here
            cb_reserve_back(16, 1);
            tile_regs_release();
            cb_push_back(16, 1);
        }}
    """
    writer = "for (uint32_t page = 0; page < 3; ++page) drain(16, page);  // here"
    rig.finds("cb-window", reader="feed(0);", compute=compute, writer=writer)


def test_pages_that_are_written_and_pushed_unreserved(rig):
    reader = """
        %s
        fetch(at(0) + TILE);  // here
        cb_push_back(0, 2);  // here
    """
    rig.finds("cb-window", "warning", reader=reader % "cb_reserve_back(0, 2 - bug);")
    never_reserved = reader % "if (!bug) cb_reserve_back(0, 2);"
    assert rig.run(bug=True, reader=never_reserved) == []
    rig.device.configure(checks="strict")
    rig.finds("cb-window", "note", reader=never_reserved)


def test_a_kernel_may_move_its_pointers(rig):
    compute = f"""
        {START}
        cb_wait_front(0, 2);
        cb_pop_front(0, 1);
        UNPACK(get_local_cb_interface(0).fifo_rd_ptr -= get_local_cb_interface(0).fifo_page_size);
        tile_regs_acquire();
        copy_tile(0, 1, 0);
        emit();
    """
    rig.is_silent(reader="feed(0); feed(0);", compute=compute, writer="drain();")


@pytest.mark.parametrize(
    ("access", "says"),
    [
        ("word(at(0))[bug ? 1024 : 1023] = 1", "from CB 0 leaves it"),
        ("fetch(at(16) + TILE + (bug ? 64 : 0))", "from CB 16 leaves it"),
        ("fetch(at(0), bug ? 4 : 3)", "page 4, outside"),
        ("fetch(at(0), bug ? 8 : 0)", "page 8, outside"),
        ("noc_async_read(input.get_noc_addr(0), at(0), TILE + bug)", "runs past the end"),
        ("*word(bug ? 0x100000 : get_semaphore(2)) = 1", "unallocated L1"),
        ("noc_semaphore_inc(on(0, get_semaphore(2 + bug)), 1)", "semaphore 3"),
        ("noc_async_read(on(bug, at(1)), at(0), 64)", "core (1,0)"),
        ("noc_async_read(on(0, MEM_ZEROS_BASE), at(0), MEM_ZEROS_SIZE + bug)", "zero region"),
        ("*word(bug ? 0x200000 : at(0)) = 1", "neither L1 nor private RAM"),
    ],
    ids=[
        "next CB",
        "last CB",
        "slack",
        "next tensor",
        "size",
        "free L1",
        "semaphore",
        "idle core",
        "zeros",
        "wild",
    ],
)
def test_out_of_bounds(rig, access, says):
    rig.finds("out-of-bounds", says=says, reader=f"{access};  // here\nnoc_async_full_barrier();")


def test_an_address_may_be_computed_and_not_used_and_a_peer_may_have_returned(rig):
    reader = """
        if (me == 1) return;
        volatile uint64_t unused = input.get_noc_addr(1000);
        fetch(at(0));
        idle(5000);
        noc_async_write(at(0), on(1, at(1)), TILE);
        noc_async_write_barrier();
        signal(1);
    """
    rig.is_silent(reader=reader, cores=2)


def test_a_copy_loop_keeps_the_origin_of_neither_end_for_the_other(rig):
    reader = """
        fetch(at(0));
        const uint32_t from = at(0), to = at(2);
        for (uint32_t offset = 0; offset < TILE; offset += 64) noc_async_read(on(0, from + offset), to + offset, 64);
        noc_async_read_barrier();
        for (uint32_t offset = 0; offset < TILE; offset += 4) *word(from + offset) = *word(to + offset);
    """
    rig.is_silent(reader=reader)


def test_a_multiple_of_the_distance_between_two_cbs_leads_from_one_to_the_other(rig):
    rig.is_silent(reader="for (uint32_t i = 0; i < me + 4; ++i) fetch(at(0) + (at(2) - at(0)) * (i % 3 / 2));")


def test_alignment_padding_local_pages_and_other_live_tensors_are_in_bounds(rig):
    rows = rig.tensor(np.ones((3, 10)), layout=ttnn.ROW_MAJOR_LAYOUT)
    resident = shard(rig, 2)
    reader = f"""
        noc_async_read(input.get_noc_addr(2), at(0), 64);
        noc_async_read(input.get_noc_addr(1), {resident.buffer_address()} + TILE, 64);
        noc_async_read_barrier();
        publish({resident.buffer_address()});
    """
    rig.is_silent(reader=reader, input=rows)


def test_a_freed_tensor_is_out_of_bounds(rig):
    kept = {"input": rig.tensor(np.ones((32, 32))), "output": rig.tensor(np.ones((32, 32)))}
    resident = shard(rig, 1)
    reader = f"publish({resident.buffer_address()});  // here"
    rig.is_silent(reader=reader, **kept)
    ttnn.deallocate(resident)
    rig.always_finds("out-of-bounds", reader=reader, **kept)


@pytest.mark.parametrize(
    ("use", "says"),
    [
        ("*word(at(0) + 4 * value) = 1", "an address"),
        ("if (value == 9) idle(10)", "a branch"),
        ("*word(at(0)) = value", "a store"),
        ("cb_reserve_back(0, value)", "a call"),
    ],
)
def test_a_missing_argument_is_used(rig, use, says):
    reader = f"""
        volatile uint32_t fetched = get_arg_val<uint32_t>(5), only_fetched = get_common_arg_val<uint32_t>(9);
        const uint32_t value = get_arg_val<uint32_t>(bug);
        {use};  // here
    """
    rig.finds("argument", says=f"argument 1 reaches {says}", reader=reader)


def test_the_stack_overflows_in_a_helper(rig):
    reader = """
        struct Deep {
            __attribute__((noinline)) static uint32_t sum(uint32_t depth) {  // here
                volatile uint32_t frame[256];
                frame[depth] = depth;
                return depth ? sum(depth - 1) + frame[depth] : 0;
            }
        };
        *word(at(0)) = Deep::sum(bug ? 10 : 2);  // here
    """
    rig.finds("stack", reader=reader)
