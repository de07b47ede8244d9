/* How a call is made, and the calls that belong to no unit. */
#include "chip/calls.h"

#include "chip/polling.h"

enum { CALL_BYTES = 8, CALL_JITTER_CYCLES = 600 };
typedef enum { LOCAL, WAITS, SHARED } call_order;

#define BIT(name) (1ULL << TW_CALL_##name)

/* A loop of nothing but these gets nowhere, so they leave a polling loop under watch. */
static const uint64_t changes_nothing = BIT(NOC_WAIT) | BIT(NOC_TEST) | BIT(SEMAPHORE_WAIT) | BIT(CB_RESERVE) |
                                        BIT(CB_WAIT) | BIT(CB_TEST_RESERVE) | BIT(CB_TEST_WAIT) | BIT(UNIT_SYNC) |
                                        BIT(ZONE_BEGIN) | BIT(ZONE_END) | BIT(WAYPOINT) | BIT(PRINT);

static const struct {
    bool (*handle)(tw_chip *chip, tw_processor *p);
    bool has_result;
    call_order order;
} calls[] = {
#define ROW(name, arguments, result, order) {tw_call_##name, result, order},
    TW_CALLS(ROW)
#undef ROW
};

static void announce(tw_chip *chip, const tw_processor *p, tw_event_kind kind, tw_call number, const uint32_t *args) {
    const tw_call_event call = {number, args, chip->watcher ? &p->tags[TW_A0] : NULL, p->x[TW_A0]};
    tw_emit(chip, &(tw_event){kind, &p->seen, p->seen.cycle, .call = call});
}

/* The arguments may still be on their way from a load. */
static void await_arguments(tw_processor *p, tw_call number) {
#define COUNT(name, arguments, result, order) arguments,
    static const uint8_t counts[] = {TW_CALLS(COUNT)};
#undef COUNT
    for (uint32_t i = 0; i < counts[number]; ++i) {
        p->seen.cycle = tw_max64(p->seen.cycle, p->ready[TW_A0 + i]);
    }
}

static void announce_return(tw_chip *chip, const tw_processor *p, tw_call number, uint32_t first_argument) {
    uint32_t args[8] = {first_argument};
    for (size_t i = 1; i < TW_COUNT_OF(args); ++i) {
        args[i] = p->x[TW_A0 + i];
    }
    announce(chip, p, TW_EVENT_RETURN, number, calls[number].has_result ? args : tw_arguments(p));
}

static void end_lanes_run(tw_chip *chip, tw_processor *p) {
    p->lanes_run.end = tw_unit_free(p);
    tw_emit(chip, &(tw_event){TW_EVENT_LANES_RUN, &p->seen, p->seen.cycle, .lanes_run = p->lanes_run});
}

bool tw_make_call(tw_chip *chip, tw_processor *p) {
    const tw_call number = p->call;
    const bool is_heard = chip->heard_calls >> number & 1;
    if (!p->announced && p->all_ready > p->seen.cycle) {
        await_arguments(p, number);
    }
    if (p->last_call == TW_CALL_LANES) {
        end_lanes_run(chip, p);
        p->last_call = number;
    }
    if (calls[number].order == SHARED) {
        if (tw_is_ahead(chip, p)) {
            tw_agenda_set(&chip->agenda, &p->alarm, p->seen.cycle);
            return false;
        }
        tw_agenda_advance(&chip->agenda, p->seen.cycle);
    }
    if (!p->announced && is_heard) {
        announce(chip, p, TW_EVENT_CALL, number, tw_arguments(p));
    }
    p->announced = true;
    if (!(changes_nothing >> number & 1)) {
        tw_poll_disarm(p);
        chip->progress_cycle = chip->agenda.now;
        chip->progress_instructions = chip->outcome.instructions;
    }
    const uint32_t first_argument = p->x[TW_A0];
    if (chip->stopped || !calls[number].handle(chip, p)) {
        return false;
    }
    if (is_heard) {
        announce_return(chip, p, number, first_argument);
    }
    if (calls[number].has_result) {
        p->tags[TW_A0] = (tw_tag){0};
    }
    if (p->seen.finished || chip->stopped) {
        return false;
    }
    p->in_call = p->announced = p->was_blocked = false;
    p->seen.pc += CALL_BYTES;
    p->seen.cycle += chip->launch.seed && calls[number].order != LOCAL ? tw_jitter(chip, CALL_JITTER_CYCLES) : 0;
    p->last_call_cycle = p->seen.cycle;
    p->last_call = number;
    return true;
}

