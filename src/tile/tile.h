/* A tile in a register: 32 x 32 patterns of 32 bits in row-major order. Narrower floats leave the low bits zero. */
#pragma once

#include <stdalign.h>
#include <stdbool.h>
#include <stdint.h>

#include "tile/simd/backend.h"

typedef struct {
    alignas(64) uint32_t at[32][32];
} tw_tile;

/* What an empty register reads as. Routines may know it by its address. */
extern const tw_tile tw_zero_tile;
