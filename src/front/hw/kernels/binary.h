/* The ELF file of a kernel that a card runs. It gives the source lines, and the names of the API's inlined functions
 * tell what each instruction is for. */
#pragma once

#include "debuginfo/elf_file.h"
#include "front/hw/kernels/list.h"
#include "sim/code_info.h"
#include "sim/events.h"
#include "tw_abi/matrix_ops.h"

/* The kinds of call that the hardware's effects alone do not show. */
typedef enum {
    TW_CALLS_NOTHING,
    TW_CALLS_WAIT_FRONT,
    TW_CALLS_RESERVE_BACK,
    TW_CALLS_TEST_FRONT,
    TW_CALLS_TEST_BACK,
    TW_CALLS_PUSH_BACK, /* value: the CB, or TW_NO_CB if it varies */
    TW_CALLS_POP_FRONT, /* the same */
    TW_CALLS_BARRIER,
    TW_CALLS_COUNTS_INIT,
    TW_CALLS_SET_STATE,
    TW_CALLS_WITH_STATE,
    TW_CALLS_SIGNAL,
    TW_CALLS_AWAIT_VALUE,
    TW_CALLS_AWAIT_AT_LEAST,
    TW_CALLS_WRITE,
    TW_CALLS_UNPACK, /* of whole tiles */
    /* These push instructions that listeners are told of: */
    TW_CALLS_MATRIX_INIT, /* value: a matrix word, or 0 */
    TW_CALLS_MATRIX,      /* the same */
    TW_CALLS_VECTOR_INIT, /* value: a vector word, or TW_UNKNOWN_WORD */
    TW_CALLS_VECTOR,      /* the same */
    TW_CALLS_PACK,        /* of whole tiles */
    TW_CALLS_PACK_FORMAT,
    TW_CALLS_PACK_MASK,     /* value: the tw_axis of a reduction */
    TW_CALLS_UNTILIZE_INIT, /* value: the tiles of a row << 16 | those of a block */
    TW_CALLS_UNTILIZE,      /* the same */
    TW_CALLS_TILIZE_INIT,
    TW_CALLS_TILIZE_UNINIT,
    /* Like a write, these count only outside any other call: */
    TW_CALLS_PACK_INIT,
    TW_CALLS_OTHER_MATRIX_INIT,
    TW_CALLS_OTHER_VECTOR_INIT,
    TW_CALLS_OTHER_VECTOR
} tw_call_kind;

/* In the word of a matrix call: it may be another element-wise operation, or another reduction. */
#define TW_OR_ITS_LIKE 0x80000000U

typedef struct {
    tw_call_kind kind;
    uint32_t value;
} tw_api_call;

/* What is known of one instruction. */
typedef struct {
    uint16_t call;       /* an index into `calls`, whose first is no call */
    bool is_api : 1;     /* its innermost function is */
    bool has_author : 1; /* it is, or is inlined in, the author's code */
    bool is_relocated : 1;
} tw_instruction_mark;

/* Places in private RAM, or 0. */
typedef enum { TW_CB_INTERFACE, TW_OWN_ARGUMENTS, TW_COMMON_ARGUMENTS, TW_STACK_BASE, TW_SYMBOLS } tw_symbol;

enum { TW_UNKNOWN_DTYPE = 255 };

typedef struct {
    tw_code_info info;
    uint32_t address, count; /* of its instructions, in the file */
    const uint32_t *words;
    tw_instruction_mark *marks;
    TW_LIST(tw_api_call) calls;
    bool uses_accessors, uses_banks; /* to make the address of a tensor's page */
    uint32_t symbols[TW_SYMBOLS];
    uint8_t cb_dtypes[TW_CBS];
    bool approximates, has_fp32_dest; /* the settings of a compute kernel */
} tw_kernel_binary;

/* A zeroed one is empty. */
typedef struct {
    tw_kernel_list list;
    tw_arena arena;
    tw_map numbers; /* by path: 1 + an index into `binaries` */
    TW_LIST(tw_kernel_binary *) binaries;
    size_t file_bytes;
    bool has_reread; /* the whole list, for this launch */
} tw_binary_cache;

void tw_binary_cache_clear(tw_binary_cache *cache);

/* Before the look-ups of a launch. It may end the life of the earlier ones' binaries. */
void tw_binary_cache_prepare(tw_binary_cache *cache);

/* The binary with this kernel id whose code is at `text`, where `bytes` are readable. NULL if there is none, or it has
 * no debug information. The caller sets `info.queries`. */
tw_kernel_binary *tw_find_binary(tw_binary_cache *cache, uint32_t id, tw_processor_kind kind, const uint8_t *text,
                                 uint32_t bytes);

/* ---- calls.c ---- */

/* Fills in `calls` and what `marks` says of functions. */
void tw_mark_calls(tw_kernel_binary *binary, const tw_elf_file *file, tw_arena *arena);

/* '*' stands for any text, once. */
bool tw_is_named(const tw_function *function, const char *pattern);

/* ---- compute_calls.c ---- */

bool tw_find_compute_call(const tw_kernel_binary *binary, const tw_function *function, tw_api_call *call);

/* Of the vendor's BroadcastType, which the matrix unit's instructions have too. */
static inline tw_axis tw_axis_of_broadcast(uint32_t type) {
    return type == 1 ? TW_AXIS_COLUMN : type == 2 ? TW_AXIS_ROW : (tw_axis)type;
}
