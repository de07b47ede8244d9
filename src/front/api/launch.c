/* The start and the end of a launch: what the card's firmware does before and after its kernels. */
#include <string.h>

#include "front/api/calls.h"

enum { START_JITTER_CYCLES = 8000 };

static tw_kernel_kind kernel_kind_of(tw_processor_kind kind) {
    return kind < TW_UNPACK ? (tw_kernel_kind)kind : TW_KERNEL_COMPUTE;
}

static uint32_t common_args_address(tw_kernel_kind kind) { return TW_ARGUMENT_SLOT(kind) + 4 * TW_MAX_ARGUMENTS; }

static void describe_core(const tw_core_program *program, tw_core_info *info) {
    info->reserved = (tw_l1_range){0, TW_ARGUMENTS_END};
    info->zeros = (tw_l1_range){TW_ZEROS_BASE, TW_ZEROS_BYTES};
    info->semaphore_slots = (tw_l1_range){TW_SEMAPHORE_BASE, TW_SEMAPHORES * TW_SEMAPHORE_STRIDE};
    info->arguments = (tw_l1_range){TW_ARGUMENTS_BASE, TW_ARGUMENTS_END - TW_ARGUMENTS_BASE};
    for (tw_processor_kind kind = TW_BRISC; kind <= TW_PACK; ++kind) {
        const tw_kernel_kind slot = kernel_kind_of(kind);
        const tw_kernel *kernel = program->kernels[slot];
        if (program->binaries[kind]) {
            info->processors[kind] =
                (tw_processor_info){.code = &program->binaries[kind]->info,
                                    .own_args = {TW_ARGUMENT_SLOT(slot), program->args[slot].count},
                                    .common_args = {common_args_address(slot), kernel->common_args.count},
                                    .noc = (uint8_t)kernel->noc,
                                    .dynamic_noc = kernel->dynamic_noc};
        }
    }
    const tw_kernel *compute = program->kernels[TW_KERNEL_COMPUTE];
    info->full_sync = compute && compute->compute.full_sync;
    info->unpack_to_dest = compute ? compute->compute.unpack_to_dest : 0;
}

void tw_api_describe(const tw_api *api, const tw_api_launch *launch) {
    launch->info->known = TW_KNOWS_ALL;
    for (uint32_t core = 0; core < tw_chip_cores(api->chip->spec); ++core) {
        describe_core(&launch->programs[core], &launch->info->cores[core]);
    }
}

static void write_words(uint8_t *l1, uint32_t address, tw_words words) {
    if (words.count) {
        memcpy(l1 + address, words.words, sizeof *words.words * words.count);
    }
}

static void prepare_l1(uint8_t *l1, const tw_core_program *program, const tw_core_info *info) {
    for (uint32_t left = info->semaphore_mask; left; left &= left - 1) {
        const uint32_t id = (uint32_t)__builtin_ctz(left);
        write_words(l1, TW_SEMAPHORE_BASE + id * TW_SEMAPHORE_STRIDE, (tw_words){&info->semaphores[id], 1});
    }
    for (uint32_t slot = 0; slot < TW_COUNT_OF(program->kernels); ++slot) {
        if (program->kernels[slot]) {
            memset(l1 + TW_ZEROS_BASE, 0, TW_ZEROS_BYTES);
            write_words(l1, TW_ARGUMENT_SLOT(slot), program->args[slot]);
            write_words(l1, common_args_address(slot), program->kernels[slot]->common_args);
        }
    }
}

static bool prepare_units(tw_api_core *core) {
    const tw_api *api = core->api;
    const tw_compute_config *config = &core->program->kernels[TW_KERNEL_COMPUTE]->compute;
    core->units = (tw_units){.config = config,
                             .dest_tiles = TW_DEST_TILES / (config->fp32_dest ? 2 : 1) / (config->full_sync ? 1 : 2),
                             .dtypes = {TW_NO_FORMAT, TW_NO_FORMAT},
                             .packer = {.dtype = TW_NO_FORMAT, .precise = config->bfp8_pack_precise}};
    return tw_tile_queue_begin(&core->tiles, api->chip->simd, api->launch.arithmetic, api->launch.notes_nonfinite);
}

