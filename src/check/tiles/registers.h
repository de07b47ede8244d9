/* The taint of the tiles in a core's SrcA, SrcB and Dest, and what each job does to it. */
#pragma once

#include "check/tiles/operands.h"
#include "tile/formats/matrix_words.h"

typedef struct {
    tw_tile_taint elements;
    tw_call_site
        cut_at; /* where an fp32 value lost bits on its way here, if it has only been moved or in the vector unit */
    bool is_tilized;       /* of Dest: a tilize wrote it */
    bool is_filled;        /* of Dest: written since it was cleared */
    uint8_t reductions;    /* of Dest: a bit for the tw_axis of each reduction whose result it was computed from */
    bool is_shifted;       /* of Dest: it holds a difference, or a multiple of one */
    bool may_be_nonfinite; /* see nonfinite.h */
    bool awaits_settling;  /* of Dest: elements with TW_SWALLOWED may in fact still be NaNs or infinities */
} tw_tile_state;

typedef struct {
    tw_tile_state src[2][TW_SRC_BANKS];
    tw_tile_state dest[TW_DEST_TILES];
    tw_taint_origin sfpi_undefined_from; /* of the last undefined elements that hand-written vector code loaded */
} tw_register_taint;

void tw_follow_matrix_job(const tw_job_context *context, tw_register_taint *registers, const tw_matrix_job *job);
void tw_follow_vector_job(const tw_job_context *context, tw_register_taint *registers, const tw_job *job);
void tw_follow_sfpi_access(tw_register_taint *registers, const tw_sfpi_event *event);

void tw_clear_dest(tw_register_taint *registers, uint32_t first, uint32_t count);
