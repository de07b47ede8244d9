/* The part of a coprocessor that every tile uses. */
#include "base/pool.h"
#include "front/hw/tensix/control/control.h"

enum { USUAL_PUSHES = 8, USUAL_GPRS = 48 };

#define PREFETCH_BETWEEN(object, first, end) \
    tw_prefetch_lines(&(object)->first, (size_t)((const char *)&(object)->end - (const char *)&(object)->first))

void tw_coprocessor_prefetch(const tw_coprocessor *coprocessor) {
    const tw_thread *threads = coprocessor->threads;
    PREFETCH_BETWEEN(coprocessor, env, sources);
    for (const tw_thread *thread = threads; thread < threads + TW_TENSIX_THREADS; thread++) {
        PREFETCH_BETWEEN(thread, cycle, front.pushes);
        PREFETCH_BETWEEN(thread, gprs, gprs[USUAL_GPRS]);
    }
    PREFETCH_BETWEEN(coprocessor, sources, threads);
    tw_prefetch_lines(&coprocessor->semaphores[TW_DEST_SEMAPHORE], sizeof(tw_semaphore));
    tw_prefetch_lines(&coprocessor->semaphores[TW_UNPACK_CONTEXTS_SEMAPHORE], sizeof(tw_semaphore));
    __builtin_prefetch(&coprocessor->sfpu);
    __builtin_prefetch(&coprocessor->sfpu.pipeline);
    __builtin_prefetch(coprocessor->config[0]);
    __builtin_prefetch(&coprocessor->config[0][word_of(DEST_TARGET_REG_CFG_PACK_Offset)]);
    tw_prefetch_lines(&coprocessor->config[0][word_of(TileDescriptor_XDim)], 2 * sizeof(uint32_t[TW_SECTION_WORDS]));
    for (const tw_thread *thread = threads; thread < threads + TW_TENSIX_THREADS; thread++) {
        const tw_front_end *front = &thread->front;
        tw_prefetch_lines(&front->pushes[tw_push_slot(front, front->finished)], sizeof(tw_push[USUAL_PUSHES]));
        tw_prefetch_at(front->backlog, front->head * sizeof *front->backlog);
        tw_prefetch_at(front->backlog, front->tail * sizeof *front->backlog);
    }
}
