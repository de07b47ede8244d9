/* The NoC alone, with plain arrays for L1. The expected figures are the ISA documents': 9 cycles a hop, 64 B a flit. */
/* clang-format off */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
/* clang-format on */

#include <stdlib.h>
#include <string.h>

#include "noc/noc.h"

enum { L1_BYTES = 1 << 20, GRID_X = 11, LARGE = 512 << 10 };

static struct {
    tw_sim sim;
    tw_noc noc;
    uint64_t landed[TW_MAX_TENSIX_CORES], counted[TW_MAX_TENSIX_CORES]; /* the cycle of the last, by core */
} rig;

static void before_access(void *context, uint32_t core, uint32_t address, uint32_t bytes, bool writes) {
    (void)context, (void)core, (void)writes;
    assert_true(address + bytes <= L1_BYTES);
}

static void after_write(void *context, uint32_t core, uint32_t address, uint32_t bytes, const tw_cause *cause) {
    (void)context, (void)address, (void)bytes, (void)cause;
    rig.landed[core] = rig.sim.queue.now;
}

static void counted(void *context, const tw_noc_command *command) {
    (void)context;
    rig.counted[command->core] = rig.sim.queue.now;
}

static void may_accept(void *context, uint32_t core, uint32_t noc, const tw_cause *cause) {
    (void)context, (void)core, (void)noc, (void)cause;
}

static void restart(void) {
    tw_sim_reset(&rig.sim, TW_NEVER, 0);
    tw_noc_reset(&rig.noc);
    memset(rig.noc.counters, 0, sizeof rig.noc.counters);
    memset(rig.landed, 0, sizeof rig.landed);
}

static int set_up(void **state) {
    (void)state;
    memset(&rig, 0, sizeof rig);
    tw_noc_init(&rig.noc, &rig.sim, tw_chip_spec_named("p150"),
                (tw_noc_client){NULL, before_access, after_write, counted, may_accept});
    for (uint32_t core = 0; core < tw_chip_cores(rig.noc.spec); core++) {
        rig.noc.l1[core] = calloc(L1_BYTES, 1);
    }
    restart();
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    for (uint32_t core = 0; core < TW_MAX_TENSIX_CORES; core++) {
        free(rig.noc.l1[core]);
    }
    tw_dram_free(&rig.noc.dram);
    tw_pool_free(&rig.sim.pool);
    return 0;
}

static tw_xy place_of(uint32_t core) { return tw_core_virtual(core % GRID_X, core / GRID_X); }

static bool submit(uint32_t core, tw_transfer transfer) {
    transfer.start = transfer.is_multicast ? transfer.start : transfer.end;
    tw_noc_command *command = tw_noc_next_command(&rig.noc);
    *command = (tw_noc_command){.transfer = transfer, .core = (uint8_t)core, .byte_enables = 15};
    return tw_noc_submit(&rig.noc, command, (tw_transfer_tags){0});
}

static void write_to(uint32_t from, uint32_t to, uint32_t bytes) {
    assert_true(submit(from, (tw_transfer){.kind = TW_TRANSFER_WRITE, .end = place_of(to), .bytes = bytes}));
}

static void drain(void) {
    while (rig.sim.queue.earliest != TW_NEVER) {
        tw_queued_event *event = tw_event_queue_take(&rig.sim.queue, tw_event_queue_turn(&rig.sim.queue));
        event->callback(event->context, event);
    }
    assert_false(rig.sim.stopped);
    assert_int_equal(rig.sim.blocks_out, 0);
}

static uint64_t time_write(uint32_t from, uint32_t to, uint32_t bytes) {
    restart();
    write_to(from, to, bytes);
    drain();
    return rig.landed[to];
}

