/* The front end's lifetime, and what the chip asks of it. */
#include <stdlib.h>

#include "base/pages.h"
#include "front/hw/coprocessor.h"
#include "front/hw/events/events.h"
#include "front/hw/prefetch.h"
#include "front/hw/waits.h"

void tw_system_written(tw_hw_core *core, uint32_t address, uint32_t bytes, tw_cause cause) {
    core->written |= tw_granules_of(address, bytes);
    if (address < TW_LAUNCH_AREA_END) {
        tw_launch_area_written(core, address, bytes, cause);
    }
}

void tw_l1_written(tw_hw_core *core, uint32_t address, uint32_t bytes, tw_cause cause) {
    if (address < core->base->system_end) {
        tw_system_written(core, address, bytes, cause);
    }
    tw_wake_watchers(core->base, address, bytes, cause.cycle, &cause);
}

static void system_written(tw_tensix_core *core, uint32_t address, uint32_t bytes, tw_cause cause) {
    tw_system_written(tw_hw_core_of(core), address, bytes, cause);
}

static void niu_counted(tw_chip *chip, const tw_noc_command *command) {
    tw_niu_changed(&chip->cores[command->core], command->transfer.noc, chip->sim.queue.now, &command->cause);
}

static uint64_t unit_free(const tw_processor *p) {
    (void)p;
    return 0;
}

static tw_tile_regs *tile_regs(tw_tensix_core *core) {
    (void)core;
    return NULL;
}

static tw_dest_window dest_window(const tw_processor *p) {
    (void)p;
    return (tw_dest_window){0};
}

static const tw_front_end front_end = {.unit_free = unit_free,
                                       .niu_counted = niu_counted,
                                       .system_written = system_written,
                                       .poll_ends_at = tw_poll_ends_at,
                                       .prefetch_turn = tw_prefetch_core,
                                       .tile_regs = tile_regs,
                                       .dest_window = dest_window};

static void power_on(tw_hw *hw, uint32_t index) {
    const tw_chip_spec *spec = hw->chip->spec;
    tw_hw_core *core = &hw->cores[index];
    core->hw = hw;
    core->base = &hw->chip->cores[index];
    core->index = index;
    core->place = tw_core_virtual(index % spec->grid_x, index / spec->grid_x);
    tw_registers_power_on(core);
    for (size_t kind = 0; kind < TW_PROCESSORS_PER_CORE; ++kind) {
        core->processors[kind].core = core;
        core->base->processors[kind] = &core->processors[kind].base;
    }
}

static size_t state_bytes(uint32_t cores) { return cores * (sizeof(tw_hw_core) + tw_coprocessor_slot_bytes()); }

tw_hw *tw_hw_create(tw_chip *chip, tw_hw_host *host) {
    const uint32_t count = tw_chip_cores(chip->spec);
    tw_hw *hw = malloc(sizeof *hw);
    tw_hw_core *cores = hw ? tw_map_huge_pages(state_bytes(count)) : NULL;
    if (!cores) {
        free(hw);
        return NULL;
    }
    *hw = (tw_hw){.chip = chip,
                  .host = host,
                  .cores = cores,
                  .coprocessor_slots = (uint8_t *)(cores + count),
                  .core_count = count};
    for (uint32_t index = 0; index < count; ++index) {
        power_on(hw, index);
    }
    chip->front = &front_end;
    chip->noc.devices = (tw_noc_devices){tw_check_device_access, tw_access_device, hw};
    tw_chip_reset(chip, TW_NEVER, 0);
    if (!tw_relay_create(hw)) {
        tw_hw_destroy(hw);
        return NULL;
    }
    return hw;
}

void tw_hw_destroy(tw_hw *hw) {
    if (!hw) {
        return;
    }
    tw_chip_finish_work(hw->chip);
    tw_host_threads_stop(&hw->chip->threads);
    for (tw_hw_core *core = hw->cores; core < hw->cores + hw->core_count; ++core) {
        if (core->coprocessor) {
            tw_coprocessor_release(core->coprocessor);
        }
        free(core->image.bytes);
    }
    tw_code_cache_clear(&hw->code);
    tw_relay_destroy(&hw->relay);
    tw_routines_clear(&hw->routines);
    tw_unmap_huge_pages(hw->cores, state_bytes(hw->core_count));
    free(hw);
}

tw_hw_status tw_hw_status_of(const tw_hw *hw) {
    return (tw_hw_status){.busy_cores = hw->launch.busy_cores,
                          .has_events = tw_sim_of(hw)->queue.earliest != TW_NEVER,
                          .has_dozers = hw->dozers,
                          .go_was_read = hw->pcie.go_was_read,
                          .has_dispatcher = hw->launch.dispatch_cores,
                          .has_sub_devices = hw->launch.has_sub_devices,
                          .is_lost = hw->is_lost};
}
