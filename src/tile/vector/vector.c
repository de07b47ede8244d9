#include "tile/vector/vector.h"

#include <string.h>

#include "spec/formats.h"
#include "tile/vector/recipes.h"

enum { SIDE = 32, HALF = 16, ELEMENTS = SIDE * SIDE };

typedef struct {
    tw_tile_regs *regs;
    const tw_vector_job *job;
    tw_formula_loop *const *loops;
    tw_vector_recipe recipe;
    bool fp32_dest;
} task;

static uint32_t *elements_of(tw_tile *tile) { return (uint32_t *)tile->at; }

static tw_formula_input whole(const uint32_t *elements) { return (tw_formula_input){elements, ~0U}; }

static tw_formula_input repeated(uint32_t value, uint32_t room[TW_FORMULA_STEP]) {
    for (uint32_t i = 0; i < TW_FORMULA_STEP; i++) {
        room[i] = value;
    }
    return (tw_formula_input){room, 0};
}

/* left[i] = the job's formula of left[i] and right[i]. */
static void combine(const task *run, uint32_t *left, const uint32_t *right, uint32_t count) {
    const tw_formula_input inputs[TW_FORMULA_INPUTS] = {whole(left), whole(right)};
    run->loops[run->recipe.formula](inputs, run->job->word, left, count);
}

/* Leaves of the results what Dest would hold. */
static void narrow(const task *run, uint32_t *results, uint32_t count) {
    const bool rounds = run->job->word & TW_VECTOR_NARROW && run->recipe.rounding != TW_FORMULA_cut;
    if (!run->recipe.gives_integers && (rounds || !run->fp32_dest)) {
        const tw_formula_input inputs[TW_FORMULA_INPUTS] = {whole(results)};
        run->loops[rounds ? run->recipe.rounding : TW_FORMULA_cut](inputs, 0, results, count);
    }
}

static void copy_faces(tw_tile *to, const tw_tile *from, uint32_t faces) {
    for (uint32_t row = 0; row < SIDE; row++) {
        for (uint32_t column = 0; column < SIDE; column += HALF) {
            if (faces >> (row / HALF * 2 + column / HALF) & 1) {
                memcpy(&to->at[row][column], &from->at[row][column], HALF * sizeof(uint32_t));
            }
        }
    }
}

/* The card multiplies the other even columns of the left faces by zero and adds them, so they must be finite. */
static uint32_t first_of_row(const uint32_t row[SIDE]) {
    for (uint32_t column = 2; column < HALF; column += 2) {
        if ((row[column] & TW_EXPONENT) == TW_EXPONENT) {
            return TW_NAN;
        }
    }
    return row[0] & TW_EXPONENT ? row[0] : 0;
}

static tw_formula_input broadcast(const tw_tile *source, tw_vector_reach reach, tw_tile *room) {
    if (reach == TW_REACH_BROADCAST_ROW) {
        memcpy(room->at[0], source->at[0], sizeof room->at[0]);
        return (tw_formula_input){room->at[0], SIDE - 1};
    }
    for (uint32_t row = 0; row < SIDE; row++) {
        const uint32_t value = first_of_row(source->at[row]);
        for (uint32_t column = 0; column < SIDE; column++) {
            room->at[row][column] = value;
        }
    }
    return whole(elements_of(room));
}

static void map_elements(const task *run, const tw_vector_facts *facts) {
    const tw_vector_job *job = run->job;
    tw_formula_input inputs[TW_FORMULA_INPUTS] = {0};
    alignas(64) uint32_t scalars[TW_FORMULA_INPUTS][TW_FORMULA_STEP];
    for (uint32_t i = 0; i < facts->operands; i++) {
        inputs[i] = whole((const uint32_t *)tw_tile_regs_read_dest(run->regs, job->operands[i])->at);
    }
    for (uint32_t i = 0; i < 3 && facts->operands + i < TW_FORMULA_INPUTS; i++) {
        inputs[facts->operands + i] = repeated(job->parameters[i], scalars[i]);
    }
    tw_tile spread;
    if (facts->reach != TW_REACH_ELEMENT) {
        inputs[1] = broadcast(tw_tile_regs_read_dest(run->regs, job->operands[1]), facts->reach, &spread);
    }
    const uint32_t faces = TW_VECTOR_FACES_OF(job->word);
    tw_tile *dest = tw_tile_regs_dest(run->regs, job->result);
    tw_tile partial;
    uint32_t *results = elements_of(faces == TW_VECTOR_ALL_FACES ? dest : &partial);
    const uint32_t count = faces >> 2 ? ELEMENTS : ELEMENTS / 2;
    run->loops[run->recipe.formula](inputs, job->word, results, count);
    narrow(run, results, count);
    if (faces != TW_VECTOR_ALL_FACES) {
        copy_faces(dest, &partial, faces);
    }
}

/* Four runs of `count` elements become one, in the card's order: a + (b + (c + d)). */
static void combine_four(const task *run, uint32_t *parts, uint32_t count) {
    for (size_t part = 3; part > 0; part--) {
        combine(run, parts + (part - 1) * count, parts + part * count, count);
    }
}

