/* The configuration unit. A write that changes a word drops the plans that were decoded from it. */
#include <string.h>

#include "front/hw/tensix/control/control.h"

const tw_format_facts tw_format_table[16] = {
    [TW_FORMAT_FP32] = {"fp32", .bits = 32},
    [TW_FORMAT_TF32] = {"tf32", .bits = 32},
    [TW_FORMAT_BF16] = {"bf16", .bits = 16},
    [TW_FORMAT_BFP8] = {"bfp8_b", .bits = 8, .is_block = true},
    [TW_FORMAT_BFP4] = {"bfp4_b", .bits = 4, .is_block = true},
    [TW_FORMAT_BFP2] = {"bfp2_b", .bits = 2, .is_block = true},
    [TW_FORMAT_FP16] = {"fp16", .bits = 16, .has_short_exponent = true},
    [TW_FORMAT_FP8] = {"fp8", .bits = 8, .has_short_exponent = true},
    [TW_FORMAT_BFP8_A] = {"bfp8_a", .bits = 8, .is_block = true, .has_short_exponent = true},
    [TW_FORMAT_BFP4_A] = {"bfp4_a", .bits = 4, .is_block = true, .has_short_exponent = true},
    [TW_FORMAT_BFP2_A] = {"bfp2_a", .bits = 2, .is_block = true, .has_short_exponent = true},
    [TW_FORMAT_INT32] = {"int32", .bits = 32, .is_integer = true},
    [TW_FORMAT_INT16] = {"int16", .bits = 16, .is_integer = true},
    [TW_FORMAT_INT8] = {"int8", .bits = 8, .is_integer = true, .has_short_exponent = true},
    [12] = {"format 12", .bits = 0, .has_short_exponent = true},
    [13] = {"format 13", .bits = 0, .has_short_exponent = true},
};

/* These are refused when they are set. The packer's and the unpackers' are refused when those run. */
static const tw_named_field unmodelled[] = {
    TW_NAMED(ALU_ROUNDING_MODE_Fpu_srnd_en),
    TW_NAMED(ALU_ROUNDING_MODE_Gasket_srnd_en),
    TW_NAMED(ALU_ROUNDING_MODE_Packer_srnd_en),
    TW_NAMED(ALU_ROUNDING_MODE_Padding),
    TW_NAMED(ALU_ROUNDING_MODE_GS_LF),
    TW_NAMED(ALU_ROUNDING_MODE_Bfp8_HF),
    TW_NAMED(DEST_OFFSET_Enable),
    TW_NAMED(DEST_SP_BASE_Base),
    TW_NAMED(L1_CACHE_TAG_SEARCH_ACCEL_Search_Enable),
    TW_NAMED(SRC_ACCESS_CFG),
    TW_NAMED(CHICKEN_BITS_sfpu_scbd_disable),
    {0},
};

static const tw_named_field unmodelled_of_thread[] = {TW_NAMED(SFPU_DEST_FMT_Enable), TW_NAMED(SFPU_STACK_Incr), {0}};

/* The addresses that change with every tile, which no plan holds. */
static bool is_address(uint32_t word) {
    const uint32_t in_section =
        word >= word_of(TileDescriptor_XDim) + TW_SECTION_WORDS ? word - TW_SECTION_WORDS : word;
    return word - word_of(DEST_TARGET_REG_CFG_PACK_Offset) < 4 || word - word_of(SCRATCH_val) < TW_TENSIX_THREADS ||
           in_section == word_of(REG1_L1_Dest_addr) || in_section - word_of(REG3_Base_address) < 8;
}

static void drop_plans(tw_coprocessor *c) {
    c->packer.plan.key = 0;
    for (size_t src = TW_A; src <= TW_B; src++) {
        c->sources[src].plans[0].key = c->sources[src].plans[1].key = 0;
    }
}

static bool set_word(tw_coprocessor *c, uint32_t *bank, uint32_t word, uint32_t value, uint64_t cycle) {
    c->config_written_at[word] = cycle;
    if (word == word_of(PRNG_SEED_Seed_Val)) {
        tw_sfpu_seed(&c->sfpu, value);
    }
    if (bank[word] == value) {
        return true;
    }
    bank[word] = value;
    if (word >= TW_FIRST_GLOBAL_WORD) {
        c->config[0][word] = c->config[1][word] = value;
    }
    note_change(c, TW_POLLS_CONFIG, cycle);
    if (is_address(word)) {
        return true;
    }
    drop_plans(c);
    return tw_require_zero(c, bank, unmodelled);
}

static bool is_word(tw_coprocessor *c, uint32_t word) {
    if (word >= TW_CONFIG_WORDS) {
        tw_refuse(c, "there is no configuration word %u", word);
    }
    return word < TW_CONFIG_WORDS;
}

bool tw_write_config(tw_coprocessor *c, uint32_t *bank, uint32_t word, uint32_t value, uint64_t cycle) {
    if (word == word_of(STATE_RESET_EN)) {
        memset(bank, 0, TW_FIRST_GLOBAL_WORD * sizeof *bank);
        drop_plans(c);
        return true;
    }
    return is_word(c, word) && set_word(c, bank, word, value, cycle);
}

