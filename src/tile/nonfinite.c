/* Finds the jobs that make a core's first infinity and its first NaN. */
#include "base/numbers.h"
#include "tile/formats/matrix_words.h"
#include "tile/registers.h"
#include "tile/vector/recipes.h"

/* No format of the packer rounds a smaller number to infinity. */
#define NEARLY_INFINITE 0x7F000000U

const tw_nonfinite *tw_tile_regs_first_nonfinite(const tw_tile_regs *regs, tw_nonfinite_kind kind) {
    return &regs->watch.first[kind];
}

static tw_nonfinite_kind kind_of(uint32_t magnitude) {
    if (magnitude < TW_EXPONENT) {
        return TW_FINITE;
    }
    return magnitude == TW_EXPONENT ? TW_INFINITE : TW_NOT_A_NUMBER;
}

static tw_nonfinite_kind worst_in(const tw_tile_regs *regs, const tw_tile *tile) {
    return kind_of(regs->routines->highest_magnitude(tile));
}

static bool holds_integers(const tw_tile_regs *regs, uint32_t index) { return regs->watch.integer_dest >> index & 1; }

static tw_nonfinite_kind worst_in_dest(const tw_tile_regs *regs, uint32_t index) {
    const bool has_floats = !tw_dest_is_empty(regs, index) && !holds_integers(regs, index);
    return has_floats ? worst_in(regs, &regs->dest[index]) : TW_FINITE;
}

/* Records what is in a job's result and worse than its inputs. Returns the worst in the result. */
static tw_nonfinite_kind note(tw_tile_regs *regs, const tw_job *job, const tw_tile *result, tw_nonfinite_kind given) {
    const tw_nonfinite_kind worst = worst_in(regs, result);
    for (tw_nonfinite_kind kind = given + 1; kind <= worst; kind++) {
        tw_nonfinite *first = &regs->watch.first[kind];
        for (uint32_t i = 0; i < TW_TILE * TW_TILE && !first->found; i++) {
            const uint32_t bits = result->at[i / TW_TILE][i % TW_TILE];
            if (kind_of(bits & ~TW_SIGN) == kind) {
                *first = (tw_nonfinite){true, *job, (uint8_t)(i / TW_TILE), (uint8_t)(i % TW_TILE), bits};
            }
        }
    }
    return worst;
}

/* One that it had loaded would have been found earlier, so the first found is its own. */
void tw_tile_regs_note_store(tw_tile_regs *regs, const tw_job *job, uint32_t tile, uint32_t vector, uint32_t lanes) {
    for (uint32_t left = regs->watch.is_on ? lanes : 0; left; left &= left - 1) {
        const tw_lane_place place = tw_lane_place_of(vector, (uint32_t)__builtin_ctz(left));
        const uint32_t bits = regs->dest[tile].at[place.row][place.column];
        tw_nonfinite *first = &regs->watch.first[kind_of(bits & ~TW_SIGN)];
        if (!first->found) {
            *first = (tw_nonfinite){true, *job, (uint8_t)place.row, (uint8_t)place.column, bits};
        }
    }
}

static void note_dest(tw_tile_regs *regs, const tw_job *job, uint32_t index, bool integers, tw_nonfinite_kind given) {
    regs->watch.integer_dest = (regs->watch.integer_dest & ~(1U << index)) | (uint32_t)integers << index;
    if (!integers) {
        note(regs, job, tw_tile_regs_read_dest(regs, index), given);
    }
}

static void watch_unpack(tw_tile_regs *regs, const tw_job *job, uint8_t *l1, tw_job_runner *run) {
    const tw_unpack_job *unpack = &job->unpack;
    run(regs, job, l1);
    regs->watch.banks[unpack->src][unpack->bank] =
        tw_is_float(unpack->dtype) ? note(regs, job, tw_source(regs, unpack->src, unpack->bank), TW_FINITE) : TW_FINITE;
}

static void watch_matrix(tw_tile_regs *regs, const tw_job *job, uint8_t *l1, tw_job_runner *run) {
    const tw_matrix_job *matrix = &job->matrix;
    tw_nonfinite_kind given = tw_reads_dest(matrix->word) ? worst_in_dest(regs, matrix->dest) : TW_FINITE;
    bool integers = TW_MATRIX_OP_OF(matrix->word) == TW_MATRIX_TRANSPOSE_DEST && holds_integers(regs, matrix->dest);
    for (tw_src src = TW_SRC_A; src <= TW_SRC_B; src++) {
        if (tw_reads_bank(matrix->word, src)) {
            given = tw_max(given, regs->watch.banks[src][matrix->bank[src]]);
            integers |= !tw_is_float(matrix->dtype[src]);
        }
    }
    run(regs, job, l1);
    note_dest(regs, job, matrix->dest, integers, given);
}

/* Some operations, such as a copy, serve either type, so integers stay integers until they are converted. */
static void watch_vector(tw_tile_regs *regs, const tw_job *job, uint8_t *l1, tw_job_runner *run) {
    const tw_vector_job *vector = &job->vector;
    const tw_vector_block block = tw_vector_block_of(vector);
    const uint32_t tiles = block.rows * block.columns;
    const uint32_t operands = tw_vector_describe(vector->word).operands;
    const bool keeps_some = tiles > 1 || TW_VECTOR_FACES_OF(vector->word) != 15;
    tw_nonfinite_kind given = TW_FINITE;
    bool integers = tw_vector_recipe_of(vector->word, false).gives_integers;
    for (uint32_t i = 0; i < operands; i++) {
        given = tw_max(given, worst_in_dest(regs, vector->operands[i]));
        integers |=
            holds_integers(regs, vector->operands[i]) && TW_VECTOR_OP_OF(vector->word) != TW_VECTOR_INT_TO_FLOAT;
    }
    for (uint32_t i = 0; keeps_some && i < tiles; i++) {
        given = tw_max(given, worst_in_dest(regs, vector->result + i));
    }
    run(regs, job, l1);
    for (uint32_t i = 0; i < tiles; i++) {
        note_dest(regs, job, vector->result + i, integers, given);
    }
}

static void watch_pack(tw_tile_regs *regs, const tw_job *job, uint8_t *l1, tw_job_runner *run) {
    const tw_pack_job *pack = &job->pack;
    const uint32_t highest = regs->routines->highest_magnitude(tw_tile_regs_read_dest(regs, pack->dest));
    if (!tw_is_float(pack->dtype) || (highest < NEARLY_INFINITE && !pack->accumulate)) {
        run(regs, job, l1);
        return;
    }
    tw_tile packed;
    tw_nonfinite_kind given = kind_of(highest);
    if (pack->accumulate) {
        tw_read_packed(regs, &packed, pack, l1);
        given = tw_max(given, worst_in(regs, &packed));
    }
    run(regs, job, l1);
    tw_read_packed(regs, &packed, pack, l1);
    note(regs, job, &packed, given);
}

void tw_job_watch(tw_tile_regs *regs, const tw_job *job, uint8_t *l1, tw_job_runner *run) {
    switch ((tw_job_kind)job->kind) {
    case TW_JOB_UNPACK:
        watch_unpack(regs, job, l1, run);
        break;
    case TW_JOB_MATRIX:
        watch_matrix(regs, job, l1, run);
        break;
    case TW_JOB_VECTOR:
        watch_vector(regs, job, l1, run);
        break;
    case TW_JOB_PACK:
        watch_pack(regs, job, l1, run);
        break;
    case TW_JOB_CLEAR:
        run(regs, job, l1);
        regs->watch.integer_dest &= regs->filled_dest;
        break;
    }
}
