#include <stdlib.h>
#include <string.h>

#include "tile/formats/matrix_words.h"
#include "tile/registers.h"
#include "tile/vector/vector.h"

const tw_tile tw_zero_tile;

size_t tw_tile_regs_bytes(void) { return sizeof(tw_tile_regs); }

void tw_tile_regs_init(tw_tile_regs *regs, tw_simd simd) {
    memset(regs, 0, offsetof(tw_tile_regs, dest));
    regs->routines = &tw_routine_sets_of(simd)->card;
    regs->simd = simd;
}

void tw_tile_regs_end(tw_tile_regs *regs) { tw_comparison_destroy(regs->comparison); }

tw_tile_regs *tw_tile_regs_create(tw_simd simd) {
    tw_tile_regs *regs = aligned_alloc(alignof(tw_tile_regs), sizeof *regs);
    if (regs) {
        tw_tile_regs_init(regs, simd);
    }
    return regs;
}

void tw_tile_regs_destroy(tw_tile_regs *regs) {
    if (regs) {
        tw_tile_regs_end(regs);
        free(regs);
    }
}

bool tw_tile_regs_begin(tw_tile_regs *regs, tw_arithmetic arithmetic, bool notes_nonfinite) {
    tw_tile_regs_end(regs);
    tw_tile_regs_init(regs, regs->simd);
    regs->watch.is_on = notes_nonfinite;
    if (arithmetic == TW_ARITHMETIC_IDEAL) {
        regs->routines = &tw_routine_sets_of(regs->simd)->ideal;
        regs->keeps_all_bits = true;
    } else if (arithmetic == TW_ARITHMETIC_COMPARE) {
        regs->comparison = tw_comparison_create(regs->simd);
        return regs->comparison != NULL;
    }
    return true;
}

tw_tile *tw_tile_regs_dest(tw_tile_regs *regs, uint32_t index) {
    if (tw_dest_is_empty(regs, index)) {
        *tw_dest_to_fill(regs, index) = (tw_tile){0};
    }
    return &regs->dest[index];
}

const tw_tile *tw_tile_regs_read_dest(const tw_tile_regs *regs, uint32_t index) {
    return tw_dest_is_empty(regs, index) ? &tw_zero_tile : &regs->dest[index];
}

void tw_tile_regs_src_nonzero(const tw_tile_regs *regs, tw_src src, uint32_t bank, uint32_t rows[TW_TILE]) {
    regs->routines->find_nonzero(rows, tw_source(regs, src, bank));
}

static uint32_t nonzero_in(const uint32_t values[TW_TILE]) {
    static const uint32_t bits[TW_TILE] = {
#define FOUR(n) 1U << (n), 2U << (n), 4U << (n), 8U << (n)
        FOUR(0),  FOUR(4),  FOUR(8), FOUR(12), FOUR(16),
        FOUR(20), FOUR(24), FOUR(28)
#undef FOUR
    };
    uint32_t row = 0;
    for (uint32_t column = 0; column < TW_TILE; column++) {
        row |= bits[column] & -(uint32_t)(values[column] << 1 != 0);
    }
    return row;
}

void tw_tile_regs_dest_nonzero(const tw_tile_regs *regs, uint32_t index, uint32_t rows[TW_TILE]) {
    const tw_tile *tile = tw_tile_regs_read_dest(regs, index);
    for (uint32_t row = 0; row < TW_TILE; row++) {
        rows[row] = nonzero_in(tile->at[row]);
    }
}

static void find_nonfinite(const tw_tile_regs *regs, const tw_tile *tile, uint32_t rows[TW_TILE]) {
    const uint32_t infinity = 0x7F800000U;
    const bool has_any = regs->routines->highest_magnitude(tile) >= infinity;
    for (uint32_t row = 0; row < TW_TILE; row++) {
        rows[row] = 0;
        for (uint32_t column = 0; has_any && column < TW_TILE; column++) {
            rows[row] |= (uint32_t)((tile->at[row][column] & infinity) == infinity) << column;
        }
    }
}

