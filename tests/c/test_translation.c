/* Random programs run on two harts, one interpreted and one translated, in an environment that answers at random. After
 * every turn the two must be the same, and so must all that the environment has seen of them. */
/* clang-format off */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
/* clang-format on */

#include <stdlib.h>
#include <string.h>

#include "riscv/turn.h"

enum { PROGRAMS = 400, TURNS = 150, WORDS = 160, ECALLS = 2, HINTS = 2 };
enum { BASE = 0x4000, RAM = 0x10000, RAM_BYTES = 1024, L1_BYTES = 512, DEVICE = 0x20000, LATCHES = 16 };
enum { INTO_RAM = 3, INTO_L1, INTO_DEVICE, FIRST_FREE_REGISTER };

typedef struct {
    tw_hart hart;
    tw_sim sim;
    tw_listener watcher;
    uint32_t streak_end;
    tw_code code;
    tw_translations translations;
    tw_instruction instructions[WORDS + 1];
    uint8_t ram[RAM_BYTES], l1[L1_BYTES];
    tw_tag ram_tags[RAM_BYTES / 4];
    uint32_t latches[LATCHES];
    uint32_t taint_rarity; /* one tag in so many is tainted */
    uint64_t random, seen;
} rig;

static uint32_t below(uint64_t *random, uint32_t limit) { return (uint32_t)(tw_random(random) >> 32) % limit; }

/* ---- Programs ---- */

static uint32_t any_value(uint64_t *random) {
    static const uint32_t edges[] = {0, 1, 31, 32, INT32_MAX, 0x80000000U, UINT32_MAX, 0x80, 0x8000};
    return below(random, 2) ? edges[below(random, TW_COUNT_OF(edges))] : (uint32_t)tw_random(random);
}

/* A few registers are used most, so that instructions depend on their neighbours. */
static uint32_t any_source(uint64_t *random) { return below(random, 3) ? 8 + below(random, 5) : below(random, 32); }

static uint32_t any_target(uint64_t *random) {
    const uint32_t reg = any_source(random);
    return reg < FIRST_FREE_REGISTER ? 0 : reg;
}

static uint32_t word_of(uint32_t major, uint32_t rd, uint32_t funct3, uint32_t rs1, uint32_t high) {
    return major | rd << 7 | funct3 << 12 | rs1 << 15 | high << 20;
}

static uint32_t any_arithmetic(uint64_t *random) {
    static const uint32_t funct7s[] = {0, 0, 0, 1, 1, 4, 5, 0x10, 0x20, 0x20, 0x30, 0x34};
    const uint32_t high = funct7s[below(random, TW_COUNT_OF(funct7s))] << 5 | any_source(random);
    const uint32_t rd = any_target(random);
    const uint32_t funct3 = below(random, 8);
    const uint32_t rs1 = below(random, 4) ? any_source(random) : rd;
    if (below(random, 2)) {
        return word_of(0x33, rd, funct3, rs1, high);
    }
    return word_of(0x13, rd, funct3, rs1, funct3 % 4 == 1 ? high : any_value(random) % 4096);
}

static uint32_t any_access(uint64_t *random, bool stores) {
    const uint32_t funct3 = stores ? below(random, 3) : (0x54210U >> 4 * below(random, 5)) & 7;
    const uint32_t base = below(random, 4) ? TW_SP + below(random, 4) : any_source(random);
    const uint32_t offset = (below(random, 160) - 16) & (below(random, 16) ? ~0U << funct3 % 4 : ~0U) & 0xFFF;
    return stores ? word_of(0x23, offset % 32, funct3, base, (offset & ~31U) | any_source(random))
                  : word_of(0x03, any_target(random), funct3, base, offset);
}

static uint32_t any_branch(uint64_t *random, uint32_t distance) {
    const uint32_t high = tw_bits(distance, 12, 1) << 11 | tw_bits(distance, 5, 6) << 5 | any_source(random);
    const uint32_t funct3 = (0x765410U >> 4 * below(random, 6)) & 7;
    return word_of(0x63, (distance & 0x1E) | tw_bits(distance, 11, 1), funct3, any_source(random), high);
}

