#include "check/tiles/work.h"

#include "check/explain/reporter.h"
#include "check/memory/races.h"
#include "check/order/handovers.h"
#include "check/rules/bounds.h"
#include "check/rules/cb_pages.h"
#include "check/rules/compute.h"
#include "check/rules/formats.h"
#include "check/rules/packer_modes.h"
#include "check/tiles/jobs.h"
#include "check/tiles/sections.h"

void tw_follow_operation(tw_check *check, const tw_processor_state *processor, const tw_operation_event *operation) {
    tw_section_operates(check, processor, operation);
    if (operation->is_unnamed || !tw_compute_of(check, processor->core)) {
        return;
    }
    if (processor->kind == TW_MATH && !tw_has_started_up(check, processor->core)) {
        const tw_call_site site = tw_call_site_of(check, processor);
        TW_ERROR_AT(check, COMPUTE_STATE, site, TW_NOWHERE,
                    .message = "an operation runs before the start-up, so with the formats that an earlier launch left",
                    .help = "call compute_kernel_hw_startup() first");
        return;
    }
    tw_check_dest_is_held(check, processor);
    if (operation->word != TW_UNKNOWN_WORD) {
        (operation->unit == TW_MATRIX_UNIT ? tw_check_matrix_init : tw_check_vector_call)(check, processor,
                                                                                          operation->word);
    }
}

/* TW_NO_CB unless just one holds the address: of several that share their bytes, any could be meant. */
static uint32_t sole_cb_at(const tw_core_info *info, uint32_t address) {
    uint32_t found = TW_NO_CB;
    for (uint64_t mask = info->cb_mask; mask; mask &= mask - 1) {
        const uint32_t cb = (uint32_t)__builtin_ctzll(mask);
        if (address - info->cbs[cb].address < info->cbs[cb].bytes) {
            if (found != TW_NO_CB) {
                return TW_NO_CB;
            }
            found = cb;
        }
    }
    return found;
}

/* Whether the CB is used as the launch has laid it out. A kernel that moves its pointers may put anything there. */
static bool is_plain(const tw_check *check, const tw_processor_state *processor, uint32_t cb) {
    return cb != TW_NO_CB && tw_cb_pointers_of(check, processor->id, cb).bytes &&
           !tw_keeps_arena(check, processor->core);
}

/* Returns false if the bytes are best left out of the shadow. */
static bool check_in_cb(tw_check *check, const tw_processor_state *processor, const tw_access_point *point,
                        const tw_work_event *work, uint32_t cb) {
    const tw_cb_info *info = &check->info->cores[processor->core].cbs[cb];
    const tw_cb_pointers view = tw_cb_pointers_of(check, processor->id, cb);
    const uint32_t pointer = point->writes ? view.write_at : view.read_at;
    const uint32_t offset = work->address - pointer + (work->address < pointer ? view.bytes : 0);
    tw_job job = {.kind = point->writes ? TW_JOB_PACK : TW_JOB_UNPACK};
    const tw_job_event event = {.job = &job, .cb = cb, .tile = offset / view.page_bytes, .bytes = work->bytes};
    const bool has_formats = tw_tile_bytes(work->dtype) && tw_tile_bytes(info->dtype);
    const tw_call_site site = point->access->site;
    if (point->writes) {
        job.pack = (tw_pack_job){.dtype = work->dtype, .row_bytes = !work->is_whole_tile};
    } else {
        job.unpack = (tw_unpack_job){.dtype = work->dtype, .src = work->src};
    }
    if (!point->writes && work->is_whole_tile) {
        tw_check_unpack_init(check, site, &event);
    }
    if (has_formats && !(point->writes ? tw_check_pack_format : tw_check_unpack_format)(check, site, &event)) {
        return false;
    }
    if (has_formats && !point->writes) {
        const tw_data_format held = tw_format_at(check, point);
        tw_check_unpacked_format(check, site, &held, &event);
    }
    if (work->accumulates) {
        tw_check_accumulation(check, point, cb);
    }
    return tw_check_tile_place(check, processor, point, &event);
}

void tw_follow_work(tw_check *check, const tw_processor_state *processor, const tw_work_event *work) {
    const bool packs = work->unit == TW_PACKER;
    if (!work->bytes) {
        return;
    }
    tw_shadow_prefetch(check, processor->core, work->address);
    tw_core_compute *compute = tw_compute_of(check, processor->core);
    tw_access *access = compute ? tw_access_create(check, processor, packs ? TW_BY_PACK : TW_BY_UNPACK) : NULL;
    if (!access) {
        return;
    }
    const tw_access_point point = {access, processor->core, work->address, packs};
    const uint32_t cb = sole_cb_at(&check->info->cores[processor->core], work->address);
    const bool is_in_cb = is_plain(check, processor, cb);
    const bool is_sound =
        is_in_cb ? check_in_cb(check, processor, &point, work, cb) : tw_check_bounds(check, &point, work->bytes, 0);
    const uint32_t sound_cb = is_in_cb && is_sound ? cb : TW_NO_CB;
    const tw_taint_label label = packs ? tw_section_packs(check, &point, work, sound_cb) : (tw_taint_label){0};
    if (is_sound && packs) {
        access->format =
            (tw_data_format){.site = access->site, .is_packed = tw_tile_bytes(work->dtype), .dtype = work->dtype};
        tw_record_write(check, &point, work->bytes, label);
    } else if (is_sound) {
        tw_record_read(check, &point, work->bytes);
        compute->last_unpack = access->time;
    }
    if (!packs) {
        tw_section_unpacks(check, &point, work, sound_cb);
    }
    tw_access_drop(check, access);
}
