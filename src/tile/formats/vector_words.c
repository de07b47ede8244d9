#include "tile/formats/vector_words.h"

#define OP_ROW(op, name, operands, accuracy, formula, rounding) {name, operands, TW_ACCURACY_##accuracy},
static const struct {
    const char *name;
    uint8_t operands, accuracy;
} ops[] = {TW_VECTOR_OPS(OP_ROW)};

#define FORM_ROW(op, switches, formula, rounding) [TW_VECTOR_##op] = (switches),
static const uint32_t modelled_forms[TW_VECTOR_OP_COUNT] = {TW_VECTOR_MODELLED_FORMS(FORM_ROW)};

typedef struct {
    float size;
    bool absolute;
} card_error;

/* The largest errors of ttnn 0.81 against float64 with a 32-bit Dest: of the accurate form, then of the approximate
 * one if it is coarser. The approximate tanh's is worked out from its table of straight lines. */
static const card_error card_errors[TW_VECTOR_OP_COUNT][2] = {
    [TW_VECTOR_EXP] = {{6.8e-8F, false}, {3.1e-2F, false}},
    [TW_VECTOR_RECIP] = {{7.0e-8F, false}, {5.5e-3F, false}},
    [TW_VECTOR_SQRT] = {{8.9e-8F, false}, {8.8e-4F, false}},
    [TW_VECTOR_RSQRT] = {{7.7e-8F, false}, {8.8e-4F, false}},
    [TW_VECTOR_LOG] = {{7.7e-8F, false}},
    [TW_VECTOR_GELU] = {{5.3e-7F, true}, {2.3e-2F, true}},
    [TW_VECTOR_TANH] = {{1.8e-7F, false}, {1.9e-2F, true}},
    [TW_VECTOR_SIGMOID] = {{1.6e-7F, false}, {0.12F, true}},
    [TW_VECTOR_SILU] = {{2.1e-7F, false}},
    /* These are from 1024 arguments below 10 in size. */
    [TW_VECTOR_RDIV] = {{1.5e-7F, false}, {5.5e-3F, false}},
    [TW_VECTOR_SOFTSIGN] = {{1.7e-7F, false}, {5.5e-3F, false}},
    [TW_VECTOR_ATAN2] = {{2.1e-7F, false}, {4.6e-3F, false}},
    [TW_VECTOR_MISH] = {{3.2e-7F, false}, {6.9e-3F, false}},
    [TW_VECTOR_GELU_TANH] = {{4.8e-7F, true}, {4.7e-4F, true}},
    [TW_VECTOR_ERF] = {{3.2e-3F, true}, {7.3e-3F, true}},
    [TW_VECTOR_ERFC] = {{3.9e-3F, true}},
    [TW_VECTOR_ERFINV] = {{5.1e-3F, true}},
    [TW_VECTOR_GELU_DERIVATIVE] = {{7.2e-3F, true}},
    [TW_VECTOR_SOFTPLUS] = {{3.3e-3F, true}},
    [TW_VECTOR_SOFTCAP] = {{1.0e-3F, false}},
    [TW_VECTOR_LOGSIGMOID] = {{1.6e-2F, true}},
    [TW_VECTOR_XLOGY] = {{4.0e-3F, true}},
    [TW_VECTOR_SITU_GLU] = {{2.0e-3F, false}},
    [TW_VECTOR_I1] = {{3.7e-3F, false}},
    [TW_VECTOR_DIGAMMA] = {{1.3e-4F, true}},
    [TW_VECTOR_LGAMMA] = {{8.4e-3F, true}},
};

static tw_vector_reach reach_of(uint32_t word) {
    const uint32_t op = TW_VECTOR_OP_OF(word);
    if (op >= TW_VECTOR_ADD_COLUMN && op <= TW_VECTOR_MUL_COLUMN) {
        return TW_REACH_BROADCAST_COLUMN;
    }
    if (op >= TW_VECTOR_ADD_ROW && op <= TW_VECTOR_MUL_ROW) {
        return TW_REACH_BROADCAST_ROW;
    }
    if (op >= TW_VECTOR_REDUCE_SUM && op <= TW_VECTOR_REDUCE_MIN_INT) {
        return word & TW_VECTOR_BY_ROW ? TW_REACH_REDUCE_ROWS : TW_REACH_REDUCE_COLUMNS;
    }
    return op == TW_VECTOR_CUMSUM ? TW_REACH_ABOVE : TW_REACH_ELEMENT;
}

tw_vector_facts tw_vector_describe(uint32_t word) {
    const uint32_t op = TW_VECTOR_OP_OF(word);
    if (op >= TW_VECTOR_OP_COUNT) {
        return (tw_vector_facts){0};
    }
    const bool coarse = word & TW_VECTOR_APPROXIMATE && card_errors[op][1].size > 0;
    return (tw_vector_facts){
        .name = ops[op].name,
        .operands = ops[op].operands,
        .reach = reach_of(word),
        .accuracy = coarse ? TW_ACCURACY_APPROXIMATE : ops[op].accuracy,
        .is_modelled = word & modelled_forms[op],
        .card_error = card_errors[op][coarse].size,
        .error_is_absolute = card_errors[op][coarse].absolute,
    };
}

tw_vector_block tw_vector_block_of(const tw_vector_job *job) {
    if (reach_of(job->word) == TW_REACH_REDUCE_ROWS) {
        return (tw_vector_block){TW_VECTOR_ROWS_OF(job->word), TW_VECTOR_COLUMNS_OF(job->word)};
    }
    return (tw_vector_block){1, 1};
}