static uint32_t any_jump(uint64_t *random, uint32_t index) {
    const uint32_t distance = 4 * ((index + WORDS + below(random, 24) - 8) % WORDS - index);
    if (below(random, 5) == 0) {
        const uint32_t high = tw_bits(distance, 20, 1) << 11 | tw_bits(distance, 1, 10) << 1 | tw_bits(distance, 11, 1);
        return word_of(0x6F, below(random, 2), 0, 0, high) | (distance & 0xFF000);
    }
    return any_branch(random, distance);
}

static uint32_t any_rarity(uint64_t *random) {
    const uint32_t rd = any_target(random);
    const uint32_t rs1 = any_source(random);
    const uint32_t words[] = {word_of(0x67, below(random, 2), 0, TW_RA, 0), /* jalr */
                              word_of(0x13, TW_SP, 0, TW_SP, (16 * below(random, 3) - 16) & 0xFFF),
                              word_of(0x33, TW_SP, 0, TW_SP, 0x20 << 5),         /* sub sp, sp, x0 */
                              word_of(0x13, rd, 0, TW_SP + below(random, 4), 0), /* a pointer's copy */
                              word_of(0x2F, rd, 2, rs1, any_source(random)),     /* amoadd */
                              word_of(0x0B, rd, below(random, HINTS), rs1, 0),
                              word_of(0x73, rd, 2, 0, 0xC00),                 /* rdcycle */
                              word_of(0x53, rd, 0, rs1, 0),                   /* an extension's */
                              (any_value(random) & ~0xFFFU) | rd << 7 | 0x37, /* lui */
                              rd << 7 | 0x17,                                 /* auipc */
                              0x0F};                                          /* fence */
    return words[below(random, TW_COUNT_OF(words))];
}

static void write_program(uint64_t *random, uint32_t words[WORDS]) {
    const uint32_t jump_share = below(random, 4) * 5;        /* with none, the clock's lag grows long */
    const uint32_t repeat_share = below(random, 4) ? 0 : 90; /* loads in a row fill their queue */
    for (uint32_t i = 0; i < WORDS; ++i) {
        const uint32_t kind = below(random, 100);
        if (kind < 3 && i + 2 < WORDS) {
            words[i] = word_of(0x13, 0, 0, 0, below(random, ECALLS));
            words[++i] = 0x73;
        } else if (kind < 6 || (i && words[i - 1] % 4 != 3 && kind < 50)) {
            words[i] = (uint32_t)tw_random(random) & ~1U; /* the coprocessor's */
        } else if (i && words[i - 1] % 128 == 0x03 && kind < repeat_share) {
            words[i] = words[i - 1];
        } else if (kind < 16) {
            words[i] = any_rarity(random);
        } else if (kind < 16 + jump_share) {
            words[i] = any_jump(random, i);
        } else {
            words[i] = kind < 70 ? any_arithmetic(random) : any_access(random, kind < 82);
        }
    }
}

/* Straight loops, some of which walk through L1 until they leave its window. */
static void write_loops(uint64_t *random, uint32_t words[WORDS]) {
    const uint32_t length = 2 + below(random, 24);
    const uint32_t repeat_share = below(random, 4) ? 0 : 85;
    const uint32_t lui_share = below(random, 3) ? 0 : 50; /* they write more registers than have copies */
    for (uint32_t i = 0, first = 0; i < WORDS; ++i) {
        const uint32_t kind = below(random, 100);
        if (below(random, length) == 0) {
            words[i] = any_branch(random, 4 * (first - i));
            first = i + 1;
        } else if (i && words[i - 1] % 128 == 0x03 && kind < repeat_share) {
            words[i] = words[i - 1];
        } else if (below(random, 100) < lui_share) {
            words[i] = (any_value(random) & ~0xFFFU) | (16 + below(random, 16)) << 7 | 0x37;
        } else if (kind < 8) {
            words[i] = word_of(0x13, INTO_L1, 0, INTO_L1, 4);
        } else if (kind < 20) {
            words[i] = word_of(0x03, any_target(random), 2, INTO_L1, 0);
        } else {
            words[i] = kind < 92 ? any_arithmetic(random) : any_access(random, kind < 96);
        }
    }
}

/* ---- The environment ---- */

