/* Says what the processors of a deadlocked launch wait for, from the addresses that they poll. */
#include <stdio.h>
#include <string.h>

#include "chip/cb.h"
#include "front/hw/state.h"

#define TENSIX_SEMAPHORES 0xFFE80020U

enum { MOST_SHOWN = 6, PHRASE_BYTES = 112 };

/* Likelier causes come later: a barrier needs nobody, and compute threads mostly wait because one of them waits for a
 * CB. */
typedef enum { FOR_TENSIX, FOR_ROOM, FOR_PAGES, FOR_WORD, FOR_NOC, FOR_NOTHING, INTERESTS } interest;

typedef struct {
    interest interest;
    char phrase[PHRASE_BYTES];
} description;

#define DESCRIBE(out, rank, ...) ((out)->interest = (rank), (void)snprintf((out)->phrase, PHRASE_BYTES, __VA_ARGS__))

static void describe_tensix(const tw_hw_processor *own, description *out) {
    const tw_processor_state *state = &own->base.state;
    const uint32_t thread = tw_is_compute(&own->base) ? state->kind - TW_UNPACK : 0;
    tw_tensix_origin origin;
    char text[PHRASE_BYTES - 24];
    if (tw_coprocessor_stuck(own->core->coprocessor, thread, &origin, text, sizeof text)) {
        DESCRIBE(out, FOR_TENSIX, "its Tensix thread: %s", text);
    } else if (state->wait.object - TENSIX_SEMAPHORES < 32) {
        DESCRIBE(out, FOR_TENSIX, "Tensix semaphore %u", (state->wait.object - TENSIX_SEMAPHORES) / 4);
    } else {
        DESCRIBE(out, FOR_TENSIX, "the Tensix coprocessor");
    }
}

static void describe_poll(const tw_hw_processor *own, uint32_t address, description *out) {
    static const char *const counted[TW_NIU_COUNTERS] = {"reads to land", "writes to leave",
                                                         "writes to be acknowledged", "posted writes to leave",
                                                         "atomics to be acknowledged"};
    tw_cb_register cb;
    uint32_t noc = 0;
    tw_niu_counter counter = TW_READS_LANDED;
    uint32_t word = 0;
    if (address < TW_L1_BYTES) {
        memcpy(&word, own->base.core->l1 + address, sizeof word);
        DESCRIBE(out, FOR_WORD, "a change in L1 at 0x%X (now %u)", address, word);
    } else if (tw_find_cb_register(address, &cb)) {
        const tw_cb_counters counters = tw_stream_counters(&own->core->registers.streams, cb.index);
        DESCRIBE(out, cb.end == TW_BACK ? FOR_PAGES : FOR_ROOM, "%s in CB %u, which holds %u",
                 cb.end == TW_BACK ? "pages" : "room", cb.index, (uint16_t)(counters.pushed - counters.popped));
    } else if (tw_find_niu_counter(address, &noc, &counter)) {
        DESCRIBE(out, FOR_NOC, "its %s on NoC %u", counted[counter], noc);
    } else {
        DESCRIBE(out, FOR_WORD, "a change in %s at 0x%X", tw_register_name(address), address);
    }
}

static description describe(const tw_hw_processor *own) {
    const tw_wait wait = own->base.state.wait;
    description out;
    if (own->waiter.awaits_tensix) {
        describe_tensix(own, &out);
    } else if (wait.kind == TW_WAITS_POLLING) {
        describe_poll(own, wait.object & ~3U, &out);
    } else if (wait.kind == TW_WAITS_FOR_NIU) {
        DESCRIBE(&out, FOR_NOC, "NoC %u to take another command", wait.object);
    } else if (wait.kind == TW_WAITS_FOR_MAIL || wait.kind == TW_WAITS_FOR_MAIL_ROOM) {
        DESCRIBE(&out, FOR_TENSIX, "%s to %s mail", tw_processor_name(wait.object),
                 wait.kind == TW_WAITS_FOR_MAIL ? "send" : "read its");
    } else {
        DESCRIBE(&out, FOR_NOTHING, "nothing, in a loop that cannot end");
    }
    return out;
}

/* Firmware that polls is only waiting for the kernels. */
static const tw_hw_processor *stuck_processor(const tw_hw *hw, uint32_t id) {
    const tw_hw_processor *own = tw_hw_of(tw_processor_at(hw->chip, id));
    const bool is_stuck = tw_is_in_kernel(own) || own->waiter.awaits_tensix;
    return own->core->launch.is_busy && own->is_running && is_stuck ? own : NULL;
}

/* Marks as shown all that are at this one's instruction, and returns how many others that makes. */
static uint32_t fold_group(const tw_hw *hw, const tw_processor_state *first, bool *shown) {
    uint32_t others = 0;
    for (uint32_t id = first->id + TW_PROCESSORS_PER_CORE; id < hw->core_count * TW_PROCESSORS_PER_CORE;
         id += TW_PROCESSORS_PER_CORE) {
        const tw_hw_processor *own = stuck_processor(hw, id);
        if (own && own->base.state.pc == first->pc) {
            shown[id] = true;
            ++others;
        }
    }
    return others;
}

static void add_group(const tw_hw *hw, const tw_processor_state *first, const char *phrase, uint32_t others,
                      tw_outcome *outcome) {
    const uint32_t columns = hw->chip->spec->grid_x;
    const size_t used = strlen(outcome->message);
    char more[40] = "";
    if (others) {
        snprintf(more, sizeof more, " (and %u more core%s)", others, others == 1 ? "" : "s");
    }
    outcome->processor = used ? outcome->processor : first->id;
    snprintf(outcome->message + used, sizeof outcome->message - used, "%score (%u,%u) %s%s, at pc 0x%X, waits %sfor %s",
             used ? "; " : "", first->core % columns, first->core / columns, tw_processor_name(first->kind), more,
             first->pc, used ? "" : "for ever ", phrase);
}

void tw_declare_deadlock(tw_hw *hw) {
    tw_sim *sim = tw_sim_of(hw);
    bool shown[TW_MAX_PROCESSORS] = {false};
    uint32_t groups = 0;
    for (uint32_t rank = INTERESTS; rank--;) {
        for (uint32_t id = 0; id < hw->core_count * TW_PROCESSORS_PER_CORE && groups < MOST_SHOWN; ++id) {
            const tw_hw_processor *own = shown[id] ? NULL : stuck_processor(hw, id);
            const description wait = own ? describe(own) : (description){.interest = INTERESTS};
            if (wait.interest == rank) {
                add_group(hw, &own->base.state, wait.phrase, fold_group(hw, &own->base.state, shown), &sim->outcome);
                ++groups;
            }
        }
    }
    if (!groups) {
        snprintf(sim->outcome.message, sizeof sim->outcome.message,
                 "no kernel is running, but the firmware does not end the launch: a kernel may have written over it");
    }
    tw_sim_stop(sim, TW_ENDED_BY_DEADLOCK);
}

bool tw_waits_for_monitor(const tw_hw *hw) {
    for (uint32_t id = 0; hw->host->has_monitor && id < hw->core_count * TW_PROCESSORS_PER_CORE; ++id) {
        const tw_hw_processor *own = tw_hw_of(tw_processor_at(hw->chip, id));
        const tw_wait wait = own->base.state.wait;
        if (wait.kind == TW_WAITS_POLLING && wait.object >= TW_LAUNCH_AREA_END &&
            wait.object < own->core->firmware_start) {
            return true;
        }
    }
    return false;
}