static uint64_t occupy(tw_thread *thread, uint32_t latency_cycles) {
    delay_until(&thread->done_at[TW_UNIT_CONFIG], thread->cycle + latency_cycles);
    return thread->cycle + latency_cycles;
}

bool tw_issue_write_config(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    const uint32_t count = bits_at(instruction, 15, 1) ? 4 : 1;
    const uint32_t word = bits_at(instruction, 0, 11) & -count;
    const uint32_t gpr = bits_at(instruction, 16, 6) & -count;
    const uint64_t cycle = occupy(thread, TW_TENSIX_CONFIG_LATENCY);
    for (uint32_t i = 0; i < count; i++) {
        if (!tw_write_config(c, thread->config, word + i, thread->gprs[gpr + i], cycle)) {
            return false;
        }
    }
    return true;
}

bool tw_issue_read_config(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    const uint32_t word = bits_at(instruction, 0, 11);
    if (!is_word(c, word)) {
        return false;
    }
    write_gpr(c, thread, bits_at(instruction, 16, 6), thread->config[word], occupy(thread, TW_TENSIX_CONFIG_LATENCY));
    return true;
}

bool tw_issue_config_byte(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    const uint32_t word = bits_at(instruction, 0, 8);
    const uint32_t shift = 8 * (opcode_of(instruction) - TW_OP_RMWCIB0);
    const uint32_t mask = bits_at(instruction, 16, 8) << shift;
    const uint32_t bits = bits_at(instruction, 8, 8) << shift & mask;
    return is_word(c, word) &&
           set_word(c, thread->config, word, (thread->config[word] & ~mask) | bits, occupy(thread, 1));
}

static uint32_t rotate_right(uint32_t x, uint32_t count) { return x >> count | x << (-count & 31); }

bool tw_issue_mix_config(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    enum { OR, AND, XOR, ADD, NEGATED = 4, OWN_SCRATCH = 3 };
    const uint32_t word = bits_at(instruction, 0, 8);
    if (!is_word(c, word)) {
        return false;
    }
    const uint32_t which = bits_at(instruction, 8, 2) == OWN_SCRATCH ? thread->index : bits_at(instruction, 8, 2);
    const uint32_t rotation = bits_at(instruction, 10, 5);
    const uint32_t mask = rotate_right(UINT32_MAX >> (31 - bits_at(instruction, 15, 5)), rotation);
    const uint32_t operation = bits_at(instruction, 20, 2);
    const uint32_t old = thread->config[word] & (bits_at(instruction, 23, 1) ? UINT32_MAX : ~mask);
    uint32_t x = rotate_right(get_nth(thread->config, SCRATCH_val, which), rotation) & mask;
    if (bits_at(instruction, 20, 3) & NEGATED) {
        x = operation == ADD ? -x : ~x;
    }
    const uint32_t results[] = {[OR] = old | x, [AND] = old & x, [XOR] = old ^ x, [ADD] = old + x};
    delay_until(&thread->cycle, thread->done_at[TW_UNIT_CONFIG]); /* it is not pipelined */
    return tw_write_config(c, thread->config, word, results[operation], occupy(thread, TW_TENSIX_CONFIG_LATENCY));
}

bool tw_issue_stream_config(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    const uint32_t stream = get(thread->own + bits_at(instruction, 21, 2), STREAM_ID_SYNC_BankSel);
    const uint32_t address = 0xFFB40000U + stream * 0x1000 + 4 * bits_at(instruction, 11, 10);
    uint32_t value = 0;
    if (!c->env.load_register(c->owner, c->origin, address, &value, thread->cycle)) {
        return tw_refuse(c, "the register at 0x%08x is not modelled", address);
    }
    return tw_write_config(c, thread->config, bits_at(instruction, 0, 11), value,
                           occupy(thread, TW_TENSIX_STREAM_CONFIG_LATENCY));
}

bool tw_issue_thread_config(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    const uint32_t word = bits_at(instruction, 16, 8);
    if (word >= TW_THREAD_CONFIG_WORDS) {
        return tw_refuse(c, "there is no word %u in a thread's configuration", word);
    }
    thread->own[word] = bits_at(instruction, 0, 16);
    thread->config = c->config[get(thread->own, CFG_STATE_ID_StateID)];
    note_change(c, TW_POLLS_CONFIG, occupy(thread, 1));
    for (uint32_t unpacker = 0; unpacker < 2 && word == word_of(UNPACK_MISC_CFG); unpacker++) {
        const uint32_t setting = get_nth(thread->own, UNPACK_MISC_CFG, unpacker);
        if (bits_at(setting, 5, 1)) {
            return tw_refuse(c,
                             "the configuration field UNPACK_MISC_CFG_CfgContextCntInc is set, which is not modelled");
        }
        if (bits_at(setting, 4, 1)) {
            thread->unpack_contexts[unpacker] = 0;
        }
    }
    if (word - word_of(ADDR_MOD_BIAS_BiasIncr) < 8 && field_in(instruction, ADDR_MOD_BIAS_BiasIncr)) {
        return tw_refuse(c, "the configuration field ADDR_MOD_BIAS_BiasIncr is set, which is not modelled");
    }
    return tw_require_zero(c, thread->own, unmodelled_of_thread);
}
