/* A program is a plain value with the shape of ttnn.ProgramDescriptor. Whoever builds one owns its arrays.
 * A field left zero has the vendor's default. */
#pragma once

#include "tilewright/spec.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const uint32_t *words;
    uint32_t count;
} tw_words;

typedef struct {
    tw_core core;
    tw_words args;
} tw_core_args;

typedef struct {
    const char *name, *value;
} tw_define;

typedef struct {
    const char *name;
    uint32_t value;
} tw_named_arg;

/* The usual reader is RISCV_1 on NoC 0, and the usual writer RISCV_0 on NoC 1. */
typedef enum { TW_KERNEL_RISCV_0, TW_KERNEL_RISCV_1, TW_KERNEL_COMPUTE } tw_kernel_kind;

/* Apart from the default, which is HiFi4 for a kernel and an op's own choice for an op, the number of phases. */
typedef enum { TW_FIDELITY_DEFAULT, TW_LOFI, TW_HIFI2, TW_HIFI3, TW_HIFI4 } tw_fidelity;

typedef struct {
    tw_fidelity fidelity;
    bool fp32_dest, full_sync, approximate, bfp8_pack_precise;
    uint64_t unpack_to_dest; /* a bit for each fp32 CB that keeps all its bits */
} tw_compute_config;

typedef struct {
    const char *source; /* a path, or with source_is_text the code itself */
    bool source_is_text;
    tw_kernel_kind kind;
    uint32_t noc;     /* data movement only */
    bool dynamic_noc; /* data movement only */
    tw_compute_config compute;
    tw_core_set cores;
    tw_words compile_args, common_args;
    const tw_core_args *core_args;
    uint32_t core_args_count;
    const tw_named_arg *named_args;
    uint32_t named_args_count;
    const tw_define *defines;
    uint32_t defines_count;
    const char *const *include_paths;
    uint32_t include_paths_count;
} tw_kernel;

typedef struct {
    uint32_t index;
    tw_dtype dtype;
    uint32_t page_bytes;
} tw_cb_format;

/* Several formats are several CB numbers for the same bytes. */
typedef struct {
    tw_core_set cores;
    uint32_t bytes;
    const tw_cb_format *formats;
    uint32_t formats_count;
    uint32_t tensor_address; /* of the L1 tensor that backs it; 0 has the launch place it */
    uint32_t tensor_offset;
} tw_circular_buffer;

typedef struct {
    uint32_t id, initial_value;
    tw_core_set cores;
} tw_semaphore;

typedef struct {
    const tw_kernel *kernels;
    uint32_t kernels_count;
    const tw_circular_buffer *cbs;
    uint32_t cbs_count;
    const tw_semaphore *semaphores;
    uint32_t semaphores_count;
} tw_program;

/* Fills `args` for `count` cores whose arguments follow one another in `words`, `counts[i]` of them for `cores[i]`. */
TW_API void tw_core_args_split(tw_core_args *args, const tw_core *cores, const uint32_t *counts, const uint32_t *words,
                               uint32_t count);

#ifdef __cplusplus
}
#endif
