/* How a call is made, and the calls that belong to no unit. */
#include "front/api/calls.h"

#include "chip/mailbox.h"
#include "chip/polling.h"
#include "front/api/units/common.h"

enum { CALL_BYTES = 8, CALL_JITTER_CYCLES = 600 };
typedef enum { LOCAL, WAITS, SHARED } call_order;

#define BIT(name) (1ULL << TW_CALL_##name)

/* A loop of nothing but these gets nowhere, so they leave a polling loop under watch. */
static const uint64_t changes_nothing = BIT(NOC_WAIT) | BIT(NOC_TEST) | BIT(SEMAPHORE_WAIT) | BIT(CB_RESERVE) |
                                        BIT(CB_WAIT) | BIT(CB_TEST_RESERVE) | BIT(CB_TEST_WAIT) | BIT(UNIT_SYNC) |
                                        BIT(ZONE_BEGIN) | BIT(ZONE_END) | BIT(WAYPOINT) | BIT(PRINT);

/* Reads, writes, barriers and zones were fitted to cold code. The rest stand for little code on the card, or none. */
static const uint64_t needs_no_fetch = BIT(NOC_READ) | BIT(NOC_WRITE) | BIT(NOC_WAIT) | BIT(NOC_TEST) |
                                       BIT(ZONE_BEGIN) | BIT(ZONE_END) | BIT(SEMAPHORE_WAIT) | BIT(SFPI) |
                                       BIT(WAYPOINT) | BIT(PRINT) | BIT(EXIT);

static const struct {
    bool (*handle)(tw_processor *p);
    uint8_t arguments;
    bool has_result;
    call_order order;
} calls[] = {
#define ROW(name, arguments, result, order) {tw_call_##name, arguments, result, order},
    TW_CALLS(ROW)
#undef ROW
};

/* The arguments may still be on their way from a load. */
static void await_arguments(tw_processor *p, tw_call number) {
    for (uint32_t i = 0; i < calls[number].arguments; ++i) {
        p->state.cycle = tw_max64(p->state.cycle, p->hart.ready[TW_A0 + i]);
    }
}

/* An undefined value may be printed, and may be sent on. SFPI's operands are handles, whose lanes have their own taint.
 */
static void use_arguments(const tw_processor *p, tw_call number) {
    for (uint32_t i = 0; i < calls[number].arguments && number != TW_CALL_PRINT && number != TW_CALL_SFPI; i++) {
        const bool is_payload =
            (number == TW_CALL_NOC_WRITE_INLINE && i == 2) || (number == TW_CALL_MAILBOX_WRITE && i == 1);
        tw_hart_use(&p->hart, TW_A0 + i, is_payload ? TW_USE_AS_PAYLOAD : TW_USE_AS_ARGUMENT);
    }
}

/* This and `make` are built once for each call, which leaves few branches for this computer to guess. */
static inline __attribute__((always_inline)) bool finish(tw_processor *p, tw_call number) {
    tw_chip *chip = tw_chip_of(p);
    tw_sim *sim = &chip->sim;
    tw_api_processor *own = tw_api_of(p);
    if (!own->call.has_begun && p->hart.all_ready > p->state.cycle) {
        await_arguments(p, number);
    }
    if (own->call.previous == TW_CALL_SFPI) {
        own->sfpi.run.end = tw_unit_free(p);
        TW_EMIT_NOW(p, SFPU_BUSY, .busy = own->sfpi.run);
        own->call.previous = number;
    }
    if (calls[number].order == SHARED) {
        if (tw_is_ahead(p)) {
            tw_schedule(&sim->queue, &p->turn, p->state.cycle);
            return false;
        }
        tw_event_queue_advance(&sim->queue, p->state.cycle);
    }
    if (!own->call.has_begun && sim->watcher && !p->hart.is_untainted) {
        use_arguments(p, number);
    }
    if (!(changes_nothing >> number & 1)) {
        tw_poll_disarm(p);
        tw_note_progress(chip);
    }
    if (sim->stopped || !calls[number].handle(p)) {
        own->call.has_begun = true;
        return false;
    }
    if (calls[number].has_result) {
        p->hart.tags[TW_A0] = (tw_tag){0};
    }
    if (p->state.finished || sim->stopped) {
        return false;
    }
    p->in_ecall = p->was_blocked = own->call.has_begun = false;
    p->state.pc += CALL_BYTES;
    p->state.cycle += sim->seed && calls[number].order != LOCAL ? tw_jitter(sim, CALL_JITTER_CYCLES) : 0;
    p->hart.last_contact_cycle = p->state.cycle;
    own->call.previous = number;
    return true;
}

