/* A job of the matrix unit: which registers it reads, and what happens to them on the way. */
#include <string.h>

#include "tile/formats/matrix_words.h"
#include "tile/registers.h"

static bool is_direct(const tw_tile_regs *regs, const tw_matrix_job *job, tw_src src) {
    return regs->banks[src][job->bank[src]].direct;
}

static void swap_corner_faces(tw_tile *tile) {
    enum { FACE = TW_TILE / 2 };
    for (uint32_t row = 0; row < FACE; row++) {
        uint32_t upper[FACE];
        memcpy(upper, &tile->at[row][FACE], sizeof upper);
        memcpy(&tile->at[row][FACE], tile->at[FACE + row], sizeof upper);
        memcpy(tile->at[FACE + row], upper, sizeof upper);
    }
}

/* A 32-bit Dest is filled by adding zero. */
static void copy(tw_tile_regs *regs, const tw_matrix_job *job, bool turned, bool fp32_dest) {
    const tw_tile *from = tw_source(regs, TW_SRC_A, job->bank[TW_SRC_A]);
    tw_tile *to = tw_dest_to_fill(regs, job->dest);
    if (turned) {
        regs->routines->transpose(to, from);
        from = to;
    }
    if (turned && job->word & TW_MATRIX_FACES_STAY) {
        swap_corner_faces(to);
    }
    if (fp32_dest && !is_direct(regs, job, TW_SRC_A)) {
        regs->routines->add_zero(to, from);
    } else if (!turned) {
        regs->routines->cut(to, from, TW_FP32_BITS);
    }
}

static void zero_denormals(uint32_t row[TW_TILE]) {
    for (uint32_t column = 0; column < TW_TILE; column++) {
        row[column] = row[column] & TW_EXPONENT ? row[column] : 0;
    }
}

/* A column or a scalar is added to zero. A row is moved, which keeps a NaN. */
static void broadcast(tw_tile_regs *regs, const tw_matrix_job *job) {
    const tw_axis axis = TW_MATRIX_AXIS_OF(job->word);
    const tw_tile *from = tw_source(regs, TW_SRC_B, job->bank[TW_SRC_B]);
    tw_tile *to = tw_dest_to_fill(regs, job->dest);
    if (is_direct(regs, job, TW_SRC_B)) {
        regs->routines->broadcast(to, from, axis);
    } else if (axis == TW_AXIS_ROW) {
        memcpy(to->at[0], from->at[0], sizeof to->at[0]);
        zero_denormals(to->at[0]);
        regs->routines->broadcast(to, to, axis);
    } else {
        regs->routines->broadcast(to, from, axis);
        regs->routines->add_zero(to, to);
    }
}

static void transpose_dest(tw_tile_regs *regs, uint32_t index) {
    const tw_tile before = *tw_tile_regs_read_dest(regs, index);
    regs->routines->transpose(tw_dest_to_fill(regs, index), &before);
}

/* An operand of arithmetic, with no more bits than its register has. */
static const tw_tile *operand(const tw_tile_regs *regs, const tw_job *job, tw_src src, tw_tile *scratch) {
    const tw_matrix_job *matrix = &job->matrix;
    const bool from_dest = tw_takes_from_dest(matrix->word, src);
    const tw_tile *tile =
        from_dest ? tw_tile_regs_read_dest(regs, matrix->dest) : tw_source(regs, src, matrix->bank[src]);
    if (!from_dest && !is_direct(regs, matrix, src)) {
        return tile;
    }
    regs->routines->cut(scratch, tile, tw_kept_bits(regs, matrix->dtype[src], job->fp32_dest));
    return scratch;
}

static tw_math_mode mode_of(const tw_job *job) {
    return (tw_math_mode){.phases = TW_MATRIX_PHASES_OF(job->matrix.word), .fp32_dest = job->fp32_dest};
}

/* An operand that stays in its bank is prepared only once. */
static const tw_factor *factor(tw_tile_regs *regs, const tw_matrix_job *job, tw_src src, const tw_tile *tile) {
    tw_bank *bank = &regs->banks[src][job->bank[src]];
    tw_factor *prepared = &(bank->room ? bank->room : &regs->rooms[src][job->bank[src]])->factor;
    const bool turned = src == TW_SRC_A && job->word & TW_MATRIX_TRANSPOSE_A;
    if (!bank->has_factor || bank->factor_is_turned != turned) {
        regs->routines->prepare_factor(prepared, tile, src);
        bank->has_factor = !bank->direct;
        bank->factor_is_turned = turned;
    }
    return prepared;
}

