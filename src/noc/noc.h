/* Both NoCs as a front end sees them: each Tensix core has an NIU on each, which takes commands and counts packets.
 *
 * This layer knows no processor and no cost of an API call. It reaches L1 through a tw_noc_client. */
#pragma once

#include "noc/dram.h"
#include "noc/network.h"

typedef struct {
    alignas(TW_CACHE_LINE) uint32_t packets[TW_NIU_COUNTERS]; /* by tw_niu_counter; they only rise */
    struct tw_open_packets {
        uint32_t unanswered, unsent;
    } transactions[TW_NOC_TRANSACTIONS];
} tw_niu_counters;

/* The card's NIU has one set of counters. A front end that gives each data-movement processor a set of its own turns
 * the hang of two kernels that share a NoC into a launch that ends, and that the checker can report. */
enum { TW_NIU_COUNTER_SETS = 2 };

typedef struct {
    tw_transfer transfer; /* the part that the issuer fills */
    uint8_t core, counter_set;
    bool is_masked;                   /* a write of at most 64 B */
    uint16_t atomic;                  /* what an increment does instead, with a reply to `local_address`; or 0 */
    uint32_t remote_high;             /* the remote address above bit 31 */
    uint32_t lead_cycles;             /* from now until the command is all in the NIU */
    uint64_t byte_enables;            /* of an inline write, or one that is masked */
    tw_cause cause;                   /* when it is issued, and whom to name in faults and wake-ups */
    const tw_processor_state *issuer; /* only passed on to listeners; NULL for a transfer that takes no id */
} tw_noc_command;

typedef struct {
    void *context;
    /* Some bytes of a core's L1 are about to be read or written. */
    void (*before_access)(void *context, uint32_t core, uint32_t address, uint32_t bytes, bool writes);
    void (*after_write)(void *context, uint32_t core, uint32_t address, uint32_t bytes, const tw_cause *cause);
    /* A command has changed one of its NIU's counters. */
    void (*counted)(void *context, const tw_noc_command *command);
    /* A packet has started to leave, so tw_noc_accepts may have turned true. */
    void (*may_accept)(void *context, uint32_t core, uint32_t noc, const tw_cause *cause);
} tw_noc_client;

/* Padded, so that GCC puts it together in registers. Through the stack it would wait for every earlier store. */
typedef struct {
    alignas(uint64_t) tw_endpoint place;
    uint32_t address, bytes;
} tw_remote_span;

/* How a client puts off the copies of unicasts. Each has the client's context, and names the issuer's end by its core
 * and an address. */
typedef struct {
    void (*before_dram_access)(void *context, tw_remote_span span, bool writes);
    void (*finish)(void *context); /* before a bank moves in this computer's memory */
    /* Whether it would put off a write. */
    bool (*takes)(void *context, uint32_t core, uint32_t address, tw_remote_span target);
    /* False if the caller must copy the bytes. */
    bool (*read)(void *context, uint32_t core, uint32_t address, tw_remote_span source);
    /* A write that has left is to be copied to `stage`. Returns a number for `redirect`, which is not 0. */
    uint64_t (*send)(void *context, uint32_t core, uint32_t address, uint32_t bytes, uint8_t *stage);
    /* It has landed, so it may as well go straight to its target. False if it is at its stage instead. */
    bool (*redirect)(void *context, uint32_t core, uint64_t number, tw_remote_span target);
    /* `redirect` will soon be called for this target. */
    void (*prefetch)(void *context, tw_remote_span span);
} tw_noc_deferrals;

/* What lies on the NoC besides L1 and DRAM: a Tensix core's registers, and the host's memory. */
typedef struct {
    /* When a command is issued. False, after a fault, if it cannot be done. */
    bool (*check)(void *context, const tw_noc_command *command, tw_endpoint place);
    void (*access)(void *context, const tw_noc_command *command, tw_endpoint place, uint64_t address, void *data,
                   uint32_t bytes, bool writes);
    void *context;
} tw_noc_devices;

enum { TW_VIRTUAL_SIDE = 32 }; /* no tile has a virtual coordinate this large */

