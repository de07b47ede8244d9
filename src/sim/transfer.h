/* A NoC transfer as data: one command to an NIU, however many packets it takes. */
#pragma once

#include <stdalign.h>

#include "spec/chips.h"
#include "tilewright/spec.h"

enum { TW_COMMAND_BUFFERS = 4, TW_NOC_PACKET_BYTES = 16384 };

typedef enum { TW_TRANSFER_READ, TW_TRANSFER_WRITE, TW_TRANSFER_INLINE_WRITE, TW_TRANSFER_INCREMENT } tw_transfer_kind;

/* It is passed about as one word. */
typedef struct {
    alignas(uint32_t) tw_xy router; /* physical */
    uint8_t index;                  /* the core or the bank */
    bool is_dram : 1;
    bool is_host : 1; /* the PCIe tile, which has no index */
} tw_endpoint;

typedef struct {
    /* What the issuer asks for: */
    tw_transfer_kind kind;
    uint8_t noc, virtual_channel, transaction;
    bool is_multicast, loops_back, is_linked, is_posted;
    tw_xy start, end; /* virtual: a multicast's corners, or twice the one remote tile */
    uint32_t local_address, remote_address, bytes;
    uint32_t value;     /* of an inline write or an increment */
    uint32_t num_dests; /* the acknowledgements that the issuer expects for each packet */

    /* How it asks, as far as the front end knows: */
    uint8_t command_buffer;
    bool is_stateful;          /* it takes its target, and as one packet its length, from the command buffer */
    bool is_one_packet;        /* the call counts one packet, whatever the length */
    bool is_uncounted;         /* the call counts none */
    bool is_counted_as_posted; /* of a stateful write */
    bool is_emulated;          /* the ordinary write that the API sends in place of an inline write */

    /* What the NoC adds: */
    uint16_t idle_receivers; /* enabled cores outside the grid that a multicast also reaches */
    uint32_t remote_count;
    const tw_endpoint *remotes; /* a read's source, or all that receive; only cores of the grid are listed */
    uint64_t id;                /* counts up from 0 in each launch */
    void *watcher_data;         /* for the listener that watches memory; starts as NULL */
} tw_transfer;

static inline bool tw_moves_bytes(const tw_transfer *transfer) {
    return transfer->kind == TW_TRANSFER_READ || transfer->kind == TW_TRANSFER_WRITE;
}

/* Both ends of a transfer must be equal modulo this. */
static inline uint32_t tw_transfer_alignment(const tw_transfer *transfer) {
    if (transfer->kind != TW_TRANSFER_READ) { /* a multicast may have no receiver to look at */
        return TW_L1_ALIGNMENT;
    }
    return transfer->remotes->is_dram || transfer->remotes->is_host ? TW_DRAM_ALIGNMENT : TW_L1_ALIGNMENT;
}
