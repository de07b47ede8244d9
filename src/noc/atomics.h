/* The NoC's atomic operations. Each is named by the low 16 bits of NOC_AT_LEN_BE, and works within one block of L1. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { TW_ATOMIC_BYTES = 16 };

/* False for a reserved encoding, and for the additions of floats, whose rounding is not documented. */
bool tw_atomic_is_modelled(uint16_t operation);

void tw_apply_atomic(uint16_t operation, uint32_t operand, uint8_t block[TW_ATOMIC_BYTES]);
