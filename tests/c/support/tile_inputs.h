/* Seeded tiles that reach the corners of the card's arithmetic. */
#pragma once

#include "tile/tile.h"

typedef enum {
    TILE_NORMAL,  /* close to N(0, 1) */
    TILE_SPARSE,  /* the same, with runs of zeros and a few tiny values */
    TILE_SPECIAL, /* the same, with a few zeros, denormals, infinities, NaNs and ties */
    TILE_COARSE,  /* few mantissa bits and close exponents: ties and exact cancellations */
    TILE_FULL,    /* one sign, one exponent and large mantissas: the largest sums */
    TILE_WIDE,    /* exponents within 2^-12 .. 2^12 */
    TILE_BAND,    /* a narrow band of exponents anywhere in the range */
    TILE_EDGE,    /* zeros, and exponents where they or their products leave the fast paths or the range */
    TILE_BITS,    /* any pattern */
    TILE_KINDS
} tile_kind;

void random_tile(tw_tile *tile, tile_kind kind, uint64_t *seed);