static void see(rig *r, uint64_t value) { r->seen = (r->seen ^ value) * 0x9E3779B97F4A7C15U + (r->seen >> 29); }

static void see_words(rig *r, const void *words, size_t bytes) {
    for (size_t done = 0; done < bytes; done += sizeof(uint32_t)) {
        uint32_t word = 0;
        memcpy(&word, (const uint8_t *)words + done, sizeof word);
        see(r, word);
    }
}

static rig *look_at(tw_hart *hart) {
    rig *r = (rig *)hart;
    see(r, hart->state.pc);
    see(r, hart->state.cycle);
    see(r, hart->state.depth);
    see(r, hart->last_contact_cycle);
    see(r, hart->polls++);
    see(r, tw_caller_of(&hart->state));
    see_words(r, hart->x, TW_NO_REGISTER * sizeof *hart->x);
    see_words(r, hart->tags, TW_NO_REGISTER * sizeof *hart->tags);
    return r;
}

static tw_tag any_tag(rig *r) {
    static const uint32_t origins[] = {0, 0, 1, 2, TW_MIXED_ORIGIN};
    const tw_tag tag = {origins[below(&r->random, TW_COUNT_OF(origins))], below(&r->random, r->taint_rarity) == 0};
    return r->sim.watcher ? tag : (tw_tag){0};
}

static tw_step_result any_ending(rig *r) {
    const uint32_t choice = below(&r->random, 32);
    r->hart.state.cycle += below(&r->random, 3);
    return choice == 0 ? TW_STEP_EARLY : choice == 1 ? TW_STEP_HALTS : TW_STEP_DONE;
}

static tw_step_result deliver(tw_hart *hart, const tw_instruction *at, uint32_t bytes) {
    rig *r = look_at(hart);
    const tw_step_result result = any_ending(r);
    const uint32_t value = any_value(&r->random) & UINT32_MAX >> (32 - 8 * bytes);
    const tw_tag tag = any_tag(r);
    return result == TW_STEP_DONE ? tw_hart_deliver(hart, at, value, tag, 1 + below(&r->random, 30)) : result;
}

/* Opens some of L1, and grants the instruction the same access once more. */
static void open_windows(rig *r, const tw_instruction *at, tw_windows *windows) {
    tw_hart *hart = &r->hart;
    const uint32_t end = 4 * below(&r->random, L1_BYTES / 4);
    const tw_window loads = tw_window_between(4 * below(&r->random, 16), end);
    const tw_window stores = tw_window_between(4 * below(&r->random, 32), end);
    *windows = (tw_windows){r->l1, loads, stores, below(&r->random, 8) ? tw_private_stores(hart) : (tw_window){0}};
    hart->streaks.count = below(&r->random, 16) ? 1 + below(&r->random, TW_STREAKS) : 0;
    r->streak_end = below(&r->random, 4) ? L1_BYTES : hart->x[at->rs1] + at->imm + below(&r->random, 5);
    const uint32_t caller = tw_caller_of(&hart->state) + !below(&r->random, 8);
    hart->streaks.items[below(&r->random, TW_STREAKS)] =
        (tw_streak){hart->state.pc, caller, hart->tags[at->rs1].origin, hart->x[at->rs1] + at->imm, &r->streak_end};
}

/* The first can only be loaded. */
static int32_t find_latch(uint32_t address, bool stores) {
    const uint32_t offset = address - DEVICE;
    return offset % 4 == 0 && offset / 4 < LATCHES && (offset || !stores) ? (int32_t)offset : -1;
}

/* NULL for a hart that is watched, whose accesses must all be seen. */
static uint32_t *latch_of(tw_hart *hart, const tw_instruction *at, uint32_t bytes) {
    const int32_t offset = find_latch(hart->x[at->rs1] + at->imm, tw_is_store(at->opcode));
    return offset < 0 || bytes != 4 || hart->is_watched ? NULL : &((rig *)hart)->latches[offset / 4];
}

static void follow_latch(tw_hart *hart, const tw_instruction *at) {
    rig *r = look_at(hart);
    see(r, r->latches[(hart->x[at->rs1] + at->imm - DEVICE) / 4]);
}

