// What the planner of linear and its kernels agree on. common/strips_layout.h explains the words.
//
// A core computes one block of Dest for each pair of a strip of x and a strip of the weight, over the whole of K, so
// no partial sum is ever packed. The order is: for each group of x strips, for each weight strip, for each x strip
// of the group.
#pragma once

#include "common/strips_layout.h"

// A block that fits half of Dest is packed while the next is summed. A larger one unpacks less for each product.
enum { LINEAR_HALF_DEST = 4, LINEAR_WHOLE_DEST = 8 };
enum { LINEAR_MAX_SENDERS = 4 };
enum { LINEAR_CB_X = 32, LINEAR_CB_WEIGHT, LINEAR_CB_BIAS, LINEAR_CB_OUT };
// The first two have a tile for each of a block's. The stage holds a block in fp32, to free Dest for those.
enum { LINEAR_CB_RESIDUAL = LINEAR_CB_OUT + 1, LINEAR_CB_GATE, LINEAR_CB_STAGE, LINEAR_CB_ZERO };

// The bias CB. A bf16 bias has only row 0, which the matrix unit adds to zeros; an fp32 one has it in every row.
enum { LINEAR_ZERO_TILE, LINEAR_FIRST_BIAS };

// Each operand has a count of free segments, then a count of sent chunks for each sender.
enum { LINEAR_SEMAPHORES_EACH = 1 + LINEAR_MAX_SENDERS };
enum { LINEAR_SEMAPHORES_X = 6, LINEAR_SEMAPHORES_WEIGHT = LINEAR_SEMAPHORES_X + LINEAR_SEMAPHORES_EACH };

enum {
    LINEAR_NO_ACTIVATION,
    LINEAR_SILU,
    LINEAR_RELU,
    LINEAR_GELU,
    LINEAR_SHORT_GELU,
    LINEAR_GELU_TANH,
    LINEAR_SHORT_GELU_TANH
};

// The matrix unit adds a residual of at most 16 bits exactly. An fp32 one, a gate or an activation takes the vector
// unit.
enum { LINEAR_NO_RESIDUAL, LINEAR_MATRIX_ADD, LINEAR_VECTOR_ADD, LINEAR_GATED_ADD };

typedef struct {
    uint32_t residual;
    uint32_t weight_side_writes;  // the result, which is otherwise left to the kernel that sends x
} linear_settings;

// An operand's CB, in chunks. Room in it is asked for a segment at a time.
typedef struct {
    uint32_t chunk_steps, chunk_tiles;
    uint32_t strip_chunks, chunks, segment_chunks;
} linear_ring;

// Common to all cores and all three kernels.
typedef struct {
    uint32_t steps;
    uint32_t last_step_depth;  // elements of K in the last step
    uint32_t x_strips, group_strips, weight_strips;
    uint32_t block_tiles;     // of the largest block
    uint32_t x_is_held;       // a group stays in L1 for all weight strips; otherwise it is one strip, sent each time
    uint32_t weight_is_held;  // all strips stay in L1 for all groups
    linear_ring x_ring, weight_ring;
    uint32_t has_bias, activation;
    uint32_t dropped_bits;  // a mask of those that the result's type has no room for, if it is rounded outward
    uint32_t spares_x;      // a tile of x takes longer to unpack than a product, and than a tile of the weight
} linear_schedule;

// A rectangle of cores that need the same strips. The first `senders` of them in the NoC's order fetch.
typedef struct {
    uint32_t size, senders, place;
    uint32_t sender[LINEAR_MAX_SENDERS], last;  // as x | y << 8
} linear_team;

// Columns count in the weight's tw_column_order.
typedef struct {
    uint32_t first_row, rows, first_column, columns;
} linear_part;

// The output, in tiles, and what its last tiles hold.
typedef struct {
    uint32_t columns, matrix_rows;
    uint32_t last_height, last_width;
    uint32_t gate_step;  // pages from one batch's gate to the next
    uint32_t blocks;     // that its CB holds, and those of the residual and the gate
    tw_column_order order;
} linear_output;

// The CB in which a group's result waits for its LayerNorm, row by row.
typedef struct {
    uint32_t rows, row_pages;
} linear_kept_product;

typedef struct {
    tw_prefetch_part weight;
    linear_team team;
} linear_weight_args;

typedef struct {
    tw_strips x;
    linear_team team;
    linear_part part;
} linear_x_args;
