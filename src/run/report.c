/* Adds runs to a script's report, and saves it. */
#include "base/error.h"
#include "base/text_stream.h"
#include "run/run.h"

/* Of a page's timeline: about 300 kB. */
enum { ENOUGH_SPANS = 25000 };

static tw_status check_op(const tw_report_op *op, tw_error *error) {
    const uint64_t count = (uint64_t)op->inputs_count + op->outputs_count;
    bool is_sound = op->name && count <= UINT16_MAX && (op->operands || !count);
    for (uint32_t i = 0; is_sound && i < count; ++i) {
        const tw_operand *at = &op->operands[i];
        is_sound = at->rank <= TW_MAX_RANK && at->dtype && at->layout && at->buffer && at->memory_layout;
    }
    return is_sound ? TW_OK
                    : tw_fail(error, TW_ERROR_ARGUMENT,
                              "an op needs a name, and at most %d operands, each with its texts and a rank up to %d",
                              UINT16_MAX, TW_MAX_RANK);
}

static tw_status draw(tw_report *report, tw_script_program *program, tw_run *run, tw_error *error) {
    tw_launch_page page;
    TW_TRY(tw_run_page(run, ENOUGH_SPANS, &page, error));
    tw_text_stream stream;
    tw_json_file file = {.out = tw_text_open(&stream)};
    if (!file.out) {
        return tw_out_of_memory(error);
    }
    tw_write_launch_data(&file, &page);
    char *data = tw_text_close(&stream);
    if (!data || file.failed || tw_recording_lost_lines(run->recording)) {
        free(data);
        return tw_out_of_memory(error);
    }
    free(program->page);
    program->page = data;
    program->page_step = (uint32_t)report->steps.count - 1;
    return TW_OK;
}

tw_status tw_report_add(tw_report *report, const tw_report_op *op, tw_run *run, tw_error *error) {
    TW_TRY(check_op(op, error));
    tw_script_launch launch = {0};
    if (run) {
        launch = (tw_script_launch){run->chip,        run->recording,      run->findings,
                                    run->program_key, run->outcome.cycles, .coverage = tw_run_coverage(run)};
    }
    if (launch.recording) {
        TW_TRY(tw_run_bound(run, &launch.bound, error));
    }
    if (!tw_script_add(report, op, &launch)) {
        return tw_out_of_memory(error);
    }
    tw_script_program *program = launch.recording ? tw_script_wants_page(report) : NULL;
    return program ? draw(report, program, run, error) : TW_OK;
}

tw_status tw_report_save_page(const tw_report *report, const char *title, bool has_failed, const char *path,
                              tw_error *error) {
    tw_json_file file;
    TW_TRY(tw_json_open(&file, path, error));
    tw_write_script_page(&file, report, title, has_failed);
    return tw_json_close(&file, path, error);
}

tw_status tw_report_save_ops_csv(const tw_report *report, const char *path, tw_error *error) {
    tw_json_file file;
    TW_TRY(tw_json_open(&file, path, error));
    tw_write_ops_csv(file.out, report);
    return tw_json_close(&file, path, error);
}