static void routes_follow_their_noc_round_the_torus(void **state) {
    (void)state;
    const struct {
        tw_xy router;
        tw_link link;
    } hops[TW_NOCS][5] = {{{{16, 3}, TW_LINK_ENTRY},
                           {{16, 3}, TW_LINK_X},
                           {{0, 3}, TW_LINK_X},
                           {{1, 3}, TW_LINK_Y},
                           {{1, 4}, TW_LINK_EXIT}},
                          {{{1, 4}, TW_LINK_ENTRY},
                           {{1, 4}, TW_LINK_Y},
                           {{1, 3}, TW_LINK_X},
                           {{0, 3}, TW_LINK_X},
                           {{16, 3}, TW_LINK_EXIT}}};
    for (uint32_t noc = 0; noc < TW_NOCS; noc++) {
        tw_route route;
        tw_trace_route(&rig.noc.network, &route, noc, 0, hops[noc][0].router, hops[noc][4].router);
        assert_int_equal(route.count, 5);
        for (size_t i = 0; i < route.count; i++) {
            assert_int_equal(tw_link_of(route.hops[i]), tw_link_at(noc, hops[noc][i].router, hops[noc][i].link));
        }
    }
}

static void each_hop_takes_nine_cycles(void **state) {
    (void)state;
    const uint64_t next_door = time_write(0, 1, 64);
    assert_int_equal(time_write(0, 4, 64) - next_door, 3 * 9);
    assert_int_equal(time_write(0, 2 * GRID_X + 1, 64) - next_door, 2 * 9);
    assert_int_equal(time_write(1, 0, 64) - next_door, 15 * 9); /* the long way round */
}

static void a_link_carries_nearly_a_flit_a_cycle_and_is_shared(void **state) {
    (void)state;
    const uint64_t alone = time_write(0, 3, LARGE);
    assert_in_range(alone, LARGE / 64, LARGE / 64 * 104 / 100);

    restart();
    write_to(0, 3, LARGE);
    write_to(GRID_X + 1, GRID_X + 4, LARGE);
    drain();
    assert_int_equal(rig.landed[3], alone);
    assert_int_equal(rig.landed[GRID_X + 4], alone);

    restart();
    write_to(0, 3, LARGE);
    write_to(1, 4, LARGE);
    drain();
    assert_in_range(tw_max64(rig.landed[3], rig.landed[4]), 2 * LARGE / 64, 2 * alone * 102 / 100);
}

static void the_niu_counts_packets_as_they_leave_and_are_answered(void **state) {
    (void)state;
    tw_transfer transfer = {.kind = TW_TRANSFER_WRITE, .transaction = 3, .end = place_of(1), .bytes = 2 * 16384 + 16};
    const tw_niu_counters *counters = &rig.noc.counters[0][0][0];
    memset(rig.noc.l1[0], 7, transfer.bytes + 1);
    assert_true(submit(0, transfer));
    assert_int_equal(counters->transactions[3].unsent, 3);
    assert_int_equal(counters->transactions[3].unanswered, 3);
    assert_false(tw_noc_accepts(&rig.noc, 0, 0, false));
    assert_true(tw_noc_accepts(&rig.noc, 0, 1, false));
    drain();
    assert_true(rig.counted[0] > rig.landed[1]);
    assert_memory_equal(rig.noc.l1[1], rig.noc.l1[0], transfer.bytes);
    assert_int_equal(rig.noc.l1[1][transfer.bytes], 0);

    transfer.is_posted = true;
    assert_true(submit(0, transfer));
    assert_true(submit(0, (tw_transfer){.kind = TW_TRANSFER_READ, .end = place_of(2), .bytes = 16}));
    drain();
    const tw_niu_counters expected = {
        .packets = {
            [TW_READS_LANDED] = 1, [TW_WRITES_SENT] = 3, [TW_WRITES_ACKNOWLEDGED] = 3, [TW_POSTED_WRITES_SENT] = 3}};
    assert_memory_equal(counters, &expected, sizeof expected);
}

static void a_short_write_does_not_overtake_a_long_one_on_its_route(void **state) {
    (void)state;
    write_to(0, 25, LARGE);
    assert_true(submit(0, (tw_transfer){.kind = TW_TRANSFER_INLINE_WRITE,
                                        .end = place_of(25),
                                        .remote_address = LARGE - 4,
                                        .bytes = 4,
                                        .value = 9}));
    drain();
    assert_int_equal(rig.noc.l1[25][LARGE - 4], 9);
}

