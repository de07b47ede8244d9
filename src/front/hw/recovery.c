/* After a failure the host, or the dispatcher, still waits for each core to say that it is done. Nothing that a failed
 * kernel could reach can be trusted, so its core boots again from what the host loaded. The fresh firmware is then
 * given the same launch with no kernel, and ends it in its own way. The rest of L1, and DRAM, keep their bytes. */
#include <stdlib.h>
#include <string.h>

#include "front/hw/registers/control.h"
#include "front/hw/state.h"

enum { GRANULE = TW_CODE_GRANULE_BYTES };

void tw_keep_boot_image(tw_hw_core *core) {
    tw_boot_image *image = &core->image;
    free(image->bytes);
    image->kept = image->loaded & ~(1ULL << TW_LAST_GRANULE);
    image->bytes = image->kept ? malloc((size_t)__builtin_popcountll(image->kept) * GRANULE) : NULL;
    uint8_t *to = image->bytes;
    for (tw_granules left = to ? image->kept : 0; left; left &= left - 1, to += GRANULE) {
        memcpy(to, core->base->l1 + (size_t)__builtin_ctzll(left) * GRANULE, GRANULE);
    }
}

static void clear_stop(tw_hw *hw) {
    tw_sim *sim = tw_sim_of(hw);
    sim->stopped = false;
    sim->outcome = (tw_outcome){.instructions = sim->outcome.instructions};
    tw_limit_cycles(hw);
}

static void halt_core(tw_hw_core *core) {
    for (size_t kind = 0; kind < TW_PROCESSORS_PER_CORE; ++kind) {
        tw_halt(&core->processors[kind]);
    }
}

/* Lets transfers land and other cores come to rest. A core that fails meanwhile is halted too. */
static void drain(tw_hw *hw) {
    clear_stop(hw);
    while (tw_run_to_idle(hw) == TW_CHIP_FAULTED) {
        halt_core(&hw->cores[tw_core_of(tw_sim_of(hw)->outcome.processor)]);
        clear_stop(hw);
    }
    tw_chip_finish_work(hw->chip);
}

/* A linked multicast may have left its path reserved, with packets stuck behind it. */
static void clear_network(tw_hw *hw) {
    tw_sim *sim = tw_sim_of(hw);
    if (sim->queue.earliest == TW_NEVER) {
        tw_noc_reset(&hw->chip->noc);
        tw_pool_free(&sim->pool);
        sim->blocks_out = 0;
    }
}

/* The host can only be told that the core is done. A dispatcher cannot be told at all. */
static void give_up(tw_hw_core *core) {
    core->hw->is_lost |= core->hw->launch.dispatch_cores > 0;
    halt_core(core);
    core->base->l1[TW_GO_WORDS + 4 * core->launch.go_index + 3] = 0;
    tw_launch_note_reset(core, true);
}

/* Boots from the image. `stash` gets what that replaces. */
static void reboot(tw_hw_core *core, uint8_t *stash) {
    const uint64_t now = tw_sim_of(core->hw)->queue.now;
    tw_set_soft_reset(core, TW_ALL_PROCESSORS_HELD, now);
    memset(core->hw->chip->noc.counters[core->index], 0, sizeof core->hw->chip->noc.counters[core->index]);
    memset(&core->registers, 0, sizeof core->registers);
    tw_registers_power_on(core);
    const uint8_t *from = core->image.bytes;
    for (tw_granules left = core->image.kept; left; left &= left - 1, from += GRANULE, stash += GRANULE) {
        uint8_t *granule = core->base->l1 + (size_t)__builtin_ctzll(left) * GRANULE;
        memcpy(stash, granule, GRANULE);
        memcpy(granule, from, GRANULE);
    }
    tw_set_soft_reset(core, TW_ALL_PROCESSORS_HELD & ~TW_BRISC_HELD, now);
}

