#include "tile/vector/recipes.h"

#include <stddef.h>

typedef struct {
    uint8_t formula, rounding;
} op_row;

#define ROUNDING_CUT TW_FORMULA_cut
#define ROUNDING_EVEN TW_FORMULA_round_even
#define ROUNDING_AWAY TW_FORMULA_round_away
#define OP_ROW(op, name, operands, accuracy, formula, rounding) {TW_FORMULA_##formula, ROUNDING_##rounding},
static const op_row ops[] = {TW_VECTOR_OPS(OP_ROW)};

#define FORM_ROW(op, switches, formula, rounding) [TW_VECTOR_##op] = {TW_FORMULA_##formula, ROUNDING_##rounding},
static const op_row modelled_forms[TW_VECTOR_OP_COUNT] = {TW_VECTOR_MODELLED_FORMS(FORM_ROW)};

typedef enum { FLOAT, PATTERN, TRUTH, FUNCTION, INTEGER, TO_FLOAT, TO_INTEGER } formula_kind;
#define KIND_OF(name, kind, expression) kind,
static const uint8_t kinds[] = {TW_FORMULAS(KIND_OF)};

tw_vector_recipe tw_vector_recipe_of(uint32_t word, bool ideal) {
    const op_row *op = &(!ideal && tw_vector_describe(word).is_modelled ? modelled_forms : ops)[TW_VECTOR_OP_OF(word)];
    return (tw_vector_recipe){
        .formula = op->formula,
        .rounding = op->rounding,
        .gives_integers = kinds[op->formula] == INTEGER || kinds[op->formula] == TO_INTEGER,
    };
}

const char *tw_vector_refusal(const tw_vector_job *job, bool fp32_dest) {
    const uint32_t op = TW_VECTOR_OP_OF(job->word);
    if (op >= TW_VECTOR_OP_COUNT) {
        return "an unknown operation of the vector unit";
    }
    const formula_kind kind = kinds[ops[op].formula];
    const bool has_integers = kind == INTEGER || kind == TO_INTEGER || kind == TO_FLOAT;
    if (!fp32_dest && has_integers && !(job->word & TW_VECTOR_SHORT)) {
        return "a vector operation on 32-bit integers without fp32_dest_acc_en";
    }
    if (fp32_dest && job->word & TW_VECTOR_SHORT && kind == INTEGER &&
        tw_vector_describe(job->word).reach == TW_REACH_ELEMENT) {
        return "a vector operation on 16-bit integers with fp32_dest_acc_en";
    }
    const tw_vector_block block = tw_vector_block_of(job);
    if (block.rows - 1 >= TW_DEST_TILES || block.columns - 1 >= TW_DEST_TILES) {
        return "sfpu_reduce over a block that is empty or larger than Dest";
    }
    const bool sums = ops[op].formula == TW_FORMULA_add || ops[op].formula == TW_FORMULA_add_int;
    if (tw_vector_describe(job->word).reach == TW_REACH_REDUCE_COLUMNS && !sums && TW_VECTOR_ROWS_OF(job->word) > 1) {
        return "sfpu_reduce for the columns' maximum or minimum over several tiles";
    }
    return NULL;
}
