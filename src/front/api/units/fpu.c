/* The math thread's calls to the FPU, the matrix unit. */
#include "front/api/units/common.h"

static const struct {
    const char *name;
    bool uses[2];
} ops[16] = {
#define ROW(op, text, uses_a, uses_b) {text, {uses_a, uses_b}},
    TW_MATRIX_OPS(ROW)
#undef ROW
};

static const uint32_t from_dest[2] = {TW_MATRIX_DEST_TO_A, TW_MATRIX_DEST_TO_B};
static const uint32_t kept[2] = {TW_MATRIX_KEEP_A, TW_MATRIX_KEEP_B};

static bool is_known(const tw_processor *p, uint32_t word) {
    return ops[TW_MATRIX_OP_OF(word)].name || TW_RAISE(p, NOT_MODELLED, "matrix operation 0x%X is not modelled", word);
}

bool tw_call_MATH_INIT(tw_processor *p) {
    if (!tw_on_thread(p, TW_MATH) || !is_known(p, tw_arguments(p)[0])) {
        return false;
    }
    tw_units_of(p)->matrix_init = tw_arguments(p)[0];
    tw_reprogram(p, TW_COST_MATH_LEAD,
                 TW_MATRIX_OP_OF(tw_arguments(p)[0]) == TW_MATRIX_MATMUL ? TW_COST_MATMUL_INIT : TW_COST_MATH_INIT);
    TW_EMIT_NOW(p, UNIT_SET_UP, .setup = {TW_SET_MATRIX_OP, tw_arguments(p)[0]});
    return true;
}

/* Within a family the threads still agree on what they exchange, so the card does what the init said. */
static tw_matrix_op family_of(uint32_t word) {
    const tw_matrix_op op = (tw_matrix_op)TW_MATRIX_OP_OF(word);
    if (op == TW_MATRIX_SUBTRACT || op == TW_MATRIX_MULTIPLY) {
        return TW_MATRIX_ADD;
    }
    return op == TW_MATRIX_TRANSPOSE || op == TW_MATRIX_UNTILIZE ? TW_MATRIX_COPY : op;
}

static bool fits_init(const tw_processor *p, uint32_t word) {
    const tw_units *units = tw_units_of(p);
    const uint32_t init = units->matrix_init;
    const char *name = ops[TW_MATRIX_OP_OF(word)].name;
    if (!units->math_started) {
        return TW_RAISE(p, UNIT_NOT_SET_UP, "a %s runs before compute_kernel_hw_startup", name);
    }
    if (TW_MATRIX_OP_OF(init) == TW_MATRIX_NONE) {
        return TW_RAISE(p, UNIT_NOT_SET_UP, "a %s runs before any init of the matrix unit", name);
    }
    const bool reduces = family_of(word) == TW_MATRIX_SUM || family_of(word) == TW_MATRIX_MAX;
    if (family_of(word) != family_of(init) || ((word ^ init) & (TW_MATRIX_DEST_TO_A | TW_MATRIX_DEST_TO_B)) ||
        (reduces && TW_MATRIX_AXIS_OF(word) != TW_MATRIX_AXIS_OF(init))) {
        return TW_RAISE(p, UNIT_NOT_SET_UP, "a %s runs under the init of %s %s", name,
                        family_of(word) == family_of(init) ? "another form of" : "a", ops[TW_MATRIX_OP_OF(init)].name);
    }
    return true;
}

/* Each phase but the first adds to rows that the one before has only just written. */
static uint32_t phased_cycles(uint32_t word) {
    return TW_COST_TILE_PASS + (tw_max(TW_MATRIX_PHASES_OF(word), 1) - 1) * TW_COST_FURTHER_PHASE;
}

static uint32_t reduce_cycles(uint32_t word, uint32_t along_columns, uint32_t along_rows) {
    if (TW_MATRIX_AXIS_OF(word) == TW_AXIS_ROW) {
        return along_rows;
    }
    return along_columns + (TW_MATRIX_AXIS_OF(word) == TW_AXIS_SCALAR ? TW_COST_SCALAR_TURN : 0);
}

