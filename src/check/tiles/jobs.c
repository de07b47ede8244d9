#include "check/tiles/jobs.h"

#include "check/memory/propagation.h"
#include "check/memory/races.h"
#include "check/rules/cb_pages.h"
#include "check/rules/compute.h"
#include "check/rules/formats.h"
#include "check/rules/packer_modes.h"
#include "check/tiles/nonfinite.h"

/* A tile is one run of bytes, or when it lies by rows, one for each row. */
typedef struct {
    tw_access_point point;
    tw_tile_storage storage;
    uint32_t runs, run_bytes, stride;
} tile_access;

static tile_access access_of(tw_access *access, uint32_t address, uint32_t row_bytes, tw_dtype dtype) {
    const uint32_t runs = row_bytes ? TW_TILE : 1;
    return (tile_access){.point = {access, tw_core_of(access->site.processor), address, access->kind == TW_BY_PACK},
                         .storage = {dtype, row_bytes != 0},
                         .runs = runs,
                         .run_bytes = tw_tile_bytes(dtype) / runs,
                         .stride = row_bytes};
}

static void read_tile(tw_check *check, tile_access tile, bool is_recorded, tw_tile_taint *elements) {
    for (uint32_t run = 0; run < tile.runs; run++, tile.point.address += tile.stride) {
        if (!is_recorded || !tw_record_read(check, &tile.point, tile.run_bytes)) {
            tw_find_tainted_ranges(check, &tile.point, tile.run_bytes);
            tw_taint_tile_from_ranges(check, -(int32_t)(run * tile.run_bytes), tile.storage, elements);
        }
    }
}

static void follow_unpack(tw_check *check, const tw_processor_state *processor, const tw_job_event *event) {
    const tw_unpack_job *job = &event->job->unpack;
    tw_shadow_prefetch(check, processor->core, job->address);
    tw_core_compute *compute = check->cores[processor->core].compute;
    tw_tile_state *src = &compute->registers.src[job->src][job->bank];
    tw_access *access = tw_access_create(check, processor, TW_BY_UNPACK);
    if (!access) {
        return;
    }
    const tile_access tile = access_of(access, job->address, job->row_bytes, job->dtype);
    src->elements.planes = 0;
    src->cut_at = (tw_call_site){0};
    src->may_be_nonfinite = false;
    tw_check_unpack_init(check, access->site, event);
    if (tw_check_unpack_format(check, access->site, event) &&
        tw_check_tile_place(check, processor, &tile.point, event)) {
        const tw_data_format held = tw_format_at(check, &tile.point);
        tw_check_unpacked_format(check, access->site, &held, event);
        src->may_be_nonfinite =
            held.is_packed ? held.may_be_nonfinite : tw_unpacks_nonfinite(check, processor->core, event);
        read_tile(check, tile, true, &src->elements);
        tw_take_first_row_from(&src->elements, job->first_row);
        src->cut_at = tw_loses_bits(check, processor, access->site, event) ? access->site : src->cut_at;
    }
    compute->last_unpack = access->time;
    tw_access_drop(check, access);
    tw_release(&check->order->clocks, tw_clock_of(check, processor->id), &compute->unpacked[job->src][job->bank]);
}

static void follow_matrix(const tw_job_context *context, const tw_matrix_job *job) {
    tw_check *check = context->check;
    tw_core_compute *compute = check->cores[context->processor->core].compute;
    for (tw_src src = TW_SRC_A; src <= TW_SRC_B; src++) {
        if (tw_reads_bank(job->word, src)) {
            tw_acquire(&check->order->clocks, tw_clock_of(check, context->processor->id),
                       &compute->unpacked[src][job->bank[src]]);
        }
    }
    tw_follow_matrix_job(context, &compute->registers, job);
}

static void write_tile(tw_check *check, tile_access tile, const tw_tile_taint *elements) {
    const uint32_t taint = tw_taint_of_tile(check, elements, tile.storage);
    for (uint32_t run = 0; run < tile.runs; run++, tile.point.address += tile.stride) {
        const uint32_t anchor = taint ? (tile.point.address - run * tile.run_bytes) % TW_BUCKET_BYTES : 0;
        tw_record_write(check, &tile.point, tile.run_bytes, (tw_taint_label){(uint16_t)taint, (uint16_t)anchor});
    }
}

