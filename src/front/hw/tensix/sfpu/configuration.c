/* SFPCONFIG, and the constant registers. Each word of configuration exists once for each of the eight columns. */
#include <string.h>

#include "front/hw/tensix/sfpu/control.h"
#include "spec/formats.h"

enum { IMMEDIATE_IS_VALUE = 1, COMBINATION = 6, IMMEDIATE_IS_MASK = 8 };
enum { ALL_COLUMNS = 0xFF, FIRST_BLOCK_MOVE_BIT = 9, FIRST_ROW_MASK_BIT = 12 };

/* Of LReg 11 to 14: -1, 2^-16, -0.67487759 and -0.34484843. */
static const uint32_t default_constants[] = {0xBF800000, 0x37800000, 0xBF2CC4C7, 0xBEB08FF9};

void tw_sfpu_registers_init(tw_sfpu_registers *registers) {
    memset(registers, 0, sizeof *registers);
    registers->enabled = TW_SFPU_ALL_LANES;
    for (uint32_t lane = 0; lane < TW_SFPU_LANES; lane++) {
        registers->lregs[TW_LREG_WRITABLE][lane] = 0x3F56594B; /* 0.8373 */
        registers->lregs[TW_LREG_ONE][lane] = TW_ONE;
        for (uint32_t i = 0; i < sizeof default_constants / sizeof *default_constants; i++) {
            registers->lregs[TW_LREG_FIRST_PROGRAMMABLE + i][lane] = default_constants[i];
        }
        registers->lregs[TW_LREG_LANE_NUMBERS][lane] = 2 * lane;
    }
}

static uint32_t columns_with_bit(const tw_sfpu *sfpu, uint32_t bit) {
    uint32_t columns = 0;
    for (uint32_t column = 0; column < TW_SFPU_COLUMNS; column++) {
        columns |= (sfpu->words[TW_SFPU_LANE_CONFIG][column] >> bit & 1) << column;
    }
    return columns;
}

static void set_lane_mode(tw_sfpu *sfpu, uint32_t mode, uint32_t lanes) {
    if (sfpu->lane_modes[mode] != lanes) {
        sfpu->lane_modes[mode] = lanes;
        *tw_sfpu_append(sfpu) = (tw_sfpu_op){.kind = TW_SFPU_SET_LANE_MODE, .d = (uint8_t)mode, .value = lanes};
    }
}

static void apply_lane_config(tw_sfpu *sfpu) {
    for (uint32_t mode = 0; mode < TW_LANE_MASKED; mode++) {
        set_lane_mode(sfpu, mode, tw_sfpu_lanes_of_columns(columns_with_bit(sfpu, mode)));
    }
    uint32_t masked = 0;
    for (uint32_t row = 0; row < TW_SFPU_LANES / TW_SFPU_COLUMNS; row++) {
        masked |= columns_with_bit(sfpu, FIRST_ROW_MASK_BIT + row) << row * TW_SFPU_COLUMNS;
    }
    set_lane_mode(sfpu, TW_LANE_MASKED, masked);
    sfpu->blocked_columns = 0;
    for (uint32_t column = 0; column < TW_SFPU_COLUMNS; column++) {
        sfpu->blocked_columns |= (sfpu->words[TW_SFPU_LANE_CONFIG][column] >> FIRST_BLOCK_MOVE_BIT & 3) << 2 * column;
    }
}

static void set_word(tw_sfpu *sfpu, uint32_t word, const uint32_t values[TW_SFPU_COLUMNS]) {
    if (memcmp(sfpu->words[word], values, sizeof sfpu->words[word]) == 0) {
        return;
    }
    memcpy(sfpu->words[word], values, sizeof sfpu->words[word]);
    sfpu->first_words[word] = values[0];
    const bool is_uneven = memcmp(values, values + 1, (TW_SFPU_COLUMNS - 1) * sizeof *values) != 0;
    sfpu->uneven_words = (sfpu->uneven_words & ~(1U << word)) | (uint32_t)is_uneven << word;
    if (word == TW_SFPU_LANE_CONFIG) {
        apply_lane_config(sfpu);
    } else {
        sfpu->decoded_macros = 0;
    }
    /* Misc has a bit for each sub-unit to count its delays in instructions. */
    sfpu->pipeline.counted = 0;
    for (uint32_t unit = 0; unit < TW_SFPU_LOAD; unit++) {
        sfpu->pipeline.counted |= (sfpu->words[TW_SFPU_MISC][0] >> (8 + unit) & 1) * 0xFE << 8 * unit;
    }
}

