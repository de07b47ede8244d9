#include "front/hw/coprocessor.h"

#include <string.h>

#include "front/hw/events/events.h"
#include "front/hw/tensix/control/opcodes.h"
#include "front/hw/tensix/datapath/datapath.h"
#include "front/hw/waits.h"

#define INVALIDATE_INSTRUCTION_CACHES (0xFFEF0000U + 4 * 185)

/* Weights are in nanoseconds of this computer's time. A packed tile will soon be read, so it is offered sooner. */
enum { WEIGHT_WORTH_SHARING = 5000, WEIGHT_OF_AWAITED_RESULT = 1000, RECORDS_IN_BATCH = 128 };

static tw_hw_processor *processor_of(tw_hw_core *core, tw_tensix_client client) {
    return core->processors + (client == TW_TENSIX_BRISC ? TW_BRISC : TW_UNPACK + client);
}

static tw_tensix_origin origin_of(const tw_processor *p) {
    const tw_tensix_client client = tw_is_compute(p) ? (tw_tensix_client)(p->state.kind - TW_UNPACK) : TW_TENSIX_BRISC;
    return (tw_tensix_origin){.word = (uint64_t)p->state.pc << 32 | client};
}

static tw_cause cause_of(tw_hw_core *core, tw_tensix_origin origin, uint64_t cycle) {
    return (tw_cause){.processor = processor_of(core, origin.client)->base.state.id, .pc = origin.pc, .cycle = cycle};
}

static void announce_write(tw_hw_core *core, uint32_t address, uint32_t bytes, uint64_t cycle) {
    tw_cause cause = tw_host_cause(core);
    cause.cycle = tw_max64(cause.cycle, cycle);
    core->has_unseen_write = true;
    tw_l1_written(core, address, bytes, cause);
    core->has_unseen_write = false;
}

static void defer(void *owner, const void *record, tw_tensix_work work) {
    tw_hw_core *core = owner;
    tw_host_threads *threads = &core->hw->chip->threads;
    tw_work_queue *queue = core->base->work;
    memcpy(tw_work_next_record(threads, queue), record, TW_TENSIX_RECORD_BYTES);
    tw_add_work(core->hw->chip, core->base, work.address, work.bytes, work.writes);
    if (work.bytes && work.writes) {
        announce_write(core, work.address, work.bytes, 0);
    }
    core->unshared_weight += work.weight;
    if (core->unshared_weight >= (work.writes ? WEIGHT_OF_AWAITED_RESULT : WEIGHT_WORTH_SHARING)) {
        core->unshared_weight = 0;
        tw_work_share(threads, queue);
    }
}

static void finish(void *owner) {
    const tw_hw_core *core = owner;
    tw_work_finish(&core->hw->chip->threads, core->base->work);
}

static uint8_t *l1(void *owner, uint32_t address, uint32_t bytes, bool writes, uint64_t cycle) {
    tw_hw_core *core = owner;
    tw_follow_scalar_unit(core);
    tw_before_l1_access(core->hw->chip, core->base, address, bytes, writes);
    if (writes) {
        announce_write(core, address, bytes, cycle);
    }
    return core->base->l1 + address;
}

static bool load_register(void *owner, tw_tensix_origin origin, uint32_t address, uint32_t *value, uint64_t cycle) {
    (void)origin;
    return tw_read_register(owner, address, cycle, value);
}

/* Only a CB's counters can hold back a store until its cycle. */
static bool store_register(void *owner, tw_tensix_origin origin, uint32_t address, uint32_t value, uint64_t cycle) {
    if (!tw_is_cb_counter(address)) {
        return false;
    }
    tw_write_register(owner, address, 4, value, &cycle, cause_of(owner, origin, cycle));
    tw_follow_counter_store(processor_of(owner, origin.client), origin.pc, address, value, cycle);
    return true;
}

