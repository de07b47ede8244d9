/* The rules that can be switched off. What stops the chip is reported whatever is set. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "sim/launch_info.h"

/* Whose each byte of L1 and DRAM is. */
#define TW_KNOWS_ALLOCATIONS (TW_KNOWS_REGIONS | TW_KNOWS_CBS | TW_KNOWS_SEMAPHORES | TW_KNOWS_TENSORS)

/* X(NAME, its name in findings, the tw_knowledge that it needs, what more it needs to find all that it can).
 * All but the first need TW_KNOWS_ORDER too. */
#define TW_RULES(X)                                                                         \
    X(DEADLOCK, "deadlock", 0, 0)                                                           \
    X(READ_IN_FLIGHT, "read-in-flight", 0, 0)                                               \
    X(SOURCE_IN_FLIGHT, "source-in-flight", 0, 0)                                           \
    X(DATA_RACE, "data-race", 0, 0)                                                         \
    X(UNFINISHED_AT_EXIT, "unfinished-at-exit", 0, 0)                                       \
    X(SEMAPHORE_RACE, "semaphore-race", 0, 0)                                               \
    X(MULTICAST, "multicast", 0, 0)                                                         \
    X(CB_COUNT, "cb-count", TW_KNOWS_CBS, 0)                                                \
    X(CB_WINDOW, "cb-window", TW_KNOWS_CBS, 0)                                              \
    X(OUT_OF_BOUNDS, "out-of-bounds", TW_KNOWS_ALLOCATIONS, 0)                              \
    X(MISALIGNED, "misaligned", 0, 0)                                                       \
    X(UNINITIALISED, "uninitialised", TW_KNOWS_REGIONS | TW_KNOWS_TENSORS, TW_KNOWS_SOURCE) \
    X(ARGUMENT, "argument", TW_KNOWS_ARGUMENTS, 0)                                          \
    X(STALE_POLL, "stale-poll", 0, 0)                                                       \
    X(COMPUTE_STATE, "compute-state", TW_KNOWS_CBS | TW_KNOWS_INTENT, TW_KNOWS_SOURCE)      \
    X(DEST, "dest", TW_KNOWS_INTENT, 0)                                                     \
    X(STACK, "stack", 0, 0)                                                                 \
    X(PRECISION, "precision", TW_KNOWS_TENSORS, TW_KNOWS_SOURCE)                            \
    X(NOC_SHARED, "noc-shared", TW_KNOWS_INTENT, 0)                                         \
    X(DROPPED_API, "dropped-api", 0, 0)                                                     \
    X(NOC_STATE, "noc-state", 0, 0)                                                         \
    X(TENSOR_FORMAT, "tensor-format", 0, TW_KNOWS_TENSORS | TW_KNOWS_SOURCE)                \
    X(NON_FINITE, "non-finite", TW_KNOWS_TENSORS | TW_KNOWS_SOURCE, 0)

#define TW_RULE_ENUMERATOR(name, ...) TW_RULE_##name,
typedef enum { TW_RULES(TW_RULE_ENUMERATOR) TW_RULE_COUNT } tw_rule;
#undef TW_RULE_ENUMERATOR

const char *tw_rule_name(tw_rule rule);

/* A bit for each rule that cannot be applied with only this tw_knowledge: at all, or `in_full`. */
uint32_t tw_rules_that_need_more(uint32_t known, bool in_full);

/* A bit for each rule that a line of source switches off with the comment `tilewright: allow(rule, ...)`. */
uint32_t tw_rules_allowed_by(const char *line);
