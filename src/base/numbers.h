#pragma once

#include <stdint.h>

#define TW_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline uint32_t tw_min(uint32_t a, uint32_t b) { return a < b ? a : b; }
static inline uint32_t tw_max(uint32_t a, uint32_t b) { return a > b ? a : b; }
static inline uint64_t tw_min64(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint64_t tw_max64(uint64_t a, uint64_t b) { return a > b ? a : b; }
static inline uint32_t tw_divide_up(uint32_t n, uint32_t unit) { return (uint32_t)(((uint64_t)n + unit - 1) / unit); }
static inline uint32_t tw_round_up(uint32_t n, uint32_t unit) { return tw_divide_up(n, unit) * unit; }

/* `count` is from 1 to 32. */
static inline uint32_t tw_bits(uint32_t word, uint32_t low, uint32_t count) {
    return word >> low & UINT32_MAX >> (32 - count);
}

/* SplitMix64: advances `state` and returns the next number. */
static inline uint64_t tw_random(uint64_t *state) {
    uint64_t x = *state += 0x9E3779B97F4A7C15U;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9U;
    x = (x ^ x >> 27) * 0x94D049BB133111EBU;
    return x ^ x >> 31;
}