static void wake(void *owner, tw_tensix_client client, uint64_t cycle) {
    tw_hw_processor *own = processor_of(owner, client);
    if (own->waiter.awaits_tensix) {
        own->waiter.awaits_tensix = false;
        tw_wake_at(&own->base, cycle, tw_cause_of(&own->base));
    }
}

static void refuse(void *owner, tw_tensix_origin origin, const char *message) {
    tw_processor *p = &processor_of(owner, origin.client)->base;
    ((tw_hw_core *)owner)->hw->launch.refused_pc = origin.pc;
    TW_RAISE(p, NOT_MODELLED, "%s", message);
}

static void note(void *owner, const tw_tensix_note *told) {
    tw_follow_tensix_note(processor_of(owner, told->origin.client), told);
}

static void run_records(void *datapath, const void *records, uint32_t count) {
    tw_datapath_run(datapath, records, count);
}

static void choose_simd(const tw_hw_core *core) {
    tw_datapath_choose(tw_coprocessor_datapath(core->coprocessor), core->hw->chip->simd, false);
}

size_t tw_coprocessor_slot_bytes(void) { return tw_coprocessor_bytes() + tw_work_queue_bytes(TW_TENSIX_RECORD_BYTES); }

__attribute__((cold)) static void create(tw_hw_core *core) {
    static const tw_tensix_env env = {defer, finish, l1, load_register, store_register, wake, refuse, note};
    uint8_t *slot = core->hw->coprocessor_slots + core->index * tw_coprocessor_slot_bytes();
    core->coprocessor = (tw_coprocessor *)slot;
    tw_coprocessor_init(core->coprocessor, &env, core, core->base->l1, TW_L1_BYTES, &core->hw->routines);
    core->base->work = (tw_work_queue *)(slot + tw_coprocessor_bytes());
    tw_work_queue_init(core->base->work, (tw_work_runner){run_records, tw_coprocessor_datapath(core->coprocessor),
                                                          TW_TENSIX_RECORD_BYTES, RECORDS_IN_BATCH});
    choose_simd(core);
}

static tw_coprocessor *coprocessor_of(tw_hw_core *core) {
    if (!core->coprocessor) {
        create(core);
    }
    return core->coprocessor;
}

void tw_reset_coprocessor(tw_hw_core *core) {
    if (core->coprocessor) {
        finish(core);
        tw_coprocessor_reset(core->coprocessor);
        choose_simd(core);
    }
}

static tw_step_result await_wake(tw_hw_processor *own, uint32_t address) {
    own->waiter.awaits_tensix = true;
    tw_block_since(&own->base, (tw_wait){.kind = TW_WAITS_POLLING, .object = address}, own->base.state.cycle);
    return TW_STEP_HALTS;
}

static inline tw_step_result end_store(tw_hw_processor *own, const tw_tensix_reply *reply) {
    if (reply->outcome == TW_TENSIX_DONE) {
        own->base.state.cycle = reply->cycle + 1;
        return TW_STEP_DONE;
    }
    return reply->outcome == TW_TENSIX_BLOCKED ? await_wake(own, 0) : TW_STEP_HALTS;
}

static inline void before_push(tw_hw_processor *own) {
    if ((own->base.state.depth || own->kernel.is_in_call) && own->kernel.is_heard) {
        tw_follow_calls(own);
    }
}

/* A tile's way through the coprocessor outgrows this computer's instruction cache, so there is one copy of this. */
__attribute__((noinline)) tw_step_result tw_push_word(tw_hw_processor *own, uint32_t instruction) {
    before_push(own);
    const tw_tensix_reply reply =
        tw_coprocessor_push(coprocessor_of(own->core), origin_of(&own->base), instruction, own->base.state.cycle);
    const tw_step_result result = end_store(own, &reply);
    if (own->kernel.is_checked && result == TW_STEP_DONE) {
        tw_follow_push(own, instruction);
    }
    return result;
}

