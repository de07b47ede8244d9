/* A normalisation as a part of a program: its CBs, semaphores and arguments. The kernels' side is the classes in
 * kernels/layer_norm/{reader,compute,writer}.h. Another op may run them after work of its own. */
#pragma once

#include "layer_norm/layout.h"
#include "ops/builder.h"

/* A core, and the tiles of x that are its own. */
typedef struct {
    tw_core core;
    tw_share rows, tiles;
} tw_norm_place;

typedef struct {
    uint32_t kind;
    float eps;
    const tw_operand *x, *residual, *gate, *gamma, *beta, *y, *sum; /* tw_no_operand where there is none */
    bool residual_transposed, kcat;
    /* The compute kernel makes x itself, in fp32: the caller adds TW_NORM_CB_X, and pushes
     * blocks * block pages for each row. Those after a core's own tiles are not read. */
    bool fused_x;
    tw_column_order order; /* of that x, and so of the tiles of `places` */
    /* Each place is its core's shard of x. Then tensors that are sharded like x are not moved. */
    bool on_shards;

    /* Runs of `members` places share rows, and are in the order of their tiles. No share is empty. */
    tw_norm_place places[TW_MAX_CORES];
    uint32_t places_count, members;

    uint32_t block; /* tiles that are read at a time; 0 leaves it to tw_norm_add_buffers */

    /* Set by tw_norm_add_buffers. */
    tw_core_set cores;
    tw_norm_settings settings;
    tw_norm_shape shape;
    uint64_t unpack_to_dest; /* for the compute kernel, which also needs fp32_dest */
} tw_norm_stage;

/* Whether one of the stage's tensors is used where it lies, with no transfer. */
bool tw_norm_is_local(const tw_norm_stage *stage, const tw_operand *tensor);

/* The bytes of CBs on each core if whole rows stay in L1, and the least with which it runs at all. */
uint64_t tw_norm_resident_bytes(const tw_norm_stage *stage);
uint64_t tw_norm_least_bytes(const tw_norm_stage *stage);

/* Takes CBs below 32 and semaphores 0 to 2. Call it after the caller's own CBs: it fits itself to the L1 left. */
void tw_norm_add_buffers(tw_builder *builder, tw_norm_stage *stage);

/* Appends to each kernel its tensors, a tw_norm_shape for all cores and a tw_norm_work for each. The reader and the
 * writer have more words, which their classes' core_words count. The caller puts `settings` among the compile-time
 * arguments. */
void tw_norm_pass_arguments(tw_builder *builder, const tw_norm_stage *stage, tw_kernel_draft *reader,
                            tw_kernel_draft *compute, tw_kernel_draft *writer);