/* Puts back all but the firmware's code, the jump to it, and the bytes by which its processors agree. */
static void restore_stash(tw_hw_core *core, const uint8_t *stash) {
    for (tw_granules left = core->image.kept; left; left &= left - 1, stash += GRANULE) {
        const uint32_t first = (uint32_t)__builtin_ctzll(left) * GRANULE;
        for (uint32_t at = tw_max(first, TW_MESSAGE_INDEX); at < first + GRANULE; at += 4) {
            if (at < core->firmware_start || at >= core->base->system_end) {
                memcpy(core->base->l1 + at, stash + (at - first), 4);
            }
        }
    }
}

static void relaunch(tw_hw_core *core) {
    tw_core_launch *launch = &core->launch;
    uint8_t *l1 = core->base->l1;
    launch->message.enables = 0;
    memcpy(l1 + TW_MESSAGE_INDEX, &launch->message_index, 4);
    memcpy(l1 + TW_MESSAGES + launch->message_index * sizeof launch->message, &launch->message, sizeof launch->message);
    memcpy(l1 + TW_GO_INDEX, &launch->go_index, 4);
    memcpy(l1 + TW_GO_WORDS + 4 * launch->go_index, &launch->go_word, 4);
    tw_l1_written(core, 0, core->base->system_end, tw_host_cause(core));
    launch->is_retry = true;
}

/* Gives the room for a core's stash, or NULL if the core need not or cannot boot again. */
static uint8_t *prepare_reboot(tw_hw_core *core) {
    if (core->processors[TW_BRISC].is_running || tw_is_held_in_reset(core)) {
        return NULL;
    }
    bool has_launch = core->launch.is_busy;
    for (size_t kind = 0; kind < TW_PROCESSORS_PER_CORE; ++kind) {
        has_launch |= tw_is_in_kernel(&core->processors[kind]);
    }
    if (!core->launch.is_busy) {
        tw_keep_launch_message(core);
    }
    const bool can_boot = has_launch && core->image.bytes && !core->launch.is_retry;
    uint8_t *stash = can_boot ? malloc((size_t)__builtin_popcountll(core->image.kept) * GRANULE) : NULL;
    if (!stash) {
        give_up(core);
    }
    return stash;
}

/* The stop may have cost a bystander its turn. */
static void halt_culprits(tw_hw *hw) {
    tw_sim *sim = tw_sim_of(hw);
    const bool has_culprit = sim->outcome.ending == TW_ENDED_BY_FAULT || sim->outcome.ending == TW_ENDED_BY_CYCLE_LIMIT;
    for (tw_hw_core *core = hw->cores; core < hw->cores + hw->core_count; ++core) {
        if (core->launch.is_busy || (has_culprit && core->index == tw_core_of(sim->outcome.processor))) {
            halt_core(core);
        }
        for (tw_hw_processor *own = core->processors; own < core->processors + TW_PROCESSORS_PER_CORE; ++own) {
            if (own->is_running && !own->base.blocked) {
                tw_unschedule(&sim->queue, &own->base.turn);
                tw_schedule(&sim->queue, &own->base.turn, own->base.state.cycle);
            }
        }
    }
}

void tw_recover(tw_hw *hw) {
    uint8_t *stashes[TW_MAX_TENSIX_CORES];
    const uint32_t count = hw->core_count;
    hw->is_recovering = true;
    halt_culprits(hw);
    drain(hw);
    clear_network(hw);
    for (uint32_t i = 0; i < count; ++i) {
        stashes[i] = prepare_reboot(&hw->cores[i]);
        if (stashes[i]) {
            reboot(&hw->cores[i], stashes[i]);
        }
    }
    drain(hw);
    hw->is_recovering = false;
    for (uint32_t i = 0; i < count; ++i) {
        tw_hw_core *core = &hw->cores[i];
        if (stashes[i]) {
            restore_stash(core, stashes[i]);
            relaunch(core);
            free(stashes[i]);
        }
        if (stashes[i] && !core->processors[TW_BRISC].is_running) {
            give_up(core);
        }
    }
}