/* Vector code is mostly long stretches of pushes. Leaves the pc at the last that it has taken. */
__attribute__((noinline)) static void push_routine(tw_hw_processor *own) {
    tw_processor_state *state = &own->base.state;
    const tw_code *code = own->base.hart.code;
    const uint32_t next = (state->pc - code->base) / 4 + 1;
    const uint32_t *words = tw_cached_code_of(code)->pushed + next;
    uint32_t count = tw_cached_code_of(code)->routine_words[next];
    count = own->kernel.is_checked ? tw_pushes_of_no_interest(own, words, count) : count;
    count = tw_coprocessor_push_routine(own->core->coprocessor, origin_of(&own->base), words, count, &state->cycle);
    if (count) {
        state->pc += 4 * count;
        own->base.hart.last_contact_cycle = state->cycle - 1;
    }
}

tw_step_result tw_push_instruction(tw_hart *hart, const tw_instruction *at) {
    tw_hw_processor *own = tw_hw_of(tw_processor_of(hart));
    if (hart->state.kind == TW_NCRISC) {
        TW_RAISE(&own->base, ILLEGAL_INSTRUCTION, "the Tensix instruction 0x%08X: NCRISC cannot reach the coprocessor",
                 at->imm);
        return TW_STEP_HALTS;
    }
    const uint32_t instruction = tw_pushed_by(at);
    tw_note_action(own);
    if (!tw_may_join_routine(instruction)) { /* which of those come here depends on the check mode */
        tw_time_fetch(&own->base.fetched, &hart->state, TW_COST_COLD_BLOCK);
    }
    const tw_step_result result = tw_push_word(own, instruction);
    if (result == TW_STEP_DONE && tw_sfpu_has_opcode(opcode_of(instruction))) {
        push_routine(own);
    }
    return result;
}

__attribute__((noinline)) tw_step_result tw_store_to_coprocessor(tw_hw_processor *own, uint32_t address, uint32_t bytes,
                                                                 uint32_t value) {
    tw_processor *p = &own->base;
    before_push(own);
    const tw_tensix_reply reply = tw_coprocessor_store(coprocessor_of(own->core), origin_of(p), address, bytes,
                                                       tw_bits(value, 0, 8 * bytes), p->state.cycle);
    const tw_step_result result = end_store(own, &reply);
    if (address != INVALIDATE_INSTRUCTION_CACHES || result != TW_STEP_DONE) {
        return result;
    }
    const tw_code *code = p->hart.code;
    p->state.pc += 4;
    tw_invalidate_instruction_caches(own->core);
    return p->hart.code == code ? TW_STEP_DONE : TW_STEP_LEAVES;
}

tw_step_result tw_load_from_coprocessor(tw_hw_processor *own, const tw_instruction *at, uint32_t address,
                                        uint32_t bytes) {
    tw_processor *p = &own->base;
    tw_poll_disarm(p);
    for (;;) {
        const tw_tensix_reply reply =
            tw_coprocessor_load(coprocessor_of(own->core), origin_of(p), address, bytes, p->state.cycle);
        if (reply.outcome != TW_TENSIX_DONE) {
            return reply.outcome == TW_TENSIX_BLOCKED ? await_wake(own, 0) : TW_STEP_HALTS;
        }
        /* Dest would be polled a cycle at a time, with no end to the turn. */
        const bool is_next = reply.changes_at == reply.cycle + 1;
        p->state.cycle = reply.cycle;
        if (is_next || !(at->flags & TW_ACCESS_MAY_SPIN) || !tw_spins_on(own, at, address, reply.value)) {
            p->poller.last_cycle = at->flags & TW_ACCESS_POLLS ? reply.cycle + 1 : p->poller.last_cycle;
            p->poller.last_pc = p->state.pc;
            if (own->kernel.is_checked) {
                tw_follow_coprocessor_load(own, address);
            }
            return tw_hart_deliver(&p->hart, at, reply.value, (tw_tag){0}, TW_COST_TENSIX_LOAD);
        }
        if (reply.changes_at == TW_TENSIX_NEVER) {
            return await_wake(own, address);
        }
        p->state.cycle = reply.changes_at;
    }
}
