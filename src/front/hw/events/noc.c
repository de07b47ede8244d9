/* Transfers and barriers. A barrier is a loop until one of an NIU's counters equals the kernel's own count, or until a
 * transaction id's counter is 0. */
#include "front/hw/events/follower.h"

/* The words of a command buffer. */
enum { TARGET, TARGET_PLACE = 2, BACK, BACK_PLACE = 5, TAG, LENGTH = 8, DATA = 10 };
enum { INLINE_SCRATCH_END = 96 }; /* where the API keeps the word of an inline write to L1 */

#define FAR_OFF 0x40000000U

/* It has a transaction id if the counter is that id's. */
static bool find_counter(uint32_t address, tw_noc_event *barrier) {
    *barrier = (tw_noc_event){.transaction = TW_ANY_TRANSACTION};
    return tw_find_niu_counter(address, &barrier->noc, &barrier->counter) ||
           tw_find_transaction_counter(address, &barrier->counter, &barrier->transaction);
}

static void tell_completion(tw_follower *f, tw_noc_event barrier, bool is_call) {
    tw_show_now(f);
    if (is_call) {
        TW_TELL(f, NOC_AWAITED, .noc = barrier);
    }
    TW_TELL(f, NOC_COMPLETED, .noc = barrier);
    if (barrier.transaction != TW_ANY_TRANSACTION) { /* one counter serves two kinds of transfer */
        barrier.counter = barrier.counter == TW_WRITES_SENT ? TW_POSTED_WRITES_SENT : TW_READS_LANDED;
        TW_TELL(f, NOC_COMPLETED, .noc = barrier);
    }
}

/* The kernel's count starts from the counter. One that does so for a second NoC knows what it is about. */
static void take_up_count(tw_hw_processor *own, uint32_t noc, uint32_t *total, uint32_t value) {
    own->kernel.counted_nocs |= (uint8_t)(1U << noc);
    *total = value;
    if (own->kernel.is_heard) {
        tw_processor_info *info = &tw_core_info_of(tw_follower_of(own))->processors[own->base.state.kind];
        info->dynamic_noc |= info->noc != noc;
    }
}

void tw_follow_niu_load(tw_hw_processor *own, const tw_instruction *at, uint32_t address, uint32_t value) {
    tw_kernel_state *kernel = &own->kernel;
    tw_follower *f = tw_follower_of(own);
    tw_noc_event barrier;
    if (!find_counter(address, &barrier)) {
        return;
    }
    const bool has_id = barrier.transaction != TW_ANY_TRANSACTION;
    uint32_t *total = &kernel->packets[barrier.noc][barrier.counter];
    const tw_call_kind call = kernel->is_heard ? tw_call_now(f)->kind : TW_CALLS_COUNTS_INIT;
    if (call == TW_CALLS_COUNTS_INIT && !has_id) {
        take_up_count(own, barrier.noc, total, value);
    }
    if (call == TW_CALLS_COUNTS_INIT) {
        return;
    }
    const bool is_call = call == TW_CALLS_BARRIER;
    const bool is_counted = kernel->counted_nocs >> barrier.noc & 1;
    if (has_id || (is_counted && value == *total)) {
        if (!has_id || !value) {
            tell_completion(f, barrier, is_call);
        }
        return;
    }
    /* Writes leave in order, so a kernel's own test of how many have left may prove enough. */
    const bool counts_departures = barrier.counter == TW_WRITES_SENT || barrier.counter == TW_POSTED_WRITES_SENT;
    if ((counts_departures && !is_call) || tw_tells_apart(f, at, value, value + FAR_OFF)) {
        barrier.excess = is_call && is_counted ? (int32_t)(value - *total) : 0;
        tell_completion(f, barrier, is_call);
    }
}

tw_wait tw_tell_noc_wait(tw_follower *f, uint32_t address) {
    const tw_hart *hart = &f->own->base.hart;
    const tw_instruction *at = tw_instruction_at(hart->code, hart->state.pc);
    tw_noc_event barrier;
    uint32_t value = 0;
    if (!find_counter(address, &barrier) || !tw_peek_niu(f->own->core, address, &value)) {
        return hart->state.wait;
    }
    const uint32_t wanted = tw_compared_with(f, at, value);
    const bool is_counted = barrier.transaction == TW_ANY_TRANSACTION && f->own->kernel.counted_nocs >> barrier.noc & 1;
    if (is_counted && tw_tells_apart(f, at, wanted, wanted + FAR_OFF)) {
        barrier.excess = (int32_t)(wanted - f->own->kernel.packets[barrier.noc][barrier.counter]);
    }
    if (tw_call_now(f)->kind == TW_CALLS_BARRIER) {
        TW_TELL(f, NOC_AWAITED, .noc = barrier);
    }
    return (tw_wait){TW_WAITS_FOR_NOC, barrier.noc * TW_NIU_COUNTERS + barrier.counter, wanted, value};
}

