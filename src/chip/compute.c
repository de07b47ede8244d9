/* What the unpack, math and pack calls share, and the hand-over of Dest between math and pack. */
#include "chip/calls.h"
#include "chip/polling.h"

bool tw_dest_index(tw_chip *chip, const tw_processor *p, uint32_t index, uint64_t count, uint8_t *place) {
    const tw_compute *compute = &p->core->compute;
    if (count > compute->dest_tiles || index > compute->dest_tiles - count) {
        return tw_raise(chip, p, TW_FAULT_DEST,
                        "Dest tile %llu is past its capacity: with %s values and %s sync it holds %u",
                        (unsigned long long)(index + count - 1), compute->config->fp32_dest ? "32-bit" : "16-bit",
                        compute->config->full_sync ? "full" : "half", compute->dest_tiles);
    }
    *place =
        (uint8_t)(index + compute->dest_tiles * (p->seen.kind == TW_PACK ? compute->pack_half : compute->math_half));
    return true;
}

uint64_t tw_tile_span(tw_dtype dtype, uint64_t row_bytes) {
    return row_bytes ? (TW_TILE - 1) * row_bytes + tw_tile_bytes(dtype) / TW_TILE : tw_tile_bytes(dtype);
}

bool tw_queue_job(tw_chip *chip, tw_processor *p, tw_job *job, uint64_t address, uint64_t bytes,
                  const tw_job_event *event) {
    tw_core_state *core = p->core;
    job->fp32_dest = core->compute.config->fp32_dest;
    job->processor = (uint8_t)p->seen.kind;
    job->pc = p->seen.pc;
    const char *refusal = tw_job_refusal(job);
    if (refusal) {
        return tw_raise(chip, p, TW_FAULT_NOT_MODELLED, "%s is not modelled", refusal);
    }
    if (address + bytes > TW_L1_BYTES) {
        return tw_raise(chip, p, TW_FAULT_ADDRESS, "tile %u of CB %u would lie at 0x%llX, past the end of L1",
                        event->tile, event->cb, (unsigned long long)address);
    }
    if (tw_is_heard(chip, TW_EVENT_JOB)) {
        const tw_job_event queued = {job, event->cb, event->tile, (uint32_t)bytes, event->start, event->end};
        tw_emit(chip, &(tw_event){TW_EVENT_JOB, &p->seen, p->seen.cycle, .job = queued});
    }
    tw_jobs_add(&chip->workers, core->jobs, job, (uint32_t)address, (uint32_t)bytes);
    if (bytes && address < TW_ARGUMENTS_END) { /* processors read there without asking */
        tw_jobs_finish(&chip->workers, core->jobs);
    }
    if (job->kind == TW_JOB_PACK && core->watchers) {
        tw_wake_watchers(chip, core, (uint32_t)address, (uint32_t)bytes, event->end, tw_cause_of(p));
    }
    return true;
}

static const tw_wait for_free_dest = {.kind = TW_WAITS_FOR_FREE_DEST};
static const tw_wait for_commit = {.kind = TW_WAITS_FOR_COMMIT};

/* Until at most `held` commits are left that pack has not released. */
static bool await_releases(tw_chip *chip, tw_processor *p, uint32_t held) {
    tw_compute *compute = &p->core->compute;
    if (compute->committed - compute->released > held) {
        return tw_block(p, for_free_dest);
    }
    if (compute->committed > held) {
        tw_await_handover(chip, p, for_free_dest, &compute->releases[(compute->committed - held - 1) % 2],
                          &compute->math_free);
    }
    p->seen.cycle += TW_COST_DEST_HANDOVER;
    return true;
}

bool tw_call_MATH_START(tw_chip *chip, tw_processor *p) {
    if (!tw_on_thread(chip, p, TW_MATH) || !await_releases(chip, p, 0)) {
        return false;
    }
    tw_compute *compute = &p->core->compute;
    compute->math_started = true;
    compute->math_half = 0;
    p->seen.cycle = tw_max64(p->seen.cycle, compute->math_free) + TW_COST_COMPUTE_START;
    return true;
}

bool tw_call_DEST_ACQUIRE(tw_chip *chip, tw_processor *p) {
    return tw_on_thread(chip, p, TW_MATH) && await_releases(chip, p, p->core->compute.config->full_sync ? 0 : 1);
}

bool tw_call_DEST_COMMIT(tw_chip *chip, tw_processor *p) {
    if (!tw_on_thread(chip, p, TW_MATH)) {
        return false;
    }
    tw_compute *compute = &p->core->compute;
    compute->math_half ^= !compute->config->full_sync;
    const uint64_t done = tw_max64(p->seen.cycle, compute->math_free) + TW_COST_DEST_HANDOVER;
    tw_hand_over(chip, p, &compute->commits[compute->committed++ % 2], done, TW_PACK, for_commit);
    p->seen.cycle += TW_COST_DEST_HANDOVER;
    return true;
}

bool tw_call_DEST_WAIT(tw_chip *chip, tw_processor *p) {
    if (!tw_on_thread(chip, p, TW_PACK)) {
        return false;
    }
    tw_compute *compute = &p->core->compute;
    if (compute->committed == compute->released) {
        return tw_block(p, for_commit);
    }
    tw_await_handover(chip, p, for_commit, &compute->commits[compute->released % 2], &compute->pack_free);
    p->seen.cycle += TW_COST_DEST_HANDOVER;
    return true;
}

bool tw_call_DEST_RELEASE(tw_chip *chip, tw_processor *p) {
    if (!tw_on_thread(chip, p, TW_PACK)) {
        return false;
    }
    tw_compute *compute = &p->core->compute;
    const uint64_t done = tw_max64(p->seen.cycle, compute->pack_free) + TW_COST_DEST_HANDOVER;
    tw_job clear = {.kind = TW_JOB_CLEAR,
                    .clear = {(uint8_t)(compute->pack_half * compute->dest_tiles), (uint8_t)compute->dest_tiles}};
    if (!tw_queue_job(chip, p, &clear, 0, 0, &(tw_job_event){.start = done, .end = done})) {
        return false;
    }
    compute->pack_half ^= !compute->config->full_sync;
    if (compute->released != compute->committed) { /* the card's semaphore stops at 0 */
        tw_hand_over(chip, p, &compute->releases[compute->released++ % 2], done, TW_MATH, for_free_dest);
    }
    p->seen.cycle += TW_COST_DEST_HANDOVER;
    return true;
}
