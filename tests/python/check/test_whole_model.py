"""Two idioms of a real whole-model kernel, over which its author switched off the vendor's sanitiser."""

import numpy as np
import ttnn

# Cores 1 to 3 each stream pages into a CB of their own on core 0, and then write how many they have sent to a plain
# word there. Core 0 polls the three words, pushes what has come, returns credits and keeps debug words.
RECEIVER = """
    constexpr uint32_t PAGES = 5, STREAMS = 3;
    volatile uint32_t* const flags = word(at(16));
    volatile uint32_t* const debug = flags + 64;
    if (me != 0) {
        const uint32_t stream = me - 1;
        for (uint32_t page = 0; page < PAGES - (bug && me == 2); ++page) {
            fetch(at(16) + TILE, stream);
            await(page + 1);
            noc_async_write(at(16) + TILE, on(0, at(stream) + (page & 1) * TILE), TILE);
            noc_inline_dw_write(on(0, at(16) + 16 * stream), page + 1);
            noc_async_write_barrier();
        }
        return;
    }
    uint32_t pushed[STREAMS] = {}, granted[STREAMS] = {};
    for (uint32_t stream = 0; stream < STREAMS; ++stream) flags[4 * stream] = 0;
    for (uint32_t total = 0, turns = 0; total < PAGES * STREAMS; %s) {
        invalidate_l1_cache();
#pragma GCC unroll 3
        for (uint32_t stream = 0; stream < STREAMS; ++stream) {
            if (flags[4 * stream] > pushed[stream]) {
                cb_push_back(stream, 1);
                debug[1 + stream] = ++pushed[stream];
                ++total;
            }
            if (granted[stream] < PAGES && cb_pages_reservable_at_back(stream, granted[stream] - pushed[stream] + 1)) {
                noc_semaphore_inc(on(stream + 1, get_semaphore(0)), 1);
                ++granted[stream];
            }
        }
    }
    noc_async_atomic_barrier();
"""
CONSUMER = """
    for (uint32_t page = 0; page < 5 && me == 0; ++page) {
        for (uint32_t stream = 0; stream < 3; ++stream) drain(stream, stream);
    }
"""


def test_a_receiver_that_polls_three_flags_while_it_pushes_and_stores(rig):
    values = np.repeat(np.arange(1.0, 5.0), 32) * np.ones((32, 1))
    tensors = {"input": rig.tensor(values), "output": rig.tensor(np.zeros((32, 128)))}
    rig.is_silent(reader=RECEIVER % "debug[0] = ++turns", writer=CONSUMER, cores=4, **tensors)
    assert (ttnn.to_numpy(tensors["output"])[:, :96] == values[:, :96]).all()


def test_that_receiver_starved_is_a_deadlock(rig):
    """One that counts its turns never repeats its state, so it is found by its lack of progress."""
    for turn in ("debug[0] = total", "debug[0] = ++turns"):
        rig.device.configure(cycle_limit=10**10)
        (finding,) = rig.run(bug=True, reader=RECEIVER % turn, writer=CONSUMER, cores=4)
        assert finding.rule == "deadlock"
        assert "core (0,0) ncrisc waits for ever for a change in" in finding.message
        assert finding.message.count("(now 5)") == 2 and finding.message.count("(now 4)") == 1


# CBs 0, 1 and 2 are neighbours of two pages each. Every processor turns CB 0 into five pages and CB 1 into the last.
REPOINT = """
    const auto repoint = [](uint32_t cb, uint32_t start, uint32_t pages) {
        auto& own = get_local_cb_interface(cb);
        own.fifo_rd_ptr = own.fifo_wr_ptr = start;
        own.fifo_num_pages = pages;
        own.fifo_size = pages * own.fifo_page_size;
        own.fifo_limit = start + own.fifo_size;
    };
    const uint32_t arena = get_local_cb_interface(0).fifo_rd_ptr;
    repoint(0, arena, 5);
    repoint(1, arena + (bug ? 4 : 5) * get_local_cb_interface(0).fifo_page_size, 1);
"""


def test_cbs_that_are_pointed_into_one_arena(rig):
    """The faulty form lets the two overlap by a page."""
    reader = "for (uint32_t page = 0; page < 12; ++page) feed(0, page % 4);"
    compute = """
        compute_kernel_hw_startup(0, 1);
        copy_init(0);
        for (uint32_t page = 0; page < 12; ++page) {
            cb_wait_front(0, 1);
            tile_regs_acquire();
            copy_tile(0, 0, 0);
            emit(1);
            cb_pop_front(0, 1);
        }
    """
    writer = "for (uint32_t page = 0; page < 12; ++page) drain(1, page % 4);"
    program = {role: REPOINT + body for role, body in (("reader", reader), ("compute", compute), ("writer", writer))}
    values = np.arange(32 * 128).reshape(32, 128) % 251
    output = rig.tensor(np.zeros((32, 128)))
    rig.is_silent(**program, input=rig.tensor(values), output=output)
    assert (ttnn.to_numpy(output) == values).all()
    assert {"data-race", "cb-window"} & {finding.rule for finding in rig.run(bug=True, **program)}
