/* The names of the vendor's functions whose calls matter to listeners. Where calls nest, the innermost counts. */
#include <string.h>

#include "base/numbers.h"
#include "front/hw/kernels/binary.h"

static const struct {
    const char *pattern;
    tw_call_kind kind;
} known_calls[] = {{"cb_wait_front", TW_CALLS_WAIT_FRONT},
                   {"llk_wait_tiles", TW_CALLS_WAIT_FRONT},
                   {"cb_reserve_back", TW_CALLS_RESERVE_BACK},
                   {"llk_wait_for_free_tiles", TW_CALLS_RESERVE_BACK},
                   {"cb_pages_available_at_front", TW_CALLS_TEST_FRONT},
                   {"cb_pages_reservable_at_back", TW_CALLS_TEST_BACK},
                   {"cb_push_back", TW_CALLS_PUSH_BACK},
                   {"llk_push_tiles", TW_CALLS_PUSH_BACK},
                   {"cb_pop_front", TW_CALLS_POP_FRONT},
                   {"llk_pop_tiles", TW_CALLS_POP_FRONT},
                   {"ncrisc_*_flushed", TW_CALLS_BARRIER},
                   {"ncrisc_*_sent", TW_CALLS_BARRIER},
                   {"noc_local_state_init", TW_CALLS_COUNTS_INIT},
                   {"ncrisc_noc_*_set_state", TW_CALLS_SET_STATE},
                   {"ncrisc_noc_*_with_state", TW_CALLS_WITH_STATE},
                   {"noc_semaphore_inc*", TW_CALLS_SIGNAL},
                   {"noc_semaphore_set*", TW_CALLS_SIGNAL},
                   {"noc_inline_*", TW_CALLS_SIGNAL},
                   {"ncrisc_noc_fast_write*", TW_CALLS_WRITE},
                   {"noc_semaphore_wait", TW_CALLS_AWAIT_VALUE},
                   {"noc_semaphore_wait_min", TW_CALLS_AWAIT_AT_LEAST},
                   {"_llk_unpack_A_", TW_CALLS_UNPACK},
                   {"_llk_unpack_AB_", TW_CALLS_UNPACK},
                   {"_llk_unpack_AB_matmul_", TW_CALLS_UNPACK},
                   {"_llk_unpack_AB_reduce_", TW_CALLS_UNPACK},
                   {"_llk_unpack_tilize_init_", TW_CALLS_TILIZE_INIT},
                   {"_llk_unpack_*tilize_uninit_", TW_CALLS_TILIZE_UNINIT},
                   {"_llk_unpack_tilizeA_B_uninit_", TW_CALLS_TILIZE_UNINIT},
                   {"_llk_unpack_hw_configure_", TW_CALLS_TILIZE_UNINIT},
                   {"_llk_pack_", TW_CALLS_PACK},
                   {"_llk_pack_reconfig_data_format_", TW_CALLS_PACK_FORMAT},
                   {"_llk_pack_hw_configure_", TW_CALLS_PACK_FORMAT},
                   {"_llk_pack_dest_init_", TW_CALLS_NOTHING},
                   {"_llk_pack*init_", TW_CALLS_PACK_INIT},
                   {"_llk_math_*sfpu_init_", TW_CALLS_OTHER_VECTOR_INIT},
                   {"llk_math_*sfpu_init", TW_CALLS_OTHER_VECTOR_INIT},
                   {"_llk_math_pack_sync_init_", TW_CALLS_NOTHING},
                   {"_llk_math_*_init_", TW_CALLS_OTHER_MATRIX_INIT},
                   {"_llk_math_*sfpu_params_", TW_CALLS_OTHER_VECTOR}};

typedef struct {
    tw_kernel_binary *binary;
    tw_arena *arena;
} marker;

bool tw_is_named(const tw_function *function, const char *pattern) {
    const size_t head = strcspn(pattern, "*");
    const size_t tail = pattern[head] ? strlen(pattern + head + 1) : 0;
    const size_t length = function->name_length;
    return (pattern[head] ? length >= head + tail : length == head) && memcmp(function->name, pattern, head) == 0 &&
           memcmp(function->name + length - tail, pattern + head + 1, tail) == 0;
}

static tw_api_call call_of(const tw_kernel_binary *binary, const tw_function *function) {
    tw_api_call call = {.value = TW_UNKNOWN_WORD};
    if (tw_find_compute_call(binary, function, &call)) {
        return call;
    }
    for (size_t i = 0; i < TW_COUNT_OF(known_calls); i++) {
        if (tw_is_named(function, known_calls[i].pattern)) {
            call.kind = known_calls[i].kind;
            break;
        }
    }
    if (call.kind == TW_CALLS_PUSH_BACK || call.kind == TW_CALLS_POP_FRONT) {
        call.value = TW_NO_CB;
        tw_function_constant(function, "operand", &call.value);
    }
    return call;
}

static uint32_t enter(void *context, const tw_function *function) {
    const marker *m = context;
    tw_kernel_binary *binary = m->binary;
    if (!function->is_api) {
        return 0;
    }
    binary->uses_accessors |= tw_is_named(function, "InterleavedAddrGen") || tw_is_named(function, "TensorAccessor");
    binary->uses_banks |= tw_is_named(function, "*_from_bank_id") || tw_is_named(function, "*dram_noc_addr");
    const tw_api_call call = call_of(binary, function);
    if (!call.kind || binary->calls.count > UINT16_MAX) {
        return 0;
    }
    TW_LIST_APPEND_IN(m->arena, &binary->calls, call);
    return m->arena->failed ? 0 : (uint32_t)binary->calls.count - 1;
}

static void cover(void *context, const tw_function *function, uint32_t call, uint32_t first, uint32_t end) {
    const tw_kernel_binary *binary = ((marker *)context)->binary;
    const tw_call_kind kind = binary->calls.items[call].kind;
    const bool yields = kind == TW_CALLS_WRITE || kind >= TW_CALLS_PACK_INIT;
    for (uint32_t at = first; at < end && (at - binary->address) / 4 < binary->count; at += 4) {
        tw_instruction_mark *mark = &binary->marks[(at - binary->address) / 4];
        mark->is_api = function->is_api;
        mark->has_author |= !function->is_api;
        const bool is_within_its_kind = kind == TW_CALLS_MATRIX && binary->calls.items[mark->call].kind == kind;
        if (!function->is_api || (call && !(yields && mark->call) && !is_within_its_kind)) {
            mark->call = (uint16_t)call;
        }
    }
}

void tw_mark_calls(tw_kernel_binary *binary, const tw_elf_file *file, tw_arena *arena) {
    TW_LIST_APPEND_IN(arena, &binary->calls, (tw_api_call){0});
    if (!arena->failed) {
        tw_elf_visit_functions(file, &(tw_function_visitor){enter, cover}, &(marker){binary, arena});
    }
}
