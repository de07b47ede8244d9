/* Runs the chip until it needs the host. */
#include "base/modes.h"
#include "front/hw/waits.h"

enum {
    NAP_CYCLES = 8192,
    QUIET_NAPS = 2,        /* in which dozers have done nothing, after which the chip is idle */
    LONGEST_NAP = 64,      /* in naps, while others run and make no progress */
    HOST_GAP_CYCLES = 4096 /* between the chip's last deed and the host's next, so that every launch finds it at rest */
};

tw_chip_status tw_run_to_idle(tw_hw *hw) {
    tw_event_queue *queue = &tw_sim_of(hw)->queue;
    for (uint32_t naps = 1, quiet_naps = 0;; ++naps) {
        const uint64_t progress = hw->progress;
        const uint64_t end = (hw->dozers || queue->earliest == TW_NEVER ? queue->now : queue->earliest) + NAP_CYCLES;
        hw->is_running = true;
        const tw_chip_status status = tw_chip_run_until(hw->chip, end);
        hw->is_running = false;
        const bool is_idle = status == TW_CHIP_IDLE;
        quiet_naps = hw->progress == progress ? quiet_naps + is_idle : 0;
        if (status == TW_CHIP_FAULTED ||
            (is_idle && (!hw->dozers || quiet_naps > QUIET_NAPS || queue->earliest != TW_NEVER))) {
            return status;
        }
        if (hw->dozers) {
            tw_event_queue_advance(queue, end);
        }
        if (is_idle || hw->progress != progress || naps % LONGEST_NAP == 0) {
            tw_wake_dozers(hw, end);
        }
    }
}

/* Whether a kernel polls a word that the host's DPRINT or Watcher thread writes. */
static bool waits_for_monitor(const tw_hw *hw) {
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

void tw_hw_run(tw_hw *hw, bool host_waits) {
    tw_sim *sim = tw_sim_of(hw);
    const tw_modes callers = tw_set_standard_modes();
    tw_trim_code_cache(hw);
    tw_routines_trim(&hw->routines);
    for (;;) {
        const uint64_t started_at = sim->queue.now;
        if (!hw->launch.busy_cores) {
            tw_limit_cycles(hw);
        }
        const tw_chip_status status = tw_run_to_idle(hw);
        if (status == TW_CHIP_IDLE && hw->launch.busy_cores && host_waits && !waits_for_monitor(hw)) {
            tw_sim_stop(sim, TW_ENDED_BY_DEADLOCK);
        }
        if (!sim->stopped) {
            if (!hw->launch.busy_cores && sim->queue.earliest == TW_NEVER && sim->queue.now != started_at) {
                tw_event_queue_advance(&sim->queue, tw_max64(sim->queue.now, hw->latest_cycle) + HOST_GAP_CYCLES);
            }
            break;
        }
        tw_launch_fail(hw);
        tw_recover(hw);
    }
    tw_chip_settle_all(hw->chip);
    tw_restore_modes(&callers);
}
