/* A kernel's machine code, decoded once and shared by every core that runs it. */
#pragma once

#include <stdint.h>

#include "tilewright/status.h"

/* The loaded segments of a kernel. The entry sets up nothing but constructors: sp is at the top of private RAM. It
 * ends with the EXIT call. */
typedef struct {
    const uint8_t *code; /* at TW_CODE_BASE: instructions, then read-only strings */
    uint32_t code_bytes, instruction_bytes;
    const uint8_t *data;   /* at TW_DATA_BASE */
    uint32_t data_bytes;   /* initialised */
    uint32_t static_bytes; /* those and the zeroed ones after them; may exceed the RAM, which a launch reports */
    uint32_t entry;
} tw_image;

typedef struct tw_binary tw_binary;

/* Copies the image. Any bytes are safe to load. */
tw_status tw_binary_create(const tw_image *image, tw_binary **binary, tw_error *error);
void tw_binary_destroy(tw_binary *binary);
const tw_image *tw_binary_image(const tw_binary *binary);

/* The string literal at a kernel's address, or NULL if there is none. */
const char *tw_binary_string(const tw_binary *binary, uint32_t address);