static inline __attribute__((always_inline)) bool make(tw_processor *p, tw_call number,
                                                       bool (*go_on)(tw_processor *p)) {
    tw_call_state *call = &tw_api_of(p)->call;
    call->number = number;
    if (!(needs_no_fetch >> number & 1)) {
        tw_time_fetch(&p->fetched, &p->state, TW_COST_COLD_CALLS);
    }
    if (number == TW_CALL_SFPI && call->previous == TW_CALL_SFPI && tw_continue_sfpi(p)) {
        return true;
    }
    p->in_ecall = true;
    return !tw_is_past_limit(p) && go_on(p);
}

#define DEFINE(name, ...)                                                                                      \
    __attribute__((noinline)) static bool finish_##name(tw_processor *p) { return finish(p, TW_CALL_##name); } \
    static bool make_##name(tw_hart *hart) { return make(tw_processor_of(hart), TW_CALL_##name, finish_##name); }
TW_CALLS(DEFINE)

#define MAKE(name, ...) make_##name,
bool (*const tw_calls[])(tw_hart *hart) = {TW_CALLS(MAKE)};

bool tw_finish_call(tw_processor *p) {
#define FINISH(name, ...) finish_##name,
    static bool (*const finishers[])(tw_processor *) = {TW_CALLS(FINISH)};
    return finishers[tw_api_of(p)->call.number](p);
}

bool tw_call_UNIT_SYNC(tw_processor *p) {
    p->state.cycle = tw_max64(p->state.cycle + 1, tw_unit_free(p));
    return true;
}

bool tw_call_EXIT(tw_processor *p) {
    tw_outcome *outcome = &p->hart.sim->outcome;
    TW_EMIT_NOW(p, KERNEL_END);
    tw_call_UNIT_SYNC(p);
    p->state.finished = true;
    --tw_api_of(p)->core->api->unfinished;
    outcome->cycles = tw_max64(outcome->cycles, p->state.cycle);
    return true;
}

bool tw_call_SEMAPHORE_WAIT(tw_processor *p) {
    const uint32_t *args = tw_arguments(p);
    const tw_flag_wait wait = {args[0], args[2] ? TW_UNTIL_AT_LEAST : TW_UNTIL_EQUAL, args[1]};
    if (wait.address >= TW_L1_BYTES) {
        return TW_RAISE(p, BUS_ERROR, "a semaphore wait on address 0x%X, which is not in L1", wait.address);
    }
    if (wait.address % 4 != 0) {
        return TW_RAISE(p, MISALIGNED, "a semaphore wait on 0x%X, which is no multiple of 4", wait.address);
    }
    if (!tw_await_word(p, args[2] ? TW_WAITS_FOR_AT_LEAST : TW_WAITS_FOR_VALUE, wait.address, wait.value)) {
        return false;
    }
    p->state.cycle += TW_COST_SEMAPHORE_WAIT;
    TW_EMIT_NOW(p, FLAG_WAITED, .flag = {wait, p->hart.tags[TW_A0].origin});
    return true;
}

static bool names_processor(const tw_processor *p, uint32_t kind) {
    return kind < TW_PROCESSORS_PER_CORE || TW_RAISE(p, BUS_ERROR, "no thread has mailbox %u", kind);
}

bool tw_call_MAILBOX_WRITE(tw_processor *p) {
    const uint32_t *args = tw_arguments(p);
    return names_processor(p, args[0]) && tw_mailbox_write(p, args[0], args[1]);
}

bool tw_call_MAILBOX_READ(tw_processor *p) {
    const uint32_t sender = tw_arguments(p)[0];
    return names_processor(p, sender) && tw_mailbox_read(p, sender, &p->hart.x[TW_A0]);
}

static const char *text_argument(const tw_processor *p, const char *otherwise) {
    const char *text = p->state.code->queries->string_at(p->state.code, tw_arguments(p)[0]);
    return text ? text : otherwise;
}

/* As with the card's profiler, a zone's length includes one timestamp. */
bool tw_call_ZONE_BEGIN(tw_processor *p) {
    TW_EMIT_NOW(p, ZONE_BEGIN, .zone = text_argument(p, NULL));
    p->state.cycle += TW_COST_ZONE_MARK;
    return true;
}

bool tw_call_ZONE_END(tw_processor *p) {
    TW_EMIT_NOW(p, ZONE_END);
    p->state.cycle += TW_COST_ZONE_MARK;
    return true;
}

bool tw_call_WAYPOINT(tw_processor *p) {
    ++p->state.cycle;
    return true;
}

bool tw_call_PRINT(tw_processor *p) {
    const uint32_t *args = tw_arguments(p);
    TW_EMIT_NOW(p, PRINT, .print = {args[0], args[3], (uint64_t)args[2] << 32 | args[1]});
    ++p->state.cycle;
    return true;
}

bool tw_call_ASSERT_FAILED(tw_processor *p) {
    return TW_RAISE(p, ASSERTION, "ASSERT(%s) failed", text_argument(p, "..."));
}

bool tw_call_REFUSE(tw_processor *p) {
    return TW_RAISE(p, NOT_MODELLED, "%s is not modelled", text_argument(p, "this call"));
}
