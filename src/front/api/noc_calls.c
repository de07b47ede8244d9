/* The calls that start transfers and wait for them. Like the vendor's routines, they count the packets that they send
 * and compare that with the NIU's counters. Each data-movement processor has a counter set of its own. */
#include "chip/polling.h"
#include "front/api/calls.h"

enum { PCIE_BIT = 28 };
_Static_assert((int)TW_NOC_PACKET_BYTES == (int)TW_COST_PACKET_BYTES, "the checker counts packets as the NoC does");

/* As device/tw_device/dataflow/commands.h numbers them. */
enum { WRITE_BUFFER, READ_BUFFER, SMALL_WRITE_BUFFER, ATOMIC_BUFFER };

static uint8_t command_buffer_of(const tw_processor *p, tw_transfer_kind kind, uint32_t flags) {
    if (kind == TW_TRANSFER_WRITE || (flags & TW_NOC_EMULATED)) {
        return flags & TW_NOC_OTHER_BUFFER ? SMALL_WRITE_BUFFER : WRITE_BUFFER;
    }
    return kind == TW_TRANSFER_READ || tw_api_of(p)->core->info->processors[p->state.kind].dynamic_noc ? READ_BUFFER
                                                                                                       : ATOMIC_BUFFER;
}

static bool is_multicast(tw_transfer_kind kind, uint32_t flags) {
    return kind != TW_TRANSFER_READ && (flags & TW_NOC_MULTICAST);
}

static inline __attribute__((always_inline)) void fill_command(const tw_processor *restrict p, tw_transfer_kind kind,
                                                               tw_noc_command *restrict command) {
    const uint32_t *args = tw_arguments(p);
    const uint32_t flags = args[4];
    const bool writes = kind == TW_TRANSFER_WRITE || kind == TW_TRANSFER_INLINE_WRITE;
    const bool moves_bytes = kind == TW_TRANSFER_READ || kind == TW_TRANSFER_WRITE;
    const bool to_many = is_multicast(kind, flags);
    *command = (tw_noc_command){.transfer = {.kind = kind,
                                             .noc = flags & TW_NOC_INDEX_MASK,
                                             .virtual_channel = flags >> TW_NOC_CHANNEL_SHIFT & TW_NOC_CHANNEL_MASK,
                                             .transaction = (flags >> TW_NOC_TRANSACTION_SHIFT) % TW_NOC_TRANSACTIONS,
                                             .is_multicast = to_many,
                                             .loops_back = flags & TW_NOC_LOOPBACK,
                                             .is_linked = flags & TW_NOC_LINKED,
                                             .is_posted = writes && (flags & TW_NOC_POSTED),
                                             .start = tw_corner_of(args[1], to_many),
                                             .end = tw_corner_of(args[1], 0),
                                             .local_address = moves_bytes ? args[2] : 0,
                                             .remote_address = args[0],
                                             .bytes = moves_bytes ? args[3] : 4,
                                             .value = moves_bytes ? 0 : args[2],
                                             .num_dests = to_many ? args[5] : 1,
                                             .command_buffer = command_buffer_of(p, kind, flags),
                                             .is_stateful = flags & TW_NOC_STATEFUL,
                                             .is_one_packet = flags & TW_NOC_ONE_PACKET,
                                             .is_uncounted = flags & TW_NOC_UNCOUNTED,
                                             .is_counted_as_posted = flags & TW_NOC_COUNTED_AS_POSTED,
                                             .is_emulated = flags & TW_NOC_EMULATED},
                                .core = (uint8_t)p->state.core,
                                .counter_set = (uint8_t)p->state.kind,
                                .byte_enables = args[3] & 15,
                                .remote_high = args[1] % (1U << (TW_NOC_LOCAL_BITS - 32)),
                                .lead_cycles = TW_COST_ISSUE - (flags & TW_NOC_STATEFUL ? TW_SET_STATE_CYCLES : 0),
                                .cause = tw_cause_of(p),
                                .issuer = &p->state};
}

static uint32_t issue_cycles(tw_transfer_kind kind, uint32_t flags) {
    if (flags & TW_NOC_STATEFUL) {
        return TW_COST_STATEFUL_ISSUE;
    }
    const bool has_loop = (flags & TW_NOC_RUNTIME_LENGTH) && !(flags & TW_NOC_ONE_PACKET);
    const uint32_t cycles =
        kind == TW_TRANSFER_READ || kind == TW_TRANSFER_INCREMENT ? TW_COST_READ_ISSUE : TW_COST_WRITE_ISSUE;
    return cycles + (has_loop ? TW_COST_PACKET_LOOP : 0);
}

