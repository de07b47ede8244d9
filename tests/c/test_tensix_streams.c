/* Seeded streams of any instructions, in a working configuration that is changed at random. None may crash or touch L1
 * outside the ranges that its records declare, and the fast forms must give the general form's bits and cycles. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "base/numbers.h"
#include "front/hw/tensix/control/control.h"
#include "support/sfpu_rig.h"
#include "support/tensix_rig.h"
#include "support/tile_inputs.h"

enum { STREAMS = 1200, STEPS = 120 };

static uint32_t below(uint64_t *seed, uint32_t limit) { return (uint32_t)(tw_random(seed) % limit); }

/* Each bit is set once in 2^rarity times. */
static uint32_t sparse_bits(uint64_t *seed, uint32_t rarity) {
    uint32_t bits = ~0U;
    while (rarity--) {
        bits &= (uint32_t)tw_random(seed);
    }
    return bits;
}

#define ANY_OF(seed, ...) \
    ((const uint32_t[]){__VA_ARGS__}[below(seed, sizeof(uint32_t[]){__VA_ARGS__} / sizeof(uint32_t))])

static void set_up(tensix_rig *rig, uint64_t *seed) {
    const tile_kind kind = below(seed, TILE_KINDS);
    tw_tile tile;
    random_tile(&tile, kind, seed);
    for (size_t at = 0; at < RIG_L1_BYTES; at += sizeof tile) {
        memcpy(rig->l1 + at, &tile, sizeof tile);
    }
    const bool words = below(seed, 2);
    tensix_configure(rig, 1, ~0U, (uint32_t)words << 29 | (uint32_t)!below(seed, 10) << 31);
    tensix_aim_unpacker(rig, SRC_A, FP32, words ? FP32 : BF16, true, 16, 1024);
    TENSIX_RUN(rig, UNPACK, UNPACR(SRC_A, 0));
    for (uint32_t src = SRC_A; src <= SRC_B; src++) {
        const uint32_t from = ANY_OF(seed, FP32, FP32, FP32, BF16, FP16, BFP8, BFP4, BFP2, BFP8_A, FP8, INT8, INT16);
        const uint32_t address = 16 + 16 * below(seed, 100) + (below(seed, 8) ? 0 : RIG_L1_BYTES - 6000);
        tensix_aim_unpacker(rig, src, from, from == FP32 ? (words ? TF32 : BF16) : from, false, address, 1024);
        TENSIX_RUN(rig, UNPACK, UNPACR(src, 1));
    }
    const uint32_t through =
        words ? ANY_OF(seed, FP32, BF16, BFP8, INT32, INT8) : ANY_OF(seed, BF16, BFP8, FP16, INT16);
    const uint32_t to = through >= INT32 ? through : ANY_OF(seed, FP32, BF16, FP16, FP8, BFP8, BFP4, BFP2, BFP4_A);
    tensix_aim_packer(rig, words, through, to, below(seed, 8) ? 16 : RIG_L1_BYTES - 512);
    tensix_configure(rig, 220, ~0U, 3);
    for (uint32_t i = 0; i < 4; i++) {
        TENSIX_RUN(rig, MATH, SETC16(12 + i, sparse_bits(seed, 2) & 0xD8D0),
                   SETC16(28 + i, sparse_bits(seed, 2) & (i ? 0xFC18 : 0x1C18)));
    }
}

static uint32_t any_instruction(uint64_t *seed) {
#define ENCODING(name, opcode, unit, handler, operands) OP(opcode, operands),
    static const uint32_t encodings[] = {TW_OPCODES(ENCODING)};
#undef ENCODING
    const uint32_t encoding = encodings[below(seed, TW_COUNT_OF(encodings))];
    return below(seed, 8) ? encoding & (0xFF000000 | sparse_bits(seed, 1 + below(seed, 3))) : (uint32_t)tw_random(seed);
}

/* A replay, as only the instructions of one push can take the short cut for a run. */
static void replay_run(tensix_rig *rig, uint64_t *seed, uint32_t client, uint32_t instruction, uint32_t varied_bits) {
    const uint32_t count = 1 + below(seed, 20);
    tensix_push(rig, client, REPLAY(0, count, 1));
    for (uint32_t i = 0; i < count; i++) {
        tensix_push(rig, client, instruction | (sparse_bits(seed, 1) & varied_bits));
    }
    tensix_push(rig, client, REPLAY(0, count, 0));
}

