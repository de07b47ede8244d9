/* A run's profile, zones and traces. */
#include <string.h>

#include "base/error.h"
#include "check/rules/rules.h"
#include "report/trace/export.h"
#include "run/run.h"

static tw_status need_recording(const tw_run *run, tw_error *error) {
    if (!run->recording) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "this launch was refused before any kernel ran, so it has no times");
    }
    return run->recording->failed ? tw_out_of_memory(error) : TW_OK;
}

static tw_status analyse(tw_run *run, tw_error *error) {
    TW_TRY(need_recording(run, error));
    if (!run->analysis) {
        run->analysis = tw_analyse(run->recording);
    }
    return run->analysis ? TW_OK : tw_out_of_memory(error);
}

tw_status tw_run_profile(tw_run *run, const tw_profile **profile, tw_error *error) {
    TW_TRY(analyse(run, error));
    *profile = &run->analysis->shown;
    return TW_OK;
}

tw_status tw_run_profile_text(tw_run *run, char **text, tw_error *error) {
    TW_TRY(analyse(run, error));
    *text = tw_profile_text(run->recording, run->analysis);
    return *text ? TW_OK : tw_out_of_memory(error);
}

tw_status tw_run_bound(const tw_run *run, tw_bound *bound, tw_error *error) {
    TW_TRY(need_recording(run, error));
    return tw_find_bound(run->recording, bound) ? TW_OK : tw_out_of_memory(error);
}

uint32_t tw_run_kernels(const tw_run *run, const char **paths, uint32_t capacity) {
    uint32_t count = 0;
    for (size_t i = 0; run->recording && i < run->recording->binaries.count && count < capacity; i++) {
        const char *path = run->recording->binaries.items[i].kernel;
        bool is_new = path != NULL;
        for (uint32_t known = 0; is_new && known < count; known++) {
            is_new = strcmp(paths[known], path) != 0;
        }
        if (is_new) {
            paths[count++] = path;
        }
    }
    return count;
}

tw_status tw_run_zones(const tw_run *run, const tw_zone **zones, size_t *count, tw_error *error) {
    TW_TRY(need_recording(run, error));
    if (run->recording->dropped_zones) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "the launch passed more than %d zones, or nested them deeper than %d",
                       TW_MOST_RECORDS, TW_MOST_OPEN_ZONES);
    }
    *zones = run->recording->zones.items;
    *count = run->recording->zones.count;
    return TW_OK;
}

static tw_status open_export(tw_run *run, const char *path, tw_json_file *file, tw_error *error) {
    TW_TRY(analyse(run, error));
    if (run->recording->dropped_events || run->recording->dropped_zones) {
        tw_fail(error, TW_ERROR_ARGUMENT,
                "the launch is too long to draw: the limit is %d each of transfers, zones, and spans of work or "
                "waiting, and zones %d deep",
                TW_MOST_RECORDS, TW_MOST_OPEN_ZONES);
        return TW_ERROR_ARGUMENT;
    }
    return tw_json_open(file, path, error);
}

static tw_status close_export(const tw_run *run, const char *path, tw_json_file *file, tw_error *error) {
    file->failed |= tw_recording_lost_lines(run->recording);
    return tw_json_close(file, path, error);
}

tw_status tw_run_save_trace(tw_run *run, const char *path, tw_error *error) {
    tw_json_file file;
    TW_TRY(open_export(run, path, &file, error));
    tw_write_trace(&file, run->recording);
    return close_export(run, path, &file, error);
}

tw_status tw_run_save_noc_trace(tw_run *run, const char *path, tw_error *error) {
    tw_json_file file;
    TW_TRY(open_export(run, path, &file, error));
    tw_write_noc_trace(&file, run->recording);
    return close_export(run, path, &file, error);
}

tw_coverage tw_run_coverage(const tw_run *run) {
    if (run->checks.mode == TW_CHECKS_OFF || (run->unchecked | run->checks.rules_off) >> TW_RULE_DATA_RACE & 1) {
        return TW_UNCHECKED;
    }
    return run->unchecked ? TW_CHECKED_IN_PART : TW_CHECKED;
}

tw_status tw_run_page(tw_run *run, size_t enough_spans, tw_launch_page *page, tw_error *error) {
    TW_TRY(analyse(run, error));
    const bool has_hung = run->outcome.ending == TW_ENDED_BY_DEADLOCK || run->outcome.ending == TW_ENDED_BY_CYCLE_LIMIT;
    *page = (tw_launch_page){run->recording,       run->analysis, &run->l1,    run->findings,
                             tw_run_coverage(run), has_hung,      enough_spans};
    return TW_OK;
}

tw_status tw_run_save_report(tw_run *run, const char *path, tw_error *error) {
    tw_launch_page page;
    tw_json_file file;
    TW_TRY(tw_run_page(run, SIZE_MAX, &page, error));
    TW_TRY(tw_json_open(&file, path, error));
    tw_write_launch_page(&file, &page);
    return close_export(run, path, &file, error);
}
