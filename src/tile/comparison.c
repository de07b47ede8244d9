/* Measures the error that each job adds, by cause.
 *
 * A job is first tried on spare registers: ideally, and then with the card's limits added one at a time. The
 * difference between two neighbouring trials belongs to the limit that was added. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/list.h"
#include "tile/formats/matrix_words.h"
#include "tile/registers.h"
#include "tile/vector/vector.h"

/* The job that last wrote a Dest tile, and what its result added to `squared_results`. */
typedef struct {
    uint32_t pc;
    double squared_result;
} last_result;

struct tw_comparison {
    tw_tile_regs *ideal; /* its banks are unpacked uncut */
    tw_tile_regs *cut;   /* and these as on the card */
    TW_LIST(tw_call_errors) calls;
    bool lacks_memory;
    last_result last_results[TW_DEST_TILES];
};

tw_comparison *tw_comparison_create(tw_simd simd) {
    tw_comparison *comparison = calloc(1, sizeof *comparison);
    if (!comparison) {
        return NULL;
    }
    comparison->ideal = tw_tile_regs_create(simd);
    comparison->cut = tw_tile_regs_create(simd);
    if (!comparison->ideal || !comparison->cut || !tw_tile_regs_begin(comparison->ideal, TW_ARITHMETIC_IDEAL, false)) {
        tw_comparison_destroy(comparison);
        return NULL;
    }
    return comparison;
}

void tw_comparison_destroy(tw_comparison *comparison) {
    if (comparison) {
        tw_tile_regs_destroy(comparison->ideal);
        tw_tile_regs_destroy(comparison->cut);
        free(comparison->calls.items);
        free(comparison);
    }
}

bool tw_tile_regs_errors(const tw_tile_regs *regs, const tw_call_errors **calls, size_t *count) {
    const tw_comparison *comparison = regs->comparison;
    *calls = comparison ? comparison->calls.items : NULL;
    *count = comparison ? comparison->calls.count : 0;
    return !comparison || !comparison->lacks_memory;
}

/* One instruction may serve several kinds of call, so the job's settings tell them apart too. */
static uint64_t settings_of(const tw_job *job) {
    if (job->kind == TW_JOB_MATRIX) {
        return TW_MATRIX_OP_OF(job->matrix.word);
    }
    return job->kind == TW_JOB_VECTOR ? job->vector.word : (uint64_t)job->pack.accumulate << 8 | job->pack.dtype;
}

static tw_call_errors *errors_of(tw_comparison *comparison, const tw_job *job) {
    for (size_t i = 0; i < comparison->calls.count; i++) {
        tw_call_errors *call = &comparison->calls.items[i];
        if (call->job.pc == job->pc && call->job.processor == job->processor && call->job.kind == job->kind &&
            settings_of(&call->job) == settings_of(job)) {
            return call;
        }
    }
    tw_call_errors *call = TW_LIST_ADD(&comparison->calls);
    if (call) {
        *call = (tw_call_errors){.job = *job};
    }
    return call;
}

typedef struct {
    double squares, largest;
} distance;

static distance distance_between(const tw_tile *one, const tw_tile *other) {
    float x[TW_TILE * TW_TILE];
    float y[TW_TILE * TW_TILE];
    memcpy(x, one, sizeof x);
    memcpy(y, other, sizeof y);
    distance found = {0};
    for (size_t i = 0; i < sizeof x / sizeof x[0]; i++) {
        const double difference = fabs((double)x[i] - y[i]);
        if (isfinite(difference)) {
            found.squares += difference * difference;
            found.largest = difference > found.largest ? difference : found.largest;
        }
    }
    return found;
}

/* Charges the step from `*better` to `worse` to a cause, and takes that step. */
static void charge(tw_call_errors *call, tw_loss_cause cause, tw_tile *better, const tw_tile *worse) {
    if (memcmp(better, worse, sizeof *worse) != 0) {
        const distance error = distance_between(better, worse);
        call->squared_errors[cause] += error.squares;
        call->largest_errors[cause] = fmax(call->largest_errors[cause], error.largest);
        *better = *worse;
    }
}

static void copy_dest(tw_tile_regs *to, const tw_tile_regs *from, uint32_t index) {
    to->filled_dest &= ~(1U << index);
    if (!tw_dest_is_empty(from, index)) {
        *tw_dest_to_fill(to, index) = from->dest[index];
    }
}

static const tw_tile *try_matrix_job(tw_tile_regs *registers, const tw_tile_regs *regs, const tw_job *job) {
    copy_dest(registers, regs, job->matrix.dest);
    tw_matrix_run(registers, job);
    return tw_tile_regs_read_dest(registers, job->matrix.dest);
}

static uint32_t fidelity_bits(uint32_t phases) { return TW_MATRIX_WORD(TW_MATRIX_NONE, TW_AXIS_NONE, phases, 0); }

/* The same job with a 32-bit Dest, but with operands no wider than they were. */
static tw_job widened(const tw_job *job, uint32_t phases) {
    tw_job wide = *job;
    wide.fp32_dest = true;
    wide.matrix.word = (job->matrix.word & ~fidelity_bits(7)) | fidelity_bits(phases);
    if (!job->fp32_dest) {
        wide.matrix.dtype[TW_SRC_A] = wide.matrix.dtype[TW_SRC_B] = TW_BFLOAT16;
    }
    return wide;
}

