/* The marks of the tiles in a core's SrcA, SrcB and Dest, and what each job does to them. */
#pragma once

#include "check/operands.h"

typedef struct {
    tw_marks marks;
    tw_spot cut_at; /* where an fp32 value lost bits on its way here, if it has only been moved or in the vector unit */
    bool is_tilized; /* of Dest: a tilize wrote it */
    bool is_filled;  /* of Dest: written since it was cleared */
} tw_tile_state;

typedef struct {
    tw_tile_state src[2][TW_SRC_BANKS];
    tw_tile_state dest[TW_DEST_TILES];
    tw_source lanes_undefined_from; /* of the last undefined elements that hand-written vector code loaded */
} tw_registers;

void tw_follow_matrix_job(const tw_step *step, tw_registers *registers, const tw_matrix_job *job);
void tw_follow_vector_job(const tw_step *step, tw_registers *registers, const tw_job *job);
void tw_follow_lanes_access(tw_registers *registers, const tw_lanes_event *event);

/* Whether an operation takes an unpacked tile from this register. */
static inline bool tw_takes_src(uint32_t word, tw_src src) {
#define TW_USES(name, text, uses_a, uses_b) {uses_a, uses_b},
    static const bool uses[][2] = {TW_MATRIX_OPS(TW_USES)};
#undef TW_USES
    return uses[TW_MATRIX_OP_OF(word)][src] && !(word & (src == TW_SRC_A ? TW_MATRIX_DEST_TO_A : TW_MATRIX_DEST_TO_B));
}

void tw_clear_dest(tw_registers *registers, uint32_t first, uint32_t count);
