/* The calls to the vector unit. Its processor issues every instruction, so it is busy until nearly the end. */
#include "chip/calls.h"
#include "spec/vector_costs.h"
#include "tile/records.h"
#include "tile/vector/vector.h"

enum { FREE_CALLS_PER_CYCLE = 64 };

static bool may_use_vector_unit(tw_chip *chip, const tw_processor *p) {
    return tw_on_thread(chip, p, p->seen.kind == TW_PACK ? TW_PACK : TW_MATH);
}

static uint64_t *unit_of(const tw_processor *p) {
    return p->seen.kind == TW_PACK ? &p->core->compute.pack_free : &p->core->compute.math_free;
}

/* Returns the cycle in which the work starts. */
static uint64_t occupy(tw_processor *p, uint32_t cycles) {
    uint64_t *free = unit_of(p);
    const uint64_t start = tw_max64(p->seen.cycle, *free);
    *free = start + cycles;
    p->seen.cycle = tw_max64(p->seen.cycle + 1 + TW_COST_COPROCESSOR_QUEUE, *free) - TW_COST_COPROCESSOR_QUEUE;
    return start;
}

bool tw_call_VECTOR_INIT(tw_chip *chip, tw_processor *p) {
    if (!may_use_vector_unit(chip, p)) {
        return false;
    }
    occupy(p, tw_vector_init_cycles(tw_arguments(p)[0]));
    return true;
}

bool tw_call_VECTOR(tw_chip *chip, tw_processor *p) {
    const uint32_t *args = tw_arguments(p);
    if (!may_use_vector_unit(chip, p)) {
        return false;
    }
    const bool fp32_dest = p->core->compute.config->fp32_dest;
    tw_job job = {.kind = TW_JOB_VECTOR, .vector = {.word = args[0], .parameters = {args[5], args[6], args[7]}}};
    const char *refusal = tw_vector_refusal(&job.vector, fp32_dest);
    if (refusal) {
        return tw_raise(chip, p, TW_FAULT_NOT_MODELLED, "%s is not modelled", refusal);
    }
    const tw_vector_block block = tw_vector_block_of(&job.vector);
    const uint64_t tiles = (uint64_t)block.rows * block.columns;
    if (!tw_dest_index(chip, p, args[1], tiles, &job.vector.result)) {
        return false;
    }
    for (uint32_t i = 0; i < TW_COUNT_OF(job.vector.operands); ++i) {
        if (!tw_dest_index(chip, p, args[2 + i], 1, &job.vector.operands[i])) {
            return false;
        }
    }
    const uint64_t start = occupy(p, (uint32_t)tiles * tw_vector_cycles(args[0], fp32_dest));
    return tw_queue_job(chip, p, &job, 0, 0, &(tw_job_event){.start = start, .end = tw_unit_free(p)});
}

static bool prepare_lanes(tw_chip *chip, tw_processor *p) {
    if (!p->lanes) {
        p->lanes = tw_lanes_create();
    } else if (!p->used_lanes) {
        tw_lanes_reset(p->lanes);
    }
    p->used_lanes = p->lanes != NULL;
    if (!p->lanes) {
        tw_end(chip, TW_ENDED_OUT_OF_MEMORY);
    }
    return p->used_lanes;
}

bool tw_run_lanes(tw_chip *chip, tw_processor *p) {
    if (tw_jobs_pending(p->core->jobs)) {
        tw_jobs_finish(&chip->workers, p->core->jobs);
    }
    const tw_lanes_result result = tw_lanes_run(p->lanes, &p->lanes_context, tw_arguments(p));
    if (result.fault) {
        return tw_raise(chip, p, TW_FAULT_DEST, "%s", result.fault);
    }
    if (result.refusal) {
        return tw_raise(chip, p, TW_FAULT_NOT_MODELLED, "%s is not modelled", result.refusal);
    }
    if (result.nonfinite_lanes) {
        const tw_job store = {.kind = TW_JOB_VECTOR, .processor = (uint8_t)p->seen.kind, .pc = p->seen.pc};
        tw_tile_regs_note_store(p->lanes_context.regs, &store, &result);
    }
    /* The code since the last instruction moved handles, which the card does not have. Even a loop of free
     * instructions must reach the cycle limit. */
    if (p->last_call == TW_CALL_LANES) {
        const uint64_t passed = p->seen.cycle - p->last_call_cycle;
        p->seen.cycle -= tw_min64(passed, TW_COST_HANDLE_CODE);
        p->seen.cycle += !result.cycles && ++p->free_lanes_calls % FREE_CALLS_PER_CYCLE == 0;
    }
    p->x[TW_A0] = result.value;
    p->tags[TW_A0] = (tw_tag){0};
    if (result.cycles) {
        occupy(p, result.cycles);
    }
    p->last_call_cycle = p->seen.cycle;
    if (tw_is_heard(chip, TW_EVENT_LANES)) {
        tw_emit(chip, &(tw_event){TW_EVENT_LANES, &p->seen, p->seen.cycle, .lanes = {p->lanes, &result}});
    }
    return !chip->stopped;
}

bool tw_call_LANES(tw_chip *chip, tw_processor *p) {
    if (!may_use_vector_unit(chip, p) || !prepare_lanes(chip, p)) {
        return false;
    }
    const tw_compute *compute = &p->core->compute;
    p->lanes_context = (tw_lanes_context){
        .regs = p->core->jobs->regs,
        .first_tile = compute->dest_tiles * (p->seen.kind == TW_PACK ? compute->pack_half : compute->math_half),
        .tiles = compute->dest_tiles,
        .fp32_dest = compute->config->fp32_dest,
        .ideal = chip->launch.arithmetic == TW_ARITHMETIC_IDEAL,
        .simd = chip->simd,
        .registers = p->x,
        .private_ram = p->private_ram,
        .private_bytes = p->private_bytes,
        .private_base = TW_PRIVATE_BASE,
        .first_static = TW_FIRMWARE_BYTES,
        .end_static = (p->stack_floor - TW_PRIVATE_BASE) & ~3U};
    p->lanes_run = (tw_lanes_run_event){.start = tw_max64(p->seen.cycle, *unit_of(p)), .pc = p->seen.pc};
    return tw_run_lanes(chip, p);
}
