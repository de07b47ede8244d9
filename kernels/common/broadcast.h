// Broadcasts from many cores to a rectangle of them, for a data-movement kernel, on its own NoC.
//
// Senders take turns, as multicasts that meet on a link back off for a random time. The semaphores must start at 0 on
// every core of the rectangle and serve one broadcast; their number does not depend on the number of senders. The
// bytes that a broadcast writes must be free on every core before any core starts it.
#pragma once

#include "api/dataflow/dataflow_api.h"
#include "common/broadcast_layout.h"
#include "common/numbers.h"

namespace tw {

inline volatile tt_l1_ptr uint32_t* semaphore_word(uint32_t id) {
    return reinterpret_cast<volatile tt_l1_ptr uint32_t*>(get_semaphore(id));
}

namespace detail {

inline uint64_t rectangle_address(const tw_turn& turn, uint32_t address) {
    return noc_index == 0 ? get_noc_multicast_addr(turn.low_x, turn.low_y, turn.high_x, turn.high_y, address)
                          : get_noc_multicast_addr(turn.high_x, turn.high_y, turn.low_x, turn.low_y, address);
}

}  // namespace detail

// Multicasts rows that lie `source_step` apart from `source` on, into `patch` of the buffer at `base`. The sender gets
// a copy too, unless the patch is its own source. Packets are linked, so that the path is set up once: with `more`,
// the next thing that this processor sends must be another patch to the same rectangle.
inline void multicast_patch(const tw_turn& turn, uint32_t source, uint32_t source_step, uint32_t base,
                            const tw_patch& patch, bool more = false) {
    const bool in_place = source == base + patch.offset;
    for (uint32_t row = 0; row < patch.rows; ++row) {
        for (uint32_t sent = 0; sent < patch.bytes; sent += NOC_MAX_BURST_SIZE) {
            const uint32_t bytes = tw::least(patch.bytes - sent, NOC_MAX_BURST_SIZE);
            const uint32_t from = source + row * source_step + sent;
            const uint32_t to = base + patch.offset + row * patch.step + sent;
            const bool linked = more || row + 1 < patch.rows || sent + bytes < patch.bytes;
            if (turn.cores == 1) {  // a multicast to the sender alone may hang
                if (!in_place) {
                    noc_async_write(from, get_noc_addr(to), bytes);
                }
            } else if (in_place) {
                noc_async_write_multicast(from, detail::rectangle_address(turn, to), bytes, turn.cores - 1, linked);
            } else {
                noc_async_write_multicast_loopback_src(from, detail::rectangle_address(turn, to), bytes, turn.cores,
                                                       linked);
            }
        }
    }
}

// If this core is a sender, waits for its turn, calls `send` and hands the turn on. Uses semaphore `first_semaphore`.
template <typename Send>
inline void send_in_turn(const tw_turn& turn, uint32_t first_semaphore, Send send) {
    if (turn.turn == TW_NO_TURN) {
        return;
    }
    if (turn.turn > 0) {
        noc_semaphore_wait(semaphore_word(first_semaphore), 1);  // only for speed
    }
    send();
    if (turn.turn + 1 < turn.senders) {
        noc_semaphore_inc(get_noc_addr(turn.next_x, turn.next_y, get_semaphore(first_semaphore)), 1);
    }
}

// Follows send_in_turn on every core of the rectangle, and returns once the data of all senders is in this core's L1.
// Uses semaphore `first_semaphore + 1`: senders report to the last one, whose signal follows its own data.
inline void wait_for_senders(const tw_turn& turn, uint32_t first_semaphore) {
    const uint32_t address = get_semaphore(first_semaphore + 1);
    volatile tt_l1_ptr uint32_t* landed = semaphore_word(first_semaphore + 1);
    if (turn.turn + 1 == turn.senders) {
        noc_semaphore_wait(landed, turn.senders - 1);
        if (turn.cores > 1) {
            noc_semaphore_set(landed, turn.senders);
            noc_semaphore_set_multicast(address, detail::rectangle_address(turn, address), turn.cores - 1);
        }
        noc_async_write_barrier();
        return;
    }
    if (turn.turn != TW_NO_TURN) {
        noc_async_write_barrier();
        noc_semaphore_inc(get_noc_addr(turn.last_x, turn.last_y, address), 1);
    }
    noc_semaphore_wait(landed, turn.senders);
}

// Brings every owner's data to every core of a grid: along the owner's line, then from each core of that line across
// the lines. Every core of the grid calls it, and it uses TW_TWO_HOP_SEMAPHORES from `first_semaphore` on.
//
//   along       this core's line, whose senders are its owners; `send_own` multicasts this core's data
//   across      the line across that, whose senders are on lines with an owner; `relay` multicasts all of this line's
//   wait        return only when all data is here; a kernel that then ends, and reads none of it, can do without
template <typename SendOwn, typename Relay>
inline void two_hop_broadcast(const tw_turn& along, const tw_turn& across, uint32_t first_semaphore, SendOwn send_own,
                              Relay relay, bool wait = true) {
    send_in_turn(along, first_semaphore, send_own);
    if (wait || across.turn != TW_NO_TURN) {
        wait_for_senders(along, first_semaphore);
    }
    send_in_turn(across, first_semaphore + TW_TURN_SEMAPHORES, relay);
    if (wait) {
        wait_for_senders(across, first_semaphore + TW_TURN_SEMAPHORES);
    }
    noc_async_write_barrier();
    noc_async_atomic_barrier();
}

}  // namespace tw
