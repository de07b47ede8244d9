#include "chip/launch.h"

#include <stdlib.h>
#include <string.h>

#include "chip/access.h"

enum { START_JITTER_CYCLES = 8000 };

static void write_words(uint8_t *l1, uint32_t address, tw_words words) {
    if (words.count) {
        memcpy(l1 + address, words.words, sizeof *words.words * words.count);
    }
}

static void prepare_l1(const tw_core_state *core) {
    const tw_core_setup *setup = core->setup;
    for (uint32_t left = setup->semaphore_mask; left; left &= left - 1) {
        const uint32_t id = (uint32_t)__builtin_ctz(left);
        write_words(core->l1, TW_SEMAPHORE_BASE + id * TW_SEMAPHORE_STRIDE, (tw_words){&setup->semaphores[id], 1});
    }
    for (uint32_t slot = 0; slot < TW_COUNT_OF(setup->kernels); ++slot) {
        if (setup->kernels[slot]) {
            memset(core->l1 + TW_ZEROS_BASE, 0, TW_ZEROS_BYTES);
            write_words(core->l1, TW_ARGUMENT_SLOT(slot), setup->args[slot]);
            write_words(core->l1, TW_ARGUMENT_SLOT(slot) + 4 * TW_MAX_ARGUMENTS, setup->kernels[slot]->common_args);
        }
    }
}

static void prepare_compute(tw_chip *chip, tw_core_state *core) {
    const tw_compute_config *config = &core->setup->kernels[TW_KERNEL_COMPUTE]->compute;
    core->compute =
        (tw_compute){.config = config,
                     .dest_tiles = TW_DEST_TILES / (config->fp32_dest ? 2 : 1) / (config->full_sync ? 1 : 2),
                     .dtypes = {TW_NO_FORMAT, TW_NO_FORMAT},
                     .packer = {.dtype = TW_NO_FORMAT, .precise = config->bfp8_pack_precise}};
    if (!core->jobs) {
        core->jobs = tw_job_queue_create(tw_tile_regs_create(chip->simd), core->l1);
    }
    if (!core->jobs || !tw_tile_regs_begin(core->jobs->regs, chip->launch.arithmetic, chip->launch.notes_nonfinite)) {
        tw_end(chip, TW_ENDED_OUT_OF_MEMORY);
        return;
    }
    core->jobs->copies_tiles = false;
}

static void prepare_firmware(const tw_chip *chip, tw_processor *p) {
    const tw_core_setup *setup = p->core->setup;
    tw_firmware *firmware = &p->firmware;
    *firmware = chip->firmware;
    firmware->logical_x = (uint8_t)(p->seen.core % chip->spec->grid_x);
    firmware->logical_y = (uint8_t)(p->seen.core / chip->spec->grid_x);
    const tw_xy place = tw_worker_virtual(firmware->logical_x, firmware->logical_y);
    memset(firmware->my_x, place.x, sizeof firmware->my_x);
    memset(firmware->my_y, place.y, sizeof firmware->my_y);
    const uint32_t shift = tw_is_compute(p) ? TW_COMPUTE_CB_SHIFT : 0;
    for (uint64_t left = setup->cb_mask; left; left &= left - 1) {
        const uint32_t index = (uint32_t)__builtin_ctzll(left);
        const tw_cb_setup *cb = &setup->cbs[index];
        firmware->cbs[index] = (tw_cb_interface){.fifo_size = cb->bytes >> shift,
                                                 .fifo_limit = (cb->address + cb->bytes) >> shift,
                                                 .fifo_page_size = cb->page_bytes >> shift,
                                                 .fifo_num_pages = cb->page_bytes ? cb->bytes / cb->page_bytes : 0,
                                                 .fifo_rd_ptr = cb->address >> shift,
                                                 .fifo_wr_ptr = cb->address >> shift};
    }
}

static void prepare_tags(tw_chip *chip, tw_processor *p) {
    if (!p->private_tags) {
        p->private_tags = calloc(TW_PRIVATE_BYTES / 4, sizeof *p->private_tags);
    }
    if (!p->private_tags) {
        tw_end(chip, TW_ENDED_OUT_OF_MEMORY);
        return;
    }
    enum { CHUNK_WORDS = TW_TAG_CHUNK_BYTES / 4 };
    for (; p->tagged_chunks; p->tagged_chunks &= p->tagged_chunks - 1) {
        memset(&p->private_tags[(size_t)CHUNK_WORDS * __builtin_ctzll(p->tagged_chunks)], 0,
               CHUNK_WORDS * sizeof(tw_tag));
    }
    memset(p->tags, 0, sizeof p->tags);
    for (uint64_t left = p->core->setup->cb_mask; left; left &= left - 1) {
        const uint32_t cb = (uint32_t)__builtin_ctzll(left);
        const uint32_t entry = cb * (uint32_t)sizeof(tw_cb_interface);
        tw_tag_private(p, entry + offsetof(tw_cb_interface, fifo_rd_ptr), (tw_tag){.origin = cb + 1});
        tw_tag_private(p, entry + offsetof(tw_cb_interface, fifo_wr_ptr), (tw_tag){.origin = cb + 1});
    }
}

