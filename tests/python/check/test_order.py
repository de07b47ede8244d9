"""The edges that a program guarantees, and the races that they leave."""

import pytest
from rig import mover

DYNAMIC = {"reader": mover(1, 0, dynamic=True)}

# Core 0 sends a tile to CB 1 of core 1, which waits for semaphore 0 and publishes it.
SEND = """
    if (me == 1) {
        await();
        publish(at(1));  // here
    } else if (me == 0) {
        fetch(at(0));
        *semaphore(1) = 1;
        const uint32_t one = get_semaphore(1), flag = get_semaphore(0);
        %s
        noc_async_full_barrier();
    }
"""


@pytest.mark.parametrize(
    "sender",
    [
        pytest.param(
            """noc_async_write(at(0), on(1, at(1)), TILE);  // here
            noc_semaphore_set_remote(one, on(1, flag), bug ? 1 : 0);
            noc_async_write_barrier(1);""",
            id="flag on the other NoC",
        ),
        pytest.param(
            """noc_async_write(at(0), on(1, at(1)), TILE, 0, bug ? 2 : NOC_UNICAST_WRITE_VC);  // here
            noc_semaphore_inc(on(1, flag), 1);""",
            id="data on another channel",
        ),
        pytest.param(
            """noc_async_write_multicast(at(0), on_all(1, 2, at(1)), TILE, 2);  // here
            if (bug) noc_semaphore_set_remote(one, on(1, flag));
            if (!bug) noc_semaphore_set_multicast(one, on_all(1, 2, flag), 2);""",
            id="unicast behind a multicast",
        ),
        pytest.param(
            """noc_async_write(at(0), on(1, at(1)), TILE, 1);  // here
            bug ? noc_async_writes_flushed(1) : noc_async_write_barrier(1);
            signal(1);
            noc_async_write_barrier(1);""",
            id="flush for a barrier",
        ),
        pytest.param(
            """noc_async_write(at(0), on(1, at(1)), TILE, 1);  // here
            noc_async_write_barrier(bug ? 0 : 1);
            signal(1);
            noc_async_write_barrier(1);""",
            id="barrier on the other NoC",
        ),
        pytest.param(
            """noc_async_write<NOC_MAX_BURST_SIZE, true, true>(at(0), on(1, at(1)), TILE, 0, bug ? 2 : 1);  // here
            noc_async_full_barrier();
            signal(1);""",
            id="posted writes are never acknowledged",
        ),
    ],
)
def test_a_signal_must_not_overtake_its_data(rig, sender):
    rig.finds("data-race", says="may not have landed", reader=SEND % sender, cores=3, configs=DYNAMIC)


def test_a_signal_to_another_core_does_not_follow_the_data(rig):
    reader = """
        if (me == 0) {
            fetch(at(0));
            noc_async_write(at(0), on(1, at(1)), TILE);  // here
            if (!bug) noc_async_write_barrier();
            signal(2);
            noc_async_write_barrier();
        } else if (me == 2) {
            await();
            signal(1);
        } else {
            await();
            publish(at(1));  // here
        }
    """
    rig.finds("data-race", says="CB 1 page 0", reader=reader, cores=3)


def test_strict_mode_notes_an_increment_behind_a_write(rig):
    reader = SEND.replace("  // here", "") % (
        """noc_async_write(at(0), on(1, at(1)), TILE);  // here
        if (!bug) noc_async_write_barrier();
        noc_semaphore_inc(on(1, flag), 1);  // here"""
    )
    assert rig.run(bug=True, reader=reader, cores=2) == []
    rig.device.configure(checks="strict")
    rig.finds("data-race", "note", reader=reader, cores=2)


def test_writes_on_one_route_land_in_order_and_before_a_read(rig):
    reader = """
        fetch(at(0));
        noc_async_write_page(0, output, at(0));  // here
        noc_async_write(at(0), output.get_noc_addr(0), TILE, 0, bug ? 2 : 1);  // here
        noc_async_read_page(0, output, at(1));
        noc_async_full_barrier();
    """
    rig.is_silent(reader=reader)
    assert "data-race" in [finding.rule for finding in rig.run(bug=True, reader=reader)]


def test_two_cores_write_one_page_of_a_tensor(rig):
    reader = """
        fetch(at(0));
        publish(at(0), bug ? 0 : me);  // here
    """
    rig.finds("data-race", says="page 0 is written and written again", reader=reader, cores=2)


