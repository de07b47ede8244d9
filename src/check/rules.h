/* The rules that can be switched off. What stops the chip is reported whatever is set. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define TW_RULES(X)                             \
    X(DEADLOCK, "deadlock")                     \
    X(READ_IN_FLIGHT, "read-in-flight")         \
    X(SOURCE_IN_FLIGHT, "source-in-flight")     \
    X(DATA_RACE, "data-race")                   \
    X(UNFINISHED_AT_EXIT, "unfinished-at-exit") \
    X(SEMAPHORE_RACE, "semaphore-race")         \
    X(MULTICAST, "multicast")                   \
    X(CB_COUNT, "cb-count")                     \
    X(CB_WINDOW, "cb-window")                   \
    X(OUT_OF_BOUNDS, "out-of-bounds")           \
    X(MISALIGNED, "misaligned")                 \
    X(UNINITIALISED, "uninitialised")           \
    X(ARGUMENT, "argument")                     \
    X(STALE_POLL, "stale-poll")                 \
    X(COMPUTE_STATE, "compute-state")           \
    X(DEST, "dest")                             \
    X(STACK, "stack")                           \
    X(PRECISION, "precision")                   \
    X(NOC_SHARED, "noc-shared")

#define TW_RULE_ENUMERATOR(name, text) TW_RULE_##name,
typedef enum { TW_RULES(TW_RULE_ENUMERATOR) TW_RULE_COUNT } tw_rule;
#undef TW_RULE_ENUMERATOR

const char *tw_rule_name(tw_rule rule);

/* A bit for each rule that a line of source switches off with the comment `tilewright: allow(rule, ...)`. */
uint32_t tw_rules_allowed_by(const char *line);
