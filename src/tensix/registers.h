/* What a tw_tensix is, for the files that run jobs on it. */
#pragma once

#include "tensix/form.h"

typedef struct {
    bool filled; /* one that never was reads as zeros */
    bool direct; /* its tile goes to Dest as it is */
    bool has_factor, factor_is_turned;
} tw_bank;

/* The tiles come last and are not touched until a job writes them, so that an idle core costs one page. */
struct tw_tensix {
    const tw_form *form;
    tw_simd simd;
    uint32_t filled_dest; /* a bit for each tile that is not empty */
    bool filled_vector_registers;
    tw_late_refusal refusal;
    tw_bank banks[2][TW_SRC_BANKS];
    tw_tile sources[2][TW_SRC_BANKS];
    tw_tile dest[TW_DEST_TILES];
    tw_factor factors[2][TW_SRC_BANKS];
    tw_tile vector_registers;
};

static inline bool tw_dest_is_empty(const tw_tensix *tensix, uint32_t index) {
    return !(tensix->filled_dest >> index & 1);
}

static inline const tw_tile *tw_source(const tw_tensix *tensix, tw_src src, uint32_t bank) {
    return tensix->banks[src][bank].filled ? &tensix->sources[src][bank] : &tw_zero_tile;
}

/* A Dest tile of which the caller writes every element. */
static inline tw_tile *tw_dest_to_fill(tw_tensix *tensix, uint32_t index) {
    tensix->filled_dest |= 1U << index;
    return &tensix->dest[index];
}

void tw_matrix_run(tw_tensix *tensix, const tw_job *job);