static tw_step_result load(tw_hart *hart, const tw_instruction *at, uint32_t bytes, tw_windows *windows) {
    const uint32_t *latch = latch_of(hart, at, bytes);
    if (latch) {
        return tw_hart_deliver(hart, at, *latch, (tw_tag){0}, TW_COST_REGISTER_LOAD);
    }
    open_windows((rig *)hart, at, windows);
    return deliver(hart, at, bytes);
}

static tw_step_result store(tw_hart *hart, const tw_instruction *at, uint32_t bytes, tw_windows *windows) {
    uint32_t *latch = latch_of(hart, at, bytes);
    if (latch) {
        if (hart->sim->watcher) {
            follow_latch(hart, at);
        }
        *latch = hart->x[at->rs2];
        hart->polls = 0;
        hart->last_contact_cycle = hart->state.cycle++;
        return TW_STEP_DONE;
    }
    open_windows(look_at(hart), at, windows);
    see((rig *)hart, bytes);
    return any_ending((rig *)hart);
}

static tw_step_result deliver_word(tw_hart *hart, const tw_instruction *at) { return deliver(hart, at, 4); }

static const tw_code *fetch(tw_hart *hart, uint32_t pc) {
    see(look_at(hart), pc);
    return NULL;
}

static bool give_result(tw_hart *hart) {
    rig *r = look_at(hart);
    hart->x[TW_A0] = any_value(&r->random);
    return any_ending(r) == TW_STEP_DONE;
}

/* As a vector instruction does, to take back the time of the code that passes its operands. */
static bool set_clock_back(tw_hart *hart) {
    hart->state.cycle -= tw_min64(hart->state.cycle, below(&look_at(hart)->random, 12));
    return any_ending((rig *)hart) == TW_STEP_DONE;
}

static uint32_t hint(tw_hart *hart, const tw_instruction *at) {
    (void)at;
    return any_tag(look_at(hart)).origin;
}

static tw_step_result coprocessor(tw_hart *hart, const tw_instruction *at) {
    rig *r = look_at(hart);
    while ((++at)->opcode == TW_OP_COPROCESSOR && below(&r->random, 2)) {
        hart->state.pc += 4;
    }
    return any_ending(r);
}

static void use(tw_listener *self, const tw_processor_state *processor, uint32_t taint, tw_use how) {
    (void)self;
    see(look_at((tw_hart *)processor), (uint64_t)taint << 8 | how);
}

/* ---- The comparison ---- */

static void point_registers(tw_hart *hart) {
    hart->x[TW_SP] = RAM + RAM_BYTES - 128;
    hart->x[INTO_RAM] = RAM + 8;
    hart->x[INTO_L1] = 64;
    hart->x[INTO_DEVICE] = DEVICE;
}

static rig *make_rig(const uint32_t words[WORDS], uint64_t seed, bool checked) {
    static const tw_ecall_facts facts[ECALLS] = {{0}};
    static const tw_dialect dialect = {facts, ECALLS, HINTS, .is_card = true};
    static bool (*const ecalls[ECALLS])(tw_hart *) = {give_result, set_clock_back};
    static const tw_hart_env env = {fetch,       load,         store,      deliver_word, ecalls, hint,
                                    coprocessor, deliver_word, find_latch, follow_latch, NULL};
    static const tw_memory_watcher memory = {.use = use};
    rig *r = calloc(1, sizeof *r);
    assert_non_null(r);
    r->random = seed;
    r->taint_rarity = seed % 3 ? UINT32_MAX : 20;
    r->code = (tw_code){BASE, WORDS, r->instructions, &r->translations};
    tw_decode((const uint8_t *)words, &dialect, &r->code);
    r->watcher = (tw_listener){.memory = &memory};
    r->sim.watcher = checked ? &r->watcher : NULL;
    r->hart = (tw_hart){.state.pc = BASE, .env = &env, .sim = &r->sim, .code = &r->code, .latches = r->latches};
    r->hart.ram = (tw_private_ram){r->ram, {RAM, RAM_BYTES}, RAM, RAM + RAM_BYTES - 160, 16, r->ram_tags, 0};
    for (uint32_t reg = FIRST_FREE_REGISTER; reg < TW_NO_REGISTER; ++reg) {
        r->hart.x[reg] = any_value(&r->random);
        r->hart.tags[reg] = any_tag(r);
    }
    for (uint32_t i = 0; i < RAM_BYTES; ++i) {
        r->ram[i] = r->l1[i % L1_BYTES] = (uint8_t)tw_random(&r->random);
        r->ram_tags[i / 4] = any_tag(r);
    }
    point_registers(&r->hart);
    return r;
}