bool tw_call_UNIT_SYNC(tw_chip *chip, tw_processor *p) {
    (void)chip;
    p->seen.cycle = tw_max64(p->seen.cycle + 1, tw_unit_free(p));
    return true;
}

bool tw_call_EXIT(tw_chip *chip, tw_processor *p) {
    tw_call_UNIT_SYNC(chip, p);
    p->seen.finished = true;
    --chip->unfinished;
    chip->outcome.cycles = tw_max64(chip->outcome.cycles, p->seen.cycle);
    return true;
}

static bool names_processor(tw_chip *chip, const tw_processor *p, uint32_t kind) {
    return kind < TW_PROCESSORS_PER_CORE || tw_raise(chip, p, TW_FAULT_ADDRESS, "no thread has mailbox %u", kind);
}

bool tw_call_MAILBOX_WRITE(tw_chip *chip, tw_processor *p) {
    const uint32_t receiver = tw_arguments(p)[0];
    if (!names_processor(chip, p, receiver)) {
        return false;
    }
    tw_mailbox *mailbox = &p->core->mailboxes[p->seen.kind][receiver];
    if (mailbox->written - mailbox->read == TW_MAILBOX_DEPTH) {
        return tw_block(p, (tw_wait){.kind = TW_WAITS_FOR_MAIL_ROOM, .object = receiver});
    }
    p->core->has_mail = true;
    mailbox->letters[mailbox->written++ % TW_MAILBOX_DEPTH] = tw_arguments(p)[1];
    p->seen.cycle += TW_COST_MAILBOX;
    if (tw_waits_for(&p->core->processors[receiver], TW_WAITS_FOR_MAIL, p->seen.kind)) {
        tw_wake(chip, &p->core->processors[receiver], p->seen.cycle, tw_cause_of(p));
    }
    return true;
}

bool tw_call_MAILBOX_READ(tw_chip *chip, tw_processor *p) {
    const uint32_t sender = tw_arguments(p)[0];
    if (!names_processor(chip, p, sender)) {
        return false;
    }
    tw_mailbox *mailbox = &p->core->mailboxes[sender][p->seen.kind];
    if (mailbox->written == mailbox->read) {
        return tw_block(p, (tw_wait){.kind = TW_WAITS_FOR_MAIL, .object = sender});
    }
    p->x[TW_A0] = mailbox->letters[mailbox->read++ % TW_MAILBOX_DEPTH];
    p->seen.cycle += TW_COST_MAILBOX;
    if (tw_waits_for(&p->core->processors[sender], TW_WAITS_FOR_MAIL_ROOM, p->seen.kind)) {
        tw_wake(chip, &p->core->processors[sender], p->seen.cycle, tw_cause_of(p));
    }
    return true;
}

/* As with the card's profiler, a zone's length includes one mark. */
bool tw_call_ZONE_BEGIN(tw_chip *chip, tw_processor *p) {
    (void)chip;
    p->seen.cycle += TW_COST_ZONE_MARK;
    return true;
}

bool tw_call_ZONE_END(tw_chip *chip, tw_processor *p) { return tw_call_ZONE_BEGIN(chip, p); }

bool tw_call_WAYPOINT(tw_chip *chip, tw_processor *p) {
    (void)chip;
    p->seen.waypoint = tw_arguments(p)[0];
    ++p->seen.cycle;
    return true;
}

bool tw_call_PRINT(tw_chip *chip, tw_processor *p) {
    (void)chip;
    ++p->seen.cycle;
    return true;
}

static const char *text_argument(const tw_processor *p, const char *otherwise) {
    const char *text = tw_binary_string(p->seen.binary, tw_arguments(p)[0]);
    return text ? text : otherwise;
}

bool tw_call_ASSERT_FAILED(tw_chip *chip, tw_processor *p) {
    return tw_raise(chip, p, TW_FAULT_ASSERTION, "ASSERT(%s) failed", text_argument(p, "..."));
}

bool tw_call_REFUSE(tw_chip *chip, tw_processor *p) {
    return tw_raise(chip, p, TW_FAULT_NOT_MODELLED, "%s is not modelled", text_argument(p, "this call"));
}
