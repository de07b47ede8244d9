/* A deadlock as one finding: its cause, who could have ended that wait, and everyone else, folded by line. */
#include "check/explain/endings.h"
#include "check/explain/names.h"
#include "check/explain/reporter.h"
#include "check/explain/wait_graph.h"
#include "check/order/flags.h"

enum { MAX_SIDES = 24, MAX_POLLED_WORDS = 4 };

typedef struct {
    tw_check *check;
    tw_wait_graph graph;
    bool *shown; /* for each blocked processor */
    tw_side sides[MAX_SIDES];
    uint32_t sides_count;
} explanation;

static void add_side(explanation *s, tw_call_site site, const char *label) {
    if (s->sides_count < MAX_SIDES) {
        s->sides[s->sides_count++] = (tw_side){site, label};
    }
}

static const char *name_polled_words(tw_check *check, const tw_processor_state *state) {
    const uint32_t *addresses = NULL;
    const uint32_t count = check->chip->polled_words(check->chip, state->id, &addresses);
    const char *text = NULL;
    for (uint32_t i = 0; i < count && i < MAX_POLLED_WORDS; i++) {
        const char *word = "a register";
        if (addresses[i] < TW_L1_BYTES) {
            const uint32_t value =
                *(const uint32_t *)check->chip->l1(check->chip, state->core, addresses[i] & ~3U, sizeof value);
            word = tw_say(check, "%s (now %u)", tw_name_place(check, state->core, addresses[i]), value);
        }
        text = text ? tw_say(check, "%s or %s", text, word) : word;
    }
    return text ? tw_say(check, "a change in %s", text) : "nothing, in a loop that cannot end";
}

static const char *name_wait(tw_check *check, const tw_processor_state *state) {
    static const char *const counters[TW_NIU_COUNTERS] = {"reads to land", "writes to leave",
                                                          "writes to be acknowledged", "posted writes to leave",
                                                          "atomics to be acknowledged"};
    const tw_wait wait = state->wait;
    switch (wait.kind) {
    case TW_WAITS_FOR_PAGES:
        return tw_say(check, "%s in CB %u, which holds %u", tw_name_count(check, wait.wanted, "page"), wait.object,
                      wait.found);
    case TW_WAITS_FOR_ROOM:
        return tw_say(check, "%s in CB %u, which has %u", tw_name_count(check, wait.wanted, "free page"), wait.object,
                      wait.found);
    case TW_WAITS_FOR_VALUE:
    case TW_WAITS_FOR_AT_LEAST:
        return tw_say(check, "%s to %s %u, and it is %u", tw_name_place(check, state->core, wait.object),
                      wait.kind == TW_WAITS_FOR_VALUE ? "equal" : "reach", wait.wanted, wait.found);
    case TW_WAITS_POLLING:
        return name_polled_words(check, state);
    case TW_WAITS_FOR_NOC:
        return tw_say(check, "its %s on NoC %u: it expects %u packets and has counted %u",
                      counters[wait.object % TW_NIU_COUNTERS], wait.object / TW_NIU_COUNTERS, wait.wanted, wait.found);
    case TW_WAITS_FOR_NIU:
        return tw_say(check, "NoC %u to take another command", wait.object);
    case TW_WAITS_FOR_OPERAND:
        return tw_say(check, "an operand in Src%c", 'A' + wait.object);
    case TW_WAITS_FOR_SRC_BANK:
        return tw_say(check, "math to free Src%c", 'A' + wait.object);
    case TW_WAITS_FOR_FREE_DEST:
        return "pack to release Dest";
    case TW_WAITS_FOR_COMMIT:
        return "math to commit Dest";
    case TW_WAITS_FOR_UNIT:
        return tw_say(check, "the coprocessor, where %s", state->code->queries->name_unit_wait(state));
    case TW_WAITS_FOR_MAIL:
        return tw_say(check, "mail from %s", tw_processor_name(wait.object));
    case TW_WAITS_FOR_MAIL_ROOM:
        return tw_say(check, "%s to read its mail", tw_processor_name(wait.object));
    case TW_WAITS_FOR_NOTHING:
        break;
    }
    return "nothing, in a loop that cannot end";
}

/* One side for all that are blocked at this one's line. */
static void add_group(explanation *s, const tw_blocked *first, const char *verb) {
    uint32_t others = 0;
    for (uint32_t i = 0; i < s->graph.count; i++) {
        const tw_blocked *blocked = &s->graph.blocked[i];
        if (!s->shown[i] && blocked->site.stack == first->site.stack) {
            s->shown[i] = true;
            others += blocked != first;
        }
    }
    tw_check *check = s->check;
    const char *more = others ? tw_say(check, " (and %s at this line)", tw_name_count(check, others, "more core")) : "";
    add_side(s, first->site, tw_say(check, "%s %s%s", verb, name_wait(check, first->state), more));
}

