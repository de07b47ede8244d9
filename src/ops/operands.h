/* Questions about an op's tensors, and checks of them. Every check passes an absent tensor and returns tw_planning. */
#pragma once

#include "ops/builder.h"

/* Sets of types. */
#define TW_DTYPE(dtype) (1U << (dtype))
#define TW_FLOAT_DTYPES (TW_DTYPE(TW_FLOAT32) | TW_DTYPE(TW_BFLOAT16))
#define TW_ACTIVATION_DTYPES (TW_FLOAT_DTYPES | TW_DTYPE(TW_BFLOAT8_B))
#define TW_BLOCK_DTYPES (TW_DTYPE(TW_BFLOAT8_B) | TW_DTYPE(TW_BFLOAT4_B))

/* `back` counts from the last dimension, which is 0. A dimension that the tensor lacks is 1. */
static inline uint32_t tw_dimension(const tw_operand *tensor, uint32_t back) {
    return back < tensor->spec.rank ? tensor->spec.shape[tensor->spec.rank - 1 - back] : 1;
}

static inline bool tw_is_sharded_in_l1(const tw_operand *tensor) {
    return tensor->spec.memory.buffer == TW_L1 && tensor->spec.memory.layout != TW_INTERLEAVED;
}

bool tw_same_memory(const tw_memory_config *a, const tw_memory_config *b);

/* For messages. These last as long as the builder and are never NULL. */
const char *tw_text(tw_builder *builder, const char *format, ...) __attribute__((format(printf, 2, 3)));
const char *tw_shape_text(tw_builder *builder, const uint32_t *shape, uint32_t rank);

bool tw_require_dtype(tw_builder *builder, const tw_operand *tensor, uint32_t dtypes);
bool tw_require_fidelity(tw_builder *builder, tw_fidelity fidelity);
/* Leading dimensions of 1 make no difference. */
bool tw_require_shape(tw_builder *builder, const tw_operand *tensor, const uint32_t *shape, uint32_t rank);
/* [width] or [1, width], in fp32 or bf16. */
bool tw_require_vector(tw_builder *builder, const tw_operand *tensor, uint32_t width);
/* A vector as wide as `data`, or for a `data` of [..., T, W] one for each batch: [..., 1, W]. */
bool tw_require_vectors(tw_builder *builder, const tw_operand *tensor, const tw_tensor_spec *data);
static inline bool tw_is_per_batch(const tw_operand *vectors) { return vectors->paging.page_rows > 1; }

/* How much of the last tile along a dimension is not padding. */
static inline uint32_t tw_last_tile_extent(uint32_t dimension) { return (dimension - 1) % TW_TILE + 1; }
