/* The tables hold what ttnn 0.81 does on the vendor's simulator, with each function run after each init. An init that
 * is not listed, or that has template arguments, could have set anything, and nothing is said after it. */
#include "check/rules/vector_inits.h"

#include "check/explain/reporter.h"
#include "check/tiles/jobs.h"
#include "tile/formats/vector_words.h"

/* The functions of one family set the same constants. */
enum {
    EXP = 1 << 0,
    EXPM1 = 1 << 1,
    LOG = 1 << 2,
    ROOT = 1 << 3,
    SINE = 1 << 4,
    TANH = 1 << 5,
    GELU = 1 << 6,
    GELU_TANH = 1 << 7,
    QUOTIENT = 1 << 8,
    UNKNOWN = 1 << 9,
    KEEPS = 1 << 10 /* the init sets none */
};

static const uint16_t sets[TW_VECTOR_OP_COUNT] = {[TW_VECTOR_EXP] = EXP,
                                                  [TW_VECTOR_EXPM1] = EXPM1,
                                                  [TW_VECTOR_LOG] = LOG,
                                                  [TW_VECTOR_LOG1P] = LOG,
                                                  [TW_VECTOR_SQRT] = ROOT,
                                                  [TW_VECTOR_RSQRT] = ROOT,
                                                  [TW_VECTOR_SIN] = SINE,
                                                  [TW_VECTOR_COS] = SINE,
                                                  [TW_VECTOR_TANH] = TANH,
                                                  [TW_VECTOR_GELU] = GELU,
                                                  [TW_VECTOR_GELU_TANH] = GELU_TANH,
                                                  [TW_VECTOR_RECIP] = QUOTIENT,
                                                  [TW_VECTOR_DIV] = QUOTIENT,
                                                  [TW_VECTOR_SIGMOID] = QUOTIENT,
                                                  [TW_VECTOR_SILU] = QUOTIENT,
                                                  [TW_VECTOR_ADD] = KEEPS,
                                                  [TW_VECTOR_SUB] = KEEPS,
                                                  [TW_VECTOR_MUL] = KEEPS,
                                                  [TW_VECTOR_ADD_SCALAR] = KEEPS,
                                                  [TW_VECTOR_ABS] = KEEPS,
                                                  [TW_VECTOR_RELU] = KEEPS,
                                                  [TW_VECTOR_NEGATIVE] = KEEPS,
                                                  [TW_VECTOR_FILL] = KEEPS};

/* The families after whose init a function is right, by the width that it is built for. 0 if it needs none. */
static const struct {
    uint16_t narrow, wide;
} needs[TW_VECTOR_OP_COUNT] = {[TW_VECTOR_EXP] = {EXP, 0},
                               [TW_VECTOR_EXPM1] = {EXPM1, EXPM1},
                               [TW_VECTOR_LOG] = {LOG, LOG},
                               [TW_VECTOR_LOG1P] = {LOG, LOG},
                               [TW_VECTOR_SQRT] = {ROOT, ROOT},
                               [TW_VECTOR_RSQRT] = {ROOT, ROOT},
                               [TW_VECTOR_SIN] = {SINE, SINE},
                               [TW_VECTOR_COS] = {SINE, SINE},
                               [TW_VECTOR_TANH] = {TANH, TANH | GELU_TANH},
                               [TW_VECTOR_GELU_TANH] = {GELU_TANH | QUOTIENT, GELU_TANH | TANH},
                               [TW_VECTOR_RECIP] = {QUOTIENT | EXP, QUOTIENT},
                               [TW_VECTOR_GELU] = {0, QUOTIENT | EXP},
                               [TW_VECTOR_DIV] = {QUOTIENT, QUOTIENT | EXP},
                               [TW_VECTOR_SIGMOID] = {QUOTIENT, QUOTIENT | EXP},
                               [TW_VECTOR_SILU] = {QUOTIENT, QUOTIENT | EXP}};

void tw_forget_vector_constants(tw_vector_constants *constants) {
    *constants = (tw_vector_constants){.owner = UNKNOWN, .past_owners = UNKNOWN};
}

void tw_follow_vector_init(tw_check *check, const tw_processor_state *processor, uint32_t word) {
    tw_vector_constants *constants = &check->cores[processor->core].compute->vector_constants;
    const uint32_t family = word < TW_VECTOR_OP_COUNT && processor->kind == TW_MATH ? sets[word] : 0;
    if (!family) {
        tw_forget_vector_constants(constants);
    } else if (family != KEEPS) {
        *constants = (tw_vector_constants){family, constants->past_owners | family, tw_call_site_of(check, processor)};
    }
}

static uint32_t families_needed(uint32_t word) {
    const uint32_t op = TW_VECTOR_OP_OF(word);
    if (word & TW_VECTOR_APPROXIMATE && op == TW_VECTOR_EXP) {
        return EXP;
    }
    if (word & TW_VECTOR_APPROXIMATE && (op == TW_VECTOR_TANH || op == TW_VECTOR_SIGMOID || op == TW_VECTOR_GELU)) {
        return 0; /* these keep a table elsewhere */
    }
    return word & TW_VECTOR_NARROW ? needs[op].narrow : needs[op].wide;
}

void tw_check_vector_constants(tw_check *check, const tw_processor_state *processor, uint32_t word) {
    const tw_vector_constants *constants = &check->cores[processor->core].compute->vector_constants;
    /* What its init sets, no other listed one undoes. */
    const bool is_lasting = TW_VECTOR_OP_OF(word) == TW_VECTOR_RECIP;
    const uint32_t needed = families_needed(word);
    const uint32_t held = is_lasting ? constants->past_owners : constants->owner;
    if (!needed || processor->kind != TW_MATH || held & (needed | UNKNOWN)) {
        return;
    }
    const char *name = tw_vector_describe(word).name;
    const tw_call_site site = tw_call_site_of(check, processor);
    const bool is_spoilt = held && !is_lasting;
    TW_WARNING_AT(
        check, COMPUTE_STATE, site, is_spoilt ? constants->site : TW_NOWHERE,
        .message = tw_say(check, "%s is computed rightly here, but with ttnn 0.81 a card uses the constants %s", name,
                          is_spoilt ? "of another function's init" : "that an earlier launch left"),
        .help = tw_say(check, "call %s_init() before it, and after any other function's init", name),
        .second = "the init");
}
