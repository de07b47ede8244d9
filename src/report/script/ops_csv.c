/* The vendor profiler's ops CSV: the columns that tt-perf-report reads, and a few that say which kernels ran. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "finding/json_text.h"
#include "report/script/script.h"

enum { INPUTS = 3, AXES = 4, TENSOR_COLUMNS = AXES + 3 };

static void write_header(FILE *out) {
    static const char *const tensors[INPUTS + 1] = {"INPUT_0", "INPUT_1", "INPUT_2", "OUTPUT_0"};
    static const char *const processors[TW_PROCESSORS_PER_CORE] = {"BRISC", "NCRISC", "TRISC0", "TRISC1", "TRISC2"};
    fputs(
        "OP CODE,OP TYPE,GLOBAL CALL COUNT,HOST START TS,DEVICE ID,DEVICE ARCH,AVAILABLE WORKER CORE COUNT,"
        "CORE COUNT,MATH FIDELITY,ATTRIBUTES,OP TO OP LATENCY [ns],DEVICE KERNEL DURATION [ns]",
        out);
    for (size_t i = 0; i < TW_COUNT_OF(processors); ++i) {
        fprintf(out, ",DEVICE %s KERNEL DURATION [ns]", processors[i]);
    }
    for (size_t i = 0; i < TW_COUNT_OF(tensors); ++i) {
        for (const char *axis = "WZYX"; *axis; ++axis) {
            fprintf(out, ",%s_%c_PAD[LOGICAL]", tensors[i], *axis);
        }
        fprintf(out, ",%s_LAYOUT,%s_DATATYPE,%s_MEMORY", tensors[i], tensors[i], tensors[i]);
    }
    fputs(",COMPUTE KERNEL SOURCE,DATA MOVEMENT KERNEL SOURCE\n", out);
}

/* Inside a quoted cell. An apostrophe keeps a spreadsheet from taking the cell for a formula. */
static void write_text(FILE *out, const char *text, bool starts_cell, bool in_lower_case) {
    const char *first = text;
    while (*first && (*first == ' ' || iscntrl((unsigned char)*first))) {
        ++first;
    }
    if (starts_cell && *first && strchr("=+-@", *first)) {
        fputc('\'', out);
    }
    /* A path need not be UTF-8, which pandas insists on. */
    json_t *valid = tw_json_text(text);
    for (const char *at = valid ? json_string_value(valid) : "?"; *at; ++at) {
        if (*at == '"') {
            fputc('"', out);
        }
        const bool is_capital = in_lower_case && *at >= 'A' && *at <= 'Z';
        fputc((uint8_t)*at < ' ' ? ' ' : is_capital ? *at - 'A' + 'a' : *at, out);
    }
    json_decref(valid);
}

static void write_cell(FILE *out, const char *const *texts, size_t count) {
    fputs(",\"", out);
    for (size_t i = 0; i < count; ++i) {
        fputs(i ? "; " : "", out);
        write_text(out, texts[i], i == 0, false);
    }
    fputc('"', out);
}

/* Along W, Z, Y or X. W takes all the leading dimensions. */
static uint64_t extent(const uint32_t *shape, uint32_t rank, uint32_t axis) {
    uint64_t size = 1;
    for (uint32_t i = 0; i < rank; ++i) {
        size *= tw_max(i + AXES, rank) - rank == axis ? shape[i] : 1;
    }
    return size;
}

static void write_operand(FILE *out, const tw_operand *operand) {
    if (!operand) {
        fprintf(out, "%.*s", TENSOR_COLUMNS, ",,,,,,,");
        return;
    }
    for (uint32_t axis = 0; axis < AXES; ++axis) {
        fprintf(out, ",%" PRIu64 "[%" PRIu64 "]", extent(operand->padded_shape, operand->rank, axis),
                extent(operand->shape, operand->rank, axis));
    }
    write_cell(out, &operand->layout, 1);
    write_cell(out, &operand->dtype, 1);
    fputs(",\"DEV_0_", out);
    write_text(out, operand->buffer, false, false);
    fputc('_', out);
    write_text(out, operand->memory_layout, false, false);
    fputc('"', out);
}

