/* Tiles of 32-bit integers in a 16-bit Dest. They go in and out whole, and tile t takes the room of tiles 2t and
 * 2t + 1. The model keeps each under its own index, so it refuses whatever would see the overlap. */
#include "front/api/units/common.h"
#include "spec/formats.h"
#include "tile/formats/matrix_words.h"
#include "tile/formats/vector_words.h"

static bool refuse(const tw_processor *p, const char *what) {
    return TW_RAISE(p, NOT_MODELLED, "with 32-bit integers in a 16-bit Dest, %s (set fp32_dest_acc_en) is not modelled",
                    what);
}

static uint32_t index_of(const tw_processor *p, uint32_t place) { return place % tw_units_of(p)->dest_tiles; }

bool tw_may_use_narrow_tile(const tw_processor *p, uint32_t place) {
    const uint32_t covering = place - index_of(p, place) + index_of(p, place) / 2;
    return !(tw_units_of(p)->wide_tiles & (1U << place | 1U << covering)) ||
           refuse(p, "a use of them or of their room other than a copy in and a pack out");
}

static bool fill_wide_tile(tw_processor *p, uint32_t place) {
    tw_units *units = tw_units_of(p);
    units->wide_tiles |= 1U << place;
    return index_of(p, place) < units->dest_tiles / 2 || refuse(p, "a tile in the upper half of Dest's indices");
}

static bool may_run_vector_job(const tw_processor *p, const tw_vector_job *job) {
    const tw_vector_block block = tw_vector_block_of(job);
    bool may = true;
    for (uint32_t i = 0; may && i < block.rows * block.columns; i++) {
        may = tw_may_use_narrow_tile(p, job->result + i);
    }
    for (uint32_t i = 0; may && i < tw_vector_describe(job->word).operands; i++) {
        may = tw_may_use_narrow_tile(p, job->operands[i]);
    }
    return may;
}

bool tw_follow_wide_tiles(tw_processor *p, const tw_job *job) {
    tw_units *units = tw_units_of(p);
    switch ((tw_job_kind)job->kind) {
    case TW_JOB_MATRIX:
        return tw_reads_bank(job->matrix.word, TW_SRC_A) && tw_is_wide_integer(job->matrix.dtype[TW_SRC_A])
                   ? fill_wide_tile(p, job->matrix.dest)
                   : !units->wide_tiles || tw_may_use_narrow_tile(p, job->matrix.dest);
    case TW_JOB_VECTOR:
        return !units->wide_tiles || may_run_vector_job(p, &job->vector);
    case TW_JOB_PACK:
        if (tw_is_wide_integer(job->pack.dtype)) {
            return units->wide_tiles >> job->pack.dest & 1 ||
                   refuse(p, "a pack of a tile that was not copied in as such");
        }
        return !units->wide_tiles || tw_may_use_narrow_tile(p, job->pack.dest);
    case TW_JOB_CLEAR:
        units->wide_tiles &= ~(((1U << job->clear.count) - 1) << job->clear.first);
        break;
    case TW_JOB_UNPACK:
        break;
    }
    return true;
}
