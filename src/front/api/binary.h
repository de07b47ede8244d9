/* A kernel's machine code, decoded once and shared by every core that runs it. */
#pragma once

#include <stdint.h>

#include "riscv/decode.h"
#include "sim/code_info.h"
#include "tilewright/status.h"
#include "tw_abi/memory_map.h"

/* The loaded segments of a kernel. The entry sets up nothing: sp is at the top of private RAM. It
 * ends with the EXIT call. */
typedef struct {
    const uint8_t *code; /* at TW_CODE_BASE: instructions, then read-only strings */
    uint32_t code_bytes, instruction_bytes;
    const uint8_t *data;   /* at TW_DATA_BASE */
    uint32_t data_bytes;   /* initialised */
    uint32_t static_bytes; /* those and the zeroed ones after them; may exceed the RAM, which a launch reports */
    uint32_t entry;
} tw_image;

typedef struct {
    tw_code_info info; /* first, so that a processor's `code` leads to its binary */
    tw_image image;
    tw_code code;
    tw_translations translations;
} tw_binary;

/* Copies the image, and points to `kernel` and `lines`. Any bytes are safe to load. */
tw_status tw_binary_create(const tw_image *image, const char *kernel, struct tw_source_lines *lines, tw_binary **binary,
                           tw_error *error);
void tw_binary_destroy(tw_binary *binary);