static const tw_operand *last_output(const tw_report_op *op) {
    return op->outputs_count ? &op->operands[op->inputs_count + op->outputs_count - 1] : NULL;
}

static bool are_alike(const tw_operand *a, uint32_t a_axis, const tw_operand *b, uint32_t b_axis) {
    return extent(a->shape, a->rank, a_axis) == extent(b->shape, b->rank, b_axis);
}

/* tt-perf-report works out a matmul's FLOPs from its first two inputs, so those must be the factors as they lie. */
static bool is_plain_matmul(const tw_script_program *program) {
    enum { Y = 2, X = 3 };
    const tw_operand *in = program->op.operands;
    const tw_operand *out = last_output(&program->op);
    return strcmp(program->kind->name, "matmul") == 0 && program->matmul_phases && program->op.inputs_count >= 2 &&
           out && are_alike(&in[0], X, &in[1], Y) && are_alike(&in[0], Y, out, Y) && are_alike(&in[1], X, out, X);
}

/* The tool sorts ops by the first word, and looks for words such as Matmul anywhere: so a name is in lower case. */
static void write_op_code(FILE *out, const tw_script_program *program) {
    const char *code = is_plain_matmul(program) ? "Matmul" : program->kind->op_code;
    fprintf(out, "\"%s%s", code ? code : "", code ? " " : "");
    write_text(out, program->op.name, !code, true);
    fputs(program->chip ? "\",tt_dnn_device" : " (torch)\",python_fallback", out);
}

/* A launch that an error may have cut short has no duration, which the tool reports. */
static void write_duration(FILE *out, const tw_script_program *program, const tw_script_step *step, uint64_t cycles) {
    fputc(',', out);
    if (cycles && step->gravity != TW_GRAVITY_ERROR) {
        fprintf(out, "%lld", llround(1000.0 * (double)cycles / program->chip->megahertz));
    }
}

static void write_row(FILE *out, const tw_script_program *program, const tw_script_step *step, size_t number) {
    static const char *const fidelities[] = {"", "LoFi", "HiFi2", "HiFi3", "HiFi4"};
    const tw_chip_spec *chip = program->chip;
    write_op_code(out, program);
    fprintf(out, ",%zu,%zu", number, number); /* the host's time only orders the rows */
    if (chip) {                               /* by its name it lacks the column that is kept for dispatch */
        fprintf(out, ",0,blackhole%s,%u,%u,%s", chip->dram_banks < TW_MAX_DRAM_BANKS ? "_p100" : "",
                tw_chip_cores(tw_chip_spec_named(chip->name)), program->cores, fidelities[program->matmul_phases]);
    } else {
        fputs(",,,,,", out);
    }
    write_cell(out, &program->op.attributes, 1);
    fputc(',', out); /* the time between launches is not predicted */
    write_duration(out, program, step, step->cycles);
    for (uint32_t kind = 0; kind < TW_PROCESSORS_PER_CORE; ++kind) {
        write_duration(out, program, step, step->processor_cycles[kind]);
    }
    for (uint32_t i = 0; i < INPUTS; ++i) {
        write_operand(out, i < program->op.inputs_count ? &program->op.operands[i] : NULL);
    }
    write_operand(out, last_output(&program->op));
    const uint32_t computing = program->compute_kernels_count;
    write_cell(out, program->kernels, computing);
    write_cell(out, program->kernels ? program->kernels + computing : NULL, program->kernels_count - computing);
    fputc('\n', out);
}

void tw_write_ops_csv(FILE *out, const tw_report *report) {
    write_header(out);
    for (size_t i = 0; i < report->steps.count; ++i) {
        const tw_script_step *step = &report->steps.items[i];
        write_row(out, &report->programs.items[step->program], step, i + 1);
    }
}
