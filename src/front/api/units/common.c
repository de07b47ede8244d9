#include "front/api/units/common.h"

#include "chip/polling.h"

tw_dest_window tw_dest_window_of(const tw_processor *p) {
    const tw_units *units = tw_units_of(p);
    const uint32_t half = p->state.kind == TW_PACK ? units->pack_half : units->math_half;
    return (tw_dest_window){half * units->dest_tiles, units->dest_tiles};
}

bool tw_dest_index(const tw_processor *p, uint32_t index, uint64_t count, uint8_t *place) {
    const tw_units *units = tw_units_of(p);
    if (count > units->dest_tiles || index > units->dest_tiles - count) {
        return TW_RAISE(p, DEST_RANGE, "Dest tile %llu is past its capacity: with %s values and %s sync it holds %u",
                        (unsigned long long)(index + count - 1), units->config->fp32_dest ? "32-bit" : "16-bit",
                        units->config->full_sync ? "full" : "half", units->dest_tiles);
    }
    *place = (uint8_t)(tw_dest_window_of(p).first + index);
    return true;
}

uint64_t tw_tile_span(tw_dtype dtype, uint64_t row_bytes) {
    return row_bytes ? (TW_TILE - 1) * row_bytes + tw_tile_bytes(dtype) / TW_TILE : tw_tile_bytes(dtype);
}

bool tw_queue_job(tw_processor *p, tw_job *job, uint64_t address, uint64_t bytes, const tw_job_event *event) {
    tw_chip *chip = tw_chip_of(p);
    tw_tensix_core *core = p->core;
    job->fp32_dest = tw_units_of(p)->config->fp32_dest;
    job->processor = (uint8_t)p->state.kind;
    job->pc = p->state.pc;
    const char *refusal = tw_job_refusal(job);
    if (refusal) {
        return TW_RAISE(p, NOT_MODELLED, "%s is not modelled", refusal);
    }
    if (!job->fp32_dest && !tw_follow_wide_tiles(p, job)) {
        return false;
    }
    if (address + bytes > TW_L1_BYTES) {
        return TW_RAISE(p, BUS_ERROR, "tile %u of CB %u would lie at 0x%llX, past the end of L1", event->tile,
                        event->cb, (unsigned long long)address);
    }
    TW_EMIT_NOW(p, JOB, .job = {job, event->intent, event->cb, event->tile, (uint32_t)bytes, event->start, event->end});
    tw_tile_queue_add(chip, &tw_api_of(p)->core->tiles, core, job, (uint32_t)address, (uint32_t)bytes);
    if (job->kind == TW_JOB_PACK) {
        const tw_cause cause = tw_cause_of(p);
        tw_wake_watchers(core, (uint32_t)address, (uint32_t)bytes, event->end, &cause);
    }
    return true;
}