static void combine(tw_tile_regs *regs, const tw_job *job) {
    const uint32_t word = job->matrix.word;
    const tw_matrix_op op = TW_MATRIX_OP_OF(word);
    tw_tile scratch[4];
    tw_operands operands = {
        .before = tw_goes_on_from_dest(word) ? tw_tile_regs_read_dest(regs, job->matrix.dest) : &tw_zero_tile,
        .a = operand(regs, job, TW_SRC_A, &scratch[0]),
        .b = operand(regs, job, TW_SRC_B, &scratch[1]),
        .mode = mode_of(job)};
    operands.after = tw_dest_to_fill(regs, job->matrix.dest);
    if (word & TW_MATRIX_TRANSPOSE_A) {
        regs->routines->transpose(&scratch[2], operands.a);
        operands.a = &scratch[2];
    }
    if (TW_MATRIX_AXIS_OF(word) != TW_AXIS_NONE) {
        regs->routines->broadcast(&scratch[3], operands.b, TW_MATRIX_AXIS_OF(word));
        operands.b = &scratch[3];
    }
    if (op == TW_MATRIX_MATMUL) {
        regs->routines->matmul(&operands, factor(regs, &job->matrix, TW_SRC_A, operands.a),
                               factor(regs, &job->matrix, TW_SRC_B, operands.b));
    } else if (op == TW_MATRIX_MULTIPLY) {
        regs->routines->multiply(&operands);
    } else {
        regs->routines->add(&operands, op == TW_MATRIX_SUBTRACT);
    }
}

static bool is_scaler_of_one(const tw_tile *scaler) {
    uint32_t differences = 0;
    for (uint32_t column = 0; column < TW_TILE; column++) {
        differences |= (scaler->at[0][column] ^ TW_ONE) | (scaler->at[TW_TILE / 2][column] ^ TW_ONE);
    }
    return differences == 0;
}

static void reduce(tw_tile_regs *regs, const tw_job *job) {
    const tw_matrix_job *matrix = &job->matrix;
    const tw_axis axis = TW_MATRIX_AXIS_OF(matrix->word);
    tw_tile scratch[2];
    const tw_tile *a = operand(regs, job, TW_SRC_A, &scratch[0]);
    const tw_tile *b = operand(regs, job, TW_SRC_B, &scratch[1]);
    const uint32_t a_bits = tw_kept_bits(regs, matrix->dtype[TW_SRC_A], job->fp32_dest);
    const uint32_t b_bits = tw_kept_bits(regs, matrix->dtype[TW_SRC_B], job->fp32_dest);
    const bool dest_is_empty = tw_dest_is_empty(regs, matrix->dest);
    tw_tile *dest = tw_tile_regs_dest(regs, matrix->dest);
    if (TW_MATRIX_OP_OF(matrix->word) == TW_MATRIX_SUM) {
        const bool swapped = axis == TW_AXIS_ROW;
        regs->routines->sum(dest,
                            &(tw_reduction){swapped ? b : a, swapped ? a : b, axis, a_bits & b_bits, mode_of(job)});
        return;
    }
    if (!is_scaler_of_one(b) && !regs->refusal.what) {
        regs->refusal = (tw_late_refusal){"a max reduce whose scaler is not 1 in row 0 of every face", job->pc};
    }
    /* Only a column's maximum does not pass through SrcB. */
    const uint32_t passed_bits = axis == TW_AXIS_COLUMN ? tw_kept_bits(regs, TW_FLOAT32, job->fp32_dest) : b_bits;
    regs->routines->max(dest, &(tw_reduction){a, b, axis, passed_bits, mode_of(job)}, dest_is_empty);
}

void tw_matrix_run(tw_tile_regs *regs, const tw_job *job) {
    const tw_matrix_job *matrix = &job->matrix;
    switch ((tw_matrix_op)TW_MATRIX_OP_OF(matrix->word)) {
    case TW_MATRIX_COPY:
    case TW_MATRIX_TILIZE:
    case TW_MATRIX_UNTILIZE:
        copy(regs, matrix, matrix->word & TW_MATRIX_TRANSPOSE_A, job->fp32_dest);
        break;
    case TW_MATRIX_TRANSPOSE:
        copy(regs, matrix, true, job->fp32_dest);
        break;
    case TW_MATRIX_BROADCAST:
        broadcast(regs, matrix);
        break;
    case TW_MATRIX_TRANSPOSE_DEST:
        transpose_dest(regs, matrix->dest);
        break;
    case TW_MATRIX_ADD:
    case TW_MATRIX_SUBTRACT:
    case TW_MATRIX_MULTIPLY:
    case TW_MATRIX_MATMUL:
        combine(regs, job);
        break;
    case TW_MATRIX_SUM:
    case TW_MATRIX_MAX:
        reduce(regs, job);
        break;
    case TW_MATRIX_NONE:
    case TW_MATRIX_OP_COUNT:
        break;
    }
}
