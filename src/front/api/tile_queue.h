/* A core's tile jobs as records of the chip's work queue.
 *
 * An unpack reads its page when it runs, so a write to that page waits for it. Where that would leave the run loop to
 * do matmuls that another thread could, unpacks take copies of their tiles instead. */
#pragma once

#include "chip/settling.h"

enum { TW_TILE_COPIES = 8 };

/* A zeroed one is ready for tw_tile_queue_open. */
typedef struct {
    tw_tile_regs *regs;
    tw_work_queue *work;
    uint32_t weight; /* of the jobs that the other threads have not been offered */
    uint32_t next_copy;
    tw_tile *copies;
    uint64_t copy_readers[TW_TILE_COPIES];
} tw_tile_queue;

/* Of the zeroed memory, aligned to a cache line, in which one keeps its records and registers. */
size_t tw_tile_queue_bytes(void);

/* At the start of a launch: the first on every core, the second where it computes. False if there is no memory. */
void tw_tile_queue_open(tw_tile_queue *queue, void *memory);
bool tw_tile_queue_begin(tw_tile_queue *queue, tw_simd simd, tw_arithmetic arithmetic, bool notes_nonfinite);
void tw_tile_queue_free(tw_tile_queue *queue);

/* `address` and `bytes` are the L1 that an unpack reads or a pack writes. */
void tw_tile_queue_add(tw_chip *chip, tw_tile_queue *queue, tw_tensix_core *core, const tw_job *job, uint32_t address,
                       uint32_t bytes);