static void prepare_processor(tw_chip *chip, tw_core_state *core, tw_processor_kind kind) {
    tw_processor *p = &core->processors[kind];
    const tw_binary *binary = core->setup->binaries[kind];
    const tw_image *image = &binary->image;
    const uint32_t index = (uint32_t)(core - chip->cores);
    const uint32_t ram_bytes = kind >= TW_UNPACK ? TW_COMPUTE_RAM_BYTES : TW_DATA_MOVEMENT_RAM_BYTES;
    memset(p, 0, offsetof(tw_processor, tags));
    p->alarm.ring = tw_run_processor;
    p->core = core;
    p->code = binary->instructions;
    p->private_bytes = TW_FIRMWARE_BYTES + ram_bytes;
    p->stack_floor = TW_DATA_BASE + image->static_bytes;
    p->x[TW_SP] = TW_PRIVATE_BASE + p->private_bytes;
    p->seen = (tw_processor_state){.id = index * TW_PROCESSORS_PER_CORE + kind,
                                   .core = index,
                                   .kind = kind,
                                   .binary = binary,
                                   .firmware = &p->firmware,
                                   .registers = p->x,
                                   .pc = image->entry,
                                   .cycle = tw_jitter(chip, START_JITTER_CYCLES)};
    if (image->static_bytes > ram_bytes) {
        tw_raise(chip, p, TW_FAULT_STACK, "static data needs %u B, but private RAM has %u B", image->static_bytes,
                 ram_bytes);
        return;
    }
    prepare_firmware(chip, p);
    uint8_t *data = p->private_ram + TW_FIRMWARE_BYTES;
    memcpy(data, image->data, image->data_bytes);
    memset(data + image->data_bytes, 0, image->static_bytes - image->data_bytes);
    if (chip->watcher) {
        prepare_tags(chip, p);
    }
    ++chip->unfinished;
    tw_agenda_set(&chip->agenda, &p->alarm, p->seen.cycle);
    if (tw_is_heard(chip, TW_EVENT_START)) {
        tw_emit(chip, &(tw_event){.kind = TW_EVENT_START, .processor = &p->seen, .cycle = p->seen.cycle});
    }
}

static void prepare_core(tw_chip *chip, tw_core_state *core, const tw_core_setup *setup) {
    core->setup = setup;
    core->watchers = core->cb_waiters = 0;
    memset(core->cbs, 0, sizeof core->cbs);
    if (core->has_mail) {
        memset(core->mailboxes, 0, sizeof core->mailboxes);
        core->has_mail = false;
    }
    prepare_l1(core);
    if (setup->kernels[TW_KERNEL_COMPUTE]) {
        prepare_compute(chip, core);
    }
    for (tw_processor_kind kind = TW_BRISC; kind <= TW_PACK; ++kind) {
        if (setup->binaries[kind]) {
            prepare_processor(chip, core, kind);
        } else if (core->processors[kind].seen.binary) {
            core->processors[kind].seen.binary = NULL;
            core->processors[kind].blocked = false;
        }
    }
}

static void enrol_listeners(tw_chip *chip) {
    chip->heard_kinds = 0;
    chip->heard_calls = 0;
    chip->watcher = NULL;
    for (uint32_t i = 0; i < chip->launch.listener_count; ++i) {
        tw_listener *listener = chip->launch.listeners[i];
        listener->place = i;
        chip->heard_kinds |= listener->kinds;
        chip->heard_calls |= listener->calls;
        chip->watcher = listener->memory ? listener : chip->watcher;
    }
}

void tw_prepare_launch(tw_chip *chip, const tw_launch *launch) {
    chip->launch = *launch;
    chip->outcome = (tw_outcome){0};
    chip->stopped = false;
    chip->unfinished = 0;
    chip->random = launch->seed;
    chip->progress_cycle = chip->progress_instructions = chip->transfers = 0;
    enrol_listeners(chip);
    tw_agenda_clear(&chip->agenda);
    tw_network_reset(&chip->network);
    for (uint32_t core = 0; core < tw_chip_cores(chip->spec); ++core) {
        prepare_core(chip, &chip->cores[core], &launch->cores[core]);
    }
}
