#include "host/device.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/numbers.h"

enum { DRAM_UNRESERVED_BASE = 0x100080 }; /* as in ttnn 0.81 */

static tw_status lay_out_memories(tw_device *device, tw_error *error) {
    tw_options *options = &device->settings.options;
    if (options->worker_l1_size == 0) {
        options->worker_l1_size = TW_L1_BYTES - TW_L1_UNRESERVED_BASE;
    }
    if (options->worker_l1_size > TW_L1_BYTES - TW_ARGUMENTS_END) {
        return tw_fail(error, TW_ERROR_NOT_MODELLED, "worker_l1_size is %u; more than %u is not modelled",
                       options->worker_l1_size, TW_L1_BYTES - TW_ARGUMENTS_END);
    }
    const uint32_t start = tw_round_up(TW_L1_BYTES - options->worker_l1_size, TW_BLOCK_ALIGNMENT);
    if (options->l1_small_size > TW_L1_BYTES - start) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "l1_small_size is %u, more than the worker_l1_size of %u",
                       options->l1_small_size, options->worker_l1_size);
    }
    const uint32_t end = TW_L1_BYTES - tw_round_up(options->l1_small_size, TW_BLOCK_ALIGNMENT);
    device->memories[TW_L1] = (tw_allocator){.name = "L1", .start = start, .end = end, .from_top = true};
    device->memories[TW_DRAM] =
        (tw_allocator){.name = "DRAM", .start = DRAM_UNRESERVED_BASE, .end = TW_DRAM_BANK_BYTES};
    tw_l1_bank_cores(device->spec, device->l1_bank_cores);
    return TW_OK;
}

static tw_status set_up(tw_device *device, tw_options options, tw_error *error) {
    TW_TRY(tw_settings_init(&device->settings, options, error));
    device->spec = device->settings.spec;
    TW_TRY(lay_out_memories(device, error));

    const tw_chip_options chip = {
        .spec = device->spec, .simd = device->settings.simd, .threads = device->settings.options.threads};
    TW_TRY(tw_runner_open(&device->runner, &chip, error));
    device->runner.chip->interrupted = &device->interrupted;
    TW_TRY(tw_compiler_create(device->spec, options.cxx, &device->compiler, error));
    tw_compiler_watch(device->compiler, &device->interrupted);
    device->api = tw_api_create(device->runner.chip);
    device->programs = calloc(tw_chip_cores(device->spec), sizeof *device->programs);
    device->info.cores = calloc(tw_chip_cores(device->spec), sizeof *device->info.cores);
    return device->api && device->programs && device->info.cores ? TW_OK : tw_out_of_memory(error);
}

tw_status tw_device_open(const tw_options *options, tw_device **device, tw_error *error) {
    *device = NULL;
    tw_options from_environment = {0};
    if (!options) {
        TW_TRY(tw_options_from_environment(&from_environment, error));
    }
    tw_device *made = calloc(1, sizeof *made);
    if (!made) {
        return tw_out_of_memory(error);
    }
    const tw_status status = set_up(made, options ? *options : from_environment, error);
    if (status != TW_OK) {
        tw_device_close(made);
        return status;
    }
    *device = made;
    return TW_OK;
}

void tw_device_close(tw_device *device) {
    if (!device) {
        return;
    }
    while (device->newest_tensor) {
        tw_tensor_destroy(device->newest_tensor);
    }
    tw_api_destroy(device->api);
    tw_runner_close(&device->runner);
    if (device->compiler) {
        tw_compiler_destroy(device->compiler);
    }
    free(device->memories[TW_DRAM].taken.items);
    free(device->memories[TW_L1].taken.items);
    free(device->programs);
    free(device->info.cores);
    tw_settings_free(&device->settings);
    free(device);
}

const tw_options *tw_device_options(const tw_device *device) { return &device->settings.options; }

tw_status tw_device_set_option(tw_device *device, const char *name, const char *value, tw_error *error) {
    return tw_settings_change(&device->settings, name, value, error);
}

void tw_device_target(const tw_device *device, tw_target *target) {
    const tw_allocator *l1 = &device->memories[TW_L1];
    *target = (tw_target){.grid_x = device->spec->grid_x,
                          .grid_y = device->spec->grid_y,
                          .dram_banks = device->spec->dram_banks,
                          .l1_free_bytes = tw_allocator_lowest(l1) - l1->start};
    for (uint32_t x = 0; x < target->grid_x; x++) {
        target->noc_x[x] = tw_core_virtual(x, 0).x;
    }
    for (uint32_t y = 0; y < target->grid_y; y++) {
        target->noc_y[y] = tw_core_virtual(0, y).y;
    }
}

uint32_t tw_l1_bytes_after_firmware(void) { return TW_L1_BYTES - TW_CONFIG_AREA_BASE; }

static const tw_allocator *memory_of(const tw_device *device, tw_buffer_type buffer) {
    return &device->memories[buffer == TW_DRAM ? TW_DRAM : TW_L1];
}

tw_block tw_device_block(const tw_device *device, tw_buffer_type buffer, uint32_t index) {
    const tw_allocator *memory = memory_of(device, buffer);
    return index < memory->taken.count ? memory->taken.items[index] : (tw_block){0, 0};
}

void tw_device_memory(const tw_device *device, tw_buffer_type buffer, tw_memory_use *use) {
    const tw_allocator *memory = memory_of(device, buffer);
    use->tensors = (uint32_t)memory->taken.count;
    use->banks = buffer == TW_DRAM ? device->spec->dram_banks : tw_chip_cores(device->spec);
    use->first_address = memory->start;
    use->total_bytes = memory->end - memory->start;
    tw_allocator_free_space(memory, &use->free_bytes, &use->largest_free_bytes);
}

tw_core tw_device_core_near_bank(const tw_device *device, uint32_t bank, uint32_t noc) {
    const tw_chip_spec *spec = device->spec;
    bank %= spec->dram_banks;
    const tw_xy port = tw_dram_physical(bank, tw_dram_port(bank, noc % TW_NOCS));
    tw_core core = {0, 0};
    while (core.x + 1U < spec->grid_x && tw_core_physical(spec, core.x, 0).x < port.x) {
        core.x++;
    }
    while (core.y + 1U < spec->grid_y && tw_core_physical(spec, 0, core.y).y < port.y) {
        core.y++;
    }
    return core;
}