static void a_multicast_reaches_its_rectangle_and_each_receiver_answers(void **state) {
    (void)state;
    assert_true(submit(1, (tw_transfer){.kind = TW_TRANSFER_WRITE,
                                        .is_multicast = true,
                                        .start = place_of(1),
                                        .end = place_of(GRID_X + 3),
                                        .bytes = 64}));
    drain();
    for (uint32_t core = 0; core < tw_chip_cores(rig.noc.spec); core++) {
        const bool is_inside = core / GRID_X <= 1 && core % GRID_X >= 1 && core % GRID_X <= 3;
        assert_int_equal(rig.landed[core] != 0, is_inside && core != 1);
    }
    assert_int_equal(rig.landed[GRID_X + 3] - rig.landed[2], 2 * 9);
    assert_int_equal(rig.noc.counters[1][0][0].packets[TW_WRITES_ACKNOWLEDGED], 5);
}

static void readers_of_one_bank_share_its_64_gigabytes_a_second(void **state) {
    (void)state;
    for (uint32_t core = 0; core < 2; core++) {
        assert_true(submit(
            core,
            (tw_transfer){
                .kind = TW_TRANSFER_READ, .noc = (uint8_t)core, .end = tw_dram_virtual(5, core), .bytes = LARGE}));
    }
    drain();
    const double seconds = (double)tw_max64(rig.landed[0], rig.landed[1]) / 1.35e9;
    assert_in_range((uint64_t)(2.0 * LARGE / seconds / 1e9), 61, 63);
}

/* The cycle in which a bank is through with tiles that are written where `writes` has a bit, and else read. */
static uint64_t time_bank(uint32_t writes) {
    uint64_t done = 0;
    restart();
    for (uint32_t i = 0; i < 32; i++) {
        done = tw_serve_bank(&rig.noc.network, 0, i * 2048, 2048, writes >> i & 1);
    }
    return done;
}

static void a_busy_bank_pays_for_each_change_between_reading_and_writing(void **state) {
    (void)state;
    assert_int_equal(time_bank(0xFFFF0000) - time_bank(0), TW_COST_DRAM_TURNAROUND);
    assert_int_equal(time_bank(0xAAAAAAAA) - time_bank(0), 31 * TW_COST_DRAM_TURNAROUND);
}

/* The cycle in which a bank has served 32 reads that lie `stride` apart. */
static uint64_t time_strided_reads(uint32_t stride, uint32_t bytes) {
    uint64_t done = 0;
    restart();
    for (uint32_t i = 1; i <= 32; i++) {
        done = tw_serve_bank(&rig.noc.network, 0, i * stride, bytes, false);
    }
    return done;
}

static void rows_that_share_a_buffer_are_opened_one_after_another(void **state) {
    (void)state;
    const uint32_t period = TW_COST_DRAM_OPEN_ROWS * TW_COST_DRAM_ROW_BYTES;
    const uint64_t streaming = time_strided_reads(2048, 2048);
    assert_int_equal(time_strided_reads(period + TW_COST_DRAM_ROW_BYTES, 2048), streaming);
    assert_int_equal(time_strided_reads(2 * period, 2048), 31ULL * TW_COST_DRAM_ROW_CYCLE + streaming / 32);
    assert_int_equal(time_strided_reads(2 * period, 64), time_strided_reads(64, 64));
}

/* On the card such a ring takes up to a third longer than its busiest link needs. */
static void writes_that_chase_each_other_round_a_ring_leave_its_links_idle(void **state) {
    (void)state;
    for (uint32_t core = 1; core < GRID_X; core++) {
        write_to(core, core - 1, LARGE);
    }
    drain();
    uint64_t last = 0;
    for (uint32_t core = 0; core < GRID_X; core++) {
        last = tw_max64(last, rig.landed[core]);
    }
    const uint64_t busiest = (GRID_X - 1) * time_write(1, 0, LARGE);
    assert_in_range(last, busiest * 110 / 100, busiest * 140 / 100);
}

static void a_command_for_no_tile_is_a_fault(void **state) {
    (void)state;
    assert_false(submit(0, (tw_transfer){.kind = TW_TRANSFER_WRITE, .end = {8, 5}, .bytes = 16}));
    assert_int_equal(rig.sim.outcome.fault, TW_FAULT_NO_SUCH_TILE);
    restart();
    assert_false(submit(
        0,
        (tw_transfer){.kind = TW_TRANSFER_WRITE, .end = place_of(1), .remote_address = TW_L1_BYTES - 16, .bytes = 32}));
    assert_int_equal(rig.sim.outcome.fault, TW_FAULT_BUS_ERROR);
}

