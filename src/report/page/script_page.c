/* A script's page holds the template of a launch's page once, and data for it for some programs. */
#include <inttypes.h>

#include "report/page/page.h"

TW_EMBED(tw_script_template, "script.html");

static json_t *operands_of(const tw_report_op *op, uint32_t first, uint32_t count) {
    json_t *list = json_array();
    bool failed = false;
    for (const tw_operand *operand = op->operands + first; operand < op->operands + first + count; ++operand) {
        json_t *shape = json_array();
        for (uint32_t axis = 0; axis < operand->rank; ++axis) {
            failed |= json_array_append_new(shape, json_integer(operand->shape[axis])) != 0;
        }
        failed |= json_array_append_new(list, json_pack("[o, o, o, o, o]", shape, tw_json_text(operand->dtype),
                                                        tw_json_text(operand->layout), tw_json_text(operand->buffer),
                                                        tw_json_text(operand->memory_layout))) != 0;
    }
    if (failed) {
        json_decref(list);
    }
    return failed ? NULL : list;
}

static void write_program(tw_json_file *file, const tw_script_program *program) {
    const tw_report_op *op = &program->op;
    const tw_chip_spec *chip = program->chip;
    tw_json_item(
        file, json_pack("{s:o, s:o, s:o, s:o, s:s, s:s, s:i, s:i, s:o}", "name", tw_json_text(op->name), "attributes",
                        tw_json_text(op->attributes), "inputs", operands_of(op, 0, op->inputs_count), "outputs",
                        operands_of(op, op->inputs_count, op->outputs_count), "kind", program->kind->name, "chip",
                        chip ? chip->name : "", "megahertz", chip ? chip->megahertz : 0, "cores", program->cores,
                        "pageStep", program->page ? json_integer(program->page_step) : json_null()));
}

static void write_data(tw_json_file *file, const tw_report *report) {
    tw_json_raw(file, ",\"bounds\":[");
    for (tw_bound bound = TW_BOUND_DRAM; bound <= TW_BOUND_WAITING; ++bound) {
        tw_json_item(file, json_string(tw_bound_name(bound)));
    }
    tw_json_raw(file, "],\"programs\":[");
    for (size_t i = 0; i < report->programs.count; ++i) {
        write_program(file, &report->programs.items[i]);
    }
    tw_json_raw(file, "],\"steps\":[");
    for (size_t i = 0; i < report->steps.count; ++i) {
        const tw_script_step *step = &report->steps.items[i];
        fprintf(file->out, "%s[%u,%" PRIu64 ",%d,%u]", i ? "," : "", step->program, step->cycles,
                step->has_run ? step->bound : -1, step->gravity);
    }
    tw_json_raw(file, "],\"findings\":[");
    for (size_t i = 0; i < report->findings.count; ++i) {
        const tw_script_finding *finding = &report->findings.items[i];
        tw_json_item(file, json_pack("[s, o, i, i]", tw_severity_name(finding->severity), tw_json_text(finding->text),
                                     finding->first_step, finding->launches));
    }
    tw_json_raw(file, "],\"launchTemplate\":[");
    tw_json_item(file, json_string(tw_common_template));
    tw_json_item(file, json_string(tw_launch_template));
    tw_json_raw(file, "]}</script>\n");
}

void tw_write_script_page(tw_json_file *file, const tw_report *report, const char *title, bool has_failed) {
    tw_json_raw(file, tw_common_template);
    tw_json_raw(file, tw_script_template);
    tw_json_raw(file, TW_OPEN_DATA "{\"script\":");
    tw_json_item(file, json_pack("{s:o, s:b, s:o, s:i, s:i}", "title", tw_json_text(title), "failed", has_failed,
                                 "findingsLeftOut", tw_json_count(report->findings_left_out), "checkedInPart",
                                 report->launches[TW_CHECKED_IN_PART], "unchecked", report->launches[TW_UNCHECKED]));
    write_data(file, report);
    for (size_t i = 0; i < report->programs.count; ++i) {
        if (report->programs.items[i].page) {
            fprintf(file->out, "<script id=\"data-%zu\" type=\"application/json\">%s</script>\n", i,
                    report->programs.items[i].page);
        }
    }
}
