/* The precision report as text. */
#include <inttypes.h>

#include "base/modes.h"
#include "base/text_stream.h"
#include "report/precision/advice.h"

static void print_size(FILE *out, const tw_loss *loss) {
    if (!tw_is_function_cause(loss->cause)) {
        fprintf(out, "error %.1e (largest %.2g)", loss->error, loss->largest_error);
    } else if (loss->error > 0) {
        fprintf(out, "up to %.1e%s on the card", loss->error, loss->error_is_absolute ? " absolute" : "");
    } else {
        fputs("the card's error is not known", out);
    }
}

static void print_loss(FILE *out, size_t rank, const tw_loss *loss) {
    fprintf(out, "%2zu. %s in %s, %" PRIu64 " tile%s: ", rank, tw_loss_cause_name(loss->cause), loss->operation,
            loss->tiles, loss->tiles == 1 ? "" : "s");
    const tw_modes callers = tw_set_standard_modes();
    print_size(out, loss);
    tw_restore_modes(&callers);
    fprintf(out, "\n    --> %s:%u  %s\n    help: %s\n", loss->file, loss->line, loss->text, loss->remedy);
}

char *tw_precision_text(const tw_precision *precision, size_t limit) {
    tw_text_stream stream;
    FILE *out = tw_text_open(&stream);
    if (!out) {
        return NULL;
    }
    size_t left_out = 0;
    for (size_t i = 0; i < tw_precision_count(precision); i++) {
        const tw_loss *loss = tw_precision_at(precision, i);
        if (i < limit || tw_is_function_cause(loss->cause)) {
            print_loss(out, i + 1, loss);
        } else {
            left_out++;
        }
    }
    if (left_out) {
        fprintf(out, "Smaller losses left out: %zu.\n", left_out);
    }
    if (tw_precision_count(precision) == 0) {
        fputs("No tile operation lost precision.\n", out);
    }
    return tw_text_close(&stream);
}
