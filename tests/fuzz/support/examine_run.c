#include <stdlib.h>

#include "support/harness.h"
#include "tw_abi/hardware.h"

/* Pictures of longer launches would take most of the time. */
enum { MOST_DRAWN_INSTRUCTIONS = 4000 };

static void require_text(char *text) {
    REQUIRE(text);
    tw_text_free(text);
}

static void examine_times(input *in, tw_run *run) {
    const tw_profile *profile = NULL;
    if (!succeeds(tw_run_profile(run, &profile, &said))) {
        return;
    }
    uint64_t path_cycles = 0;
    for (uint32_t i = 0; i < profile->critical_path_count; i++) {
        path_cycles += profile->critical_path[i].cycles;
    }
    REQUIRE(profile->critical_path_count == 0 || path_cycles == profile->cycles);
    char *text = NULL;
    REQUIRE(succeeds(tw_run_profile_text(run, &text, &said)));
    require_text(text);
    const tw_zone *zones = NULL;
    size_t count = 0;
    succeeds(tw_run_zones(run, &zones, &count, &said));

    tw_status (*const pictures[])(tw_run *, const char *, tw_error *) = {tw_run_save_trace, tw_run_save_noc_trace,
                                                                         tw_run_save_report};
    const uint32_t picture = pick(in, 16) - 1;
    if (picture < TW_COUNT_OF(pictures) && tw_run_instructions(run) < MOST_DRAWN_INSTRUCTIONS) {
        succeeds(pictures[picture](run, scratch_path("picture"), &said));
    }
}

static void examine_page(input *in, tw_run *run, tw_core core, const tw_cb_view *cb) {
    const uint32_t page = usually_below(in, cb->pages);
    const bool tiled = maybe(in);
    void *elements = malloc(8 * (size_t)tw_min(cb->page_bytes, TW_L1_BYTES)); /* a larger page is refused */
    uint32_t count = 0;
    tw_position writer;
    succeeds(tw_run_read_page(run, core, cb->index, page, tiled, elements, &count, &said));
    succeeds(tw_run_page_writer(run, core, cb->index, page, tiled, usually_below(in, count), &writer, &said));
    free(elements);
}

static void examine_core(input *in, tw_run *run) {
    const tw_core core = {(uint8_t)usually(in, 0), (uint8_t)usually(in, 0)};
    tw_region *regions = NULL;
    size_t count = 0;
    if (succeeds(tw_run_l1_regions(run, core, &regions, &count, &said))) {
        tw_regions_free(regions);
    }
    tw_core_view view;
    if (!succeeds(tw_run_core(run, core, &view, &said))) {
        return;
    }
    require_text(tw_core_view_text(&view));
    if (view.cbs_count) {
        examine_page(in, run, core, &view.cbs[pick(in, view.cbs_count)]);
    }
    uint32_t words[TW_TILE * TW_TILE];
    tw_position writer;
    succeeds(tw_run_read_dest(run, core, maybe(in), usually_below(in, 16), words, &said));
    succeeds(tw_run_read_l1(run, core, hostile_word(in), words, sizeof words, &said));
    succeeds(tw_run_l1_writer(run, core, hostile_word(in), &writer, &said));
}

void examine_run(input *in, tw_run *run, tw_status status) {
    REQUIRE((run != NULL) == (status == TW_OK || status == TW_ERROR_KERNEL));
    if (!run) {
        return;
    }
    const tw_findings *findings = tw_run_findings(run);
    REQUIRE(status == TW_OK ? tw_findings_errors(findings) == 0 : tw_findings_count(findings) > 0);
    require_text(tw_findings_json(findings));
    if (tw_run_precision(run)) {
        require_text(tw_precision_text(tw_run_precision(run), 10));
    }
    if (pick(in, 8) == 1) {
        require_text(tw_run_l1_text(run));
    }
    examine_times(in, run);
    examine_core(in, run);
}