void tw_sfpu_set_template(tw_sfpu *sfpu, uint32_t template, uint32_t word) {
    const uint32_t values[TW_SFPU_COLUMNS] = {word, word, word, word, word, word, word, word};
    set_word(sfpu, TW_SFPU_TEMPLATES + template, values);
}

/* Only Misc and LaneConfig can be combined with their old values. An immediate leaves LaneConfig's top bits alone. */
static uint32_t new_value(const tw_sfpu_op *op, uint32_t old, uint32_t value) {
    if (op->d < TW_SFPU_MISC) {
        return value;
    }
    const uint32_t combined[] = {value, old | value, old & value, old ^ value};
    const uint32_t reached = op->d == TW_SFPU_MISC ? 0xFFF : op->mode & IMMEDIATE_IS_VALUE ? 0xFFFF : 0x3FFFF;
    return (combined[(op->mode & COMBINATION) / 2] & reached) | (old & ~reached);
}

static void write_word(tw_sfpu *sfpu, const tw_sfpu_op *op, uint32_t columns) {
    const bool from_lreg0 = op->d < TW_SFPU_SEQUENCES || !(op->mode & IMMEDIATE_IS_VALUE);
    const tw_sfpu_registers *registers = NULL;
    if (!(sfpu->known_enabled & 1) || (from_lreg0 && sfpu->lreg0_known_bits != ~0U)) {
        tw_sfpu_flush(sfpu);
        registers = sfpu->queue.drain(sfpu->queue.context);
        columns &= registers->predicate.flags | ~registers->predicate.predicated;
    }
    uint32_t values[TW_SFPU_COLUMNS];
    for (uint32_t column = 0; column < TW_SFPU_COLUMNS; column++) {
        const uint32_t old = sfpu->words[op->d][column];
        const uint32_t value = !from_lreg0 ? op->immediate : registers ? registers->lregs[0][column] : sfpu->lreg0;
        values[column] = columns >> column & 1 ? new_value(op, old, value) : old;
    }
    set_word(sfpu, op->d, values);
}

/* As a mask, the immediate has a bit for each column of Dest, of which the even ones count. */
static uint32_t chosen_columns(const tw_sfpu_op *op) {
    uint32_t columns = 0;
    for (uint32_t column = 0; column < TW_SFPU_COLUMNS; column++) {
        columns |= (op->immediate >> 2 * column & 1U) << column;
    }
    return op->mode & IMMEDIATE_IS_MASK ? columns : ALL_COLUMNS;
}

void tw_sfpu_configure(tw_sfpu *sfpu, const tw_sfpu_op *op) {
    const uint32_t columns = chosen_columns(op);
    if (op->d <= TW_SFPU_MISC || op->d == TW_SFPU_LANE_CONFIG) {
        write_word(sfpu, op, columns);
    } else if (op->d >= TW_LREG_FIRST_PROGRAMMABLE) {
        tw_sfpu_op *emitted = tw_sfpu_emit(sfpu, op);
        emitted->a = (uint8_t)columns;
        emitted->value = default_constants[op->d - TW_LREG_FIRST_PROGRAMMABLE];
    }
}

/* The vendor's erratum TEN-2932, for a VD from 4 to 7 with argmax on. Loads, SFPSWAP and SFPTRANSP are free of it. */
tw_status tw_sfpu_check_indexed_write(const tw_sfpu_op *op, tw_error *error) {
    const tw_sfpu_instruction *instruction = &tw_sfpu_instructions[op->kind];
    if (instruction->unit == TW_SFPU_LOAD || op->kind == TW_SFPSWAP || !tw_sfpu_in_modes(instruction->writes_vd, op)) {
        return TW_OK;
    }
    return tw_fail(error, TW_ERROR_KERNEL,
                   "%s writes LReg %u while ENABLE_DEST_INDEX is set, and the card then writes an index there instead",
                   instruction->name, op->d);
}

/* Words that do not exist read as 0. */
void tw_sfpu_read_configuration(tw_sfpu *sfpu, const tw_sfpu_op *op) {
    const bool is_uneven = sfpu->uneven_words >> op->c & 1;
    for (uint32_t column = 0; column < (is_uneven ? TW_SFPU_COLUMNS : 1); column++) {
        tw_sfpu_emit_write(sfpu, &(tw_sfpu_op){.kind = TW_SFPU_SET_COLUMNS,
                                               .d = op->d,
                                               .a = is_uneven ? (uint8_t)(1 << column) : ALL_COLUMNS,
                                               .value = sfpu->words[op->c][column]});
    }
}
