/* Room in L1 for a weight of `linear`, or for the first part of it. An earlier op fills it while DRAM would be idle,
 * each core fetching the tiles that it will hand out; `linear` then reads those from the room and the rest from the
 * weight.
 *
 * The caller allocates `room` and keeps it between the two launches. */
#pragma once

#include "tilewright/program.h"
#include "tilewright/spec.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Which core fetches which tiles of a weight. The planners fill it in and read it. */
typedef struct {
    uint32_t width, height; /* of a rectangle of cores that shares out a band's columns */
    uint32_t across, down;  /* how many such rectangles, each for other rows of x */
    uint32_t bands;         /* how many of all that, one below another, each for other columns */
    uint32_t senders, strips, chunk_steps;
    uint32_t noc; /* on which the weight travels, 0 or 1; x takes the other */
} tw_weight_split;

typedef struct {
    tw_tensor_spec room;
    tw_weight_split split;
} tw_prefetch;

typedef struct {
    const tw_tensor_spec *weight;
    uint32_t max_bytes;   /* of each core's L1; 0 for no limit */
    uint32_t rows;        /* of the x that the split should suit best; 0 for 192. Any x gives the right result */
    tw_fidelity fidelity; /* that it should suit best; by default HiFi2 */
} tw_prefetch_args;

TW_API tw_status tw_prefetch_layout(const tw_prefetch_args *args, const tw_target *target, tw_prefetch *prefetch,
                                    tw_error *error);

#ifdef __cplusplus
}
#endif
