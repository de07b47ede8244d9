/* The pack thread's calls. */
#include "front/api/units/common.h"
#include "spec/tensix_costs.h"

bool tw_call_PACK_FORMAT(tw_processor *p) {
    if (!tw_on_thread(p, TW_PACK)) {
        return false;
    }
    tw_units *units = tw_units_of(p);
    const bool starts = tw_arguments(p)[1];
    if (starts) {
        units->pack_started = true;
        units->pack_half = 0;
        units->packer = (tw_pack_job){.precise = units->config->bfp8_pack_precise};
    }
    units->packer.dtype = tw_cb_format_code(p, tw_arguments(p)[0]);
    tw_reprogram(p, TW_COST_PACK_LEAD, starts ? TW_COST_COMPUTE_START : TW_COST_PACK_FORMAT);
    TW_EMIT_NOW(p, UNIT_SET_UP, .setup = {TW_SET_PACK_FORMAT, starts});
    return true;
}

bool tw_call_PACK_SETTING(tw_processor *p) {
    if (!tw_on_thread(p, TW_PACK)) {
        return false;
    }
    tw_pack_job *packer = &tw_units_of(p)->packer;
    const uint32_t setting = tw_arguments(p)[0];
    const uint32_t value = tw_arguments(p)[1];
    if (setting == TW_PACK_ACCUMULATE) {
        packer->accumulate = value != 0;
    } else if (setting == TW_PACK_REDUCE_MASK && value <= TW_AXIS_SCALAR) {
        packer->mask = (uint8_t)value;
        TW_EMIT_NOW(p, UNIT_SET_UP, .setup = {TW_SET_PACK_MASK, value});
    } else if (setting == TW_PACK_FAST_TILIZE) {
        const tw_compute_config *config = tw_units_of(p)->config;
        packer->precise = config->bfp8_pack_precise || (value && config->fp32_dest);
    } else if (setting == TW_PACK_RELU) {
        packer->relu = value;
    } else {
        return TW_RAISE(p, NOT_MODELLED, "packer setting %u with value %u is not modelled", setting, value);
    }
    p->state.cycle += TW_COST_PACK_SETTING;
    return true;
}

static bool may_pack(const tw_processor *p) {
    const tw_units *units = tw_units_of(p);
    if (!tw_on_thread(p, TW_PACK) || !tw_has_cb(p, tw_arguments(p)[1])) {
        return false;
    }
    if (!units->pack_started) {
        return TW_RAISE(p, UNIT_NOT_SET_UP, "a tile is packed before compute_kernel_hw_startup");
    }
    return units->packer.dtype != TW_NO_FORMAT ||
           TW_RAISE(p, UNIT_NOT_SET_UP, "the packer was set up for a CB that this core does not have");
}

static bool pack(tw_processor *p, uint32_t tile, uint64_t address, uint64_t row_bytes) {
    tw_units *units = tw_units_of(p);
    tw_job job = {.kind = TW_JOB_PACK, .pack = units->packer};
    job.pack.address = (uint32_t)address;
    job.pack.row_bytes = (uint32_t)row_bytes;
    const uint64_t start = tw_max64(p->state.cycle, units->pack_free);
    const uint32_t summed_bytes = job.pack.accumulate ? tw_tile_bytes((tw_dtype)job.pack.dtype) : 0;
    units->pack_free = start + tw_max(TW_COST_PACK, summed_bytes / TW_TENSIX_PACK_ACCUMULATED_BYTES);
    const tw_job_event event = {.cb = tw_arguments(p)[1], .tile = tile, .start = start, .end = units->pack_free};
    if (!tw_dest_index(p, tw_arguments(p)[0], 1, &job.pack.dest) ||
        !tw_queue_job(p, &job, address, tw_tile_span((tw_dtype)job.pack.dtype, row_bytes), &event)) {
        return false;
    }
    tw_issue_to_unit(p, start);
    return true;
}

bool tw_call_PACK(tw_processor *p) {
    if (!may_pack(p)) {
        return false;
    }
    tw_cb_interface *own = &tw_api_of(p)->firmware.cbs[tw_arguments(p)[1]];
    uint32_t tile = tw_arguments(p)[2];
    uint32_t offset = tile * own->fifo_page_size;
    if (tile == TW_NEXT_TILE) {
        offset = own->fifo_wr_tile_ptr;
        tile = offset / tw_max(own->fifo_page_size, 1);
        own->fifo_wr_tile_ptr += own->fifo_page_size;
    }
    return pack(p, tile, (uint64_t)(own->fifo_wr_ptr + offset) << TW_COMPUTE_CB_SHIFT, 0);
}

bool tw_call_PACK_ROWS(tw_processor *p) {
    if (!may_pack(p)) {
        return false;
    }
    const uint32_t *args = tw_arguments(p);
    const uint64_t base = (uint64_t)tw_api_of(p)->firmware.cbs[args[1]].fifo_wr_ptr << TW_COMPUTE_CB_SHIFT;
    const uint64_t piece_bytes = tw_tile_bytes((tw_dtype)tw_units_of(p)->packer.dtype) / TW_TILE;
    const uint64_t row_bytes = tw_min(tw_max(args[4], 1), TW_L1_BYTES) * piece_bytes;
    const uint64_t address = base + tw_min(args[2], TW_L1_BYTES) * row_bytes * TW_TILE + args[3] * piece_bytes;
    return pack(p, args[2] * args[4] + args[3], address, row_bytes);
}
