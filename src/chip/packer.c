/* The pack thread's calls. */
#include "chip/calls.h"

bool tw_call_PACK_FORMAT(tw_chip *chip, tw_processor *p) {
    if (!tw_on_thread(chip, p, TW_PACK)) {
        return false;
    }
    tw_compute *compute = &p->core->compute;
    const bool starts = tw_arguments(p)[1];
    if (starts) {
        compute->pack_started = true;
        compute->pack_half = 0;
        compute->packer = (tw_pack_job){.precise = compute->config->bfp8_pack_precise};
    }
    compute->packer.dtype = tw_cb_format_code(p->core, tw_arguments(p)[0]);
    p->seen.cycle += starts ? TW_COST_COMPUTE_START : TW_COST_COMPUTE_INIT;
    compute->pack_free = tw_max64(p->seen.cycle, compute->pack_free + TW_COST_COMPUTE_FORMAT);
    return true;
}

bool tw_call_PACK_SETTING(tw_chip *chip, tw_processor *p) {
    if (!tw_on_thread(chip, p, TW_PACK)) {
        return false;
    }
    tw_pack_job *packer = &p->core->compute.packer;
    const uint32_t setting = tw_arguments(p)[0];
    const uint32_t value = tw_arguments(p)[1];
    if (setting == TW_PACK_ACCUMULATE) {
        packer->accumulate = value != 0;
    } else if (setting == TW_PACK_REDUCE_MASK && value <= TW_AXIS_SCALAR) {
        packer->mask = (uint8_t)value;
    } else if (setting == TW_PACK_RELU) {
        packer->relu = value;
    } else {
        return tw_raise(chip, p, TW_FAULT_NOT_MODELLED, "packer setting %u with value %u is not modelled", setting,
                        value);
    }
    p->seen.cycle += TW_COST_COMPUTE_INIT;
    return true;
}

static bool may_pack(tw_chip *chip, const tw_processor *p) {
    const tw_compute *compute = &p->core->compute;
    if (!tw_on_thread(chip, p, TW_PACK) || !tw_has_cb(chip, p, tw_arguments(p)[1])) {
        return false;
    }
    if (!compute->pack_started) {
        return tw_raise(chip, p, TW_FAULT_COMPUTE_STATE, "a tile is packed before compute_kernel_hw_startup");
    }
    return compute->packer.dtype != TW_NO_FORMAT ||
           tw_raise(chip, p, TW_FAULT_COMPUTE_STATE, "the packer was set up for a CB that this core does not have");
}

static bool pack(tw_chip *chip, tw_processor *p, uint32_t tile, uint64_t address, uint64_t row_bytes) {
    tw_compute *compute = &p->core->compute;
    tw_job job = {.kind = TW_JOB_PACK, .pack = compute->packer};
    job.pack.address = (uint32_t)address;
    job.pack.row_bytes = (uint32_t)row_bytes;
    const uint64_t start = tw_max64(p->seen.cycle, compute->pack_free);
    compute->pack_free = start + TW_COST_PACK + (job.pack.accumulate ? TW_COST_PACK_ACCUMULATE : 0);
    const tw_job_event event = {.cb = tw_arguments(p)[1], .tile = tile, .start = start, .end = compute->pack_free};
    if (!tw_dest_index(chip, p, tw_arguments(p)[0], 1, &job.pack.dest) ||
        !tw_queue_job(chip, p, &job, address, tw_tile_span((tw_dtype)job.pack.dtype, row_bytes), &event)) {
        return false;
    }
    tw_issue_to_unit(p, start);
    return true;
}

bool tw_call_PACK(tw_chip *chip, tw_processor *p) {
    if (!may_pack(chip, p)) {
        return false;
    }
    tw_cb_interface *own = &p->firmware.cbs[tw_arguments(p)[1]];
    uint32_t tile = tw_arguments(p)[2];
    uint32_t offset = tile * own->fifo_page_size;
    if (tile == TW_NEXT_TILE) {
        offset = own->fifo_wr_tile_ptr;
        tile = offset / tw_max(own->fifo_page_size, 1);
        own->fifo_wr_tile_ptr += own->fifo_page_size;
    }
    return pack(chip, p, tile, (uint64_t)(own->fifo_wr_ptr + offset) << TW_COMPUTE_CB_SHIFT, 0);
}

bool tw_call_PACK_ROWS(tw_chip *chip, tw_processor *p) {
    if (!may_pack(chip, p)) {
        return false;
    }
    const uint32_t *args = tw_arguments(p);
    const uint64_t base = (uint64_t)p->firmware.cbs[args[1]].fifo_wr_ptr << TW_COMPUTE_CB_SHIFT;
    const uint64_t piece_bytes = tw_tile_bytes((tw_dtype)p->core->compute.packer.dtype) / TW_TILE;
    const uint64_t row_bytes = tw_min(tw_max(args[4], 1), TW_L1_BYTES) * piece_bytes;
    const uint64_t address = base + tw_min(args[2], TW_L1_BYTES) * row_bytes * TW_TILE + args[3] * piece_bytes;
    return pack(chip, p, args[2] * args[4] + args[3], address, row_bytes);
}
