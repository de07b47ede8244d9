#include "check/compute.h"

#include "check/cb_pages.h"
#include "check/compute_rules.h"
#include "check/contents.h"
#include "check/races.h"

typedef struct tw_core_mail {
    tw_handovers boxes[TW_PROCESSORS_PER_CORE][TW_PROCESSORS_PER_CORE]; /* by sender, then receiver */
    uint32_t read[TW_PROCESSORS_PER_CORE][TW_PROCESSORS_PER_CORE];
} core_mail;

tw_core_compute *tw_compute_of(tw_check *check, uint32_t core) {
    if (!check->cores[core].compute) {
        check->cores[core].compute = TW_NEW(&check->store, tw_core_compute, 1);
    }
    return check->cores[core].compute;
}

static void hand_over(tw_check *check, uint32_t processor, tw_handovers *handovers) {
    tw_tell(&check->order->clocks, tw_clock_of(check, processor),
            &handovers->messages[handovers->count++ % TW_HANDOVERS]);
}

/* Of the first `count` messages, the last. */
static void take_over(tw_check *check, uint32_t processor, const tw_handovers *handovers, uint32_t count) {
    if (count) {
        tw_learn(&check->order->clocks, tw_clock_of(check, processor),
                 &handovers->messages[(count - 1) % TW_HANDOVERS]);
    }
}

static void follow_mail(tw_check *check, const tw_processor_state *processor, const tw_call_event *call) {
    core_mail **mail = &check->cores[processor->core].mail;
    const uint32_t other = call->args[0];
    if (!*mail) {
        *mail = TW_NEW(&check->store, core_mail, 1);
    }
    if (call->number == TW_CALL_MAILBOX_WRITE) {
        hand_over(check, processor->id, &(*mail)->boxes[processor->kind][other]);
    } else {
        take_over(check, processor->id, &(*mail)->boxes[other][processor->kind],
                  ++(*mail)->read[other][processor->kind]);
    }
}

void tw_follow_handover(tw_check *check, const tw_processor_state *processor, const tw_call_event *call) {
    if (call->number == TW_CALL_MAILBOX_WRITE || call->number == TW_CALL_MAILBOX_READ) {
        follow_mail(check, processor, call);
        return;
    }
    tw_core_compute *compute = tw_compute_of(check, processor->core);
    const uint32_t committed = compute->commits.count;
    if (call->number == TW_CALL_DEST_COMMIT) {
        hand_over(check, processor->id, &compute->commits);
    } else if (call->number == TW_CALL_DEST_WAIT) {
        take_over(check, processor->id, &compute->commits, compute->releases.count + 1);
    } else if (call->number == TW_CALL_DEST_RELEASE && compute->releases.count != committed) {
        hand_over(check, processor->id, &compute->releases);
    } else if (call->number != TW_CALL_DEST_RELEASE) {
        /* An acquire leaves pack the other half of Dest, and a start-up none. */
        const bool leaves_half =
            call->number == TW_CALL_DEST_ACQUIRE && !tw_kernel_of(check, processor->id)->compute.full_sync;
        take_over(check, processor->id, &compute->releases, committed - (leaves_half && committed));
    }
}

/* A tile is one run of bytes, or when it lies by rows, one for each row. */
typedef struct {
    tw_contact contact;
    tw_tile_form form;
    uint32_t runs, run_bytes, stride;
} tile_access;

static tile_access access_of(tw_act *act, uint32_t address, uint32_t row_bytes, tw_dtype dtype) {
    const uint32_t runs = row_bytes ? TW_TILE : 1;
    return (tile_access){.contact = {act, tw_core_of(act->spot.processor), address, act->kind == TW_ACT_PACK},
                         .form = {dtype, row_bytes != 0},
                         .runs = runs,
                         .run_bytes = tw_tile_bytes(dtype) / runs,
                         .stride = row_bytes};
}

static void read_tile(tw_check *check, tile_access tile, bool is_recorded, tw_marks *marks) {
    for (uint32_t run = 0; run < tile.runs; run++, tile.contact.address += tile.stride) {
        if (!is_recorded || !tw_record_read(check, &tile.contact, tile.run_bytes)) {
            tw_find_pieces(check, &tile.contact, tile.run_bytes);
            tw_mark_pieces(check, -(int32_t)(run * tile.run_bytes), tile.form, marks);
        }
    }
}