/* Mostly valid. */
static uint32_t vector_instruction(uint64_t *seed) {
    const uint32_t d = below(seed, 4);
    const uint32_t c = below(seed, 4);
    const uint32_t address = below(seed, 4) << 13 | 2 * below(seed, 8);
    return ANY_OF(seed, SFP_VD(LOAD, d, 0, address), SFP_VD(STORE, d, 0, address), SFP_VD(LOADI, d, 2, address),
                  SFP_VD(LOADI, d, 8, address), SFP_3(MAD, c, d, below(seed, 4), d, 0), SFP(SWAP, 0, c, d, 1),
                  SFP(SETCC, 0, c, 0, 0), SFP_PREDICATE, SFP(IADD, 1, c, d, 5), SFP(MOV, 0, 4, d, 8), SFP_NOP, NOP,
                  OP(0x38, 2 << 14), SETRWC(0, 4), SFP_VD(LOADMACRO, 3, 0, address | 1), SFP_16(CONFIG, 0, 5, 0));
}

/* Macro 0 only loads, or also inverts what it loaded four cycles later. */
static void set_up_macro(tensix_rig *rig, uint64_t *seed) {
    TENSIX_RUN(rig, MATH, SFP(NOT, 0, 0, 12, 0), SFP_16(CONFIG, below(seed, 2) ? 0 : 0x24, 4, 1));
}

/* As the processor does: one push, and then what follows it as a routine if the coprocessor takes that. */
static void push_code(tensix_rig *rig, const uint32_t *words, uint32_t count) {
    for (uint32_t i = 0; i < count;) {
        const tw_tensix_reply reply = tensix_push(rig, MATH, words[i++]);
        rig->cycle = reply.cycle + 1;
        if (reply.outcome == TW_TENSIX_DONE) {
            i += tw_coprocessor_push_routine(rig->coprocessor, (tw_tensix_origin){{TW_TENSIX_TRISC1, 0}}, words + i,
                                             count - i, &rig->cycle);
        }
    }
}

/* There are few routines, so that each is met again in other states. */
static void vector_run(tensix_rig *rig, uint64_t *seed) {
    uint64_t own_seed = below(seed, 12);
    uint32_t words[32];
    const uint32_t count = 3 + below(&own_seed, 29);
    for (uint32_t i = 0; i < count; i++) {
        words[i] = vector_instruction(&own_seed);
    }
    tensix_push(rig, MATH, SETRWC(0, 15));
    tensix_push(rig, MATH, REPLAY(0, count, ANY_OF(seed, 1, 3)));
    push_code(rig, words, count);
    tensix_push(rig, MATH, REPLAY(0, count, 0));
    push_code(rig, words, count);
}