static void prepare_firmware(tw_api_processor *own) {
    const tw_api *api = own->core->api;
    const tw_core_info *info = own->core->info;
    tw_firmware *firmware = &own->firmware;
    *firmware = api->firmware;
    firmware->logical_x = (uint8_t)(own->base.state.core % api->chip->spec->grid_x);
    firmware->logical_y = (uint8_t)(own->base.state.core / api->chip->spec->grid_x);
    const tw_xy place = tw_core_virtual(firmware->logical_x, firmware->logical_y);
    memset(firmware->my_x, place.x, sizeof firmware->my_x);
    memset(firmware->my_y, place.y, sizeof firmware->my_y);
    const uint32_t shift = tw_is_compute(&own->base) ? TW_COMPUTE_CB_SHIFT : 0;
    for (uint64_t left = info->cb_mask; left; left &= left - 1) {
        const uint32_t index = (uint32_t)__builtin_ctzll(left);
        const tw_cb_info *cb = &info->cbs[index];
        firmware->cbs[index] = (tw_cb_interface){.fifo_size = cb->bytes >> shift,
                                                 .fifo_limit = (cb->address + cb->bytes) >> shift,
                                                 .fifo_page_size = cb->page_bytes >> shift,
                                                 .fifo_num_pages = cb->page_bytes ? cb->bytes / cb->page_bytes : 0,
                                                 .fifo_rd_ptr = cb->address >> shift,
                                                 .fifo_wr_ptr = cb->address >> shift};
    }
}

/* A CB's pointers have that CB as their origin. */
static void prepare_tags(tw_hart *hart, tw_core_tags *tags, uint64_t cb_mask) {
    const tw_processor_kind kind = hart->state.kind;
    hart->ram.tags = kind < TW_UNPACK ? tags->data_movement[kind] : tags->compute[kind - TW_UNPACK];
    tw_hart_clear_tags(hart);
    for (uint64_t left = cb_mask; left; left &= left - 1) {
        const uint32_t cb = (uint32_t)__builtin_ctzll(left);
        const uint32_t entry = cb * (uint32_t)sizeof(tw_cb_interface);
        tw_tag_private(hart, entry + offsetof(tw_cb_interface, fifo_rd_ptr), (tw_tag){.origin = cb + 1});
        tw_tag_private(hart, entry + offsetof(tw_cb_interface, fifo_wr_ptr), (tw_tag){.origin = cb + 1});
    }
}

/* What the firmware of ttnn 0.81.1 takes of private RAM, and the least stack that its loader leaves a kernel. */
static const struct {
    uint16_t firmware_bytes, least_stack_bytes;
} ram_shares[TW_PROCESSORS_PER_CORE] = {[TW_BRISC] = {3296, 256},
                                        [TW_NCRISC] = {3264, 256},
                                        [TW_UNPACK] = {2080, 192},
                                        [TW_MATH] = {32, 192},
                                        [TW_PACK] = {2080, 256}};

