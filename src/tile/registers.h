/* What a tw_tile_regs is, for the files that run jobs on it. */
#pragma once

#include "spec/formats.h"
#include "tile/diagnostics.h"
#include "tile/routines.h"

typedef struct {
    tw_tile tile;
    tw_factor factor;
} tw_operand_room;

typedef struct {
    tw_operand_room *room; /* NULL in an empty bank, which reads as zeros */
    bool direct;           /* its tile goes to Dest as it is */
    bool has_factor, factor_is_turned;
} tw_bank;

typedef struct tw_comparison tw_comparison;

typedef struct {
    bool is_on;
    uint8_t banks[2][TW_SRC_BANKS]; /* the worst tw_nonfinite_kind in each */
    uint32_t integer_dest;          /* a bit for each tile whose patterns are not floats */
    tw_nonfinite first[TW_NONFINITE_KINDS];
} tw_nonfinite_watch;

/* The tiles come last and are not touched until a job writes them, so that an idle core costs one page. */
struct tw_tile_regs {
    const tw_tile_routines *routines;
    tw_comparison *comparison; /* NULL unless the launch compares */
    tw_late_refusal refusal;
    tw_simd simd;
    uint32_t filled_dest; /* a bit for each tile that is not empty */
    tw_nonfinite_watch watch;
    bool keeps_all_bits; /* of operands and of Dest */
    bool filled_vector_registers;
    tw_bank banks[2][TW_SRC_BANKS];
    tw_operand_room *lent_room; /* that the next unpack takes in place of its bank's own, or NULL */
    tw_tile dest[TW_DEST_TILES];
    tw_operand_room rooms[2][TW_SRC_BANKS];
    tw_tile vector_registers;
};

static inline bool tw_dest_is_empty(const tw_tile_regs *regs, uint32_t index) {
    return !(regs->filled_dest >> index & 1);
}

static inline const tw_tile *tw_source(const tw_tile_regs *regs, tw_src src, uint32_t bank) {
    return regs->banks[src][bank].room ? &regs->banks[src][bank].room->tile : &tw_zero_tile;
}

/* A Dest tile of which the caller writes every element. */
static inline tw_tile *tw_dest_to_fill(tw_tile_regs *regs, uint32_t index) {
    regs->filled_dest |= 1U << index;
    return &regs->dest[index];
}

static inline uint32_t tw_kept_bits(const tw_tile_regs *regs, uint32_t dtype, bool fp32_dest) {
    return regs->keeps_all_bits ? TW_FP32_BITS : tw_source_bits(dtype, fp32_dest);
}

/* The tile that a pack writes over, or has written. */
static inline void tw_read_packed(const tw_tile_regs *regs, tw_tile *to, const tw_pack_job *pack, const uint8_t *l1) {
    const tw_unpack_job unpack = {.address = pack->address, .row_bytes = pack->row_bytes, .dtype = pack->dtype};
    regs->routines->unpack(to, l1, &unpack, TW_FP32_BITS);
}

void tw_matrix_run(tw_tile_regs *regs, const tw_job *job);

/* Three ways to run a job: plainly, with its errors measured, and around either of those in search of NaN. */
typedef void tw_job_runner(tw_tile_regs *regs, const tw_job *job, uint8_t *l1);
tw_job_runner tw_job_compute, tw_job_compare;
void tw_job_watch(tw_tile_regs *regs, const tw_job *job, uint8_t *l1, tw_job_runner *run);

/* NULL if there is no memory. */
tw_comparison *tw_comparison_create(tw_simd simd);
void tw_comparison_destroy(tw_comparison *comparison);
