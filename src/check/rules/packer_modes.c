#include "check/rules/packer_modes.h"

#include "check/explain/names.h"
#include "check/explain/reporter.h"
#include "check/memory/races.h"
#include "check/order/cb_history.h"
#include "check/tiles/jobs.h"

enum { FACE = 16 };

/* The mask lets through the first row, column or element of each face. */
static uint32_t passed_in_row(tw_axis axis, uint32_t row) {
    if (axis != TW_AXIS_ROW && row % FACE) {
        return 0;
    }
    return axis == TW_AXIS_COLUMN ? UINT32_MAX : 1U | 1U << FACE;
}

void tw_apply_pack_mask(const tw_job_context *context, tw_call_site site, const tw_pack_job *job,
                        tw_tile_taint *elements) {
    const tw_core_compute *compute = context->check->cores[context->processor->core].compute;
    if (elements->planes) {
        const tw_mask kept = tw_result_mask(job->mask);
        tw_keep_tile_taint(elements, &kept);
    }
    const uint32_t spared = 1U << job->mask | 1U << TW_AXIS_SCALAR;
    if ((compute->registers.dest[job->dest].reductions & spared) || !compute->pack_mask_site.stack) {
        return;
    }
    tw_tainted_operand values;
    tw_operand_init(&values, elements, TW_FROM_DEST, job->dest);
    const tw_mask *nonzero = tw_nonzero(context, &values);
    const tw_mask *undefined = tw_mask_of(elements, TW_UNDEFINED);
    tw_mask dropped;
    TW_EACH_ROW(dropped, undefined->rows[r] | (nonzero->rows[r] & ~passed_in_row(job->mask, r)))
    if (!tw_has_plane(elements, TW_UNDEFINED)) {
        elements->undefined_from = (tw_taint_origin){.site = site, .mask_site = compute->pack_mask_site};
    }
    tw_set_plane(elements, TW_UNDEFINED, &dropped);
}

void tw_report_masked(tw_check *check, tw_taint_origin source, const char *what) {
    TW_ERROR_AT(check, COMPUTE_STATE, source.site, source.mask_site,
                .message = tw_say(
                    check, "a tile is packed under a reduction's mask, and values that this zeroes reach %s", what),
                .help = "call reduce_uninit() after the reduction's result is packed", .second = "sets the mask");
}

/* Partial sums may be pushed and popped, and compute may read them. What a data-movement processor has taken is an
 * earlier result. */
void tw_check_accumulation(tw_check *check, const tw_access_point *point, uint32_t cb) {
    const tw_cb_history *history = check->cores[point->memory].cbs[cb];
    if (!history || !history->ends[TW_FRONT].total) {
        return;
    }
    uint32_t end = 0;
    const tw_span *span = tw_shadow_at(check, point->memory, point->address, &end);
    for (const tw_reader *reader = span->readers; reader && span->writer; reader = reader->next) {
        if (tw_kind_of(reader->access->site.processor) < TW_UNPACK) {
            const tw_access_point sent = {reader->access, point->memory, point->address, false};
            TW_ERROR_AT(
                check, COMPUTE_STATE, point->access->site, reader->access->site,
                .message = tw_say(check, "the packer adds to %s, which still holds a result that has been sent",
                                  tw_name_place(check, point->memory, point->address)),
                .help = "call pack_reconfig_l1_acc(0) before the first term of each sum: a reserve clears nothing",
                .second = tw_name_access(check, &sent));
            return;
        }
    }
}
