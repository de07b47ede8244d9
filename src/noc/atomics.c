#include "noc/atomics.h"

#include <string.h>

#include "base/numbers.h"

enum { INCREMENT = 1, SWAP_HALVES = 3, COMPARE_AND_SWAP = 4, STORE = 6, SWAP = 7, ADD_LANES = 9, AMO = 10 };
enum { ADD_WORDS = 1 << 4 | 1 << 12 | 1 << 13, ADD_BYTES_SATURATING = 7, ADD_BYTES = 15 }; /* formats of ADD_LANES */
enum { AMO_SWAP = 3, AMO_ADD = 8, AMO_XOR, AMO_OR, AMO_AND, AMO_MIN, AMO_MAX, AMO_MINU };

bool tw_atomic_is_modelled(uint16_t operation) {
    const uint32_t format = tw_bits(operation, 0, 4);
    switch (operation >> 12) {
    case INCREMENT:
    case SWAP_HALVES:
    case COMPARE_AND_SWAP:
    case SWAP:
        return true;
    case STORE:
        return tw_bits(operation, 2, 1);
    case ADD_LANES:
        return (ADD_WORDS >> format & 1) || format == ADD_BYTES_SATURATING || format == ADD_BYTES;
    case AMO:
        return tw_bits(operation, 8, 4) == AMO_SWAP || tw_bits(operation, 8, 4) >= AMO_ADD;
    default:
        return false;
    }
}

static uint32_t amo_result(uint32_t kind, uint32_t old, uint32_t operand) {
    switch (kind) {
    case AMO_SWAP:
        return operand;
    case AMO_ADD:
        return old + operand;
    case AMO_XOR:
        return old ^ operand;
    case AMO_OR:
        return old | operand;
    case AMO_AND:
        return old & operand;
    case AMO_MIN:
    case AMO_MAX:
        return ((int32_t)old < (int32_t)operand) == (kind == AMO_MIN) ? old : operand;
    default:
        return (old < operand) == (kind == AMO_MINU) ? old : operand;
    }
}

static uint32_t word_result(uint16_t operation, uint32_t old, uint32_t operand) {
    const uint32_t mask = (2U << tw_bits(operation, 2, 5)) - 1;
    switch (operation >> 12) {
    case INCREMENT:
        return (old & ~mask) | ((old + operand) & mask);
    case COMPARE_AND_SWAP:
        return old == tw_bits(operation, 2, 4) ? tw_bits(operation, 6, 4) : old;
    case AMO:
        return amo_result(tw_bits(operation, 8, 4), old, operand);
    case ADD_LANES:
        return old + operand;
    default:
        return operand;
    }
}

static void update_word(uint16_t operation, uint32_t operand, uint8_t *target) {
    uint32_t word = 0;
    memcpy(&word, target, sizeof word);
    word = word_result(operation, word, operand);
    memcpy(target, &word, sizeof word);
}

void tw_apply_atomic(uint16_t operation, uint32_t operand, uint8_t block[TW_ATOMIC_BYTES]) {
    const uint32_t kind = operation >> 12;
    if (kind != SWAP_HALVES && kind != ADD_LANES) {
        update_word(operation, operand, block + 4 * tw_bits(operation, kind == SWAP ? 2 : 0, 2));
        return;
    }
    const uint32_t format = tw_bits(operation, 0, 4);
    for (uint32_t i = 0; i < TW_ATOMIC_BYTES; ++i) {
        const uint32_t byte = tw_bits(operand, 8 * (i % 4), 8);
        if (kind == SWAP_HALVES) {
            block[i] = tw_bits(operation, 2 + i / 2, 1) ? (uint8_t)byte : block[i];
        } else if (!(ADD_WORDS >> format & 1)) {
            block[i] = (uint8_t)(format == ADD_BYTES ? block[i] + byte : tw_min(block[i] + byte, UINT8_MAX));
        } else if (i % 4 == 0) {
            update_word(operation, operand, block + i);
        }
    }
}