static void add_groups(explanation *s, bool roots, const char *verb) {
    for (uint32_t i = 0; i < s->graph.count; i++) {
        if (!s->shown[i] && s->graph.blocked[i].is_root == roots) {
            add_group(s, &s->graph.blocked[i], verb);
        }
    }
}

static const char *explain_cb(explanation *s, const tw_processor_state *waiter) {
    tw_check *check = s->check;
    const bool pushes = waiter->wait.kind == TW_WAITS_FOR_PAGES;
    const char *verb = pushes ? "push" : "pop";
    const tw_cb_counters counters = check->chip->cb_counters(check->chip, waiter->core, waiter->wait.object);
    const char *so_far = tw_name_count(check, pushes ? counters.pushed : counters.popped, "page");
    const char *help = tw_say(check, "no kernel on this core can %s CB %u", verb, waiter->wait.object);
    for (uint32_t kind = 0; kind < TW_PROCESSORS_PER_CORE; kind++) {
        const tw_processor_state *other = tw_state_of(check, tw_processor_on(waiter->core, kind));
        const uint32_t ahead = other && !other->finished ? tw_cb_supply(check, waiter->wait, other, true) : 0;
        const uint32_t pc = other && !ahead ? tw_cb_supply(check, waiter->wait, other, false) : ahead;
        if (pc) {
            const char *fate = other->finished ? "has returned" : ahead ? "is blocked before it" : "has gone past it";
            add_side(s, tw_call_site_at(check, other, pc), tw_say(check, "could %s here, but %s", verb, fate));
            help =
                tw_say(check, "CB %u has had %s %s; make both ends agree on the count, and on the order of their waits",
                       waiter->wait.object, so_far, pushes ? "pushed" : "popped");
        }
    }
    return help;
}

static const char *explain_word(explanation *s, const tw_processor_state *waiter) {
    const tw_access *last = s->check->order ? tw_flag_supplier(s->check, waiter->id, waiter->wait.object) : NULL;
    if (last) {
        const tw_processor_state *supplier = tw_state_of(s->check, last->site.processor);
        add_side(s, last->site,
                 tw_say(s->check, "updated it last, and %s", supplier->finished ? "has returned" : "is blocked"));
    } else if (s->check->order) {
        return "nothing else has changed it: check which core and semaphore the senders signal, and that they get "
               "there";
    }
    return "check that every sender signals this core, as often as the wait expects and before it waits itself";
}

static const char *explain_cause(explanation *s, const tw_processor_state *waiter) {
    if (tw_waits_for_cb(waiter->wait)) {
        return explain_cb(s, waiter);
    }
    if (tw_waits_for_word(waiter->wait)) {
        return explain_word(s, waiter);
    }
    if (waiter->wait.kind == TW_WAITS_FOR_NOC) {
        return "a barrier counts acknowledgements: check each multicast's num_dests, and that no other kernel of the "
               "core uses this NoC";
    }
    const uint32_t kind = tw_partner_of(waiter->wait);
    if (kind == TW_PROCESSORS_PER_CORE) {
        return NULL;
    }
    const tw_processor_state *partner = tw_state_of(s->check, tw_processor_on(waiter->core, kind));
    return tw_say(s->check, "%s %s; the threads must make matching calls, such as acquire, commit, wait and release",
                  tw_processor_name(kind), partner && !partner->finished ? "is blocked too" : "has returned");
}

void tw_explain_deadlock(tw_check *check) {
    explanation s = {.check = check, .graph = tw_wait_graph_of(check)};
    const tw_blocked *cause = s.graph.cause;
    if (!cause) {
        tw_report_ending(check, tw_rule_name(TW_RULE_DEADLOCK), "every kernel has returned, but the launch cannot end",
                         "look for a linked multicast that is left open, or a write over the firmware", NULL, 0);
        return;
    }
    s.shown = TW_ARENA_NEW(&check->arena, bool, s.graph.count);
    if (!s.shown) {
        return;
    }
    add_group(&s, cause, "waits for");
    const char *help = explain_cause(&s, cause->state);
    add_groups(&s, true, "also waits, for");
    add_groups(&s, false, "waits behind it, for");
    const char *message = tw_say(check, "%s waits for ever for %s", tw_name_processor(check, cause->state->id),
                                 name_wait(check, cause->state));
    const int handle = tw_report_ending(check, tw_rule_name(TW_RULE_DEADLOCK), message, help, s.sides, s.sides_count);
    for (uint32_t i = 0; i < s.graph.count; i++) {
        tw_findings_add_core(check->findings, handle, s.graph.blocked[i].state->core);
    }
}
