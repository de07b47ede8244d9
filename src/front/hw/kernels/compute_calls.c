/* The calls of compute kernels that need an init. The compiler gives one name to low-level functions whose code is
 * equal, such as an add and a subtract, so only the call that the author made tells those apart. */
#include <string.h>

#include "base/numbers.h"
#include "front/hw/kernels/binary.h"
#include "tw_abi/vector_ops.h"

static uint32_t constant_or(const tw_function *function, const char *name, uint32_t otherwise) {
    tw_function_constant(function, name, &otherwise);
    return otherwise;
}

/* It is 0 for one that has no name here. */
static uint32_t binary_word(const tw_function *function) {
    static const uint8_t operations[] = {TW_MATRIX_MULTIPLY, 0, TW_MATRIX_ADD, TW_MATRIX_SUBTRACT};
    const uint32_t type = constant_or(function, "eltwise_binary_type", UINT32_MAX);
    const uint32_t broadcast = constant_or(function, "src_b_bcast_type", UINT32_MAX);
    return type < TW_COUNT_OF(operations) && operations[type] && broadcast < 4
               ? TW_MATRIX_WORD(operations[type], tw_axis_of_broadcast(broadcast), 0, 0)
               : 0;
}

static bool find_elementwise_call(const tw_function *function, tw_api_call *call) {
    static const char *const operations[] = {"add_tiles*", "sub_tiles*", "mul_tiles*"};
    static const char *const axes[] = {[TW_AXIS_NONE] = "*_tiles",
                                       [TW_AXIS_ROW] = "*_tiles_bcast_rows",
                                       [TW_AXIS_COLUMN] = "*_tiles_bcast_cols",
                                       [TW_AXIS_SCALAR] = "*_tiles_bcast_scalar"};
    for (size_t i = 0; i < TW_COUNT_OF(operations) * TW_COUNT_OF(axes); i++) {
        const size_t axis = i % TW_COUNT_OF(axes);
        if (tw_is_named(function, operations[i / TW_COUNT_OF(axes)]) && tw_is_named(function, axes[axis])) {
            *call = (tw_api_call){TW_CALLS_MATRIX, TW_MATRIX_WORD(TW_MATRIX_ADD + i / TW_COUNT_OF(axes), axis, 0, 0)};
            return true;
        }
    }
    return false;
}

static tw_axis reduced_axis(const tw_function *function) {
    const uint32_t dimension = constant_or(function, "dim", UINT32_MAX);
    return dimension < TW_AXIS_SCALAR ? (tw_axis)(TW_AXIS_ROW + dimension) : TW_AXIS_NONE;
}

static bool find_matrix_call(const tw_function *function, tw_api_call *call) {
    static const struct {
        const char *name, *init;
        tw_matrix_op op;
    } known[] = {{"_llk_math_eltwise_unary_datacopy_", "_llk_math_eltwise_unary_datacopy_init_", TW_MATRIX_COPY},
                 {"_llk_math_matmul_", "_llk_math_matmul_init_", TW_MATRIX_MATMUL},
                 {"_llk_math_reduce_", "_llk_math_reduce_init_", TW_MATRIX_SUM},
                 {"_llk_math_eltwise_binary_", "_llk_math_eltwise_binary_init_", TW_MATRIX_NONE}};
    enum { MAX_POOL = 2 };
    for (size_t i = 0; i < TW_COUNT_OF(known); i++) {
        const bool is_init = tw_is_named(function, known[i].init);
        if (is_init || tw_is_named(function, known[i].name)) {
            const bool is_max = known[i].op == TW_MATRIX_SUM && constant_or(function, "type", 0) >= MAX_POOL;
            *call =
                (tw_api_call){is_init ? TW_CALLS_MATRIX_INIT : TW_CALLS_MATRIX, is_max        ? TW_MATRIX_MAX
                                                                                : known[i].op ? known[i].op
                                                                                              : binary_word(function)};
            call->value |= call->value && !is_init ? TW_OR_ITS_LIKE : 0;
            call->value |=
                known[i].op == TW_MATRIX_SUM && !is_init ? TW_MATRIX_WORD(0, reduced_axis(function), 0, 0) : 0;
            return true;
        }
    }
    return false;
}

static bool find_untilize_call(const tw_function *function, tw_api_call *call) {
    const bool is_init = tw_is_named(function, "_llk_pack_untilize_init_");
    if (!is_init && !tw_is_named(function, "pack_untilize_block") && !tw_is_named(function, "pack_untilize_dest")) {
        return false;
    }
    *call = (tw_api_call){is_init ? TW_CALLS_UNTILIZE_INIT : TW_CALLS_UNTILIZE,
                          constant_or(function, "full_ct_dim", 0) << 16 | constant_or(function, "block_ct_dim", 0)};
    return true;
}

/* Of the functions of floats, whose forms are told by the same few template arguments. */
static uint32_t vector_word(const tw_kernel_binary *binary, const tw_function *function, uint32_t op) {
    const uint32_t approximates =
        constant_or(function, "approx", constant_or(function, "fast_and_approx", binary->approximates));
    const uint32_t switches =
        (approximates ? TW_VECTOR_APPROXIMATE : 0) |
        (constant_or(function, "is_fp32_dest_acc_en", binary->has_fp32_dest) ? 0 : TW_VECTOR_NARROW) |
        (constant_or(function, "input_clamping", 1) ? 0 : TW_VECTOR_VARIANT);
    return constant_or(function, "legacy_compat", 0) ? TW_UNKNOWN_WORD : TW_VECTOR_WORD(op, 0, switches);
}

static bool find_vector_call(const tw_kernel_binary *binary, const tw_function *function, tw_api_call *call) {
#define ROW(op, name, ...) {name, name "_init", TW_VECTOR_##op},
    static const struct {
        const char *name, *init;
        tw_vector_op op;
    } known[] = {TW_VECTOR_FUNCTION_OPS(ROW)};
#undef ROW
    const bool is_init = tw_is_named(function, "*_tile_init");
    for (size_t i = 0; (is_init || tw_is_named(function, "*_tile")) && i < TW_COUNT_OF(known); i++) {
        if (tw_is_named(function, is_init ? known[i].init : known[i].name)) {
            *call = (tw_api_call){is_init ? TW_CALLS_VECTOR_INIT : TW_CALLS_VECTOR,
                                  vector_word(binary, function, known[i].op)};
            return true;
        }
    }
    return false;
}

bool tw_find_compute_call(const tw_kernel_binary *binary, const tw_function *function, tw_api_call *call) {
    if (tw_is_named(function, "_llk_pack_reduce_mask_config_")) {
        *call = (tw_api_call){TW_CALLS_PACK_MASK, reduced_axis(function)};
        return true;
    }
    return find_elementwise_call(function, call) || find_matrix_call(function, call) ||
           find_untilize_call(function, call) || find_vector_call(binary, function, call);
}
