/* The pushes and pops of one CB, as far as a later wait or reserve can need them. */
#pragma once

#include "check/order/access.h"

typedef struct {
    tw_vector_clock clock;
    uint32_t total;       /* of pages, with this step */
    uint32_t last_unpack; /* of a pop by unpack: the time of the tile that it unpacked last */
} tw_cb_step;

/* What one processor has done at one end. Its own count tells where its pointer should be. */
typedef struct {
    uint32_t moved;    /* pages pushed or popped */
    uint32_t held;     /* the end's total up to which it has reserved or waited */
    tw_call_site site; /* of its last reserve or wait */
    uint32_t time;     /* when that was over; UINT32_MAX until then */
} tw_cb_user;

typedef struct {
    TW_LIST(tw_cb_step) steps;
    uint32_t first_step; /* those before it are dropped */
    uint32_t total;
    tw_call_site last; /* of the last step */
    uint32_t last_time;
    tw_cb_user users[TW_PROCESSORS_PER_CORE];
} tw_cb_side;

/* A fault that counts only if the CB turns out to be used in a certain way. */
typedef struct {
    tw_call_site site, other;
    uint32_t count, allowed;
} tw_cb_suspicion;

typedef struct tw_cb_history {
    tw_cb_side ends[2];
    tw_cb_suspicion unwaited, unreserved, unpushed;
    tw_cb_suspicion unreserved_push; /* a push by pack that needs `count` pops, made before unpack's time `allowed` */
    bool is_faulty;                  /* one finding is enough, as its counts no longer mean anything */
} tw_cb_history;

/* NULL if there is no memory. */
static inline tw_cb_history *tw_cb_history_of(tw_check *check, uint32_t core, uint32_t cb) {
    return TW_STATE_IN(check, check->cores[core].cbs[cb]);
}

/* The step that brought an end's total to `total` or beyond, or NULL if none has yet. */
const tw_cb_step *tw_cb_step_reaching(const tw_cb_side *side, uint32_t total);

/* A release by the processor. NULL if there is no memory. */
tw_cb_step *tw_cb_add_step(tw_check *check, tw_cb_side *side, const tw_processor_state *processor, uint32_t pages);

/* Drops the steps that end below `total`. */
void tw_cb_drop_steps(tw_check *check, tw_cb_side *side, uint32_t total);
