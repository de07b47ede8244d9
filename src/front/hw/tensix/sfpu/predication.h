/* The SFPU's lane flags and their stack. */
#pragma once

#include "front/hw/tensix/sfpu/lanes.h"

TW_INLINE void set_predicate(tw_sfpu_registers *r, uint32_t flags, uint32_t predicated) {
    r->predicate = (tw_sfpu_predicate){flags, predicated};
    r->enabled = (flags | ~predicated) & ~r->lane_modes[TW_LANE_MASKED];
}

/* A disabled lane keeps its flag, so conditions in a row are joined by "and". */
TW_INLINE void set_flags(tw_sfpu_registers *r, uint32_t flags) {
    set_predicate(r, (flags & r->enabled) | (r->predicate.flags & ~r->enabled), r->predicate.predicated);
}

/* For the instructions that can test their result, and that invert the flags if bit 3 of the mode is set. */
TW_INLINE void set_flags_by_mode(tw_sfpu_registers *r, tw_sfpu_op op, bool tests, uint32_t outcome) {
    set_flags(r, (tests ? outcome : r->predicate.flags) ^ (op.mode & 8 ? TW_SFPU_ALL_LANES : 0));
}

TW_INLINE void set_condition(tw_sfpu_registers *r, tw_sfpu_op op) {
    enum { FROM_IMMEDIATE = 1, NOT_ZERO = 2, INVERT = 4, CLEAR = 8 };
    uint32_t flags = -(op.immediate & 1U);
    if (!(op.mode & FROM_IMMEDIATE)) {
        FIND(flags, op.mode & NOT_ZERO ? VC != 0 : has_sign(VC));
        flags = op.mode & INVERT ? ~flags : flags;
    }
    set_flags(r, op.mode & CLEAR ? 0 : flags & r->predicate.predicated);
}

TW_INLINE void enable_conditions(tw_sfpu_registers *r, tw_sfpu_op op) {
    enum { TOGGLE = 1, SET_PREDICATED = 2, SET_FLAGS = 8 };
    const uint32_t kept = r->predicate.predicated ^ (op.mode & TOGGLE ? TW_SFPU_ALL_LANES : 0);
    set_predicate(r, op.mode & SET_FLAGS ? -(op.immediate >> 1 & 1U) : TW_SFPU_ALL_LANES,
                  op.mode & SET_PREDICATED ? -(op.immediate & 1U) : kept);
}

/* An empty stack reads as `otherwise` in both fields. */
TW_INLINE tw_sfpu_predicate top_of_stack(const tw_sfpu_registers *r, tw_sfpu_op op, uint32_t otherwise) {
    return op.a ? r->stack[op.a - 1] : (tw_sfpu_predicate){otherwise, otherwise};
}

/* The "else" of a condition. */
TW_INLINE void complement_condition(tw_sfpu_registers *r, tw_sfpu_op op) {
    const tw_sfpu_predicate outer = top_of_stack(r, op, TW_SFPU_ALL_LANES);
    const uint32_t predicated = r->predicate.predicated;
    set_predicate(r, outer.flags & ~r->predicate.flags & outer.predicated & predicated, predicated);
}

enum { INVERT_FLAGS = 13, SET_ALL_FLAGS = 14 };

/* What SFPPUSHC and SFPPOPC make of the predicate that they write, given the one that they read. */
static tw_sfpu_predicate combine_predicates(uint32_t mode, tw_sfpu_predicate target, tw_sfpu_predicate source) {
    const uint32_t t = target.flags;
    const uint32_t s = source.flags;
    const uint32_t flags[] = {
        s, s, ~s, t & s, t | s, t & ~s, t | ~s, ~t & s, ~t | s, ~t & ~s, ~t | ~s, t ^ s, ~(t ^ s), s, TW_SFPU_ALL_LANES,
        0};
    return (tw_sfpu_predicate){flags[mode], mode >= SET_ALL_FLAGS ? TW_SFPU_ALL_LANES : source.predicated};
}

TW_INLINE void push_condition(tw_sfpu_registers *r, tw_sfpu_op op) {
    if (op.mode == 0) {
        r->stack[op.a] = r->predicate;
        return;
    }
    if (op.mode == INVERT_FLAGS) {
        set_predicate(r, ~r->predicate.flags, r->predicate.predicated);
    }
    r->stack[op.a - 1] = combine_predicates(op.mode, r->stack[op.a - 1], r->predicate);
}

TW_INLINE void pop_condition(tw_sfpu_registers *r, tw_sfpu_op op) {
    tw_sfpu_predicate next = top_of_stack(r, op, 0);
    if (op.mode == INVERT_FLAGS) {
        next = (tw_sfpu_predicate){~r->predicate.flags, r->predicate.predicated};
    } else if (op.mode) {
        next = combine_predicates(op.mode, r->predicate, next);
    }
    set_predicate(r, next.flags, next.predicated);
}

/* SFPGT and SFPLE. The stack's top takes the outcome in disabled lanes too. */
TW_INLINE void compare(tw_sfpu_registers *r, tw_sfpu_op op) {
    enum { SETS_FLAGS = 1, CHANGES_STACK = 2, BY_OR = 4, WRITES_VD = 8 };
    uint32_t outcome;
    FIND(outcome, below(VC, VB));
    outcome = op.kind == TW_SFPLE ? ~outcome : outcome;
    if (op.mode & WRITES_VD) {
        WRITE((vbits)among(outcome, lane));
    }
    if (op.mode & SETS_FLAGS) {
        set_flags(r, outcome);
    }
    if (op.mode & CHANGES_STACK && op.a) {
        uint32_t *top = &r->stack[op.a - 1].flags;
        *top = op.mode & BY_OR ? *top | outcome : *top & outcome;
    }
}
