#include <stdio.h>
#include <string.h>

#include "front/hw/events/events.h"

enum { GO = 0x80, START_JITTER_CYCLES = 8000 };

/* Fast dispatch has the firmware set a launch up before its go signal, so that all kernels start together. Under slow
 * dispatch they are held for this long, which gives the launch the same time. */
enum { SET_UP_CYCLES = 2000 };

_Static_assert(sizeof(tw_launch_message) == 144 && offsetof(tw_launch_message, enables) == 112, "as in dev_msgs.h");

/* The chip only asks whether a processor has code. Listeners are shown another state, which has the real one. */
static const tw_code_info some_kernel;

static uint32_t word_at(const tw_hw_core *core, uint32_t address) {
    uint32_t word = 0;
    memcpy(&word, core->base->l1 + address, sizeof word);
    return word;
}

static uint32_t go_address(const tw_hw_core *core) {
    return TW_GO_WORDS + 4 * (word_at(core, TW_GO_INDEX) % TW_GO_WORD_COUNT);
}

uint32_t tw_message_index(const tw_hw_core *core) { return word_at(core, TW_MESSAGE_INDEX) % TW_MESSAGE_COUNT; }

const tw_launch_message *tw_message_of(const tw_hw_core *core) {
    return (const tw_launch_message *)(core->base->l1 + TW_MESSAGES) + tw_message_index(core);
}

void tw_limit_cycles(tw_hw *hw) {
    tw_sim *sim = tw_sim_of(hw);
    sim->cycle_limit = sim->queue.now + tw_min64(hw->host->cycle_limit, TW_NEVER / 2);
}

static void open_launch(tw_hw *hw, uint64_t cycle) {
    tw_sim *sim = tw_sim_of(hw);
    tw_launch_state *launch = &hw->launch;
    launch->go_cycle = launch->last_end = cycle;
    launch->first_start = TW_NEVER;
    launch->has_sub_devices = false;
    launch->instructions = sim->outcome.instructions;
    tw_limit_cycles(hw);
    tw_note_progress(hw->chip);
}

static void begin_launch(tw_hw *hw, const tw_hw_core *first) {
    tw_sim *sim = tw_sim_of(hw);
    tw_relay *relay = &hw->relay;
    hw->launch.has_begun = true;
    hw->chip->interrupted = &hw->host->interrupted;
    sim->seed = sim->random = hw->host->seed;
    tw_describe_launch(hw, first);
    hw->host->launch_begins(hw->host->owner, &relay->info, relay->codes.items, (uint32_t)relay->codes.count);
    tw_relay_open(hw);
}

/* By the launch message, and not just taken for a kernel. */
static bool is_named(const tw_hw_processor *own) {
    return own->kernel.text == tw_text_of(&own->core->launch.message, own->base.state.kind);
}

static void start_kernel(tw_hw_processor *own, uint64_t cycle) {
    tw_hw *hw = own->core->hw;
    own->kernel.started_at = tw_max64(own->kernel.started_at, cycle);
    ++hw->progress;
    if (!hw->launch.has_begun) {
        begin_launch(hw, own->core);
    }
    if (!is_named(own) && !own->core->events.binaries[own->base.state.kind]) { /* it may never look at the go byte */
        tw_begin_kernel(own);
    }
}

static void hand_over(tw_hw *hw) {
    tw_sim *sim = tw_sim_of(hw);
    const uint64_t instructions = sim->outcome.instructions;
    sim->outcome.cycles = hw->launch.last_end - tw_min64(hw->launch.first_start, hw->launch.last_end);
    sim->outcome.instructions -= hw->launch.instructions;
    tw_relay_close(hw);
    hw->host->launch_ends(hw->host->owner);
    tw_sim_detach_all(sim); /* an owner that could make no run has left the relay attached */
    sim->outcome.instructions = instructions;
    sim->seed = 0;
    hw->chip->interrupted = NULL;
    hw->launch.has_begun = false;
}

void tw_keep_launch_message(tw_hw_core *core) {
    tw_core_launch *launch = &core->launch;
    launch->message_index = tw_message_index(core);
    launch->go_index = word_at(core, TW_GO_INDEX) % TW_GO_WORD_COUNT;
    launch->go_word = word_at(core, go_address(core));
    launch->message = *tw_message_of(core);
}

static void become_busy(tw_hw_core *core, uint64_t cycle) {
    tw_hw *hw = core->hw;
    core->launch.is_busy = true;
    tw_keep_launch_message(core);
    if (hw->launch.busy_cores++ == 0) {
        open_launch(hw, cycle);
    }
    hw->launch.has_sub_devices |= core->launch.go_index != 0;
    for (tw_hw_processor *own = core->processors; own < core->processors + TW_PROCESSORS_PER_CORE; ++own) {
        if (hw->is_recovering) {
            tw_halt(own);
        } else if (tw_is_in_kernel(own)) { /* fast dispatch lets kernels start up while the last launch runs */
            start_kernel(own, cycle);
        } else {
            own->base.state.code = NULL;
        }
    }
}