static void step(tensix_rig *rig, uint64_t *seed, uint32_t wildness) {
    const uint32_t bits = sparse_bits(seed, 2);
    const uint32_t client = below(seed, 4);
    rig->cycle += below(seed, 4);
    switch (below(seed, 100) < wildness ? below(seed, 4) : 4 + below(seed, 7)) {
    case 0:
        tensix_push(rig, client, any_instruction(seed));
        break;
    case 1: {
        const uint32_t word =
            below(seed, 2) ? ANY_OF(seed, 2, 18, 20, 24, 25, 50, 64, 68, 71, 72, 73, 84, 86) : below(seed, 224);
        tensix_store(rig, client, 0xFFEF0000U + 4 * word,
                     tw_coprocessor_config_word(rig->coprocessor, word) ^ sparse_bits(seed, 4));
        break;
    }
    case 2: {
        const uint32_t address =
            ANY_OF(seed, 0xFFB80000, 0xFFBD8000, 0xFFE00000, 0xFFE40000, 0xFFE80020, 0xFFEF0000) + (bits & 0x1C);
        tensix_store(rig, client % 3, address,
                     address == 0xFFB80000 || address == 0xFFB80004 ? bits & 15 : any_instruction(seed));
        tensix_load(rig, client, below(seed, 8) ? 0xFFEF0000U + (bits & 0xFFC) % 3500 : address);
        break;
    }
    case 3:
        tensix_push(rig, ANY_OF(seed, UNPACK, PACK),
                    SETADCXX(7, bits & 3, below(seed, 2) ? 4 + below(seed, 12) : 4 + below(seed, 1020)));
        break;
    case 4:
        tensix_push(rig, UNPACK, UNPACR(bits & 1, below(seed, 2)) | (bits & 0x10));
        break;
    case 5:
        replay_run(rig, seed, PACK, PACR(0, 0) | (bits & 0x300) | (sparse_bits(seed, 6) & 0x20C00), 0x10);
        tensix_push(rig, PACK,
                    PACR(0, 0) | (sparse_bits(seed, 1) & 1) | (bits & 0xF00) | (sparse_bits(seed, 6) & 0x1C1010));
        break;
    case 6:
        tensix_push(rig, MATH, SETRWC(0, 15));
        /* Moves, clears and shifts, with the operand bits that are mostly valid. */
        tensix_push(rig, MATH,
                    ANY_OF(seed, 0x0879E01C, 0x0A7FE01C, 0x0B79E03F, 0x101FC03F, 0x1100001F, 0x127FE03F, 0x137FF83F,
                           0x16000000, 0x1801C43F) &
                        (0xFF000000 | bits));
        break;
    case 7:
        vector_run(rig, seed);
        break;
    default:
        replay_run(rig, seed, MATH, ANY_OF(seed, MVMUL(0), MVMUL(0), ELWMUL(bits & 3, 0), OP(0x34, 0)), 0x8038);
        tensix_push(rig, MATH, bits & 4 ? SETRWC(0, 15) : GMPOOL(1, 0) | (bits & 0x30));
        tensix_push(rig, MATH, SETRWC(0, 15));
        replay_run(rig, seed, MATH, (bits & 8 ? ELWADD(0, 0, 0) : ELWSUB(0, 0, 0)) | (bits & 0x380000), 0x38);
        tensix_push(rig, MATH, SETRWC(sparse_bits(seed, 4) & 3, 15));
    }
}

/* Returns the cycle at which the stream ends. */
static uint64_t run_stream(tensix_rig *rig, uint64_t seed) {
    const uint32_t wildness = ANY_OF(&seed, 2, 10, 60);
    set_up(rig, &seed);
    set_up_macro(rig, &seed);
    for (uint32_t i = 0; i < STEPS && !rig->refusal[0]; i++) {
        step(rig, &seed, wildness);
    }
    for (uint32_t thread = 0; thread < TW_TENSIX_THREADS; thread++) {
        tw_tensix_hold hold;
        assert_true(!tw_coprocessor_stuck(rig->coprocessor, thread, &hold) || strstr(hold.text, " waits for "));
    }
    finish_records(rig->coprocessor);
    return tw_coprocessor_idle_at(rig->coprocessor) + rig->cycle;
}

static void any_stream_gives_the_same_in_every_form(void **state) {
    (void)state;
    static tensix_rig plain, fast;
    uint64_t records = 0;
    uint32_t refusals = 0;
    for (uint64_t seed = 0; seed < STREAMS; seed++) {
        tensix_rig_start(&plain, tw_simd_best(), true);
        tensix_rig_start(&fast, seed % (tw_simd_best() + 1), false);
        plain.checks_ranges = true;
        assert_int_equal(run_stream(&plain, seed), run_stream(&fast, seed));
        assert_string_equal(plain.refusal, fast.refusal);
        const tw_datapath *expected = tw_coprocessor_datapath(plain.coprocessor);
        const tw_datapath *got = tw_coprocessor_datapath(fast.coprocessor);
        if (memcmp(plain.l1, fast.l1, RIG_L1_BYTES) != 0 || memcmp(expected->src, got->src, sizeof got->src) != 0 ||
            memcmp(expected->vector.lregs, got->vector.lregs, TW_LREG_DISCARDED * sizeof *got->vector.lregs) != 0 ||
            memcmp(&expected->dest, &got->dest, sizeof got->dest) != 0) {
            fail_msg("stream %llu gives other bits", (unsigned long long)seed);
        }
        records += fast.records_run;
        refusals += fast.refusal[0] != 0;
    }
    /* The streams must go deep enough to prove something. */
    assert_in_range(refusals, STREAMS / 10, STREAMS - STREAMS / 10);
    assert_true(records > 20 * (uint64_t)STREAMS);
    tensix_rig_end(&plain);
    tensix_rig_end(&fast);
}

