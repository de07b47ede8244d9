#include "check/explain/wait_graph.h"

#include "check/explain/names.h"

enum { SET_WORDS = (TW_MAX_PROCESSORS + 63) / 64 };

typedef struct {
    uint64_t words[SET_WORDS];
} set;

static bool has(const set *s, uint32_t member) { return s->words[member / 64] >> member % 64 & 1; }

/* Many cores are blocked at one call site, so answers are kept. */
static uint32_t find_supply(tw_check *check, const tw_processor_state *processor, tw_supply supply, uint32_t cb,
                            bool ahead) {
    const uint64_t question =
        tw_mix(tw_mix(tw_call_site_of(check, processor).stack, (uint64_t)cb << 32), 2 * supply + ahead);
    uint32_t *known = tw_map_at(&check->arena, &check->supplies, question);
    if (known && !*known) {
        *known = 1 + processor->code->queries->find_supply(processor, supply, cb, ahead, &check->arena);
    }
    return known ? *known - 1 : 0;
}

uint32_t tw_cb_supply(tw_check *check, tw_wait wait, const tw_processor_state *supplier, bool ahead) {
    const tw_supply supply = wait.kind == TW_WAITS_FOR_PAGES ? TW_SUPPLY_PUSH : TW_SUPPLY_POP;
    return find_supply(check, supplier, supply, wait.object, ahead);
}

uint32_t tw_partner_of(tw_wait wait) {
    switch (wait.kind) {
    case TW_WAITS_FOR_OPERAND:
        return TW_UNPACK;
    case TW_WAITS_FOR_SRC_BANK:
    case TW_WAITS_FOR_COMMIT:
        return TW_MATH;
    case TW_WAITS_FOR_FREE_DEST:
        return TW_PACK;
    case TW_WAITS_FOR_MAIL:
    case TW_WAITS_FOR_MAIL_ROOM:
        return wait.object;
    case TW_WAITS_FOR_NOTHING:
    case TW_WAITS_FOR_PAGES:
    case TW_WAITS_FOR_ROOM:
    case TW_WAITS_FOR_VALUE:
    case TW_WAITS_FOR_AT_LEAST:
    case TW_WAITS_POLLING:
    case TW_WAITS_FOR_NOC:
    case TW_WAITS_FOR_NIU:
    case TW_WAITS_FOR_UNIT:
        break;
    }
    return TW_PROCESSORS_PER_CORE;
}

static bool could_supply(tw_check *check, const tw_blocked *waiter, const tw_blocked *supplier) {
    const tw_wait wait = waiter->state->wait;
    if (tw_waits_for_word(wait)) {
        return tw_is_semaphore(check, waiter->state->core, wait.object) ? supplier->signal_pc : supplier->write_pc;
    }
    if (waiter->state->core != supplier->state->core) {
        return false;
    }
    if (wait.kind == TW_WAITS_FOR_UNIT) {
        return supplier->state->kind >= TW_UNPACK;
    }
    return tw_waits_for_cb(wait) ? tw_cb_supply(check, wait, supplier->state, true) != 0
                                 : supplier->state->kind == tw_partner_of(wait);
}

static void list_blocked(tw_check *check, tw_wait_graph *graph) {
    graph->blocked = TW_ARENA_NEW(&check->arena, tw_blocked, TW_MAX_PROCESSORS);
    for (uint32_t id = 0; graph->blocked && id < tw_processor_on(check->cores_count, 0); id++) {
        const tw_processor_state *state = tw_state_of(check, id);
        if (state && !state->finished) {
            graph->blocked[graph->count++] =
                (tw_blocked){.state = state,
                             .site = tw_call_site_of(check, state),
                             .signal_pc = find_supply(check, state, TW_SUPPLY_SEMAPHORE, 0, true),
                             .write_pc = find_supply(check, state, TW_SUPPLY_WRITE, 0, true)};
        }
    }
}

/* For each processor, all that it waits for directly or through others. */
static const set *close_over(tw_check *check, const tw_wait_graph *graph) {
    set *behind = TW_ARENA_NEW(&check->arena, set, graph->count);
    if (!behind) {
        return NULL;
    }
    for (uint32_t i = 0; i < graph->count; i++) {
        for (uint32_t j = 0; j < graph->count; j++) {
            const bool waits = i != j && could_supply(check, &graph->blocked[i], &graph->blocked[j]);
            behind[i].words[j / 64] |= (uint64_t)waits << j % 64;
        }
    }
    for (uint32_t through = 0; through < graph->count; through++) {
        for (uint32_t i = 0; i < graph->count; i++) {
            for (uint32_t word = 0; word < SET_WORDS && has(&behind[i], through); word++) {
                behind[i].words[word] |= behind[through].words[word];
            }
        }
    }
    return behind;
}

/* A barrier needs nobody, a cycle among cores passes through a flag, and compute threads mostly wait for each other
 * because one of them waits for a CB. */
static int interest(const tw_blocked *blocked) {
    const tw_wait wait = blocked->state->wait;
    if (wait.kind == TW_WAITS_FOR_NOC) {
        return 4;
    }
    return tw_waits_for_word(wait) ? 3 : wait.kind == TW_WAITS_FOR_PAGES ? 2 : wait.kind == TW_WAITS_FOR_ROOM;
}

static bool explains_better(const tw_blocked *a, const tw_blocked *b) {
    return interest(a) != interest(b) ? interest(a) > interest(b) : a->state->cycle < b->state->cycle;
}

tw_wait_graph tw_wait_graph_of(tw_check *check) {
    tw_wait_graph graph = {0};
    list_blocked(check, &graph);
    const set *behind = close_over(check, &graph);
    for (uint32_t i = 0; behind && i < graph.count; i++) {
        tw_blocked *blocked = &graph.blocked[i];
        blocked->is_root = true;
        for (uint32_t j = 0; j < graph.count; j++) {
            blocked->is_root &= !has(&behind[i], j) || has(&behind[j], i);
        }
        if (blocked->is_root && (!graph.cause || explains_better(blocked, graph.cause))) {
            graph.cause = blocked;
        }
    }
    return graph;
}