static void follow_unpack(tw_check *check, const tw_processor_state *processor, const tw_job_event *event) {
    const tw_unpack_job *job = &event->job->unpack;
    tw_core_compute *compute = tw_compute_of(check, processor->core);
    tw_tile_state *src = &compute->registers.src[job->src][job->bank];
    tw_act *act = tw_act_create(check, processor, TW_ACT_UNPACK);
    const tile_access tile = access_of(act, job->address, job->row_bytes, job->dtype);
    src->marks.planes = 0;
    src->cut_at = (tw_spot){0};
    if (tw_check_unpack_format(check, act->spot, event) &&
        tw_check_tile_place(check, processor, &tile.contact, event)) {
        read_tile(check, tile, true, &src->marks);
        src->cut_at = tw_loses_bits(check, processor, event) ? act->spot : src->cut_at;
    }
    compute->last_unpack = act->time;
    tw_act_drop(check, act);
    tw_tell(&check->order->clocks, tw_clock_of(check, processor->id), &compute->unpacked[job->src][job->bank]);
}

static void follow_matrix(const tw_step *step, const tw_matrix_job *job) {
    tw_check *check = step->check;
    tw_core_compute *compute = tw_compute_of(check, step->processor->core);
    for (tw_src src = TW_SRC_A; src <= TW_SRC_B; src++) {
        if (tw_takes_src(job->word, src)) {
            tw_learn(&check->order->clocks, tw_clock_of(check, step->processor->id),
                     &compute->unpacked[src][job->bank[src]]);
        }
    }
    tw_follow_matrix_job(step, &compute->registers, job);
}

static void write_tile(tw_check *check, tile_access tile, const tw_marks *marks) {
    const uint32_t stain = tw_stain_of_marks(check, marks, tile.form);
    for (uint32_t run = 0; run < tile.runs; run++, tile.contact.address += tile.stride) {
        const uint32_t anchor = stain ? (tile.contact.address - run * tile.run_bytes) % TW_BUCKET_BYTES : 0;
        tw_record_write(check, &tile.contact, tile.run_bytes, (tw_paint){(uint16_t)stain, (uint16_t)anchor});
    }
}

static void add_what_l1_holds(tw_check *check, tile_access tile, tw_marks *marks) {
    tw_marks held;
    held.planes = 0;
    read_tile(check, tile, false, &held);
    tw_mask padding;
    TW_EACH_ROW(padding, tw_mask_of(marks, TW_PADDING)->rows[r] & tw_mask_of(&held, TW_PADDING)->rows[r])
    tw_add_marks(marks, &held);
    tw_set_plane(marks, TW_PADDING, &padding);
}

static void follow_pack(tw_check *check, const tw_processor_state *processor, const tw_job_event *event) {
    const tw_pack_job *job = &event->job->pack;
    const tw_tile_state *dest = &tw_compute_of(check, processor->core)->registers.dest[job->dest];
    tw_act *act = tw_act_create(check, processor, TW_ACT_PACK);
    const tile_access tile = access_of(act, job->address, job->row_bytes, job->dtype);
    if (tw_check_pack_format(check, act->spot, event) && tw_check_tile_place(check, processor, &tile.contact, event)) {
        tw_marks marks;
        tw_copy_marks(&marks, &dest->marks);
        if (marks.planes && job->mask != TW_AXIS_NONE) {
            const tw_mask kept = tw_result_mask(job->mask);
            tw_keep_marks(&marks, &kept);
        }
        if (job->accumulate) {
            add_what_l1_holds(check, tile, &marks);
        }
        write_tile(check, tile, &marks);
        tw_check_precision(check, act->spot, dest->cut_at, event);
    }
    tw_act_drop(check, act);
}

void tw_follow_lanes(tw_check *check, const tw_processor_state *processor, const tw_lanes_event *event) {
    tw_core_compute *compute = tw_compute_of(check, processor->core);
    tw_forget_vector_constants(&compute->vector_constants);
    if (event->result->access != TW_LANES_NO_ACCESS) {
        tw_check_dest_is_held(check, processor);
        tw_follow_lanes_access(&compute->registers, event);
    }
}

void tw_follow_job(tw_check *check, const tw_processor_state *processor, const tw_job_event *event) {
    const tw_job *job = event->job;
    const tw_step step = {check, processor};
    tw_registers *registers = &tw_compute_of(check, processor->core)->registers;
    switch ((tw_job_kind)job->kind) {
    case TW_JOB_UNPACK:
        follow_unpack(check, processor, event);
        break;
    case TW_JOB_MATRIX:
        tw_check_dest_is_held(check, processor);
        follow_matrix(&step, &job->matrix);
        break;
    case TW_JOB_VECTOR:
        tw_check_dest_is_held(check, processor);
        tw_check_accuracy(check, processor, job->vector.word);
        tw_check_vector_constants(check, processor, job->vector.word);
        tw_follow_vector_job(&step, registers, job);
        break;
    case TW_JOB_PACK:
        tw_check_dest_is_held(check, processor);
        follow_pack(check, processor, event);
        break;
    case TW_JOB_CLEAR:
        tw_clear_dest(registers, job->clear.first, job->clear.count);
        break;
    }
}
