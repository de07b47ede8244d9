/* A core's processors, counters and registers after a launch. */
#include "run/inspect.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "report/profile/labels.h"
#include "report/profile/position.h"
#include "tile/diagnostics.h"

void tw_outdate_last_run(tw_runner *runner, const char *cause) {
    tw_run *run = runner->last_run;
    if (run && run->runner) {
        run->runner = NULL;
        run->outdated_by = cause;
    }
}

tw_status tw_need_live(const tw_run *run, tw_error *error) {
    if (run->outdated_by) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "the chip is no longer as this launch left it, because of %s",
                       run->outdated_by);
    }
    if (!run->runner) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "this launch was refused before any kernel ran, so it left no state");
    }
    return run->recording->failed ? tw_out_of_memory(error) : TW_OK;
}

tw_status tw_need_core(const tw_chip_spec *chip, tw_core core, tw_error *error) {
    if (core.x >= chip->grid_x || core.y >= chip->grid_y) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "core (%u, %u) is outside the %u x %u grid", core.x, core.y,
                       chip->grid_x, chip->grid_y);
    }
    return TW_OK;
}

tw_status tw_need_live_core(const tw_run *run, tw_core core, uint32_t *number, tw_error *error) {
    TW_TRY(tw_need_live(run, error));
    *number = tw_core_number(run->chip, core);
    return tw_need_core(run->chip, core, error);
}

static void describe_wait(char *text, size_t room, tw_wait wait) {
    const tw_label label = tw_span_label(&(tw_time_span){.wait = (uint8_t)wait.kind, .object = (uint16_t)wait.object});
    if (wait.kind == TW_WAITS_FOR_PAGES || wait.kind == TW_WAITS_FOR_ROOM) {
        snprintf(text, room, "%s: wants %u, finds %u", label.text, wait.wanted, wait.found);
    } else if (wait.kind == TW_WAITS_FOR_VALUE || wait.kind == TW_WAITS_FOR_AT_LEAST) {
        snprintf(text, room, "%s at 0x%X: wants %u, finds %u", label.text, wait.object, wait.wanted, wait.found);
    } else {
        snprintf(text, room, "%s", label.text);
    }
}

static void view_processor(const tw_run *run, const tw_processor_state *state, tw_processor_view *view) {
    view->position = state->finished
                         ? tw_position_of(run->recording, state->id)
                         : tw_position_at(run->recording, state->id, state->pc, state->callers, state->depth);
    if (state->finished || state->wait.kind == TW_WAITS_FOR_NOTHING) {
        snprintf(view->state, sizeof view->state, "%s", state->finished ? "finished" : "running");
    } else {
        describe_wait(view->state, sizeof view->state, state->wait);
    }
}

static void view_memory(const tw_runner *runner, uint32_t core, tw_core_view *view) {
    const tw_core_info *info = &runner->info->cores[core];
    const tw_tensix_core *state = &runner->chip->cores[core];
    for (uint64_t left = info->cb_mask; left; left &= left - 1) {
        const uint32_t index = (uint32_t)__builtin_ctzll(left);
        const tw_cb_info *cb = &info->cbs[index];
        const tw_cb_counters counters = runner->chip->view.cb_counters(&runner->chip->view, core, index);
        view->cbs[view->cbs_count++] = (tw_cb_view){.index = index,
                                                    .address = cb->address,
                                                    .pages = cb->page_bytes ? cb->bytes / cb->page_bytes : 0,
                                                    .page_bytes = cb->page_bytes,
                                                    .dtype = cb->dtype,
                                                    .pushed = counters.pushed,
                                                    .popped = counters.popped,
                                                    .filled = (uint16_t)(counters.pushed - counters.popped)};
    }
    const uint8_t *semaphores = state->l1 + info->semaphore_slots.address;
    for (uint32_t left = info->semaphore_mask; left; left &= left - 1) {
        tw_semaphore_view *semaphore = &view->semaphores[view->semaphores_count++];
        semaphore->id = (uint32_t)__builtin_ctz(left);
        memcpy(&semaphore->value, semaphores + (size_t)semaphore->id * TW_SEMAPHORE_STRIDE, sizeof semaphore->value);
    }
}

static tw_dest_window dest_window(const tw_chip *chip, uint32_t core, tw_processor_kind thread) {
    return chip->front->dest_window(chip->cores[core].processors[thread]);
}

static void view_nonfinite(const tw_run *run, uint32_t core, const tw_tile_regs *regs, tw_core_view *view) {
    for (tw_nonfinite_kind kind = TW_INFINITE; kind <= TW_NOT_A_NUMBER; kind++) {
        const tw_nonfinite *first = tw_tile_regs_first_nonfinite(regs, kind);
        if (first->found) {
            const uint32_t processor = core * TW_PROCESSORS_PER_CORE + first->job.processor;
            view->nonfinite[view->nonfinite_count++] =
                (tw_nonfinite_view){.position = tw_position_at(run->recording, processor, first->job.pc, NULL, 0),
                                    .is_nan = kind == TW_NOT_A_NUMBER,
                                    .was_in_l1 = first->job.kind == TW_JOB_UNPACK,
                                    .row = first->row,
                                    .column = first->column};
        }
    }
}

tw_status tw_run_core(tw_run *run, tw_core core, tw_core_view *view, tw_error *error) {
    uint32_t number = 0;
    TW_TRY(tw_need_live_core(run, core, &number, error));
    tw_chip *chip = run->runner->chip;
    *view = (tw_core_view){.knows_nonfinite = run->checks.mode != TW_CHECKS_OFF, .l1_bytes = TW_L1_BYTES};
    for (uint32_t kind = 0; kind < TW_PROCESSORS_PER_CORE; kind++) {
        const tw_processor_state *state = chip->view.processor(&chip->view, tw_processor_on(number, kind));
        if (state) {
            view_processor(run, state, &view->processors[view->processors_count++]);
        }
    }
    view_memory(run->runner, number, view);
    const tw_tile_regs *regs = tw_chip_settle(chip, number);
    if (regs) {
        view->dest_tiles = dest_window(chip, number, TW_MATH).count;
        view_nonfinite(run, number, regs, view);
    }
    return tw_recording_lost_lines(run->recording) ? tw_out_of_memory(error) : TW_OK;
}

tw_status tw_run_read_dest(tw_run *run, tw_core core, bool of_pack, uint32_t tile, uint32_t *bits, tw_error *error) {
    uint32_t number = 0;
    TW_TRY(tw_need_live_core(run, core, &number, error));
    const tw_tile_regs *regs = tw_chip_settle(run->runner->chip, number);
    if (!regs) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "core (%u, %u) had no compute kernel", core.x, core.y);
    }
    const tw_dest_window window = dest_window(run->runner->chip, number, of_pack ? TW_PACK : TW_MATH);
    if (tile >= window.count) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "there is no Dest tile %u: this kernel has %u", tile, window.count);
    }
    memcpy(bits, tw_tile_regs_read_dest(regs, window.first + tile), sizeof(tw_tile));
    return TW_OK;
}
