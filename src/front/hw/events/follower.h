/* What the files of this folder share. */
#pragma once

#include "chip/cb.h"
#include "front/hw/events/events.h"

static inline tw_follower *tw_follower_of(const tw_hw_processor *own) {
    return own->core->events.followers + own->base.state.kind;
}

static inline tw_follower *tw_follower_at(const tw_hw *hw, uint32_t id) {
    return &hw->cores[tw_core_of(id)].events.followers[tw_kind_of(id)];
}

static inline const tw_hw *tw_hw_around(const tw_relay *relay) {
    return (const tw_hw *)((const char *)relay - offsetof(tw_hw, relay));
}

static inline tw_core_info *tw_core_info_of(const tw_follower *f) { return &f->relay->info.cores[f->shown.core]; }

static inline uint64_t tw_shown_cycle(const tw_relay *relay, uint64_t cycle) {
    return cycle - tw_min64(cycle, relay->start_cycle);
}

static inline uint32_t tw_shown_pc(const tw_follower *f, uint32_t pc) { return pc - f->text + f->binary->address; }

/* Whether an instruction that was pushed at `pc` is the kernel's. It may be executed after that has returned. */
static inline bool tw_is_followed(const tw_follower *f, uint32_t pc) {
    return f->binary && f->relay->start_cycle != TW_NEVER &&
           ((pc - f->text) / 4 < f->binary->count || f->own->kernel.is_heard);
}

static inline tw_cb_register tw_cb_counter_at(uint32_t address) {
    tw_cb_register counter;
    tw_find_cb_register(address, &counter);
    return counter;
}

/* The origin of an address, unless that is the place of the arguments. */
static inline uint32_t tw_allocation_of(tw_tag tag) { return tw_is_arguments_origin(tag.origin) ? 0 : tag.origin; }

static inline tw_instruction_mark tw_mark_at(const tw_follower *f, uint32_t pc) {
    const uint32_t index = (pc - f->text) / 4;
    return index < f->binary->count ? f->binary->marks[index] : (tw_instruction_mark){.has_author = !f->binary->count};
}

/* The call that an instruction belongs to. The API's functions that are not inlined belong to their caller's. */
static inline const tw_api_call *tw_call_at(const tw_follower *f, uint32_t pc, uint32_t depth,
                                            const uint32_t *callers) {
    tw_instruction_mark mark = tw_mark_at(f, pc);
    for (depth = tw_min(depth, TW_MAX_CALL_DEPTH); depth && !mark.call && !mark.has_author;) {
        mark = tw_mark_at(f, callers[--depth]);
    }
    return &f->binary->calls.items[mark.call];
}

static inline const tw_api_call *tw_call_now(const tw_follower *f) {
    const tw_processor_state *state = &f->own->base.state;
    return tw_call_at(f, state->pc, state->depth, state->callers);
}

/* Tells listeners of an event of the follower as it is shown. The rest are the event's designators. */
#define TW_TELL(f, name, ...)      \
    tw_tell(&(f)->relay->audience, \
            &(tw_event){.kind = TW_EVENT_##name, .processor = &(f)->shown, .cycle = (f)->shown.cycle, __VA_ARGS__})

/* The same for what its processor does now, once the instructions that it has pushed have been executed. */
#define TW_TELL_IN_TURN(f, name, ...) \
    tw_add_deed(f, &(tw_deed){.kind = TW_DEED_EVENT, .event = {.kind = TW_EVENT_##name, __VA_ARGS__}})

/* ---- deeds.c ---- */

/* Shows the follower at an instruction of L1, under its present `calls`. */
void tw_show_at(tw_follower *f, uint32_t pc, uint64_t cycle);
/* Tells all that is held, and shows it where its processor is. */
void tw_show_now(tw_follower *f);
/* Fills in where and when. */
void tw_add_deed(tw_follower *f, tw_deed *deed);
/* Tells the deeds that came before the push with this number. */
void tw_tell_deeds_before(tw_follower *f, uint64_t push);
/* Those that came before the instruction that its Tensix thread is executing. */
void tw_tell_due_deeds(tw_follower *f);

/* ---- relay.c ---- */

/* The launch has done something that no event describes. Without TW_KNOWS_ORDER nothing more is checked. */
void tw_lose_knowledge(tw_hw *hw, uint32_t knowledge);

/* ---- kernels.c ---- */

void tw_stop_hearing(tw_hw_processor *own);

/* ---- queries.c ---- */

extern const tw_code_queries tw_hw_queries;

/* Whether the processor's next branch on what a load gives would tell two values apart. */
bool tw_tells_apart(const tw_follower *f, const tw_instruction *load, uint32_t first, uint32_t second);
/* The value for which that branch would compare equals, if it compares the value plus a constant. */
uint32_t tw_compared_with(const tw_follower *f, const tw_instruction *load, uint32_t value);

/* ---- cbs.c ---- */

void tw_begin_cbs(tw_follower *f);
tw_cb_pointers tw_shown_cb_pointers(const tw_follower *f, uint32_t cb);
void tw_follow_counter_load(tw_follower *f, const tw_instruction *at, uint32_t address, uint32_t value);
void tw_follow_interface_store(tw_follower *f, uint32_t offset, uint32_t value);
void tw_tell_cb_deed(tw_follower *f, const tw_deed *deed);
/* Of a processor that is blocked on a counter. */
tw_wait tw_tell_cb_wait(tw_follower *f, uint32_t address);

/* ---- noc.c ---- */

void tw_follow_niu_load(tw_hw_processor *own, const tw_instruction *at, uint32_t address, uint32_t value);
void tw_tell_transfer(tw_follower *f, const tw_event *issued);
/* Of a processor that is blocked on an NIU's register. */
tw_wait tw_tell_noc_wait(tw_follower *f, uint32_t address);

/* ---- operations.c ---- */

void tw_follow_mop_word(tw_follower *f, uint32_t word);

/* ---- waits.c ---- */

void tw_follow_stall(tw_follower *f, const tw_stall_event *stall, uint64_t cycle);
/* The wait that a load of L1 is a turn of, if it is one of the API's waits for a semaphore. */
bool tw_find_flag_wait(const tw_follower *f, uint32_t address, tw_flag_wait *wait);
/* Shows a kernel as the launch's end finds it, with what it waits for. */
void tw_show_last_state(tw_follower *f, bool is_deadlock);

/* ---- scalars.c ---- */

/* The relay's. */
extern const tw_memory_watcher tw_relayed_memory;