static void average(const task *run, uint32_t totals[SIDE], uint32_t tiles) {
    if (TW_VECTOR_OP_OF(run->job->word) == TW_VECTOR_REDUCE_AVG) {
        const float share = 1.0F / (float)(SIDE * tiles);
        uint32_t share_bits;
        uint32_t room[TW_FORMULA_STEP];
        memcpy(&share_bits, &share, sizeof share);
        const tw_formula_input inputs[TW_FORMULA_INPUTS] = {whole(totals), repeated(share_bits, room)};
        run->loops[TW_FORMULA_multiply](inputs, 0, totals, SIDE);
    }
}

static void reduce_columns(const task *run) {
    tw_tile *dest = tw_tile_regs_dest(run->regs, run->job->result);
    tw_tile work = *dest;
    uint32_t *upper = elements_of(&work);
    uint32_t *lower = upper + ELEMENTS / 2;
    combine_four(run, upper, 4 * SIDE);
    combine_four(run, lower, 4 * SIDE);
    combine(run, upper, lower, 4 * SIDE);
    combine_four(run, upper, SIDE);
    average(run, upper, 1);
    narrow(run, upper, SIDE);
    memcpy(dest->at[0], upper, sizeof dest->at[0]);
}

/* Columns 2i, 2i + 1, 2i + 16 and 2i + 17 are combined first, and then the eight results by halves. */
static void total_of_rows(const task *run, const tw_tile *tile, uint32_t totals[SIDE]) {
    tw_tile turned;
    for (uint32_t column = 0; column < SIDE; column++) {
        const uint32_t place = (column / HALF * 2 + column % 2) * 8 + column % HALF / 2;
        for (uint32_t row = 0; row < SIDE; row++) {
            turned.at[place][row] = tile->at[row][column];
        }
    }
    uint32_t *parts = elements_of(&turned);
    combine_four(run, parts, 8 * SIDE);
    for (uint32_t count = 4 * SIDE; count >= SIDE; count /= 2) {
        combine(run, parts, parts + count, count);
    }
    memcpy(totals, parts, sizeof turned.at[0]);
}

static void store_column(const task *run, tw_tile *tile, uint32_t values[SIDE]) {
    narrow(run, values, SIDE);
    for (uint32_t row = 0; row < SIDE; row++) {
        tile->at[row][0] = values[row];
    }
}

/* In a wider block each tile's own totals pass through Dest before they are combined. */
static void reduce_rows(const task *run, uint32_t first, uint32_t tiles) {
    uint32_t totals[SIDE] = {0};
    for (uint32_t i = 0; i < tiles; i++) {
        tw_tile *tile = tw_tile_regs_dest(run->regs, first + i);
        uint32_t own[SIDE];
        total_of_rows(run, tile, own);
        if (tiles > 1) {
            store_column(run, tile, own);
        }
        if (i == 0) {
            memcpy(totals, own, sizeof own);
        } else {
            combine(run, totals, own, SIDE);
        }
    }
    average(run, totals, tiles);
    store_column(run, tw_tile_regs_dest(run->regs, first), totals);
}

/* The running totals keep all their bits, in registers that last until the next tile. */
static void sum_downwards(const task *run) {
    uint32_t *totals = tw_tile_regs_vector_registers(run->regs)->at[0];
    tw_tile *dest = tw_tile_regs_dest(run->regs, run->job->result);
    if (run->job->parameters[0]) {
        memset(totals, 0, sizeof dest->at[0]);
    }
    for (uint32_t row = 0; row < SIDE; row++) {
        combine(run, totals, dest->at[row], SIDE);
        memcpy(dest->at[row], totals, sizeof dest->at[0]);
    }
    narrow(run, elements_of(dest), ELEMENTS);
}

static void run_job(tw_tile_regs *regs, const tw_vector_job *job, bool fp32_dest, bool ideal, tw_simd simd) {
    const task run = {regs, job, tw_formulas(simd), tw_vector_recipe_of(job->word, ideal), fp32_dest};
    const tw_vector_facts facts = tw_vector_describe(job->word);
    if (facts.reach == TW_REACH_REDUCE_ROWS) {
        const tw_vector_block block = tw_vector_block_of(job);
        for (uint32_t row = 0; row < block.rows; row++) {
            reduce_rows(&run, job->result + row * block.columns, block.columns);
        }
    } else if (facts.reach == TW_REACH_REDUCE_COLUMNS) {
        reduce_columns(&run);
    } else if (facts.reach == TW_REACH_ABOVE) {
        sum_downwards(&run);
    } else {
        map_elements(&run, &facts);
    }
}

void tw_vector_run(tw_tile_regs *regs, const tw_vector_job *job, bool fp32_dest, tw_simd simd) {
    run_job(regs, job, fp32_dest, false, simd);
}

void tw_vector_run_wide(tw_tile_regs *regs, const tw_vector_job *job, bool ideal, tw_simd simd) {
    tw_vector_job unrounded = *job;
    unrounded.word &= ~TW_VECTOR_NARROW;
    if (TW_VECTOR_OP_OF(job->word) != TW_VECTOR_FLOAT_TO_BF16) {
        run_job(regs, &unrounded, true, ideal, simd);
    }
}
