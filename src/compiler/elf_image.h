/* Reads the sections that device/tw_device/layout.ld makes. */
#pragma once

#include <stddef.h>

#include "front/api/binary.h"

typedef struct {
    tw_image image;
    /* What TW_REFUSE left: for each use, its address in four bytes, then its name with a zero. */
    const char *refusals;
    size_t refusals_bytes;
    uint32_t constructor;     /* the address of a function that would set globals before the kernel starts, or 0 */
    uint32_t stored_function; /* the address of one that static data points to, or 0 */
} tw_elf_image;

/* The result points into `elf`. Any bytes are safe to read. */
tw_status tw_elf_image_read(char *elf, size_t elf_bytes, tw_elf_image *result, tw_error *error);
