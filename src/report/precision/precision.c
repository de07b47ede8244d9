#include "report/precision/precision.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/list.h"
#include "base/numbers.h"
#include "report/precision/advice.h"
#include "tile/formats/vector_words.h"

/* All the calls of one operation on one line. */
typedef struct {
    const char *file, *text, *operation;
    uint32_t line;
    tw_call_errors errors;
} line_errors;

struct tw_precision {
    tw_arena text;
    TW_LIST(line_errors) lines;
    TW_LIST(tw_loss) losses;
};

tw_precision *tw_precision_create(void) { return calloc(1, sizeof(tw_precision)); }

void tw_precision_destroy(tw_precision *precision) {
    if (precision) {
        tw_arena_free(&precision->text);
        free(precision->lines.items);
        free(precision->losses.items);
        free(precision);
    }
}

size_t tw_precision_count(const tw_precision *precision) { return precision->losses.count; }

const tw_loss *tw_precision_at(const tw_precision *precision, size_t index) {
    return index < precision->losses.count ? &precision->losses.items[index] : NULL;
}

/* Kernels that share a line may differ in their settings, and then in what would help. */
static bool is_alike(const tw_job *a, const tw_job *b) {
    const bool same_function = a->kind != TW_JOB_VECTOR || a->vector.word == b->vector.word;
    const bool same_pack = a->kind != TW_JOB_PACK || a->pack.dtype == b->pack.dtype;
    return a->fp32_dest == b->fp32_dest && same_function && same_pack;
}

static line_errors *line_of(tw_precision *precision, const tw_job *job, tw_source_lines *lines) {
    const tw_source_place place = tw_source_lines_author(lines, job->pc);
    const char *operation = tw_operation_name(job);
    for (size_t i = 0; i < precision->lines.count; i++) {
        line_errors *known = &precision->lines.items[i];
        if (known->line == place.line && strcmp(known->operation, operation) == 0 &&
            strcmp(known->file, place.file) == 0 && is_alike(&known->errors.job, job)) {
            return known;
        }
    }
    const char *text = tw_source_lines_text(lines, place.file, place.line);
    const line_errors added = {.file = tw_arena_format(&precision->text, "%s", place.file),
                               .text = tw_arena_format(&precision->text, "%s", text ? text + strspn(text, " \t") : ""),
                               .operation = operation,
                               .line = place.line,
                               .errors = {.job = *job}};
    line_errors *line = precision->text.failed ? NULL : TW_LIST_ADD(&precision->lines);
    if (line) {
        *line = added;
    }
    return line;
}

bool tw_precision_add(tw_precision *precision, const tw_call_errors *call, tw_source_lines *lines) {
    line_errors *line = line_of(precision, &call->job, lines);
    if (!line) {
        return false;
    }
    line->errors.count += call->count;
    line->errors.squared_results += call->squared_results;
    for (size_t cause = 0; cause < TW_CAUSE_COUNT; cause++) {
        line->errors.squared_errors[cause] += call->squared_errors[cause];
        line->errors.largest_errors[cause] = fmax(line->errors.largest_errors[cause], call->largest_errors[cause]);
    }
    return true;
}

/* False if the line loses nothing by that cause. */
static bool measure(tw_loss *loss, const tw_call_errors *errors) {
    if (!tw_is_function_cause(loss->cause)) {
        /* Where the ideal results are all zero, all of the card's result is error. */
        const double squared_error = errors->squared_errors[loss->cause];
        loss->error = errors->squared_results > 0 ? sqrt(squared_error / errors->squared_results) : 1;
        loss->largest_error = errors->largest_errors[loss->cause];
        return squared_error > 0;
    }
    if (errors->job.kind != TW_JOB_VECTOR) {
        return false;
    }
    const tw_vector_facts facts = tw_vector_describe(errors->job.vector.word);
    loss->error = facts.card_error;
    loss->error_is_absolute = facts.error_is_absolute;
    return facts.accuracy == (loss->cause == TW_CAUSE_BOUNDED_FUNCTION ? TW_ACCURACY_BOUNDED : TW_ACCURACY_APPROXIMATE);
}

static int by_rank(const void *left, const void *right) {
    const tw_loss *a = left;
    const tw_loss *b = right;
    if (a->error != b->error) {
        return a->error > b->error ? -1 : 1;
    }
    const int by_file = strcmp(a->file, b->file);
    return by_file ? by_file : (a->line > b->line) - (a->line < b->line);
}

bool tw_precision_finish(tw_precision *precision) {
    if (!TW_LIST_RESERVE(&precision->losses, precision->lines.count * TW_CAUSE_COUNT + 1)) {
        return false;
    }
    for (size_t i = 0; i < precision->lines.count; i++) {
        const line_errors *line = &precision->lines.items[i];
        for (tw_loss_cause cause = 0; cause < TW_CAUSE_COUNT; cause++) {
            tw_loss loss = {.file = line->file,
                            .line = line->line,
                            .text = line->text,
                            .operation = line->operation,
                            .cause = cause,
                            .tiles = line->errors.count};
            if (measure(&loss, &line->errors)) {
                loss.remedy = tw_remedy_for(cause, &line->errors.job);
                precision->losses.items[precision->losses.count++] = loss;
            }
        }
    }
    qsort(precision->losses.items, precision->losses.count, sizeof(tw_loss), by_rank);
    return true;
}
