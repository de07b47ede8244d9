/* From a program counter to the kernel author's files and lines. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Stands for the API's folder in the paths that a precompiled header brings. */
#define TW_PRECOMPILED_FOLDER "precompiled-api"

typedef struct tw_source_lines tw_source_lines;

typedef struct {
    const char *file;   /* absolute; lives as long as the tw_source_lines, as does `callee` */
    const char *callee; /* the function that was inlined at this line, or NULL for the innermost place */
    uint32_t line;
    bool is_api; /* in one of the API's headers, not the author's */
} tw_source_place;

/* Copies the ELF file and parses it at the first look-up. Files under `api_directory` are not the author's. */
tw_source_lines *tw_source_lines_create(const void *elf, size_t elf_bytes, const char *api_directory);
/* The same for a kernel that the vendor's stack has built in `build_directory`. */
tw_source_lines *tw_source_lines_of_vendor(const void *elf, size_t elf_bytes, const char *build_directory);
/* Each retain takes one more destroy. Returns `lines`. */
tw_source_lines *tw_source_lines_retain(tw_source_lines *lines);
void tw_source_lines_destroy(tw_source_lines *lines);

/* The places of one instruction, innermost first, through every inlined call. Returns how many were written. */
size_t tw_source_lines_find(tw_source_lines *lines, uint32_t pc, tw_source_place *places, size_t capacity);

/* The innermost of those places that is the author's, or else the outermost. */
tw_source_place tw_source_lines_author(tw_source_lines *lines, uint32_t pc);

/* A line's text with no line ending, or NULL. It works for kernels given as text too. */
const char *tw_source_lines_text(tw_source_lines *lines, const char *file, uint32_t line);
/* Keeps a copy of `text` as the contents of `file`. False if out of memory. */
bool tw_source_lines_give_text(tw_source_lines *lines, const char *file, const char *text);

/* Whether a look-up gave less than it should for want of memory, since this was last asked. */
bool tw_source_lines_lost(tw_source_lines *lines);