static void become_idle(tw_hw_core *core) {
    tw_hw *hw = core->hw;
    core->launch.is_busy = core->launch.is_retry = false;
    if (--hw->launch.busy_cores == 0 && !tw_sim_of(hw)->stopped) {
        if (hw->launch.has_begun) {
            hand_over(hw);
        }
        tw_limit_cycles(hw);
    }
}

static void follow_go(tw_hw_core *core, bool goes, uint64_t cycle) {
    if (tw_is_dispatch_core(core)) {
        core->hw->launch.dispatch_cores += goes - core->launch.dispatches;
        core->launch.dispatches = goes;
    } else if (goes && !core->launch.is_busy) {
        become_busy(core, cycle);
    } else if (!goes && core->launch.is_busy) {
        become_idle(core);
    }
}

static bool runs_named_kernel(const tw_hw_core *core) {
    bool runs = false;
    for (size_t kind = 0; kind < TW_PROCESSORS_PER_CORE; ++kind) {
        const tw_hw_processor *own = &core->processors[kind];
        runs |= tw_is_in_kernel(own) && is_named(own);
    }
    return runs;
}

/* On the chip, only the dispatcher sets a go byte, and the firmware clears it once its kernels have returned. */
static bool is_stray(const tw_hw_core *core, uint8_t go_byte) {
    if (!core->hw->is_running || tw_is_dispatch_core(core)) {
        return false;
    }
    if (!core->launch.is_busy) {
        return go_byte && !core->hw->launch.dispatch_cores;
    }
    return go_byte != GO && (go_byte || core->hw->is_recovering || runs_named_kernel(core));
}

void tw_launch_area_written(tw_hw_core *core, uint32_t address, uint32_t bytes, tw_cause cause) {
    const uint32_t go = go_address(core) + 3;
    if (go - address >= bytes || tw_is_held_in_reset(core)) {
        return;
    }
    if (!is_stray(core, core->base->l1[go])) {
        follow_go(core, core->base->l1[go] == GO, cause.cycle);
        return;
    }
    const uint32_t columns = core->hw->chip->spec->grid_x;
    core->base->l1[go] = core->launch.is_busy ? GO : 0; /* or the host would take the launch for done, or never */
    tw_sim_fault(tw_sim_of(core->hw), cause.processor, TW_FAULT_BUS_ERROR,
                 "a write of %u B at 0x%X in L1 of core (%u,%u) changes the firmware's go byte", bytes, address,
                 core->index % columns, core->index / columns);
}

/* The new turn puts the kernels' beginnings in order of time, and is a checked one if there is a checker.
 */
bool tw_launch_area_loaded(tw_hw_processor *own, uint32_t address) {
    tw_kernel_state *kernel = &own->kernel;
    if (!tw_is_in_kernel(own) || kernel->has_seen_go || !own->core->launch.is_busy ||
        (address & ~3U) != go_address(own->core)) {
        return true;
    }
    if (!kernel->is_about_to_go) {
        kernel->is_about_to_go = true;
        if (own->core->launch.message.mode == TW_SLOW_DISPATCH) {
            own->base.state.cycle = tw_max64(own->base.state.cycle, own->core->hw->launch.go_cycle + SET_UP_CYCLES);
        }
        return false;
    }
    kernel->has_seen_go = true;
    own->base.fetched = (tw_fetched_code){0};
    kernel->started_at = own->base.state.cycle;
    if (!kernel->is_heard) {
        tw_begin_kernel(own);
    }
    own->base.state.cycle += TW_COST_KERNEL_START + tw_jitter(own->base.hart.sim, START_JITTER_CYCLES);
    return true;
}

static void enter_kernel(tw_hw_processor *own, uint32_t text) {
    tw_processor_state *state = &own->base.state;
    own->kernel =
        (tw_kernel_state){.follows_loads = true, .text = text, .return_pc = state->pc + 4, .started_at = state->cycle};
    state->code = &some_kernel;
    state->finished = false;
    if (own->core->launch.is_busy) {
        start_kernel(own, state->cycle);
    }
}

/* Code that a busy core did not boot from is a kernel, even if the launch message is not understood. */
static bool is_kernel_at(const tw_hw_processor *own, uint32_t target) {
    const tw_hw_core *core = own->core;
    const tw_launch_message *message = tw_message_of(core);
    const tw_processor_kind kind = own->base.state.kind;
    return (message->enables >> kind & 1 && target == tw_text_of(message, kind)) ||
           (core->launch.is_busy && core->image.kept && !(tw_granules_of(target, 4) & core->image.kept));
}

