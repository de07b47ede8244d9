// The order in which a weight's tile columns are dealt to cores: bank by bank, so that a core's columns lie end to end
// in one bank. Planners in C and kernels both include this.
#pragma once

#include <stdint.h>

// All zeros if no column stays in one bank. Then, and for a sharded weight, the order is the plain one.
typedef struct {
    uint32_t bank_columns;
    uint32_t interleaved_banks;  // over which each row is dealt; 0 for a sharded weight
} tw_column_order;

// The tile column at a place in that order. The last is the last in both.
static inline uint32_t tw_column_at(tw_column_order order, uint32_t place) {
    if (order.interleaved_banks == 0) {
        return place;
    }
    const uint32_t bank = place / order.bank_columns;
    return (place - bank * order.bank_columns) * order.interleaved_banks + bank;
}