typedef struct {
    uint64_t processor, thread, units;
} end_cycles;

/* One in `spacing` is a swap, which takes two cycles, so that the thread's queue fills. */
static end_cycles time_routine(tensix_rig *rig, uint32_t length, uint32_t spacing) {
    uint32_t words[2 * TW_ROUTINE_WORDS];
    for (uint32_t i = 0; i < length; i++) {
        words[i] = i % spacing ? SFP_VD(LOADI, i % 4, 2, i) : SFP(SWAP, 0, 0, 1, 1);
    }
    for (uint32_t pass = 0; pass < 3; pass++) {
        push_code(rig, words, length);
    }
    return (end_cycles){rig->cycle, rig->coprocessor->threads[MATH].cycle, tw_coprocessor_idle_at(rig->coprocessor)};
}

static void a_routine_of_any_length_takes_the_time_of_single_pushes(void **state) {
    (void)state;
    static tensix_rig plain, fast;
    bool has_waited = false;
    for (uint32_t spacing = 1; spacing <= 9; spacing += 4) {
        for (uint32_t length = 1; length <= 2 * TW_ROUTINE_WORDS; length++) {
            tensix_rig_start(&plain, tw_simd_best(), true);
            tensix_rig_start(&fast, tw_simd_best(), false);
            const end_cycles expected = time_routine(&plain, length, spacing);
            const end_cycles got = time_routine(&fast, length, spacing);
            assert_string_equal(fast.refusal, "");
            assert_memory_equal(&got, &expected, sizeof got);
            has_waited |= got.processor > 4ULL * length;
        }
    }
    assert_true(has_waited);
    tensix_rig_end(&plain);
    tensix_rig_end(&fast);
}

static end_cycles time_packs(tensix_rig *rig, uint32_t count, uint32_t ports, bool accumulates, uint32_t address) {
    tensix_aim_packer(rig, 1, FP32, FP32, address);
    tensix_configure(rig, 71, ~0U, (uint32_t)accumulates << 19);
    tensix_push(rig, PACK, REPLAY(0, count, 1));
    for (uint32_t i = 0; i < count; i++) {
        tensix_push(rig, PACK, PACR(ports, 0));
    }
    tensix_push(rig, PACK, REPLAY(0, count, 0));
    finish_records(rig->coprocessor);
    return (end_cycles){0, rig->coprocessor->threads[PACK].cycle, tw_coprocessor_idle_at(rig->coprocessor)};
}

static void a_run_of_packs_takes_the_time_of_single_ones_and_ends_with_l1(void **state) {
    (void)state;
    static tensix_rig plain, fast;
    for (uint32_t form = 0; form < 4; form++) {
        const uint32_t ports = form & 1 ? 15 : 1;
        for (uint32_t count = 1; count <= TW_REPLAY_SLOTS; count++) {
            const uint32_t address = RIG_L1_BYTES - 27 * (form & 1 ? 256 : 64);
            tensix_rig_start(&plain, tw_simd_best(), true);
            tensix_rig_start(&fast, tw_simd_best(), false);
            const end_cycles expected = time_packs(&plain, count, ports, form & 2, address);
            const end_cycles got = time_packs(&fast, count, ports, form & 2, address);
            assert_memory_equal(&got, &expected, sizeof got);
            assert_string_equal(fast.refusal, plain.refusal);
            assert_int_equal(strstr(fast.refusal, "not all in L1") != NULL, count > 27);
        }
    }
    tensix_rig_end(&plain);
    tensix_rig_end(&fast);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_stream_gives_the_same_in_every_form),
                                       cmocka_unit_test(a_routine_of_any_length_takes_the_time_of_single_pushes),
                                       cmocka_unit_test(a_run_of_packs_takes_the_time_of_single_ones_and_ends_with_l1)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