static void count_time(tw_hw_processor *own, uint64_t end) {
    tw_launch_state *launch = &own->core->hw->launch;
    launch->first_start = tw_min64(launch->first_start, own->kernel.started_at);
    launch->last_end = tw_max64(launch->last_end, end);
}

void tw_launch_note_jump(tw_hw_processor *own, uint32_t target) {
    tw_processor_state *state = &own->base.state;
    if (!tw_is_in_kernel(own)) {
        if (!tw_is_dispatch_core(own->core) && is_kernel_at(own, target)) {
            enter_kernel(own, target);
        }
    } else if (target == own->kernel.return_pc) {
        state->finished = true;
        if (own->kernel.is_heard) {
            tw_end_kernel(own);
        }
        count_time(own, state->cycle);
        ++own->core->hw->progress;
        tw_note_progress(own->core->hw->chip);
    }
}

void tw_launch_note_reset(tw_hw_core *core, bool is_held) {
    if (is_held) {
        follow_go(core, false, 0);
        core->image.loaded = 0;
        return;
    }
    core->base->system_end = tw_max(core->base->system_end, TW_LAUNCH_AREA_END);
    core->firmware_start = TW_L1_BYTES;
    if (!core->hw->is_recovering) {
        core->hw->is_lost = false;
        tw_keep_boot_image(core);
    }
}

bool tw_is_go_of_busy_core(const tw_hw_core *core, uint32_t address, uint32_t bytes) {
    return core->launch.is_busy && bytes <= 4 && (address & ~3U) == go_address(core);
}

/* The processor that meets the limit first may only be a bystander, such as the dispatcher. */
static void blame_running_kernel(const tw_hw *hw, tw_outcome *outcome) {
    for (uint32_t id = 0; id < hw->core_count * TW_PROCESSORS_PER_CORE; ++id) {
        const tw_hw_processor *own = tw_hw_of(tw_processor_at(hw->chip, id));
        if (own->core->launch.is_busy && own->is_running && !own->base.blocked) {
            outcome->processor = id;
            return;
        }
    }
}

/* Outside a kernel only the message can say where. */
static void name_culprit(const tw_hw *hw, tw_outcome *outcome) {
    const tw_processor_state *state = &tw_processor_at(hw->chip, outcome->processor)->state;
    const uint32_t columns = hw->chip->spec->grid_x;
    char message[sizeof outcome->message];
    const int length =
        snprintf(message, sizeof message, "core (%u,%u) %s, at pc 0x%X: ", state->core % columns, state->core / columns,
                 tw_processor_name(state->kind), hw->launch.refused_pc ? hw->launch.refused_pc : state->pc);
    memcpy(message + length, outcome->message, sizeof message - (size_t)length - 1);
    memcpy(outcome->message, message, sizeof message - 1);
}

/* One whose file is not known may be stuck without ever having looked at the go byte. */
static void hear_unknown_kernels(const tw_hw *hw) {
    for (uint32_t id = 0; id < hw->core_count * TW_PROCESSORS_PER_CORE; ++id) {
        tw_hw_processor *own = tw_hw_of(tw_processor_at(hw->chip, id));
        if (own->core->launch.is_busy && tw_is_in_kernel(own) && !own->kernel.is_heard &&
            !own->core->events.binaries[tw_kind_of(id)]) {
            tw_begin_kernel(own);
        }
    }
}

void tw_launch_fail(tw_hw *hw) {
    tw_sim *sim = tw_sim_of(hw);
    if (!hw->launch.busy_cores && !hw->launch.has_begun) {
        open_launch(hw, sim->queue.now);
    }
    for (uint32_t id = 0; id < hw->core_count * TW_PROCESSORS_PER_CORE; ++id) {
        tw_hw_processor *own = tw_hw_of(tw_processor_at(hw->chip, id));
        if (own->core->launch.is_busy && tw_is_in_kernel(own)) {
            count_time(own, tw_min64(tw_max64(sim->queue.now, own->base.state.cycle), sim->cycle_limit));
        }
    }
    if (!hw->launch.has_begun) {
        begin_launch(hw, NULL);
    }
    hear_unknown_kernels(hw);
    const tw_hw_processor *culprit = tw_hw_of(tw_processor_at(hw->chip, sim->outcome.processor));
    if (sim->outcome.ending == TW_ENDED_BY_FAULT && !culprit->kernel.is_heard) {
        name_culprit(hw, &sim->outcome);
    } else if (sim->outcome.ending == TW_ENDED_BY_CYCLE_LIMIT) {
        blame_running_kernel(hw, &sim->outcome);
    }
    hand_over(hw);
    hw->launch.refused_pc = 0;
}
