/* The processors' loads and stores. */
#include "front/hw/tensix/control/control.h"

#define MOP_CONFIG 0xFFB80000U
#define DEST 0xFFBD8000U
#define GPRS 0xFFE00000U
#define THREAD_DONE 0xFFE80004U
#define MOP_DONE 0xFFE80008U
#define SEMAPHORES 0xFFE80020U
#define CONFIG 0xFFEF0000U

enum { DEST_BYTES = 0x8000, BUFFER_BYTES = 0x10000 };

/* The configuration space, in words: two banks, a window that writes both, and then each thread's own. */
enum {
    BOTH_BANKS = 2 * TW_CONFIG_WORDS,
    THREAD_CONFIGS = 3 * TW_CONFIG_WORDS,
    CONFIG_SPACE = THREAD_CONFIGS + TW_TENSIX_THREADS * TW_THREAD_CONFIG_WORDS,
};

typedef struct {
    tw_coprocessor *c;
    tw_thread *thread; /* the client's own; NULL for BRISC */
    uint32_t address;
    uint64_t cycle;
} access;

static access begin(tw_coprocessor *c, tw_tensix_origin origin, uint32_t address, uint64_t cycle) {
    c->origin = origin;
    c->instruction = 0;
    return (access){c, origin.client == TW_TENSIX_BRISC ? NULL : c->threads + origin.client, address, cycle};
}

static uint32_t word_from(access a, uint32_t base) { return (a.address - base) / 4; }

static bool is_gpr(access a) { return word_from(a, GPRS) < (a.thread ? 1U : TW_TENSIX_THREADS) * TW_GPRS; }

static tw_thread *gpr_owner(access a) { return a.thread ? a.thread : &a.c->threads[word_from(a, GPRS) / TW_GPRS]; }

static tw_tensix_reply refuse_access(access a, const char *kind, uint32_t bytes) {
    tw_refuse(a.c, "a %u-byte %s of the Tensix register at 0x%08x is not modelled for this processor", bytes, kind,
              a.address);
    return tw_settle(a.c, a.cycle);
}

/* With Auto TTSync on, the access waits for the thread. The card would wait only for instructions that conflict. */
static tw_tensix_reply await_tracked(access a) {
    const uint32_t tracking = is_gpr(a) ? TENSIX_TRISC_SYNC_TrackGPR : TENSIX_TRISC_SYNC_TrackGlobalCfg;
    if (a.thread && get(a.thread->own, TENSIX_TRISC_SYNC_TrackTensixInstructions) && get(a.thread->own, tracking)) {
        return tw_await(a.c, a.thread, TW_AWAITS_IDLE, a.cycle);
    }
    return (tw_tensix_reply){a.c->refused ? TW_TENSIX_REFUSED : TW_TENSIX_DONE, 0, a.cycle, TW_TENSIX_NEVER};
}

uint32_t tw_coprocessor_config_word(const tw_coprocessor *coprocessor, uint32_t index) {
    if (index < THREAD_CONFIGS) {
        return coprocessor->config[index / TW_CONFIG_WORDS % 2][index % TW_CONFIG_WORDS];
    }
    const uint32_t own = index - THREAD_CONFIGS;
    return index < CONFIG_SPACE ? coprocessor->threads[own / TW_THREAD_CONFIG_WORDS].own[own % TW_THREAD_CONFIG_WORDS]
                                : 0;
}

/* A word that an instruction has written is not served before that instruction's cycle. */
static tw_tensix_reply load_word(access a) {
    tw_tensix_reply reply = await_tracked(a);
    if (reply.outcome != TW_TENSIX_DONE) {
        return reply;
    }
    if (is_gpr(a)) {
        const tw_thread *owner = gpr_owner(a);
        const uint32_t gpr = word_from(a, GPRS) % TW_GPRS;
        reply.value = owner->gprs[gpr];
        delay_until(&reply.cycle, owner->gpr_written_at[gpr]);
        note_load(a.c, TW_POLLS_GPRS);
        return reply;
    }
    const uint32_t index = word_from(a, CONFIG);
    reply.value = tw_coprocessor_config_word(a.c, index);
    if (index < THREAD_CONFIGS) {
        delay_until(&reply.cycle, a.c->config_written_at[index % TW_CONFIG_WORDS]);
    } else {
        const tw_thread *owner = &a.c->threads[(index - THREAD_CONFIGS) / TW_THREAD_CONFIG_WORDS];
        delay_until(&reply.cycle, owner->done_at[TW_UNIT_CONFIG]);
    }
    note_load(a.c, TW_POLLS_CONFIG);
    return reply;
}

