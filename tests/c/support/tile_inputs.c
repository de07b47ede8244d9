#include "support/tile_inputs.h"

#include <string.h>

#include "base/numbers.h"
#include "spec/formats.h"

static const uint32_t specials[] = {0x00000000, 0x80000000, 0x00000001, 0x807F0000, 0x00800000, 0x80C00000,
                                    0x7F7F0000, 0xFF7FFFFF, 0x7F800000, 0xFF800000, 0x7FC00000, 0xFFC10000,
                                    0x7F800001, 0x3F808000, 0xBF818000, 0x3F807FFF, 0x3F801000, 0x3FFFFFFF};

static const uint32_t edges[] = {13, 33, 61, 68, 97, 97, 97, 125, 167, 167, 188, 210, 221};

static uint32_t below(uint32_t limit, uint64_t *seed) { return (uint32_t)(tw_random(seed) % limit); }

static uint32_t normal(uint64_t *seed) {
    float sum = -6;
    for (int i = 0; i < 12; i++) {
        sum += (float)below(1 << 24, seed) / (1 << 24);
    }
    uint32_t bits;
    memcpy(&bits, &sum, sizeof bits);
    return bits ^ below(16, seed);
}

static uint32_t with_exponent(uint32_t lowest, uint32_t count, uint64_t *seed) {
    return ((uint32_t)tw_random(seed) & ~TW_EXPONENT) | tw_min(lowest + below(count, seed), 255) << 23;
}

/* `theme` is the same for a whole tile, `run` for eight neighbours. */
static uint32_t element(tile_kind kind, uint32_t theme, uint32_t run, uint64_t *seed) {
    switch (kind) {
    case TILE_NORMAL:
        return normal(seed);
    case TILE_SPARSE:
        if (run % 4 == 0 || below(3, seed) == 0) {
            return below(2, seed) ? TW_SIGN : 0;
        }
        return below(16, seed) ? normal(seed) : with_exponent(0, 110, seed);
    case TILE_SPECIAL:
        return below(64, seed) ? normal(seed) : specials[below(TW_COUNT_OF(specials), seed)];
    case TILE_COARSE:
        return with_exponent(124, 1 + theme % 12, seed) & (0xFF800000U | theme >> 8);
    case TILE_FULL:
        return (theme & TW_SIGN) | TW_ONE | 0x00600000U | below(1 << 21, seed);
    case TILE_WIDE:
        return with_exponent(115, 25, seed);
    case TILE_BAND:
        return with_exponent(theme % 254, 4, seed);
    case TILE_EDGE:
        return run % 4 ? with_exponent(edges[theme % TW_COUNT_OF(edges)] + (theme >> 30), 1 + (theme >> 8) % 4, seed)
                       : 0;
    case TILE_BITS:
    case TILE_KINDS:
        break;
    }
    return (uint32_t)tw_random(seed);
}

void random_tile(tw_tile *tile, tile_kind kind, uint64_t *seed) {
    const uint32_t theme = (uint32_t)tw_random(seed);
    uint32_t run = 0;
    for (uint32_t i = 0; i < 1024; i++) {
        run = i % 8 ? run : (uint32_t)tw_random(seed);
        tile->at[i / 32][i % 32] = element(kind, theme, run, seed);
    }
}
