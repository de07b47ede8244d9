#include <stdlib.h>
#include <string.h>

#include "tensix/matrix_words.h"
#include "tensix/registers.h"
#include "tensix/vector.h"

const tw_tile tw_zero_tile;

static void reset(tw_tensix *tensix, tw_simd simd) {
    memset(tensix, 0, offsetof(tw_tensix, dest));
    tensix->form = &tw_forms_of(simd)->card;
    tensix->simd = simd;
}

tw_tensix *tw_tensix_create(tw_simd simd) {
    tw_tensix *tensix = aligned_alloc(alignof(tw_tensix), sizeof *tensix);
    if (tensix) {
        reset(tensix, simd);
    }
    return tensix;
}

void tw_tensix_destroy(tw_tensix *tensix) {
    if (tensix) {
        tw_comparison_destroy(tensix->comparison);
        free(tensix);
    }
}

bool tw_tensix_begin(tw_tensix *tensix, tw_arithmetic arithmetic, bool notes_nonfinite) {
    tw_comparison_destroy(tensix->comparison);
    reset(tensix, tensix->simd);
    tensix->watch.is_on = notes_nonfinite;
    if (arithmetic == TW_ARITHMETIC_IDEAL) {
        tensix->form = &tw_forms_of(tensix->simd)->ideal;
        tensix->keeps_all_bits = true;
    } else if (arithmetic == TW_ARITHMETIC_COMPARE) {
        tensix->comparison = tw_comparison_create(tensix->simd);
        return tensix->comparison != NULL;
    }
    return true;
}

tw_tile *tw_tensix_dest(tw_tensix *tensix, uint32_t index) {
    if (tw_dest_is_empty(tensix, index)) {
        *tw_dest_to_fill(tensix, index) = (tw_tile){0};
    }
    return &tensix->dest[index];
}

const tw_tile *tw_tensix_read_dest(const tw_tensix *tensix, uint32_t index) {
    return tw_dest_is_empty(tensix, index) ? &tw_zero_tile : &tensix->dest[index];
}

void tw_tensix_src_nonzero(const tw_tensix *tensix, tw_src src, uint32_t bank, uint32_t rows[TW_TILE]) {
    tensix->form->find_nonzero(rows, tw_source(tensix, src, bank));
}

tw_tile *tw_tensix_vector_registers(tw_tensix *tensix) {
    if (!tensix->filled_vector_registers) {
        tensix->vector_registers = (tw_tile){0};
        tensix->filled_vector_registers = true;
    }
    return &tensix->vector_registers;
}

tw_late_refusal tw_tensix_take_refusal(tw_tensix *tensix) {
    const tw_late_refusal refusal = tensix->refusal;
    tensix->refusal = (tw_late_refusal){0};
    return refusal;
}

static void unpack(tw_tensix *tensix, const tw_unpack_job *job, bool fp32_dest, const uint8_t *l1) {
    const bool direct = job->direct || !tw_is_float(job->dtype);
    const uint32_t kept_bits = direct ? TW_FP32_BITS : tw_kept_bits(tensix, job->dtype, fp32_dest);
    tw_operand_room *room = tensix->lent_room ? tensix->lent_room : &tensix->rooms[job->src][job->bank];
    tensix->form->unpack(&room->tile, l1, job, kept_bits);
    tensix->banks[job->src][job->bank] = (tw_bank){.room = room, .direct = direct};
}

void tw_job_compute(tw_tensix *tensix, const tw_job *job, uint8_t *l1) {
    switch ((tw_job_kind)job->kind) {
    case TW_JOB_UNPACK:
        unpack(tensix, &job->unpack, job->fp32_dest, l1);
        break;
    case TW_JOB_MATRIX:
        tw_matrix_run(tensix, job);
        break;
    case TW_JOB_VECTOR:
        if (tensix->keeps_all_bits) {
            tw_vector_run_ideal(tensix, &job->vector, tensix->simd);
        } else {
            tw_vector_run(tensix, &job->vector, job->fp32_dest, tensix->simd);
        }
        break;
    case TW_JOB_PACK:
        tensix->form->pack(l1, tw_tensix_read_dest(tensix, job->pack.dest), &job->pack, job->fp32_dest);
        break;
    case TW_JOB_CLEAR:
        tensix->filled_dest &= ~(((1U << job->clear.count) - 1) << job->clear.first);
        break;
    }
}

void tw_tensix_run(tw_tensix *tensix, const tw_job *job, uint8_t *l1) {
    tw_job_runner *run = tensix->comparison ? tw_job_compare : tw_job_compute;
    if (tensix->watch.is_on) {
        tw_job_watch(tensix, job, l1, run);
    } else {
        run(tensix, job, l1);
    }
}

/* A bit for each unpack whose tile a later job of the batch is the last to read. */
static uint32_t find_passing_tiles(const tw_batch_job *jobs, uint32_t count) {
    bool is_spent[2][TW_SRC_BANKS] = {{false}};
    uint32_t passing = 0;
    for (uint32_t i = count; i-- > 0;) {
        const tw_job *job = &jobs[i].job;
        if (job->kind == TW_JOB_UNPACK) {
            passing |= (uint32_t)is_spent[job->unpack.src][job->unpack.bank] << i;
            is_spent[job->unpack.src][job->unpack.bank] = false;
        }
        for (tw_src src = TW_SRC_A; job->kind == TW_JOB_MATRIX && src <= TW_SRC_B; src++) {
            is_spent[src][job->matrix.bank[src]] |= tw_spends_bank(job->matrix.word, src);
        }
    }
    return passing;
}

/* A core's own rooms have left the cache since its last batch, and the stack has not. */
void tw_tensix_run_batch(tw_tensix *tensix, const tw_batch_job *jobs, uint32_t count) {
    tw_operand_room rooms[2][TW_SRC_BANKS];
    const uint32_t passing = find_passing_tiles(jobs, count);
    for (uint32_t i = 0; i < count; i++) {
        const tw_job *job = &jobs[i].job;
        tensix->lent_room = passing >> i & 1 ? &rooms[job->unpack.src][job->unpack.bank] : NULL;
        tw_tensix_run(tensix, job, jobs[i].memory);
    }
    tensix->lent_room = NULL;
    for (tw_src src = TW_SRC_A; src <= TW_SRC_B; src++) {
        for (uint32_t bank = 0; bank < TW_SRC_BANKS; bank++) {
            if (tensix->banks[src][bank].room == &rooms[src][bank]) {
                tensix->banks[src][bank] = (tw_bank){0};
            }
        }
    }
}
