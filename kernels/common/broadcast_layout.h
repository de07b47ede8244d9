// The arguments of the broadcasts in common/broadcast.h. Planners in C and kernels both include this.
#pragma once

#include <stdint.h>

enum {
    TW_NO_TURN = 255,
    TW_TURN_SEMAPHORES = 2,
    TW_TWO_HOP_SEMAPHORES = 2 * TW_TURN_SEMAPHORES,
};

// A core's part in a rectangle whose senders multicast one after the other. Coordinates are virtual.
typedef struct {
    uint32_t low_x, low_y, high_x, high_y;
    uint32_t cores;                           // in the rectangle, this one included
    uint32_t senders;                         // may be 0
    uint32_t turn;                            // this core's place among the senders, or TW_NO_TURN
    uint32_t next_x, next_y, last_x, last_y;  // the sender after this one, and the last
} tw_turn;

// `rows` runs of `bytes`, which lie `step` apart, from `offset` on. All sizes are multiples of 16.
typedef struct {
    uint32_t offset, bytes, rows, step;
} tw_patch;