__attribute__((noinline)) static void tell_state(tw_follower *f, uint32_t address, tw_noc_state_kind kind,
                                                 uint32_t value) {
    tw_show_now(f);
    TW_TELL(f, NOC_STATE_SET,
            .noc_state = {.kind = kind,
                          .noc = (uint8_t)(address / TW_NIU_BYTES % TW_NOCS),
                          .command_buffer = (uint8_t)(address / TW_COMMAND_STRIDE % TW_COMMAND_BUFFERS),
                          .target = tw_corner_of(value, 0),
                          .value = value});
}

void tw_follow_command_store(tw_hw_processor *own, const tw_instruction *at) {
    tw_follower *f = tw_follower_of(own);
    const tw_hart *hart = &own->base.hart;
    const uint32_t address = hart->x[at->rs1] + at->imm;
    const uint32_t value = hart->x[at->rs2];
    const tw_tag tag = hart->tags[at->rs2];
    const uint32_t index = address / TW_COMMAND_STRIDE % TW_COMMAND_BUFFERS;
    const uint32_t field = address % TW_COMMAND_STRIDE / 4;
    tw_followed_buffer *buffer = &f->buffers[address / TW_NIU_BYTES % TW_NOCS][index];
    if (field == TARGET || field == BACK) {
        /* The register is the core's: a command has the address that any processor stored last. */
        tw_follower *all = own->core->events.followers;
        for (tw_follower *user = all; user <= all + tw_max(TW_NCRISC, f->shown.kind); user++) {
            tw_followed_buffer *same = &user->buffers[address / TW_NIU_BYTES % TW_NOCS][index];
            *(field == TARGET ? &same->target_origin : &same->back_origin) = user == f ? tw_allocation_of(tag) : 0;
        }
    } else if (field == DATA) {
        buffer->data_taint = tag.taint;
    } else if (field == TAG) {
        /* Reads, and in dynamic mode increments, have the odd buffers. */
        if (index % 2 == 0) {
            tell_state(f, address, TW_STATE_WRITE_ID, tw_bits(value, 10, 4));
        }
    } else if (field == TARGET_PLACE || field == BACK_PLACE || field == LENGTH) {
        if (tw_call_now(f)->kind != TW_CALLS_SET_STATE) {
            buffer->stored_fields |= 1U << field;
        } else if (field == LENGTH || (field == TARGET_PLACE) == (index % 2 == 1)) {
            tell_state(f, address, field == LENGTH ? TW_STATE_LENGTH : TW_STATE_TARGET, value);
        }
    }
}

/* Fills in how the kernel asks for a transfer. Only a barrier shows what it has counted, and the API's calls for any
 * length send one packet at a time. */
static tw_transfer_tags describe(tw_follower *f, tw_transfer *transfer) {
    tw_followed_buffer *buffer = &f->buffers[transfer->noc][transfer->command_buffer];
    const bool writes = transfer->kind == TW_TRANSFER_WRITE;
    transfer->num_dests = transfer->remote_count + transfer->idle_receivers;
    transfer->is_stateful = !(buffer->stored_fields >> (writes ? BACK_PLACE : TARGET_PLACE) & 1) &&
                            tw_call_now(f)->kind == TW_CALLS_WITH_STATE;
    transfer->is_one_packet = !transfer->is_stateful || !(buffer->stored_fields >> LENGTH & 1);
    transfer->is_counted_as_posted = transfer->is_posted;
    transfer->is_emulated = writes && transfer->local_address < INLINE_SCRATCH_END && transfer->bytes == 4 &&
                            tw_call_now(f)->kind == TW_CALLS_SIGNAL;
    buffer->stored_fields = 0;
    tw_count_expected(f->own->kernel.packets[transfer->noc], transfer);
    return (tw_transfer_tags){.remote_origin = writes ? buffer->back_origin : buffer->target_origin,
                              .local_origin = writes ? buffer->target_origin : buffer->back_origin,
                              .value_taint = tw_moves_bytes(transfer) ? 0 : buffer->data_taint};
}

void tw_tell_transfer(tw_follower *f, const tw_event *issued) {
    tw_transfer *transfer = issued->transfer.transfer;
    const bool is_in_tensix = !transfer->remote_count || !(transfer->remotes->is_dram || transfer->remotes->is_host);
    if (is_in_tensix ? transfer->remote_address >= TW_REGISTERS_BASE : transfer->remotes->is_host) {
        tw_lose_knowledge(f->own->core->hw, TW_KNOWS_ORDER);
    }
    tw_show_now(f);
    TW_TELL(f, TRANSFER_ISSUED,
            .transfer = {transfer, 0, f->own->kernel.is_checked ? describe(f, transfer) : (tw_transfer_tags){0}});
}
