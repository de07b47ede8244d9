/* The unpacker, the matrix unit and the packer as pure functions on tiles: one table for each SIMD back end.
 *
 * A function that goes on from Dest reads `before` and writes all of `after`; they may be the same tile. */
#pragma once

#include "tile/job.h"

typedef struct {
    uint32_t phases; /* 1 (LoFi) to 4 (HiFi4) */
    bool fp32_dest;
} tw_math_mode;

typedef struct {
    tw_tile *after;
    const tw_tile *before, *a, *b; /* Dest, SrcA and SrcB */
    tw_math_mode mode;
} tw_operands;

typedef struct {
    const tw_tile *data, *scaler;
    tw_axis axis;
    uint32_t passed_bits; /* those that survive where a result goes through SrcA or SrcB again */
    tw_math_mode mode;
} tw_reduction;

/* An operand as the matmul wants it; matrix/factor.h has the details. It serves for as long as its tile is unchanged.
 */
typedef struct {
    tw_tile slices[2];
    uint32_t depths[TW_TILE * TW_TILE / 4];
    bool is_moderate;
} tw_factor;

typedef struct {
    void (*unpack)(tw_tile *to, const uint8_t *l1, const tw_unpack_job *job, uint32_t kept_bits);
    void (*pack)(uint8_t *l1, const tw_tile *from, const tw_pack_job *job, bool fp32_dest);

    /* Moves. Only `transpose` needs two different tiles. */
    void (*cut)(tw_tile *to, const tw_tile *from, uint32_t kept_bits);
    void (*add_zero)(tw_tile *to, const tw_tile *from);
    void (*transpose)(tw_tile *to, const tw_tile *from);
    void (*broadcast)(tw_tile *to, const tw_tile *from, tw_axis axis);

    uint32_t (*highest_magnitude)(const tw_tile *tile);
    void (*find_nonzero)(uint32_t rows[TW_TILE], const tw_tile *tile); /* a bit for each element */

    void (*add)(const tw_operands *operands, bool subtract);
    void (*multiply)(const tw_operands *operands);
    void (*prepare_factor)(tw_factor *factor, const tw_tile *tile, tw_src src);
    void (*matmul)(const tw_operands *operands, const tw_factor *a, const tw_factor *b);

    /* Reductions change only the result's place in `dest`. */
    void (*sum)(tw_tile *dest, const tw_reduction *reduction);
    void (*max)(tw_tile *dest, const tw_reduction *reduction, bool dest_is_empty);
} tw_tile_routines;

typedef struct {
    tw_tile_routines card, ideal;
} tw_routine_sets;

TW_DECLARE_BACKENDS(const tw_routine_sets, tw_routines);

static inline const tw_routine_sets *tw_routine_sets_of(tw_simd simd) { return TW_SELECT_BACKEND(tw_routines, simd); }
