"""read-in-flight, source-in-flight, unfinished-at-exit, semaphore-race, multicast, misaligned, noc-shared."""

import pytest
from rig import mover

POSTED_WRITE = "noc_async_write<NOC_MAX_BURST_SIZE, true, true>"


@pytest.mark.parametrize(
    "use",
    [
        "*word(at(1)) = *word(at(0));",
        "*word(at(0)) = 3;",
        "publish(at(0));",
        "cb_push_back(0, 1);",
        "for (uint32_t i = 0; i < me + 2 && *word(at(0)) != i; ++i) idle(10);",
    ],
    ids=["loaded", "stored", "sent", "pushed", "tested in a loop"],
)
def test_bytes_of_an_unfinished_read(rig, use):
    reader = f"""
        cb_reserve_back(0, 1);
        noc_async_read_page(0, input, at(0));  // here
        bug ? noc_async_write_barrier() : noc_async_read_barrier();
        idle(5000);
        {use}  // here
        noc_async_read_barrier();
    """
    assert rig.finds("read-in-flight", reader=reader, cores=1).cores == 1


def test_an_unfinished_read_is_unpacked(rig):
    reader = """
        noc_async_read_page(0, input, at(1));  // here
        if (!bug) noc_async_read_barrier();
        cb_reserve_back(0, 1);
        cb_push_back(0, 1);
        noc_async_read_barrier();
    """
    compute = """
        compute_kernel_hw_startup(1, 16);
        copy_init(1);
        cb_wait_front(0, 1);
        tile_regs_acquire();
        copy_tile(1, 0, 0);  // here
        emit();
    """
    rig.finds("read-in-flight", reader=reader, compute=compute)


def test_a_transaction_barrier_covers_its_own_reads(rig):
    reader = """
        feed(2);
        for (uint32_t cb = 0; cb < 2; ++cb) {
            cb_reserve_back(cb, 1);
            noc_async_read_set_trid(cb + 1);
            noc_async_read_page(cb, input, at(cb));  // here
        }
        noc_async_read_barrier_with_trid(bug ? 2 : 1);
        cb_push_back(0, 1);  // here
        noc_async_read_barrier();
        cb_push_back(1, 1);
    """
    rig.finds("read-in-flight", reader=reader)


def test_other_cbs_may_be_pushed_while_reads_are_pending_and_one_barrier_serves_several(rig):
    reader = """
        for (uint32_t cb = 0; cb < 3; ++cb) cb_reserve_back(cb, 1);
        noc_async_read_page(0, input, at(0));
        noc_async_read_page(1, input, at(1));
        *word(at(2)) = 1;
        cb_push_back(2, 1);
        noc_async_read_barrier();
        cb_push_back(0, 1);
        cb_push_back(1, 1);
    """
    rig.is_silent(reader=reader)


def test_a_semaphores_source_word_is_changed(rig):
    reader = """
        if (me == 1) return;
        *semaphore(1) = 1;
        noc_semaphore_set_remote(get_semaphore(1), on(1, get_semaphore(0)));  // here
        *semaphore(1) = bug ? 0 : 1;  // here
        noc_async_write_barrier();
    """
    rig.finds("source-in-flight", says="semaphore 1", reader=reader, cores=2)


def test_only_the_posted_flush_frees_the_source_of_a_posted_write(rig):
    reader = f"""
        feed(0);
        cb_wait_front(0, 1);
        {POSTED_WRITE}(get_read_ptr(0), output.get_noc_addr(0), TILE);  // here
        bug ? noc_async_write_barrier() : noc_async_posted_writes_flushed();
        cb_pop_front(0, 1);  // here
        noc_async_posted_writes_flushed();
    """
    rig.finds("source-in-flight", reader=reader)


def test_one_unchanged_source_serves_many_writes_and_its_own_loopback(rig):
    reader = """
        if (me != 0) return;
        fetch(at(0));
        for (uint32_t page = 0; page < 3; ++page) noc_async_write_page(page, output, at(0));
        noc_async_write_multicast_loopback_src(at(0), on_all(0, 2, at(0)), TILE, 3);
        publish(at(0), 3);
    """
    rig.is_silent(reader=reader, cores=3)


