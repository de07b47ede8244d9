/* A view of a core as text. */
#include "base/text_stream.h"
#include "report/profile/labels.h"
#include "tilewright/inspect.h"

static void print_line(FILE *out, const tw_position *position) {
    if (position->line) {
        fprintf(out, "          %s:%u  %s\n", tw_file_name(position->file), position->line, position->text);
    }
}

char *tw_core_view_text(const tw_core_view *view) {
    tw_text_stream stream;
    FILE *out = tw_text_open(&stream);
    if (!out) {
        return NULL;
    }
    for (const tw_processor_view *p = view->processors; p < view->processors + view->processors_count; p++) {
        fprintf(out, "  %-7s %s\n", p->position.processor, p->state);
        print_line(out, &p->position);
    }
    if (!view->processors_count) {
        fputs("  no kernel\n", out);
    }
    for (const tw_cb_view *cb = view->cbs; cb < view->cbs + view->cbs_count; cb++) {
        fprintf(out, "  CB %-4u holds %u of %u: pushed %u, popped %u; %s pages of %u B at 0x%X\n", cb->index,
                cb->filled, cb->pages, cb->pushed, cb->popped, tw_dtype_name(cb->dtype), cb->page_bytes, cb->address);
    }
    for (uint32_t i = 0; i < view->semaphores_count; i++) {
        fprintf(out, "  semaphore %u is %u\n", view->semaphores[i].id, view->semaphores[i].value);
    }
    for (const tw_nonfinite_view *first = view->nonfinite; first < view->nonfinite + view->nonfinite_count; first++) {
        fprintf(out, "  the first %s was %s, at row %u, column %u of its tile\n", first->is_nan ? "NaN" : "infinity",
                first->was_in_l1 ? "read from L1" : "made here", first->row, first->column);
        print_line(out, &first->position);
    }
    return tw_text_close(&stream);
}
