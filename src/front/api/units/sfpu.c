/* The calls to the SFPU, the vector unit. Its processor issues every instruction, so it is busy until nearly the end.
 */
#include "front/api/units/common.h"
#include "spec/vector_costs.h"
#include "tile/diagnostics.h"
#include "tile/vector/vector.h"
#include "tw_abi/sfpi_ops.h"

enum { FREE_CALLS_PER_CYCLE = 64 };

static bool may_use_vector_unit(const tw_processor *p) {
    return tw_on_thread(p, p->state.kind == TW_PACK ? TW_PACK : TW_MATH);
}

static uint64_t *unit_of(const tw_processor *p) {
    return p->state.kind == TW_PACK ? &tw_units_of(p)->pack_free : &tw_units_of(p)->math_free;
}

/* Returns the cycle in which the work starts. */
static uint64_t occupy(tw_processor *p, uint32_t cycles) {
    uint64_t *free = unit_of(p);
    const uint64_t start = tw_max64(p->state.cycle, *free);
    *free = start + cycles;
    p->state.cycle = tw_max64(p->state.cycle + 1 + TW_COST_COPROCESSOR_QUEUE, *free) - TW_COST_COPROCESSOR_QUEUE;
    return start;
}

bool tw_call_VECTOR_INIT(tw_processor *p) {
    if (!may_use_vector_unit(p)) {
        return false;
    }
    occupy(p, tw_vector_init_cycles(tw_arguments(p)[0]));
    TW_EMIT_NOW(p, UNIT_SET_UP, .setup = {TW_SET_VECTOR_OP, tw_arguments(p)[0]});
    return true;
}

bool tw_call_VECTOR(tw_processor *p) {
    const uint32_t *args = tw_arguments(p);
    if (!may_use_vector_unit(p)) {
        return false;
    }
    const bool fp32_dest = tw_units_of(p)->config->fp32_dest;
    tw_job job = {.kind = TW_JOB_VECTOR, .vector = {.word = args[0], .parameters = {args[5], args[6], args[7]}}};
    const char *refusal = tw_vector_refusal(&job.vector, fp32_dest);
    if (refusal) {
        return TW_RAISE(p, NOT_MODELLED, "%s is not modelled", refusal);
    }
    const tw_vector_block block = tw_vector_block_of(&job.vector);
    const uint64_t tiles = (uint64_t)block.rows * block.columns;
    if (!tw_dest_index(p, args[1], tiles, &job.vector.result)) {
        return false;
    }
    for (uint32_t i = 0; i < TW_COUNT_OF(job.vector.operands); ++i) {
        if (!tw_dest_index(p, args[2 + i], 1, &job.vector.operands[i])) {
            return false;
        }
    }
    const uint64_t start = occupy(p, (uint32_t)tiles * tw_vector_cycles(args[0], fp32_dest));
    return tw_queue_job(p, &job, 0, 0, &(tw_job_event){.start = start, .end = tw_unit_free(p)});
}

static bool prepare_sfpi(tw_api_processor *own) {
    if (!own->sfpi_values) {
        own->sfpi_values = tw_sfpi_create();
    } else if (!own->sfpi.is_used) {
        tw_sfpi_reset(own->sfpi_values);
    }
    own->sfpi.is_used = own->sfpi_values != NULL;
    if (!own->sfpi_values) {
        tw_sim_stop(own->base.hart.sim, TW_ENDED_OUT_OF_MEMORY);
    }
    return own->sfpi.is_used;
}

static tw_sfpi_event event_of(tw_sfpi *values, const tw_sfpi_result *result) {
    return (tw_sfpi_event){
        .stores = result->access == TW_SFPI_WROTE,
        .rereads_fused = result->rereads_fused,
        .tile = result->tile,
        .vector = result->vector,
        .stored_lanes = result->stored_lanes,
        .stored_taint = result->stored_taint,
        .loaded_taint = result->access == TW_SFPI_READ ? tw_sfpi_taint(values, result->value) : NULL};
}

bool tw_continue_sfpi(tw_processor *p) {
    tw_api_processor *own = tw_api_of(p);
    if (tw_work_is_pending(p->core->work)) {
        tw_work_finish(&tw_chip_of(p)->threads, p->core->work);
    }
    const uint32_t code = tw_arguments(p)[0];
    const tw_sfpi_result result = tw_sfpi_run(own->sfpi_values, &own->sfpi.context, tw_arguments(p));
    if (result.fault) {
        return TW_RAISE(p, DEST_RANGE, "%s", result.fault);
    }
    if (result.refusal) {
        return TW_RAISE(p, NOT_MODELLED, "%s is not modelled", result.refusal);
    }
    if (result.access && tw_units_of(p)->wide_tiles && !tw_may_use_narrow_tile(p, result.tile)) {
        return false;
    }
    if (result.nonfinite_lanes) {
        const tw_job store = {.kind = TW_JOB_VECTOR, .processor = (uint8_t)p->state.kind, .pc = p->state.pc};
        tw_tile_regs_note_store(own->sfpi.context.regs, &store, result.tile, result.vector, result.nonfinite_lanes);
    }
    /* The code since the last instruction moved handles, which the card does not have. Even a loop of free
     * instructions must reach the cycle limit. */
    if (own->call.previous == TW_CALL_SFPI) {
        const uint64_t passed = p->state.cycle - p->hart.last_contact_cycle;
        p->state.cycle -= tw_min64(passed, TW_COST_HANDLE_CODE);
        p->state.cycle += !result.cycles && ++own->sfpi.free_calls % FREE_CALLS_PER_CYCLE == 0;
    }
    p->hart.x[TW_A0] = result.value;
    p->hart.tags[TW_A0] = (tw_tag){0};
    if (result.cycles) {
        occupy(p, result.cycles + (code & TW_SFPI_COMPUTED ? TW_COST_COMPUTED_ADDRESS : 0));
    }
    p->hart.last_contact_cycle = p->state.cycle;
    TW_EMIT_NOW(p, SFPI, .sfpi = event_of(own->sfpi_values, &result));
    return !p->hart.sim->stopped;
}

bool tw_call_SFPI(tw_processor *p) {
    tw_api_processor *own = tw_api_of(p);
    if (!may_use_vector_unit(p) || !prepare_sfpi(own)) {
        return false;
    }
    const tw_dest_window dest = tw_dest_window_of(p);
    const tw_private_ram *ram = &p->hart.ram;
    own->sfpi.context = (tw_sfpi_context){.regs = own->core->tiles.regs,
                                          .first_tile = dest.first,
                                          .tiles = dest.count,
                                          .fp32_dest = own->core->units.config->fp32_dest,
                                          .ideal = own->core->api->launch.arithmetic == TW_ARITHMETIC_IDEAL,
                                          .simd = tw_chip_of(p)->simd,
                                          .registers = p->hart.x,
                                          .private_ram = ram->bytes,
                                          .private_bytes = ram->window.bytes,
                                          .private_base = ram->window.first,
                                          .first_static = ram->static_base - ram->window.first,
                                          .end_static = (ram->stack_floor - ram->window.first) & ~3U};
    own->sfpi.run = (tw_busy_event){.start = tw_max64(p->state.cycle, *unit_of(p)), .pc = p->state.pc};
    return tw_continue_sfpi(p);
}