tw_tensix_reply tw_coprocessor_load(tw_coprocessor *coprocessor, tw_tensix_origin origin, uint32_t address,
                                    uint32_t bytes, uint64_t cycle) {
    const access a = begin(coprocessor, origin, address, cycle);
    if (coprocessor->refused || address & (bytes - 1)) {
        return refuse_access(a, "load", bytes);
    }
    if (a.thread && bytes == 4 && word_from(a, SEMAPHORES) < TW_SEMAPHORES) {
        const tw_semaphore *semaphore = &coprocessor->semaphores[word_from(a, SEMAPHORES)];
        note_load(coprocessor, 1U << word_from(a, SEMAPHORES));
        return tw_semaphore_read(semaphore, cycle);
    }
    if (a.thread && (address == THREAD_DONE || address == MOP_DONE)) {
        return tw_await(coprocessor, a.thread, address == MOP_DONE ? TW_AWAITS_MOP : TW_AWAITS_IDLE, cycle);
    }
    if (is_gpr(a) || word_from(a, CONFIG) < CONFIG_SPACE) {
        tw_tensix_reply reply = load_word(a);
        reply.value = bits_at(reply.value, address % 4 * 8, 8 * bytes);
        return reply;
    }
    if (a.thread && address - DEST < DEST_BYTES) {
        uint32_t value = 0;
        tw_access_dest(coprocessor, a.thread, address - DEST, bytes, false, &value);
        tw_tensix_reply reply = tw_settle(coprocessor, cycle);
        reply.value = value;
        reply.changes_at = cycle + 1; /* nothing wakes a processor that polls Dest */
        return reply;
    }
    return refuse_access(a, "load", bytes);
}

static tw_tensix_reply store_word(access a, uint32_t value) {
    const tw_tensix_reply reply = await_tracked(a);
    if (reply.outcome != TW_TENSIX_DONE) {
        return reply;
    }
    if (is_gpr(a)) {
        write_gpr(a.c, gpr_owner(a), word_from(a, GPRS) % TW_GPRS, value, reply.cycle);
        return reply;
    }
    const uint32_t index = word_from(a, CONFIG);
    for (uint32_t bank = 0; bank < 2; bank++) {
        if (index / TW_CONFIG_WORDS == bank || index >= BOTH_BANKS) {
            tw_write_config(a.c, a.c->config[bank], index % TW_CONFIG_WORDS, value, reply.cycle);
        }
    }
    return tw_settle(a.c, reply.cycle);
}

tw_tensix_reply tw_coprocessor_store(tw_coprocessor *coprocessor, tw_tensix_origin origin, uint32_t address,
                                     uint32_t bytes, uint32_t value, uint64_t cycle) {
    const access a = begin(coprocessor, origin, address, cycle);
    const bool is_dest = a.thread && address - DEST < DEST_BYTES;
    if (coprocessor->refused || address & (bytes - 1) || (bytes != 4 && !is_dest)) {
        return refuse_access(a, "store", bytes);
    }
    const uint32_t buffer = (address - TW_INSTRUCTION_BUFFER) / BUFFER_BYTES;
    if (buffer < (a.thread ? 1 : TW_TENSIX_THREADS)) {
        return tw_push_to(coprocessor, a.thread ? a.thread : &coprocessor->threads[buffer], value, cycle);
    }
    if (is_gpr(a) || word_from(a, CONFIG) < THREAD_CONFIGS) {
        return store_word(a, value);
    }
    if (a.thread && word_from(a, SEMAPHORES) < TW_SEMAPHORES) {
        tw_semaphore_step(coprocessor, &coprocessor->semaphores[word_from(a, SEMAPHORES)], !(value & 1), cycle);
    } else if (a.thread && word_from(a, MOP_CONFIG) < TW_MOP_WORDS) {
        a.thread->front.mop[word_from(a, MOP_CONFIG)] = value;
    } else if (is_dest) {
        tw_access_dest(coprocessor, a.thread, address - DEST, bytes, true, &value);
    } else if (!a.thread || (address != THREAD_DONE && address != MOP_DONE)) {
        return refuse_access(a, "store", bytes);
    }
    return tw_settle(coprocessor, cycle);
}
