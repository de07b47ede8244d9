#include "ops/operands.h"

#include <string.h>

#include "base/numbers.h"

bool tw_same_memory(const tw_memory_config *a, const tw_memory_config *b) {
    if (a->buffer != b->buffer || a->layout != b->layout) {
        return false;
    }
    if (a->layout == TW_INTERLEAVED) {
        return true;
    }
    tw_core cores_a[TW_MAX_CORES];
    tw_core cores_b[TW_MAX_CORES];
    const uint32_t count = tw_core_set_list(&a->shard_grid, !a->shards_by_columns, cores_a);
    return a->shard_height == b->shard_height && a->shard_width == b->shard_width &&
           a->shards_by_columns == b->shards_by_columns &&
           count == tw_core_set_list(&b->shard_grid, !b->shards_by_columns, cores_b) &&
           memcmp(cores_a, cores_b, count * sizeof *cores_a) == 0;
}

const char *tw_text(tw_builder *builder, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = tw_arena_vformat(&builder->arena, format, arguments);
    va_end(arguments);
    return text ? text : "";
}

const char *tw_shape_text(tw_builder *builder, const uint32_t *shape, uint32_t rank) {
    const char *text = "";
    for (uint32_t i = 0; i < rank; ++i) {
        text = tw_text(builder, "%s%s%u", text, i ? ", " : "", shape[i]);
    }
    return tw_text(builder, "[%s]", text);
}

bool tw_require_dtype(tw_builder *builder, const tw_operand *tensor, uint32_t dtypes) {
    if (!tensor->present || dtypes & TW_DTYPE(tensor->spec.dtype)) {
        return tw_planning(builder);
    }
    const char *allowed = "";
    for (uint32_t left = dtypes; left; left &= left - 1) {
        const char *joint = left & (left - 1) ? ", " : " or ";
        allowed = tw_text(builder, "%s%s%s", allowed, *allowed ? joint : "", tw_dtype_name(__builtin_ctz(left)));
    }
    return tw_require(builder, false, "%s is %s and must be %s", tensor->name, tw_dtype_name(tensor->spec.dtype),
                      allowed);
}

bool tw_require_shape(tw_builder *builder, const tw_operand *tensor, const uint32_t *shape, uint32_t rank) {
    bool same = true;
    for (uint32_t back = 0; back < tw_max(rank, tensor->spec.rank); ++back) {
        same &= tw_dimension(tensor, back) == (back < rank ? shape[rank - 1 - back] : 1);
    }
    if (same || !tensor->present) {
        return tw_planning(builder);
    }
    return tw_require(builder, false, "%s has shape %s and must have %s", tensor->name,
                      tw_shape_text(builder, tensor->spec.shape, tensor->spec.rank),
                      tw_shape_text(builder, shape, rank));
}

bool tw_require_vector(tw_builder *builder, const tw_operand *tensor, uint32_t width) {
    tw_require_shape(builder, tensor, &width, 1);
    return tw_require_dtype(builder, tensor, TW_FLOAT_DTYPES);
}

bool tw_require_vectors(tw_builder *builder, const tw_operand *tensor, const tw_tensor_spec *data) {
    if (!tw_is_per_batch(tensor) || data->rank < 3) {
        return tw_require_vector(builder, tensor, data->rank ? data->shape[data->rank - 1] : 1);
    }
    tw_tensor_spec wanted = *data;
    wanted.shape[wanted.rank - 2] = 1;
    tw_require_shape(builder, tensor, wanted.shape, wanted.rank);
    return tw_require_dtype(builder, tensor, TW_FLOAT_DTYPES);
}

bool tw_require_fidelity(tw_builder *builder, tw_fidelity fidelity) {
    return tw_require(builder, (uint32_t)fidelity <= TW_HIFI4, "fidelity is %d and the limit is %d", fidelity,
                      TW_HIFI4);
}