def test_a_scratch_area_of_two_processors(rig):
    reader = """
        *word(at(0)) = 1;  // here
        *semaphore(0) = 1;
    """
    writer = """
        if (!bug) await();
        *word(at(0)) = 2;  // here
    """
    rig.finds("data-race", reader=reader, writer=writer)


def test_a_local_flag_covers_only_what_came_before_it(rig):
    reader = """
        *word(at(1)) = 0;
        *word(at(0)) = 4;
        *semaphore(0) = 1;
        if (!bug) *word(at(0)) = 6;
        *word(at(1)) = 1;
        if (bug) *word(at(0)) = 5;  // here
    """
    writer = """
        await();
        idle(5000);
        do { invalidate_l1_cache(); } while (*word(at(1)) == 0);
        *word(at(2)) = *word(at(0));  // here
    """
    rig.finds("data-race", reader=reader, writer=writer)


def test_a_slot_is_overwritten_while_in_use(rig):
    reader = """
        if (me == 0) fetch(at(0));
        for (uint32_t round = 0; round < 3; ++round) {
            if (me == 0) {
                if (!bug) await(round, 1);
                noc_async_write(at(0), on(1, at(1)), TILE);  // here
                noc_async_write_barrier();
                signal(1);
            } else {
                await(round + 1);
                *word(at(2)) = word(at(1))[round];  // here
                signal(0, 1);
            }
        }
    """
    rig.finds("data-race", reader=reader, cores=2)


def test_a_remote_write_needs_the_last_unpack_and_not_the_pop(rig):
    reader = """
        if (me == 0) {
            fetch(at(1));
            await();
            noc_async_write(at(1), on(1, at(0)), TILE);  // here
            noc_async_write_barrier();
        } else {
            feed(0);
            if (!bug) cb_wait_front(16, 1);
            signal(0);
        }
    """
    compute = """
        if (me == 0) return;
        compute_kernel_hw_startup(0, 16);
        copy_init(0);
        cb_wait_front(0, 1);
        tile_regs_acquire();
        copy_tile(0, 0, 0);  // here
        emit();
        cb_pop_front(0, 1);
    """
    rig.finds("data-race", reader=reader, compute=compute, cores=2)


def test_whoever_sees_a_signal_knows_that_the_source_was_read(rig):
    reader = """
        if (me == 0) {
            fetch(at(0));
            noc_async_write(at(0), on(1, at(1)), TILE);  // here
            signal(bug ? 2 : 1);
            await(1, 1);
            *word(at(0)) = 7;  // here
            noc_async_write_barrier();
        } else if (me == (bug ? 2 : 1)) {
            await();
            signal(0, 1);
        }
    """
    rig.finds("source-in-flight", reader=reader, cores=3)


# Cores 1 and 2 each send a tile to core 0 and count up its semaphore; core 2 is `%s` cycles late.
GATHER = """
    if (me != 0) {
        fetch(at(0));
        if (me == 2) idle(%d);
        noc_async_write(at(0), on(0, at(1) + (me - 1) * TILE), TILE);  // here
        noc_async_write_barrier();
        signal(0);
        return;
    }
    idle(%d);
    const uint32_t count = bug ? 1 : 2;
    %s
    publish(at(1));  // here
"""
WAITS = {
    "library": "await(count);",
    "hand-written": "do { invalidate_l1_cache(); } while (*semaphore(0) < count);",
}


@pytest.mark.parametrize("wait", WAITS)
@pytest.mark.parametrize(("late", "waiter_late"), [(20000, 0), (2000, 20000)], ids=["before the wait ends", "after"])
def test_a_wait_gains_nothing_from_an_increment_that_another_could_replace(rig, wait, late, waiter_late):
    rig.finds("data-race", reader=GATHER % (late, waiter_late, WAITS[wait]), cores=3)


def test_a_fast_sender_can_make_up_the_count_of_a_slow_one(rig):
    reader = """
        if (me != 0) fetch(at(0));
        for (uint32_t round = 0; round < 2; ++round) {
            const uint32_t slots = at(1 + round);
            if (me != 0) {
                if (!bug) await(round, 1);
                idle(10000);
                noc_async_write(at(0), on(0, slots + (me - 1) * TILE), TILE);  // here
                noc_async_write_barrier();
                signal(0);
            } else {
                await(2 * round + 2);
                for (uint32_t slot = 0; slot < 2; ++slot) publish(slots + slot * TILE, 2 * round + slot);  // here
                signal(1, 1);
                signal(2, 1);
            }
        }
    """
    rig.finds("data-race", says="can make up", reader=reader, cores=3)


