"""Hand-written waits in the forms that authors and compilers give them, and the words that they poll."""

import pytest

CLEAR = "for (uint32_t i = 0; i < 16; ++i) word(at(2))[i] = 0;"
CLEAR_BY_READ = "noc_async_read(get_noc_addr(MEM_ZEROS_BASE), at(2), 64), noc_async_read_barrier();"
SET = "noc_inline_dw_write(on(0, at(2)), 1);"
INCREMENT = "noc_semaphore_inc(on(0, at(2)), 1);"
POLL = "do { invalidate_l1_cache(); } while (*flag == 0);"


def mailbox(wait, clear=CLEAR, send=SET):
    """In each round core 0 clears a flag in CB 2, asks core 1 for a tile, and unless faulty waits for the flag."""
    return f"""
        struct Helper {{
            [[gnu::noinline]] static uint32_t load(volatile uint32_t* flag) {{ return invalidate_l1_cache(), *flag; }}
            [[gnu::noinline]] static bool is_set(volatile uint32_t* flag) {{ return *flag != 0; }}
            [[gnu::noinline]] static void pause() {{ invalidate_l1_cache(), idle(20); }}
        }};
        volatile uint32_t* flag = word(at(2));
        if (me == 1) fetch(at(0));
        for (uint32_t round = 0; round < 3 - 2 * bug; ++round) {{
            if (me == 0) {{
                {clear}
                signal(1);
                if (!bug) {{ {wait} }}
                publish(at(1), round);  // here
            }} else {{
                await(round + 1);
                idle(1000);
                noc_async_write(at(0), on(0, at(1)), TILE);  // here
                noc_async_write_barrier();
                {send}
                noc_async_full_barrier();
            }}
        }}
    """


WAITS = {
    "a helper loads": "while (Helper::load(flag) != 1) {}",
    "a helper tests": "while (!Helper::is_set(flag)) invalidate_l1_cache();",
    "a helper invalidates": "while (*flag == 0) Helper::pause();",
    "through the stack": "volatile uint32_t seen; do { invalidate_l1_cache(), seen = *flag; } while (seen == 0);",
    "any of several": """for (bool any = false; !any;) {
        invalidate_l1_cache();
        for (uint32_t i = 0; i < me + 3; ++i) any |= word(at(2))[4 * i] != 0;
    }""",
}


@pytest.mark.parametrize("wait", WAITS)
def test_forms_of_a_wait(rig, wait):
    rig.finds("data-race", reader=mailbox(WAITS[wait]), cores=2)


@pytest.mark.parametrize(
    ("wait", "send"),
    [(POLL, SET), (POLL, INCREMENT), ("noc_semaphore_wait(flag, 1);", SET)],
    ids=["set", "incremented", "library wait"],
)
def test_a_flag_may_be_cleared_by_a_read(rig, wait, send):
    rig.finds("data-race", reader=mailbox(wait, CLEAR_BY_READ, send), cores=2)


def test_an_outer_loop_need_not_invalidate_when_the_wait_within_it_does(rig):
    reader = """
        for (uint32_t item = 0; item < 20; ++item) {
            while (item - *semaphore(1) >= 4) {
                for (uint32_t i = 0; i < 8; ++i) word(at(2))[i] = item * i;
                invalidate_l1_cache();
            }
            word(at(0))[item % 4] = item;
            *semaphore(0) = item + 1;
        }
    """
    writer = """
        for (uint32_t item = 0; item < 20; ++item) {
            while (*semaphore(0) == *semaphore(1)) invalidate_l1_cache();
            *word(at(1)) = word(at(0))[item % 4];
            *semaphore(1) = *semaphore(1) + 1;
        }
    """
    rig.is_silent(reader=reader, writer=writer)


@pytest.mark.parametrize("writer_late", [0, 20000], ids=["over at once", "spinning"])
def test_but_it_cannot_invalidate_for_the_wait(rig, writer_late):
    reader = """
        for (uint32_t round = 0; round < me + 3; ++round) {
            fetch(at(0));
            while (*semaphore(0) <= round) *word(at(1)) = round;  // here
        }
    """
    rig.always_finds("stale-poll", "warning", reader=reader, writer=f"idle({writer_late}); *semaphore(0) = 3;")


def test_a_search_through_data_is_no_wait(rig):
    reader = """
        for (uint32_t i = 0; i < 8; ++i) word(at(0))[i] = i;  // here
        *semaphore(0) = 1;
    """
    writer = """
        bug ? idle(5000) : await();
        uint32_t count = 0;
        for (uint32_t i = 0; i < me + 8; ++i) if (word(at(0))[i] == 5) *word(at(1)) = ++count;  // here
    """
    rig.finds("data-race", reader=reader, writer=writer)


def test_adding_to_a_semaphore_by_a_load_and_a_store_can_lose_an_update(rig):
    add = "*semaphore(0) = *semaphore(0) + 1;  // here"
    rig.finds("semaphore-race", reader=add, writer=f"bug ? idle(5000) : await();\n{add}")


def test_a_wait_on_a_counter_that_nobody_cleared(rig):
    reader = """
        if (!bug) *word(at(0)) = 0;
        noc_semaphore_inc(on(0, at(0)), 1);
        noc_async_atomic_barrier();
        noc_semaphore_wait_min(word(at(0)), 1);  // here
    """
    rig.finds("uninitialised", reader=reader)


def test_cores_may_take_turns_by_a_word_in_dram(rig):
    reader = """
        fetch(at(0));
        for (uint32_t turn = me; turn < 6; turn += 2) {
            while (turn != 0) {
                noc_async_read(output.get_noc_addr(0), at(2), 4);
                noc_async_read_barrier();
                if (*word(at(2)) == turn) break;
            }
            noc_async_write_page(1, output, at(0));  // here
            bug ? noc_async_writes_flushed() : noc_async_write_barrier();
            *word(at(2)) = turn + 1;
            noc_async_write(at(2), output.get_noc_addr(0), 4);
            noc_async_write_barrier();
        }
    """
    rig.finds("data-race", says="page 1", reader=reader, cores=2)


def test_a_poll_that_the_compiler_has_moved_out_of_its_loop(rig):
    reader = """
        if (!bug) return await();
        while (*reinterpret_cast<uint32_t*>(get_semaphore(0)) == 0) asm volatile("");  // here
    """
    rig.finds("cycle-limit", says="volatile", reader=reader, writer="idle(3000); *semaphore(0) = 1;")