@pytest.mark.parametrize(
    ("transfer", "barrier"),
    [
        ("noc_async_read_page(0, input, at(1))", "noc_async_read_barrier"),
        ("noc_async_write_page(0, output, at(0))", "noc_async_write_barrier"),
        (f"{POSTED_WRITE}(at(0), output.get_noc_addr(0), TILE)", "noc_async_posted_writes_flushed"),
        ("noc_semaphore_inc<true>(on(1, get_semaphore(0)), 1)", "noc_async_atomic_barrier"),
    ],
    ids=["read", "write", "posted write", "posted increment"],
)
def test_a_kernel_returns_with_a_transfer_open(rig, transfer, barrier):
    reader = f"""
        if (me == 1) return;
        fetch(at(0));
        {transfer};  // here
        idle(5000);
        if (!bug) {barrier}();
    """
    rig.finds("unfinished-at-exit", says=barrier, reader=reader, cores=2)


ANSWERED = """
    if (me == 1) {
        await();
        return signal(0);
    }
    *semaphore(1) = 1;
    %s;  // here
    await();
    if (!bug) noc_async_full_barrier();
"""


SET = "noc_semaphore_set_remote(get_semaphore(1), on(1, get_semaphore(0)))"
INCREMENT = "noc_semaphore_inc(on(1, get_semaphore(0)), 1)"


@pytest.mark.parametrize("transfer", [SET, INCREMENT], ids=["write", "increment"])
def test_a_transfer_that_a_peer_saw_is_still_unfinished(rig, transfer):
    rig.finds("unfinished-at-exit", reader=ANSWERED % transfer, cores=2)


def test_a_flushed_write_is_a_warning(rig):
    rig.finds("unfinished-at-exit", "warning", reader=ANSWERED % f"{SET}; noc_async_writes_flushed()", cores=2)


def test_a_reset_must_come_before_the_peers_are_released(rig):
    reader = """
        for (uint32_t round = 0; round < 3; ++round) {
            if (me != 0) {
                await(round, 1);
                signal(0);  // here
                continue;
            }
            await(2);
            if (!bug) *semaphore(0) = 0;
            signal(1, 1);
            signal(2, 1);
            if (bug) *semaphore(0) = 0;  // here
        }
    """
    rig.finds("semaphore-race", also=["deadlock"], reader=reader, cores=3)


@pytest.mark.parametrize(("gap", "waiter_late"), [(20000, 0), (0, 20000)], ids=["seen", "missed"])
def test_an_equality_wait_can_miss_its_value(rig, gap, waiter_late):
    reader = f"""
        if (me == 0) {{
            idle({waiter_late});
            noc_semaphore_wait(semaphore(0), bug ? 1 : 2);  // here
            return;
        }}
        signal(0);
        idle({gap});
        signal(0);  // here
    """
    rig.finds("semaphore-race", says="pass the value 1", also=["deadlock"], reader=reader, cores=2)


@pytest.mark.parametrize(
    "loop",
    [
        "do { invalidate_l1_cache(); } while (*semaphore(0) != last);",
        "while (*semaphore(0) != last) invalidate_l1_cache();",
    ],
    ids=["do", "while"],
)
def test_so_can_a_hand_written_one_but_not_a_wait_for_any_change(rig, loop):
    reader = f"""
        if (me != 0) return signal(0), idle(40000), signal(0);  // here
        const uint32_t last = bug ? 1 : 2;
        while (*semaphore(0) == me) invalidate_l1_cache();
        {loop}  // here
    """
    rig.finds("semaphore-race", says="pass the value 1", reader=reader, cores=2)


def test_increments_may_be_concurrent_and_come_before_the_target_starts(rig):
    reader = """
        if (me != 0) return signal(0), signal(0, 1), signal(0, 1);
        idle(20000);
        noc_semaphore_wait(semaphore(0), 3);
        await(1, 1);
    """
    rig.is_silent(reader=reader, cores=4)


@pytest.mark.parametrize(
    ("call", "says"),
    [
        ("noc_async_write_multicast(at(0), on_all(1, 2, at(1)), TILE, bug ? 3 : 2)", "num_dests is 3"),
        ("noc_async_write_multicast(at(0), on_all(0, 2, at(1)), TILE, bug ? 3 : 2)", "has 2 receivers"),
        ("noc_async_write_multicast_loopback_src(at(0), on_all(0, 2, at(1)), TILE, bug ? 2 : 3)", "has 3 receivers"),
        ("noc_async_write_multicast(at(0), bug ? on_all(2, 1, at(1)) : on_all(1, 2, at(1)), TILE, 2)", "wraps round"),
        ("noc_async_write_multicast(at(0), on_all(0, bug ? 0 : 1, at(1)), TILE, !bug)", "only its sender"),
        ("noc_async_write_multicast(at(0), on_all(1, 2 + bug, at(1)), TILE, 2 + bug)", "core (3,0)"),
        ("noc_async_write_multicast(at(0), on_all(1, 2, at(1)), TILE, 2, bug)", "left open"),
    ],
    ids=["count", "sender inside", "loopback", "corners", "sender alone", "no target", "link"],
)
def test_multicast(rig, call, says):
    """Cores 1 and 2 have the CBs and run no kernel."""
    reader = f"""
        fetch(at(0));
        {call};  // here
        noc_async_write_barrier();
    """
    rig.finds("multicast", says=says, also=["deadlock"], reader=reader, owners=3)


