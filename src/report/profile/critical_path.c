/* Walks back from the processor that ended last. Where it finds that processor blocked, it goes on from whoever ended
 * the wait, by way of the transfer if there was one. Instructions count towards the line of the call they lead to. */
#include "report/profile/critical_path.h"

#include "base/numbers.h"
#include "report/profile/labels.h"
#include "spec/costs.h"

typedef struct {
    const tw_recording *recording;
    tw_path *path;
    uint32_t processor, pc;
    uint64_t cycle;
    bool failed;
} walk;

static void step_back(walk *w, uint64_t to, const char *activity) {
    if (to >= w->cycle) {
        return;
    }
    tw_path_step *step = TW_LIST_ADD(w->path);
    if (step) {
        *step = (tw_path_step){to, w->cycle, w->processor, w->pc, activity, 0};
    }
    w->failed |= !step;
    w->cycle = to;
}

/* The processor's last span that starts before the walk's cycle. */
static const tw_time_span *span_before(const walk *w) {
    const uint32_t first = w->recording->firsts[w->processor];
    uint32_t low = first;
    for (uint32_t high = w->recording->firsts[w->processor + 1]; low < high;) {
        const uint32_t middle = (low + high) / 2;
        const bool is_before = tw_span_at(w->recording, middle)->start < w->cycle;
        *(is_before ? &low : &high) = middle + is_before;
    }
    return low > first ? tw_span_at(w->recording, low - 1) : NULL;
}

static void follow_cause(walk *w, const tw_time_span *stall) {
    if (stall->cause_transfer) {
        const tw_recorded_transfer *transfer = &w->recording->transfers.items[stall->cause_transfer - 1];
        w->processor = transfer->processor;
        w->pc = transfer->pc;
        const size_t steps = w->path->count;
        step_back(w, tw_min64(transfer->issued, w->cycle - 1), tw_transfer_name(transfer));
        if (w->path->count > steps) {
            w->path->items[steps].transfer = stall->cause_transfer;
        }
    } else if (stall->cause_processor == w->processor) {
        step_back(w, stall->start, "blocked");
    } else {
        /* The hand-over's own cycle, which also keeps two waits from pointing at each other for ever. */
        w->processor = stall->cause_processor;
        w->pc = stall->cause_pc;
        step_back(w, w->cycle - 1, "instructions");
    }
}

bool tw_find_critical_path(const tw_recording *recording, tw_path *path) {
    walk w = {.recording = recording, .path = path};
    for (uint32_t id = 0; id < recording->processor_count; ++id) {
        const tw_recorded_processor *processor = &recording->processors[id];
        if (processor->kernel && processor->end > w.cycle) {
            w = (walk){recording, path, id, processor->end_pc, processor->end, false};
        }
    }
    /* A launch that failed may have gone on after its last processor. */
    const uint64_t last_end = w.cycle;
    w.cycle = last_end ? recording->cycles : 0;
    step_back(&w, last_end, "transfers in flight");
    while (w.cycle && !w.failed) {
        const tw_time_span *span = span_before(&w);
        step_back(&w, span ? span->end : TW_COST_KERNEL_START, "instructions");
        if (!span) {
            step_back(&w, 0, "kernel start");
        } else {
            w.pc = span->pc;
            if (span->kind == TW_SPAN_STALL) {
                follow_cause(&w, span);
            } else {
                step_back(&w, span->start, tw_unit_name(span->kind));
            }
        }
    }
    return !w.failed;
}