static void add_what_l1_holds(tw_check *check, tile_access tile, tw_tile_taint *elements) {
    tw_tile_taint held;
    held.planes = 0;
    read_tile(check, tile, false, &held);
    tw_mask padding;
    TW_EACH_ROW(padding, tw_mask_of(elements, TW_PADDING)->rows[r] & tw_mask_of(&held, TW_PADDING)->rows[r])
    tw_add_tile_taint(elements, &held);
    tw_set_plane(elements, TW_PADDING, &padding);
}

static void follow_pack(tw_check *check, const tw_processor_state *processor, const tw_job_event *event) {
    const tw_pack_job *job = &event->job->pack;
    tw_shadow_prefetch(check, processor->core, job->address);
    const tw_job_context context = {check, processor, NULL};
    tw_register_taint *registers = &check->cores[processor->core].compute->registers;
    const tw_tile_state *dest = &registers->dest[job->dest];
    tw_access *access = tw_access_create(check, processor, TW_BY_PACK);
    if (!access) {
        return;
    }
    const tile_access tile = access_of(access, job->address, job->row_bytes, job->dtype);
    if (tw_check_pack_format(check, access->site, event) && tw_check_tile_place(check, processor, &tile.point, event)) {
        if (tw_check_knows(check, TW_KNOWS_INTENT) &&
            (dest->may_be_nonfinite || check->options.mode == TW_CHECKS_STRICT)) {
            tw_settle_nonfinite(&context, registers, job->dest);
        }
        access->format = (tw_data_format){.site = access->site,
                                          .is_packed = true,
                                          .by_rows = job->row_bytes,
                                          .may_be_nonfinite = dest->may_be_nonfinite,
                                          .dtype = job->dtype};
        tw_tile_taint elements;
        tw_copy_tile_taint(&elements, &dest->elements);
        if (job->mask != TW_AXIS_NONE) {
            tw_apply_pack_mask(&context, access->site, job, &elements);
        }
        if (job->accumulate) {
            access->format.may_be_nonfinite |= tw_format_at(check, &tile.point).may_be_nonfinite;
            tw_check_accumulation(check, &tile.point, event->cb);
            add_what_l1_holds(check, tile, &elements);
        }
        write_tile(check, tile, &elements);
        tw_check_precision(check, access->site, dest->cut_at, event);
    }
    tw_access_drop(check, access);
}

void tw_follow_sfpi(tw_check *check, const tw_processor_state *processor, const tw_sfpi_event *event) {
    tw_core_compute *compute = tw_compute_of(check, processor->core);
    if (!compute) {
        return;
    }
    if (event->rereads_fused) {
        tw_note_reread_product(check, processor);
    }
    if (event->loaded_taint) {
        tw_follow_own_load(check, processor);
    }
    if (event->stores || event->loaded_taint) {
        tw_check_dest_is_held(check, processor);
        const tw_tile_state *dest = &compute->registers.dest[event->tile];
        if (dest->awaits_settling) {
            tw_settle_nonfinite(&(tw_job_context){check, processor, NULL}, &compute->registers, event->tile);
        }
        tw_follow_sfpi_access(&compute->registers, event);
    }
}

void tw_follow_job(tw_check *check, const tw_processor_state *processor, const tw_job_event *event) {
    const tw_job *job = event->job;
    const tw_job_context context = {check, processor, NULL};
    tw_core_compute *compute = tw_compute_of(check, processor->core);
    if (!compute) {
        return;
    }
    tw_register_taint *registers = &compute->registers;
    switch ((tw_job_kind)job->kind) {
    case TW_JOB_UNPACK:
        follow_unpack(check, processor, event);
        break;
    case TW_JOB_MATRIX:
        tw_check_dest_is_held(check, processor);
        follow_matrix(&context, &job->matrix);
        tw_check_matrix_init(check, processor, event->intent);
        break;
    case TW_JOB_VECTOR:
        tw_check_dest_is_held(check, processor);
        tw_check_accuracy(check, processor, job->vector.word);
        tw_check_vector_call(check, processor, job->vector.word);
        tw_follow_vector_job(&context, registers, job);
        break;
    case TW_JOB_PACK:
        tw_check_dest_is_held(check, processor);
        follow_pack(check, processor, event);
        break;
    case TW_JOB_CLEAR:
        tw_clear_dest(registers, job->clear.first, job->clear.count);
        break;
    }
}
