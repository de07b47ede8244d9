/* What a core has recorded about its jobs since tw_tile_regs_begin. Hand-written vector code makes no jobs, so it has
 * no errors here. */
#pragma once

#include <stddef.h>

#include "tile/formats/call_errors.h"
#include "tile/job.h"

/* With TW_ARITHMETIC_COMPARE. False if memory ran out, so that some calls are missing. */
bool tw_tile_regs_errors(const tw_tile_regs *regs, const tw_call_errors **calls, size_t *count);

typedef enum { TW_FINITE, TW_INFINITE, TW_NOT_A_NUMBER, TW_NONFINITE_KINDS } tw_nonfinite_kind;

typedef struct {
    bool found;
    tw_job job; /* an unpack if the value came from L1 */
    uint8_t row, column;
    uint32_t bits;
} tw_nonfinite;

/* With `notes_nonfinite`: the first job to give an infinity from finite inputs, or a NaN from inputs with none. */
const tw_nonfinite *tw_tile_regs_first_nonfinite(const tw_tile_regs *regs, tw_nonfinite_kind kind);
/* Counts an SFPI store as such a job. `lanes` are those of the vector that got an infinity or a NaN. */
void tw_tile_regs_note_store(tw_tile_regs *regs, const tw_job *job, uint32_t tile, uint32_t vector, uint32_t lanes);
