/* Code that runs often is translated, all of it at once, into this computer's own instructions. That is done for
 * x86-64. Elsewhere, and where the system gives no executable memory, the interpreter goes on. Both do exactly the
 * same. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Where translated code may be entered, which is at any instruction. */
typedef struct {
    uint32_t offset : 26;
    uint32_t lag : 6;   /* cycles that it has yet to add to its clock */
    uint32_t unawaited; /* a bit for each register that it does not take to be ready */
} tw_entry;

/* A zeroed one has not been made yet. */
typedef struct {
    tw_entry *entries; /* one for each instruction, followed by the code; or NULL */
    const uint8_t *code;
    size_t bytes;
    uint64_t cycles;    /* that the code has run, by either means */
    uint64_t next_look; /* at which it is translated, if anything new is known of it */
    uint32_t ways;      /* 1 + how many were known at the last try */
} tw_translation;

typedef struct {
    tw_translation plain, checked;
    uint32_t ways; /* the bits set in all of tw_instruction.ways */
} tw_translations;

void tw_translations_free(tw_translations *translations);
