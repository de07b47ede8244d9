/* The timing and handshakes of a core's unpackers, FPU, SFPU and packer. The arithmetic is in jobs.
 *
 * Each unit has its own busy-until time. A call queues behind the unit's earlier work, and its processor may be a few
 * operations ahead of the unit. */
#pragma once

#include "sim/processor_state.h"
#include "spec/unpack_ports.h"
#include "tile/formats/job.h"
#include "tilewright/program.h"

#define TW_NO_FORMAT 0xFFU

/* One hand-over between two threads: when it takes effect, and whose call it was. */
typedef struct {
    uint64_t cycle;
    tw_cause cause;
} tw_handover;

/* SrcA or SrcB, as a queue two deep. */
typedef struct {
    uint32_t unpacked, consumed;
    uint64_t last_start, unpacker_free;
    tw_handover filled[TW_SRC_BANKS], emptied[TW_SRC_BANKS];
    bool is_direct[TW_SRC_BANKS];    /* on the card the tile went straight to Dest */
    uint8_t dtypes[TW_SRC_BANKS][2]; /* what both registers were set up for when the bank was filled */
} tw_src_queue;

typedef struct {
    const tw_compute_config *config; /* NULL if the core has no compute kernel */
    uint32_t dest_tiles;             /* that math or pack sees at a time */
    uint32_t wide_tiles;             /* of a 16-bit Dest: a bit for each that holds 32-bit integers */

    bool unpack_started;
    uint8_t dtypes[2];
    tw_src_queue src[2];
    tw_unpack_ports unpack_ports;

    bool math_started;
    uint32_t matrix_init;
    uint32_t math_half;
    uint64_t math_free;

    uint32_t committed, released;
    tw_handover commits[2], releases[2];

    bool pack_started;
    tw_pack_job packer; /* its settings */
    uint32_t pack_half;
    uint64_t pack_free;
} tw_units;