static inline __attribute__((always_inline)) bool issue(tw_processor *p, tw_transfer_kind kind) {
    tw_noc *noc = &tw_chip_of(p)->noc;
    const uint32_t *args = tw_arguments(p);
    if (tw_is_compute(p) || (args[1] >> PCIE_BIT & 1)) {
        return TW_RAISE(p, NOT_MODELLED, "a NoC transfer %s is not modelled",
                        tw_is_compute(p) ? "by a compute thread" : "over PCIe");
    }
    if ((args[4] & TW_NOC_STATEFUL) && !args[1]) {
        return TW_RAISE(p, NIU_NOT_SET_UP, "a stateful call runs with the state that an earlier launch left");
    }
    if (!tw_await_niu(p, args[4] & TW_NOC_INDEX_MASK, is_multicast(kind, args[4]))) {
        return false;
    }
    tw_noc_command *command = tw_noc_next_command(noc);
    if (!command) {
        return false;
    }
    fill_command(p, kind, command);
    const tw_tag *tags = &p->hart.tags[TW_A0];
    if (!tw_noc_submit(noc, command, (tw_transfer_tags){tags[0].origin, tags[2].origin, tags[2].taint})) {
        return false;
    }
    p->state.cycle += issue_cycles(kind, args[4]);
    tw_count_expected(tw_api_of(p)->noc.expected[command->transfer.noc], &command->transfer);
    return true;
}

bool tw_call_NOC_READ(tw_processor *p) { return issue(p, TW_TRANSFER_READ); }
bool tw_call_NOC_WRITE(tw_processor *p) { return issue(p, TW_TRANSFER_WRITE); }
bool tw_call_NOC_WRITE_INLINE(tw_processor *p) { return issue(p, TW_TRANSFER_INLINE_WRITE); }
bool tw_call_NOC_INCREMENT(tw_processor *p) { return issue(p, TW_TRANSFER_INCREMENT); }

static tw_noc_event barrier_of(const tw_processor *p) {
    const uint32_t *args = tw_arguments(p);
    return (tw_noc_event){.counter = args[0], .noc = args[1], .transaction = args[2]};
}

/* Fills in how far the processor's barrier has come. True if it is over. A compute thread has sent nothing. */
static bool is_complete(const tw_processor *p, tw_wait *wait) {
    if (tw_is_compute(p)) {
        return true;
    }
    const tw_noc_event barrier = barrier_of(p);
    const tw_niu_counters *counters = &tw_chip_of(p)->noc.counters[p->state.core][p->state.kind][barrier.noc];
    *wait = (tw_wait){TW_WAITS_FOR_NOC, barrier.noc * TW_NIU_COUNTERS + barrier.counter,
                      tw_api_of(p)->noc.expected[barrier.noc][barrier.counter], counters->packets[barrier.counter]};
    if (barrier.transaction != TW_ANY_TRANSACTION) {
        const bool departure = barrier.counter == TW_WRITES_SENT || barrier.counter == TW_POSTED_WRITES_SENT;
        const struct tw_open_packets *open = &counters->transactions[barrier.transaction];
        wait->wanted = wait->found + (departure ? open->unsent : open->unanswered);
    }
    return wait->wanted == wait->found;
}

void tw_wake_noc_waiter(tw_chip *chip, const tw_noc_command *command) {
    tw_processor *p = chip->cores[command->core].processors[command->counter_set];
    if (p->blocked && p->state.wait.kind == TW_WAITS_FOR_NOC && is_complete(p, &p->state.wait)) {
        tw_wake(p, chip->sim.queue.now, command->cause);
    }
}

static bool begin_barrier(const tw_processor *p) {
    const uint32_t *args = tw_arguments(p);
    if (args[0] >= TW_NIU_COUNTERS || args[1] >= TW_NOCS ||
        (args[2] >= TW_NOC_TRANSACTIONS && args[2] != TW_ANY_TRANSACTION)) {
        return TW_RAISE(p, BUS_ERROR, "a wait on NoC %u, transaction id %d: there are %u NoCs and %u ids", args[1],
                        (int32_t)args[2], TW_NOCS, TW_NOC_TRANSACTIONS);
    }
    if (tw_is_first_attempt(p)) {
        TW_EMIT_NOW(p, NOC_AWAITED, .noc = barrier_of(p));
    }
    return true;
}

bool tw_call_NOC_WAIT(tw_processor *p) {
    tw_wait wait;
    if (!begin_barrier(p)) {
        return false;
    }
    if (!is_complete(p, &wait)) {
        return tw_block_on(p, wait);
    }
    p->state.cycle += TW_COST_NOC_WAIT;
    TW_EMIT_NOW(p, NOC_COMPLETED, .noc = barrier_of(p));
    return true;
}

bool tw_call_NOC_TEST(tw_processor *p) {
    tw_wait wait;
    if (!begin_barrier(p)) {
        return false;
    }
    const bool is_over = is_complete(p, &wait);
    p->state.cycle += TW_COST_NOC_WAIT;
    if (is_over) {
        TW_EMIT_NOW(p, NOC_COMPLETED, .noc = barrier_of(p));
    } else { /* the answer will change with no word written, so the loop may not be parked */
        tw_poll_disarm(p);
    }
    p->hart.x[TW_A0] = is_over;
    return true;
}