static uint32_t matrix_cycles(uint32_t word) {
    const uint32_t phases = TW_MATRIX_PHASES_OF(word);
    const uint32_t fetching = word & (from_dest[0] | from_dest[1]) ? TW_COST_DEST_TO_SRC : 0;
    switch ((tw_matrix_op)TW_MATRIX_OP_OF(word)) {
    case TW_MATRIX_MATMUL:
        return phases * TW_COST_MATMUL_PHASE + TW_COST_MATMUL_TILE +
               (word & TW_MATRIX_IN_BLOCK ? 0 : TW_COST_MATMUL_CALL);
    case TW_MATRIX_MULTIPLY:
        return fetching + phased_cycles(word);
    case TW_MATRIX_SUM:
        return reduce_cycles(word, phased_cycles(word), phases * TW_COST_ROW_SUM_PHASE);
    case TW_MATRIX_MAX:
        return reduce_cycles(word, TW_COST_TILE_PASS, TW_COST_ROW_MAX);
    case TW_MATRIX_TRANSPOSE:
        return TW_COST_TRANSPOSE;
    case TW_MATRIX_TRANSPOSE_DEST:
        return TW_COST_TRANSPOSE_DEST;
    case TW_MATRIX_NONE:
    case TW_MATRIX_COPY:
    case TW_MATRIX_TILIZE:
    case TW_MATRIX_UNTILIZE:
    case TW_MATRIX_BROADCAST:
    case TW_MATRIX_ADD:
    case TW_MATRIX_SUBTRACT:
    case TW_MATRIX_OP_COUNT:
        break;
    }
    return fetching + TW_COST_TILE_PASS;
}

static bool needs(uint32_t word, tw_src src) {
    return ops[TW_MATRIX_OP_OF(word)].uses[src] && !(word & from_dest[src]);
}

/* A tile that goes straight to Dest is turned there. */
static uint32_t operation_cycles(const tw_units *units, const tw_matrix_job *job) {
    const tw_src src = needs(job->word, TW_SRC_A) ? TW_SRC_A : TW_SRC_B;
    if (!needs(job->word, src) || !units->src[src].is_direct[job->bank[src]]) {
        return matrix_cycles(job->word);
    }
    return TW_COST_UNPACK_TO_DEST + (TW_MATRIX_OP_OF(job->word) == TW_MATRIX_COPY ? 0 : TW_COST_TRANSPOSE_DEST);
}

static bool await_operand(tw_processor *p, tw_src src, tw_matrix_job *job) {
    const tw_src_queue *queue = &tw_units_of(p)->src[src];
    const tw_wait wait = {.kind = TW_WAITS_FOR_OPERAND, .object = src};
    if (queue->unpacked == queue->consumed) {
        return tw_block_on(p, wait);
    }
    const uint32_t bank = queue->consumed % TW_SRC_BANKS;
    tw_await_handover(p, wait, &queue->filled[bank], &tw_units_of(p)->math_free);
    job->bank[src] = (uint8_t)bank;
    job->dtype[src] = queue->dtypes[bank][src];
    if (!needs(job->word, !src)) {
        job->dtype[!src] = queue->dtypes[bank][!src];
    }
    return true;
}

bool tw_call_MATH(tw_processor *p) {
    const uint32_t asked = tw_arguments(p)[0];
    tw_units *units = tw_units_of(p);
    const uint32_t own_switches = TW_MATRIX_KEEP_A | TW_MATRIX_KEEP_B | TW_MATRIX_IN_BLOCK;
    const uint32_t word = (units->matrix_init & ~own_switches) | (asked & own_switches);
    tw_job job = {.kind = TW_JOB_MATRIX, .matrix = {.word = word}};
    if (!tw_on_thread(p, TW_MATH) || !is_known(p, asked) || !fits_init(p, asked) ||
        !tw_dest_index(p, tw_arguments(p)[1], 1, &job.matrix.dest)) {
        return false;
    }
    for (tw_src src = TW_SRC_A; src <= TW_SRC_B; ++src) {
        if (needs(word, src) && !await_operand(p, src, &job.matrix)) {
            return false;
        }
    }
    const uint64_t start = tw_max64(p->state.cycle, units->math_free);
    units->math_free = start + operation_cycles(units, &job.matrix);
    if (!tw_queue_job(p, &job, 0, 0, &(tw_job_event){.intent = asked, .start = start, .end = units->math_free})) {
        return false;
    }
    for (tw_src src = TW_SRC_A; src <= TW_SRC_B; ++src) {
        tw_src_queue *queue = &units->src[src];
        if (needs(word, src) && !(word & kept[src])) {
            tw_hand_over(p, &queue->emptied[queue->consumed++ % TW_SRC_BANKS], units->math_free, TW_UNPACK,
                         (tw_wait){.kind = TW_WAITS_FOR_SRC_BANK, .object = src});
        }
    }
    tw_issue_to_unit(p, start);
    return true;
}