static void start_processor(tw_api_core *core, uint32_t id) {
    tw_chip *chip = core->api->chip;
    tw_api_processor *own = &core->processors[tw_kind_of(id)];
    tw_processor *p = &own->base;
    const tw_binary *binary = core->program->binaries[tw_kind_of(id)];
    const tw_image *image = &binary->image;
    tw_processor_start(chip, id, &tw_api_env, image->entry, tw_jitter(&chip->sim, START_JITTER_CYCLES));
    memset(p + 1, 0, offsetof(tw_api_processor, sfpi_values) - sizeof *p);
    own->core = core;
    const uint32_t whole_bytes = tw_is_compute(p) ? TW_COMPUTE_RAM_BYTES : TW_DATA_MOVEMENT_RAM_BYTES;
    const uint32_t ram_bytes = whole_bytes - ram_shares[tw_kind_of(id)].firmware_bytes;
    const uint32_t most_static_bytes = ram_bytes - ram_shares[tw_kind_of(id)].least_stack_bytes;
    tw_private_ram *ram = &p->hart.ram;
    ram->bytes = own->private_ram;
    ram->window = (tw_window){TW_PRIVATE_BASE, TW_FIRMWARE_BYTES + ram_bytes};
    ram->static_base = TW_DATA_BASE;
    ram->stack_floor = TW_DATA_BASE + image->static_bytes;
    p->state.code = &binary->info;
    p->hart.code = &binary->code;
    p->hart.x[TW_SP] = TW_DATA_BASE + ram_bytes;
    if (image->static_bytes > most_static_bytes) {
        TW_RAISE(p, STACK_OVERFLOW,
                 "static data needs %u B, but private RAM has %u B for it, beside the firmware and the least stack",
                 image->static_bytes, most_static_bytes);
        return;
    }
    prepare_firmware(own);
    uint8_t *data = own->private_ram + TW_FIRMWARE_BYTES;
    memcpy(data, image->data, image->data_bytes);
    memset(data + image->data_bytes, 0, image->static_bytes - image->data_bytes);
    if (chip->sim.watcher) {
        prepare_tags(&p->hart, &core->api->tags[p->state.core], core->info->cb_mask);
    }
    ++core->api->unfinished;
    TW_EMIT_NOW(p, KERNEL_BEGIN);
    p->state.cycle += TW_COST_KERNEL_START;
}

static void start_core(tw_api *api, uint32_t index) {
    tw_chip *chip = api->chip;
    tw_api_core *core = &api->cores[index];
    core->api = api;
    core->program = &api->launch.programs[index];
    core->info = &api->launch.info->cores[index];
    core->units.config = NULL;
    memset(chip->noc.counters[index], 0, sizeof chip->noc.counters[index]);
    tw_tile_queue_open(&core->tiles, api->tile_queues + index * tw_tile_queue_bytes());
    if (core->program->kernels[TW_KERNEL_COMPUTE] && !prepare_units(core)) {
        tw_sim_stop(&chip->sim, TW_ENDED_OUT_OF_MEMORY);
    }
    chip->cores[index].work = core->tiles.work;
    for (tw_processor_kind kind = TW_BRISC; kind <= TW_PACK; ++kind) {
        if (core->program->binaries[kind]) {
            start_processor(core, tw_processor_on(index, kind));
        }
    }
}

void tw_api_start(tw_api *api, const tw_api_launch *launch) {
    api->launch = *launch;
    api->unfinished = 0;
    for (uint32_t core = 0; core < tw_chip_cores(api->chip->spec); ++core) {
        prepare_l1(api->chip->cores[core].l1, &launch->programs[core], &launch->info->cores[core]);
        if (tw_core_runs_kernel(&launch->info->cores[core])) {
            start_core(api, core);
        }
    }
}

/* A job whose data took it outside what is modelled can only say so afterwards. */
static void raise_late_refusal(tw_chip *chip, uint32_t core) {
    tw_tile_regs *regs = tw_chip_settle(chip, core);
    const tw_late_refusal refusal = regs ? tw_tile_regs_take_refusal(regs) : (tw_late_refusal){0};
    if (refusal.what && chip->sim.outcome.ending == TW_ENDED_NORMALLY) {
        tw_processor *math = chip->cores[core].processors[TW_MATH];
        math->state.pc = refusal.pc;
        math->state.depth = 0;
        TW_RAISE(math, NOT_MODELLED, "%s is not modelled", refusal.what);
    }
}

void tw_api_finish(tw_api *api) {
    tw_chip *chip = api->chip;
    tw_outcome *outcome = &chip->sim.outcome;
    if (api->unfinished) {
        tw_sim_stop(&chip->sim, TW_ENDED_BY_DEADLOCK);
    }
    tw_chip_settle_all(chip);
    for (uint32_t core = 0; core < tw_chip_cores(chip->spec); ++core) {
        raise_late_refusal(chip, core);
    }
    if (outcome->ending != TW_ENDED_NORMALLY) {
        outcome->cycles = tw_max64(outcome->cycles, chip->sim.queue.now);
    }
}