typedef struct {
    tw_network network; /* first, as packets find the NoC from it */
    tw_sim *sim;
    const tw_chip_spec *spec;
    tw_noc_client client;
    const tw_noc_deferrals *deferrals; /* may be NULL */
    tw_noc_devices devices;            /* the front end's; all NULL if it has none */
    uint64_t transfers;
    tw_dram dram;
    uint8_t *l1[TW_MAX_TENSIX_CORES];
    tw_xy routers[TW_MAX_TENSIX_CORES];
    struct {
        tw_endpoint endpoint;
        bool exists;
    } tiles[TW_VIRTUAL_SIDE][TW_VIRTUAL_SIDE]; /* by y, then x */
    tw_niu_counters counters[TW_MAX_TENSIX_CORES][TW_NIU_COUNTER_SETS][TW_NOCS];
} tw_noc;

/* `noc` is zeroed, and the caller then fills `l1`. tw_dram_free of its `dram` ends it. */
void tw_noc_init(tw_noc *noc, tw_sim *sim, const tw_chip_spec *spec, tw_noc_client client);
/* Forgets every packet. The counters are the front end's to clear. */
void tw_noc_reset(tw_noc *noc);

/* False if virtual coordinates name no Tensix core and no DRAM bank. */
static inline bool tw_find_endpoint(const tw_noc *noc, tw_xy place, tw_endpoint *endpoint) {
    if (place.x >= TW_VIRTUAL_SIDE || place.y >= TW_VIRTUAL_SIDE) {
        return false;
    }
    *endpoint = noc->tiles[place.y][place.x].endpoint;
    return noc->tiles[place.y][place.x].exists;
}

/* A command's check maps the part of a bank that it needs. */
static inline uint8_t *tw_noc_memory(const tw_noc *noc, tw_endpoint place) {
    return place.is_dram ? noc->dram.banks[place.index].bytes : noc->l1[place.index];
}

static inline uint64_t tw_remote_address(const tw_noc_command *command) {
    return (uint64_t)command->remote_high << 32 | command->transfer.remote_address;
}

/* An NIU takes a command only when the packets before it, unicast or multicast, have started to leave. */
static inline bool tw_noc_accepts(tw_noc *noc, uint32_t core, uint32_t index, bool is_multicast) {
    return !tw_niu_at(&noc->network, index, noc->routers[core])
                ->unsent[is_multicast ? TW_CLASS_MULTICAST : TW_CLASS_UNICAST];
}

/* Room for a command, which the caller fills and then submits, unless the run stops. NULL if there is no memory. */
tw_noc_command *tw_noc_next_command(tw_noc *noc);
/* Starts its transfer. False if that faulted, or the run has stopped for another reason. The command may be read until
 * the next event. */
bool tw_noc_submit(tw_noc *noc, tw_noc_command *command, tw_transfer_tags tags);

static inline uint32_t tw_packets_of(const tw_transfer *transfer) {
    return tw_max(tw_divide_up(transfer->bytes, TW_COST_PACKET_BYTES), 1);
}

/* The counter that a transfer's replies or acknowledgements raise, unless it is posted. */
static inline tw_niu_counter tw_answer_counter(const tw_transfer *transfer) {
    if (transfer->kind == TW_TRANSFER_READ) {
        return TW_READS_LANDED;
    }
    return transfer->kind == TW_TRANSFER_INCREMENT ? TW_ATOMICS_ACKNOWLEDGED : TW_WRITES_ACKNOWLEDGED;
}

/* Only writes are counted as they leave. */
static inline bool tw_counts_departure(const tw_transfer *transfer) {
    return tw_answer_counter(transfer) == TW_WRITES_ACKNOWLEDGED;
}

static inline tw_niu_counter tw_departure_counter(const tw_transfer *transfer) {
    return transfer->is_posted ? TW_POSTED_WRITES_SENT : TW_WRITES_SENT;
}

/* Adds what an NIU's counters will rise by to a kernel's own counts, which its barriers compare them with. */
static inline void tw_count_expected(uint32_t expected[TW_NIU_COUNTERS], const tw_transfer *transfer) {
    const uint32_t packets = tw_packets_of(transfer);
    if (tw_counts_departure(transfer)) {
        expected[tw_departure_counter(transfer)] += packets;
    }
    if (!transfer->is_posted) {
        expected[tw_answer_counter(transfer)] += packets * transfer->num_dests;
    }
}