/* One that halts begins anew, at any instruction. */
static void take_turn(rig *r) {
    tw_hart *hart = &r->hart;
    hart->is_watched = below(&r->random, 16) == 0;
    hart->steady_from = 0; /* or the many short loops would keep the others from being tried */
    const tw_stop stop = tw_run_hart(hart, hart->state.cycle + below(&r->random, 300));
    see(look_at(hart), stop);
    see(r, r->sim.stopped);
    if (stop == TW_STOPPED_HALTED || below(&r->random, 4) == 0) {
        r->sim.stopped = false;
        hart->state.pc = BASE + 4 * below(&r->random, WORDS);
        hart->x[TW_RA] = BASE + 4 * below(&r->random, WORDS);
        point_registers(hart);
    }
    for (uint32_t reg = 0; below(&r->random, 40) && reg < TW_NO_REGISTER; ++reg) {
        hart->tags[reg].taint = 0;
    }
}

static void assert_same(const rig *a, const rig *b) {
    assert_int_equal(a->hart.state.pc, b->hart.state.pc);
    assert_int_equal(a->hart.state.cycle, b->hart.state.cycle);
    assert_int_equal(a->sim.outcome.instructions, b->sim.outcome.instructions);
    assert_int_equal(a->hart.all_ready, b->hart.all_ready);
    assert_int_equal(a->hart.ram.tagged_chunks, b->hart.ram.tagged_chunks);
    assert_memory_equal(a->hart.x, b->hart.x, sizeof a->hart.x);
    assert_memory_equal(a->hart.ready, b->hart.ready, sizeof a->hart.ready);
    assert_memory_equal(&a->hart.l1, &b->hart.l1, sizeof a->hart.l1);
    assert_memory_equal(a->ram, b->ram, sizeof a->ram);
    assert_memory_equal(a->ram_tags, b->ram_tags, sizeof a->ram_tags);
    assert_memory_equal(a->l1, b->l1, sizeof a->l1);
    assert_memory_equal(a->latches, b->latches, sizeof a->latches);
    assert_int_equal(a->seen, b->seen);
}

static tw_translation *translation_of(rig *r) {
    return r->sim.watcher ? &r->translations.checked : &r->translations.plain;
}

static void compare(void (*write)(uint64_t *random, uint32_t words[WORDS]), bool checked) {
#ifndef __x86_64__
    skip();
#endif
    for (uint64_t seed = 1; seed <= PROGRAMS; ++seed) {
        uint32_t words[WORDS];
        write(&(uint64_t){seed}, words);
        rig *interpreted = make_rig(words, seed, checked);
        rig *translated = make_rig(words, seed, checked);
        translation_of(interpreted)->next_look = UINT64_MAX;
        translation_of(translated)->cycles = UINT32_MAX;
        for (uint32_t turn = 0; turn < TURNS; ++turn) {
            if (turn % 50 == 0) { /* what has been learnt of its loads and stores gives other code */
                translation_of(translated)->next_look = 0;
            }
            take_turn(interpreted);
            take_turn(translated);
            assert_same(interpreted, translated);
        }
        assert_null(translation_of(interpreted)->entries);
        assert_non_null(translation_of(translated)->entries);
        tw_translations_free(&translated->translations);
        free(interpreted);
        free(translated);
    }
}

static void translated_code_does_what_the_interpreter_does(void **state) {
    (void)state;
    compare(write_program, false);
}

static void it_moves_tags_as_the_checked_interpreter_does(void **state) {
    (void)state;
    compare(write_program, true);
}

static void a_steady_loop_leaves_the_hart_as_the_interpreter_does(void **state) {
    (void)state;
    compare(write_loops, false);
    compare(write_loops, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(translated_code_does_what_the_interpreter_does),
                                       cmocka_unit_test(it_moves_tags_as_the_checked_interpreter_does),
                                       cmocka_unit_test(a_steady_loop_leaves_the_hart_as_the_interpreter_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