static void charge_arithmetic(tw_tile_regs *regs, const tw_job *job, tw_call_errors *call, tw_tile *result) {
    tw_tile_regs *cut = regs->comparison->cut;
    const tw_job finest = widened(job, 4);
    const tw_job wide = widened(job, TW_MATRIX_PHASES_OF(job->matrix.word));
    cut->routines = &tw_routine_sets_of(cut->simd)->ideal;
    charge(call, TW_CAUSE_OPERAND_CUT, result, try_matrix_job(cut, regs, job));
    cut->routines = &tw_routine_sets_of(cut->simd)->card;
    charge(call, TW_CAUSE_MATRIX_UNIT, result, try_matrix_job(cut, regs, &finest));
    if (tw_has_fidelity(job->matrix.word) && wide.matrix.word != finest.matrix.word) {
        charge(call, TW_CAUSE_FIDELITY, result, try_matrix_job(cut, regs, &wide));
    }
}

static void compare_matrix(tw_tile_regs *regs, const tw_job *job, tw_call_errors *call) {
    const tw_matrix_job *matrix = &job->matrix;
    const bool rounds = tw_has_fidelity(matrix->word) || tw_is_add_or_subtract(matrix->word);
    tw_tile result = *try_matrix_job(regs->comparison->ideal, regs, job);

    last_result *last = &regs->comparison->last_results[matrix->dest];
    const bool goes_on =
        tw_goes_on_from_dest(matrix->word) && !tw_dest_is_empty(regs, matrix->dest) && last->pc == job->pc;
    const double squared_result = distance_between(&result, &tw_zero_tile).squares;
    call->squared_results += squared_result - (goes_on ? last->squared_result : 0);
    *last = (last_result){job->pc, squared_result};

    if (rounds) {
        charge_arithmetic(regs, job, call, &result);
    }
    tw_matrix_run(regs, job);
    charge(call, rounds ? TW_CAUSE_NARROW_DEST : TW_CAUSE_OPERAND_CUT, &result,
           tw_tile_regs_read_dest(regs, matrix->dest));
}

static void compare_vector(tw_tile_regs *regs, const tw_job *job, tw_call_errors *call) {
    const tw_vector_job *vector = &job->vector;
    const tw_vector_block block = tw_vector_block_of(vector);
    const uint32_t end = vector->result + block.rows * block.columns;
    const bool converts = job->fp32_dest || TW_VECTOR_OP_OF(vector->word) == TW_VECTOR_FLOAT_TO_BF16;
    tw_tile_regs *spare = regs->comparison->ideal;
    for (uint32_t i = 0; i < tw_vector_describe(vector->word).operands; i++) {
        copy_dest(spare, regs, vector->operands[i]);
    }
    for (uint32_t index = vector->result; index < end; index++) {
        copy_dest(spare, regs, index);
    }
    *tw_tile_regs_vector_registers(spare) = *tw_tile_regs_vector_registers(regs);
    tw_vector_run_wide(spare, vector, false, spare->simd); /* a function's own error is not measured */
    tw_job_compute(regs, job, NULL);
    for (uint32_t index = vector->result; index < end; index++) {
        tw_tile *ideal = tw_tile_regs_dest(spare, index);
        call->squared_results += distance_between(ideal, &tw_zero_tile).squares;
        charge(call, converts ? TW_CAUSE_CONVERSION : TW_CAUSE_NARROW_DEST, ideal, tw_tile_regs_read_dest(regs, index));
        regs->comparison->last_results[index].pc = 0;
    }
}

/* The ideal is the same pack into fp32. It is untilized, so that its bytes are a tw_tile. */
static void compare_pack(tw_tile_regs *regs, const tw_job *job, uint8_t *l1, tw_call_errors *call) {
    tw_tile ideal;
    tw_tile packed;
    tw_pack_job wide = job->pack;
    wide.address = 0;
    wide.row_bytes = sizeof ideal.at[0];
    wide.dtype = TW_FLOAT32;
    tw_read_packed(regs, &ideal, &job->pack, l1);
    regs->routines->pack((uint8_t *)&ideal, tw_tile_regs_read_dest(regs, wide.dest), &wide, true);
    tw_job_compute(regs, job, l1);
    tw_read_packed(regs, &packed, &job->pack, l1);
    call->squared_results += distance_between(&ideal, &tw_zero_tile).squares;
    charge(call, TW_CAUSE_PACK_FORMAT, &ideal, &packed);
}

void tw_job_compare(tw_tile_regs *regs, const tw_job *job, uint8_t *l1) {
    tw_comparison *comparison = regs->comparison;
    if (job->kind == TW_JOB_UNPACK) {
        tw_job_compute(comparison->ideal, job, l1);
        tw_job_compute(comparison->cut, job, l1);
    }
    if (job->kind == TW_JOB_UNPACK || job->kind == TW_JOB_CLEAR ||
        (job->kind == TW_JOB_PACK && !tw_is_float(job->pack.dtype))) {
        tw_job_compute(regs, job, l1);
        return;
    }
    tw_call_errors unrecorded = {0};
    tw_call_errors *call = errors_of(comparison, job);
    comparison->lacks_memory |= !call;
    call = call ? call : &unrecorded;
    call->count++;
    if (job->kind == TW_JOB_MATRIX) {
        compare_matrix(regs, job, call);
    } else if (job->kind == TW_JOB_VECTOR) {
        compare_vector(regs, job, call);
    } else {
        compare_pack(regs, job, l1, call);
    }
}
