/* What the word of a matrix job says about the registers that it reads. */
#pragma once

#include "tile/formats/job.h"

static inline bool tw_has_fidelity(uint32_t word) {
    const tw_matrix_op op = TW_MATRIX_OP_OF(word);
    return op == TW_MATRIX_MULTIPLY || op == TW_MATRIX_MATMUL || op == TW_MATRIX_SUM;
}

static inline bool tw_is_add_or_subtract(uint32_t word) {
    return TW_MATRIX_OP_OF(word) == TW_MATRIX_ADD || TW_MATRIX_OP_OF(word) == TW_MATRIX_SUBTRACT;
}

/* The other operations only move their operand. */
static inline bool tw_is_matrix_arithmetic(uint32_t word) {
    return tw_has_fidelity(word) || tw_is_add_or_subtract(word) || TW_MATRIX_OP_OF(word) == TW_MATRIX_MAX;
}

static inline bool tw_takes_from_dest(uint32_t word, tw_src src) {
    return word & (src == TW_SRC_A ? TW_MATRIX_DEST_TO_A : TW_MATRIX_DEST_TO_B);
}

static inline bool tw_reads_bank(uint32_t word, tw_src src) {
#define USES(name, text, uses_a, uses_b) {uses_a, uses_b},
    static const bool uses[TW_MATRIX_OP_COUNT][2] = {TW_MATRIX_OPS(USES)};
#undef USES
    return uses[TW_MATRIX_OP_OF(word)][src] && !tw_takes_from_dest(word, src);
}

/* Whether it is the last to read that bank's tile. */
static inline bool tw_spends_bank(uint32_t word, tw_src src) {
    return tw_reads_bank(word, src) && !(word & (src == TW_SRC_A ? TW_MATRIX_KEEP_A : TW_MATRIX_KEEP_B));
}

static inline bool tw_reuses_dest(uint32_t word) { return word & (TW_MATRIX_DEST_TO_A | TW_MATRIX_DEST_TO_B); }

/* Whether the result is added to what Dest holds. */
static inline bool tw_goes_on_from_dest(uint32_t word) {
    if (!tw_is_matrix_arithmetic(word) || tw_reuses_dest(word)) {
        return false;
    }
    return !tw_is_add_or_subtract(word) || word & TW_MATRIX_ACCUMULATE;
}

static inline bool tw_reads_dest(uint32_t word) {
    return tw_goes_on_from_dest(word) || tw_reuses_dest(word) || TW_MATRIX_OP_OF(word) == TW_MATRIX_TRANSPOSE_DEST;
}