/* Nothing is drained, so no byte is touched. */
static bool is_accepted(tw_transfer_kind kind, tw_xy place, uint32_t local, uint32_t remote, uint32_t bytes) {
    restart();
    return submit(
        0, (tw_transfer){.kind = kind, .end = place, .local_address = local, .remote_address = remote, .bytes = bytes});
}

static void a_transfer_may_end_with_its_memory_and_no_later(void **state) {
    (void)state;
    const tw_xy bank = tw_dram_virtual(0, 0);
    assert_non_null(tw_dram_bytes(&rig.noc.dram, 0, TW_DRAM_BANK_BYTES));
    for (uint32_t bytes = 1; bytes <= 256; ++bytes) {
        for (tw_transfer_kind kind = TW_TRANSFER_READ; kind <= TW_TRANSFER_WRITE; ++kind) {
            assert_int_equal(is_accepted(kind, place_of(1), TW_L1_BYTES - 128, 0, bytes), bytes <= 128);
            assert_int_equal(is_accepted(kind, place_of(1), 0, TW_L1_BYTES - 128, bytes), bytes <= 128);
            assert_int_equal(is_accepted(kind, bank, 0, TW_DRAM_BANK_BYTES - 128, bytes), bytes <= 128);
        }
        /* A source takes its low bits from the destination. */
        assert_int_equal(is_accepted(TW_TRANSFER_READ, bank, 63, TW_DRAM_BANK_BYTES - 128, bytes), bytes <= 65);
        assert_int_equal(is_accepted(TW_TRANSFER_WRITE, bank, TW_L1_BYTES - 128, 15, bytes), bytes <= 113);
    }
}

static void each_receiver_of_a_multicast_gets_it_in_its_own_cycle(void **state) {
    (void)state;
    const uint32_t last = 5 * GRID_X + 5;
    assert_true(submit(0, (tw_transfer){.kind = TW_TRANSFER_WRITE,
                                        .is_multicast = true,
                                        .start = place_of(0),
                                        .end = place_of(last),
                                        .bytes = 64}));
    drain();
    for (uint32_t core = 1; core <= last; core++) {
        const uint32_t nearer = tw_hops(0, rig.noc.routers[core], rig.noc.routers[last]);
        assert_int_equal(rig.landed[core], core % GRID_X <= 5 ? rig.landed[last] - 9ULL * nearer : 0);
    }
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

static void a_bank_keeps_its_bytes_as_it_grows(void **state) {
    (void)state;
    static const uint32_t ends[] = {64, 2 << 20, (2 << 20) + 1, 16 << 20, 100 << 20};
    tw_dram dram = {0};
    for (uint32_t step = 0; step < TW_COUNT_OF(ends); ++step) {
        uint8_t *bytes = tw_dram_bytes(&dram, 1, ends[step]);
        assert_int_equal(bytes[ends[step] - 1], 0);
        bytes[ends[step] - 1] = (uint8_t)(step + 1);
        for (uint32_t earlier = 0; earlier < step; ++earlier) {
            assert_int_equal(bytes[ends[earlier] - 1], earlier + 1);
        }
    }
    tw_dram_free(&dram);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(routes_follow_their_noc_round_the_torus),
        TEST(each_hop_takes_nine_cycles),
        TEST(a_link_carries_nearly_a_flit_a_cycle_and_is_shared),
        TEST(the_niu_counts_packets_as_they_leave_and_are_answered),
        TEST(a_short_write_does_not_overtake_a_long_one_on_its_route),
        TEST(a_multicast_reaches_its_rectangle_and_each_receiver_answers),
        TEST(readers_of_one_bank_share_its_64_gigabytes_a_second),
        TEST(a_busy_bank_pays_for_each_change_between_reading_and_writing),
        TEST(rows_that_share_a_buffer_are_opened_one_after_another),
        TEST(writes_that_chase_each_other_round_a_ring_leave_its_links_idle),
        TEST(a_bank_keeps_its_bytes_as_it_grows),
        TEST(a_command_for_no_tile_is_a_fault),
        TEST(a_transfer_may_end_with_its_memory_and_no_later),
        TEST(each_receiver_of_a_multicast_gets_it_in_its_own_cycle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