void tw_tile_regs_src_nonfinite(const tw_tile_regs *regs, tw_src src, uint32_t bank, uint32_t rows[TW_TILE]) {
    find_nonfinite(regs, tw_source(regs, src, bank), rows);
}

void tw_tile_regs_dest_nonfinite(const tw_tile_regs *regs, uint32_t index, uint32_t rows[TW_TILE]) {
    find_nonfinite(regs, tw_tile_regs_read_dest(regs, index), rows);
}

tw_tile *tw_tile_regs_vector_registers(tw_tile_regs *regs) {
    if (!regs->filled_vector_registers) {
        regs->vector_registers = (tw_tile){0};
        regs->filled_vector_registers = true;
    }
    return &regs->vector_registers;
}

tw_late_refusal tw_tile_regs_take_refusal(tw_tile_regs *regs) {
    const tw_late_refusal refusal = regs->refusal;
    regs->refusal = (tw_late_refusal){0};
    return refusal;
}

static void unpack(tw_tile_regs *regs, const tw_unpack_job *job, bool fp32_dest, const uint8_t *l1) {
    const bool direct = job->direct || !tw_is_float(job->dtype);
    const uint32_t kept_bits = direct ? TW_FP32_BITS : tw_kept_bits(regs, job->dtype, fp32_dest && !job->narrow);
    tw_operand_room *room = regs->lent_room ? regs->lent_room : &regs->rooms[job->src][job->bank];
    regs->routines->unpack(&room->tile, l1, job, kept_bits);
    if (job->first_row) {
        memcpy(room->tile.at[0], room->tile.at[job->first_row], sizeof room->tile.at[0]);
    }
    regs->banks[job->src][job->bank] = (tw_bank){.room = room, .direct = direct};
}

void tw_job_compute(tw_tile_regs *regs, const tw_job *job, uint8_t *l1) {
    switch ((tw_job_kind)job->kind) {
    case TW_JOB_UNPACK:
        unpack(regs, &job->unpack, job->fp32_dest, l1);
        break;
    case TW_JOB_MATRIX:
        tw_matrix_run(regs, job);
        break;
    case TW_JOB_VECTOR:
        if (regs->keeps_all_bits) {
            tw_vector_run_wide(regs, &job->vector, true, regs->simd);
        } else {
            tw_vector_run(regs, &job->vector, job->fp32_dest, regs->simd);
        }
        break;
    case TW_JOB_PACK:
        regs->routines->pack(l1, tw_tile_regs_read_dest(regs, job->pack.dest), &job->pack, job->fp32_dest);
        break;
    case TW_JOB_CLEAR:
        regs->filled_dest &= ~(((1U << job->clear.count) - 1) << job->clear.first);
        break;
    }
}

void tw_tile_regs_run(tw_tile_regs *regs, const tw_job *job, uint8_t *l1) {
    tw_job_runner *run = regs->comparison ? tw_job_compare : tw_job_compute;
    if (regs->watch.is_on) {
        tw_job_watch(regs, job, l1, run);
    } else {
        run(regs, job, l1);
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
void tw_tile_regs_run_batch(tw_tile_regs *regs, const tw_batch_job *jobs, uint32_t count) {
    tw_operand_room rooms[2][TW_SRC_BANKS];
    const uint32_t passing = find_passing_tiles(jobs, count);
    for (uint32_t i = 0; i < count; i++) {
        const tw_job *job = &jobs[i].job;
        regs->lent_room = passing >> i & 1 ? &rooms[job->unpack.src][job->unpack.bank] : NULL;
        tw_tile_regs_run(regs, job, jobs[i].memory);
    }
    regs->lent_room = NULL;
    for (tw_src src = TW_SRC_A; src <= TW_SRC_B; src++) {
        for (uint32_t bank = 0; bank < TW_SRC_BANKS; bank++) {
            if (regs->banks[src][bank].room == &rooms[src][bank]) {
                regs->banks[src][bank] = (tw_bank){0};
            }
        }
    }
}