def test_a_counting_barrier_holds_although_a_later_round_can_make_up_its_count(rig):
    reader = """
        fetch(at(0));
        for (uint32_t round = 0; round < 300; ++round) {
            noc_async_write(at(0), on((me + 1) % 3, at(1) + round % 2 * TILE), 64);
            noc_async_write_barrier();
            for (uint32_t core = 0; core < 3; ++core) signal((me + core) % 3);
            await(3 * round + 3);
            *word(at(2)) = word(at(1) + round % 2 * TILE)[round % 16];
        }
    """
    rig.is_silent(reader=reader, cores=3)


def test_a_wait_that_a_stale_flag_satisfies_gains_nothing(rig):
    reader = """
        if (me == 0) fetch(at(0));
        *semaphore(2) = 1;
        for (uint32_t round = 0; round < 2; ++round) {
            if (me == 0) {
                await(round + 1, 1);
                noc_async_write(at(0), on(1, at(1)), TILE);  // here
                noc_semaphore_set_remote(get_semaphore(2), on(1, get_semaphore(0)));
                noc_async_write_barrier();
            } else {
                if (!bug) *semaphore(0) = 0;
                signal(0, 1);
                idle(20000);
                noc_semaphore_wait(semaphore(0), 1);
                publish(at(1));  // here
            }
        }
    """
    rig.finds("data-race", reader=reader, cores=2)


@pytest.mark.parametrize("waiter_late", [0, 20000], ids=["spinning", "at once"])
def test_any_polled_word_is_a_flag_but_proves_only_its_own_16_bytes(rig, waiter_late):
    reader = f"""
        if (me == 0) {{
            fetch(at(0));
            await();
            noc_async_write(at(0), on(1, at(1)), TILE);  // here
            if (!bug) noc_inline_dw_write(on(1, at(2)), 1);
            noc_async_write_barrier();
        }} else {{
            volatile uint32_t* flag = bug ? word(at(1) + TILE - 4) : word(at(2));
            *flag = 0;
            signal(0);
            idle({waiter_late});
            do {{ invalidate_l1_cache(); }} while (*flag == 0);
            *word(at(0)) = *word(at(1) + TILE - 16);
            publish(at(1));  // here
        }}
    """
    rig.finds("data-race", reader=reader, cores=2)


@pytest.mark.parametrize("counter", ["get_semaphore(0)", "at(2)"])
def test_a_counter_on_another_core_can_be_polled_by_reads(rig, counter):
    reader = f"""
        if (me == 0) {{
            *word({counter}) = 0;
            signal(1, 1);
            signal(2, 1);
        }} else {{
            await(1, 1);
        }}
        fetch(at(0));
        noc_async_write(at(0), on((me + 1) % 3, at(1)), TILE);  // here
        noc_async_write_barrier();
        noc_semaphore_inc(on(0, {counter}), 1);
        noc_async_atomic_barrier();
        while (!bug) {{
            noc_async_read(on(0, {counter}), at(16), 4);
            noc_async_read_barrier();
            if (*word(at(16)) == 3) break;
        }}
        publish(at(1), me);  // here
    """
    rig.finds("data-race", reader=reader, cores=3)


def test_a_word_that_another_core_stores_can_be_polled_by_reads(rig):
    reader = """
        if (me == 0) {
            *word(at(2)) = 0;
            signal(1);
            idle(3000);
            fetch(at(0));  // here
            *word(at(2)) = 1;
            return;
        }
        await();
        while (!bug) {
            noc_async_read(on(0, at(2)), at(16), 4);
            noc_async_read_barrier();
            if (*word(at(16))) break;
        }
        noc_async_read(on(0, at(0)), at(0), TILE);  // here
        noc_async_read_barrier();
    """
    rig.finds("data-race", reader=reader, cores=2)


def test_mail_and_the_counters_of_a_cb_order_too(rig):
    reader = """
        feed(0);
        feed(1);
    """
    writer = """
        while (!cb_pages_available_at_front(0, 1)) {}
        publish(get_read_ptr(0));
        cb_pop_front(0, 1);
    """
    compute = """
        cb_wait_front(1, 1);
        volatile uint32_t* tile = reinterpret_cast<volatile uint32_t*>(get_tile_address(1, 0));
        volatile uint32_t first = *tile;
    """
    rig.is_silent(reader=reader, writer=writer, compute=compute)