def test_a_multicast_on_noc_1_starts_at_the_highest_corner_and_may_cross_columns_without_workers(rig):
    writer = """
        fetch(at(0));
        const uint32_t low = 6, high = 11;
        const uint64_t box = get_noc_multicast_addr(bug ? low : high, 2, bug ? high : low, 2, at(1));
        noc_async_write_multicast(at(0), box, TILE, 4);  // here
        noc_async_write_barrier();
    """
    rig.finds("multicast", also=["deadlock"], writer=writer, owners=9)


def test_a_multicast_spoils_the_count_of_its_transaction_id(rig):
    reader = """
        fetch(at(0));
        noc_async_write_multicast(at(0), on_all(1, 2, at(1)), TILE, 2);  // here
        noc_async_write_barrier();
        noc_async_read_set_trid(!bug);
        noc_async_read_page(0, input, at(1));
        noc_async_read_barrier_with_trid(!bug);  // here
    """
    rig.finds("multicast", says="transaction id 0", reader=reader, owners=3)


def test_a_link_must_be_closed_before_another_target(rig):
    reader = """
        fetch(at(0));
        noc_async_write_multicast(at(0), on_all(1, 2, at(1)), TILE, 2, true);  // here
        if (bug) noc_async_write_page(0, output, at(0));  // here
        noc_async_write_multicast(at(0), on_all(1, 2, at(2)), TILE, 2);
        noc_async_write_barrier();
    """
    rig.finds("multicast", also=["deadlock"], reader=reader, owners=3)


@pytest.mark.parametrize(
    "access",
    [
        "noc_async_read(input.get_noc_addr(0) + 16, at(1) + (bug ? 0 : 80), 6)",
        "noc_async_write(at(0) + 4, output.get_noc_addr(0) + (bug ? 8 : 20), 6)",
        "noc_async_read(on(0, at(0) + 2), at(1) + (bug ? 0 : 18), 6)",
        "*word(at(1) + (bug ? 2 : 4)) = 1",
    ],
    ids=["DRAM read", "DRAM write", "L1 read", "store"],
)
def test_misaligned(rig, access):
    reader = f"""
        fetch(at(0));
        {access};  // here
        noc_async_full_barrier();
    """
    rig.finds("misaligned", reader=reader)


def test_coordinates_that_name_no_endpoint(rig):
    reader = """
        fetch(at(0));
        noc_async_write(at(0), get_noc_addr(bug ? 8 : 1, 2, at(1)), 64);  // here
        noc_async_full_barrier();
    """
    rig.finds("out-of-bounds", reader=reader)


def test_two_processors_may_share_a_noc_only_in_dynamic_mode(rig):
    bodies = {"reader": "fetch(at(0));  // here", "writer": "fetch(at(1));"}
    rig.is_silent(**bodies, configs={"reader": mover(1, 0, dynamic=True), "writer": mover(0, 0, dynamic=True)})
    findings = rig.run(**bodies, configs={"writer": mover(0, 0)})
    assert [finding.rule for finding in findings if finding.rule != "deadlock"] == ["noc-shared"]


def test_a_wait_on_the_other_noc_is_a_warning(rig):
    rig.finds("noc-shared", "warning", reader="noc_async_write_barrier(bug ? 1 : 0);  // here")


def test_a_polling_loop_must_invalidate_the_cache(rig):
    reader = """
        if (me == 1) return signal(0);
        idle(20000);
        if (bug) {
            while (*semaphore(0) == 0) {}  // here
        } else {
            do { invalidate_l1_cache(); } while (*semaphore(0) == 0);
        }
    """
    rig.finds("stale-poll", "warning", reader=reader, cores=2)


def test_a_loop_on_a_word_that_nobody_else_writes_is_no_poll(rig):
    reader = """
        *word(at(0)) = 5;
        for (uint32_t i = 0; i < *word(at(0)); ++i) word(at(1))[i] = i;
    """
    rig.is_silent(reader=reader)
