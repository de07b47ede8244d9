/* The MOP expander, and the replay expander after it.
 * An instruction that an expander swallows leaves a NOP in the backlog, as it takes a cycle. */
#include <stdlib.h>
#include <string.h>

#include "front/hw/tensix/control/control.h"

/* Far above any loop that the vendor's code makes, and a bound on the memory that a stream can take. */
enum { MOST_BACKLOG = 1 << 22, LONGEST_REPLAY = 64, COPY_WORDS = 16 };

#define NOP ((uint32_t)TW_OP_NOP << 24)

static bool is_nop(uint32_t instruction) { return opcode_of(instruction) == TW_OP_NOP; }

static bool make_room(tw_coprocessor *c, tw_front_end *front) {
    const uint32_t used = front->tail - front->head;
    if (front->head) {
        memmove(front->backlog, front->backlog + front->head, used * sizeof *front->backlog);
    }
    front->head = 0;
    front->tail = used;
    const uint32_t wanted = 2 * (used + LONGEST_REPLAY);
    if (wanted <= front->capacity) {
        return true;
    }
    if (used > MOST_BACKLOG) {
        return tw_refuse(c, "a backlog of more than %d instructions is not modelled", MOST_BACKLOG);
    }
    uint32_t *larger = realloc(front->backlog, wanted * sizeof *larger);
    if (!larger) {
        return tw_refuse(c, "this computer is out of memory");
    }
    front->backlog = larger;
    front->capacity = wanted;
    return true;
}

static bool replay(tw_coprocessor *c, tw_front_end *front, uint32_t instruction) {
    if (instruction & 0xF83C0C) {
        return tw_refuse(c, "a REPLAY (0x%08x) sets bits that have no documented meaning", instruction);
    }
    const uint32_t first = bits_at(instruction, 14, 5);
    const uint32_t count = bits_at(instruction, 4, 6) ? bits_at(instruction, 4, 6) : LONGEST_REPLAY;
    uint32_t *to = front->backlog + front->tail;
    if (instruction & 1) {
        front->record_at = first;
        front->record_left = count;
        front->runs_while_recording = instruction & 2;
        *to = NOP;
        front->tail++;
        return true;
    }
    for (uint32_t i = 0; i < count; i += COPY_WORDS) {
        memcpy(to + i, front->replay + first + i, COPY_WORDS * sizeof *to);
    }
    front->tail += count;
    return true;
}

/* Into the replay expander. */
static inline __attribute__((always_inline)) bool feed(tw_coprocessor *c, tw_front_end *front, uint32_t instruction) {
    if (front->tail + LONGEST_REPLAY > front->capacity && !make_room(c, front)) {
        return false;
    }
    if (front->record_left) {
        record_for_replay(front, instruction);
        instruction = front->runs_while_recording ? instruction : NOP;
    } else if (opcode_of(instruction) == TW_OP_REPLAY) {
        return replay(c, front, instruction);
    }
    front->backlog[front->tail++] = instruction;
    return true;
}

typedef struct {
    tw_coprocessor *c;
    tw_front_end *front;
    uint32_t fed;
} expansion;

__attribute__((noinline)) static void feed_unless_refused(tw_coprocessor *c, tw_front_end *front,
                                                          uint32_t instruction) {
    if (!c->refused) {
        feed(c, front, instruction);
    }
}

static inline __attribute__((always_inline)) void emit(expansion *e, uint32_t instruction) {
    tw_front_end *front = e->front;
    e->fed++;
    if (front->tail < front->capacity && !front->record_left && opcode_of(instruction) != TW_OP_REPLAY) {
        front->backlog[front->tail++] = instruction;
    } else {
        feed_unless_refused(e->c, front, instruction);
    }
}

/* Template 0: a mask chooses between two bodies for each turn. */
static void expand_masked_loop(expansion *e, uint32_t instruction) {
    enum { FLAGS = 1, LAST = 2, FIRST = 3, MIDDLE = 4, MASKED_FIRST = 7, MASKED_LAST = 8 };
    const uint32_t *mop = e->front->mop;
    uint32_t mask = e->front->mop_mask_high << 16 | bits_at(instruction, 0, 16);
    for (uint32_t turn = 0; turn <= bits_at(instruction, 16, 7); turn++, mask >>= 1) {
        emit(e, mop[mask & 1 ? MASKED_FIRST : FIRST]);
        for (uint32_t i = MIDDLE; i < MASKED_FIRST && !(mask & 1) && mop[FLAGS] & 2; i++) {
            emit(e, mop[i]);
        }
        if (mop[FLAGS] & 1) {
            emit(e, mop[mask & 1 ? MASKED_LAST : LAST]);
        }
    }
}

/* Template 1: two nested loops. The instruction's own counts, where it has them, replace the configured ones. */
static void expand_nested_loops(expansion *e, uint32_t instruction) {
    enum { OUTER, INNER, START, END, SECOND_END, BODY, SECOND_BODY, VERY_LAST, INNER_LAST };
    const uint32_t *mop = e->front->mop;
    const uint32_t outer = bits_at(instruction, 10, 10) ? bits_at(instruction, 10, 10) : bits_at(mop[OUTER], 0, 10);
    const uint32_t turns = bits_at(instruction, 0, 10) ? bits_at(instruction, 0, 10) : bits_at(mop[INNER], 0, 10);
    const uint32_t alternates = !is_nop(mop[SECOND_BODY]);
    const uint32_t inner = turns << alternates;
    if (outer == 1 && !inner && is_nop(mop[START]) && !is_nop(mop[END])) {
        tw_refuse(e->c, "a loop of nothing but its end instructions runs too often on the card");
    }
    for (uint32_t i = 0; i < outer && !e->c->refused; i++) {
        if (!is_nop(mop[START])) {
            emit(e, mop[START]);
        }
        for (uint32_t j = 0; j + 1 < inner; j++) {
            emit(e, mop[BODY + (j & alternates)]);
        }
        if (inner) {
            emit(e, mop[i + 1 < outer ? INNER_LAST : VERY_LAST]);
        }
        for (uint32_t end = END; end <= SECOND_END && !is_nop(mop[end]); end++) {
            emit(e, mop[end]);
        }
    }
}

__attribute__((noinline)) static bool expand_mop(tw_coprocessor *c, tw_front_end *front, uint32_t instruction,
                                                 uint32_t *mop_tail) {
    const uint32_t before = front->tail - front->head;
    expansion e = {c, front, 0};
    if (bits_at(instruction, 23, 1)) {
        expand_nested_loops(&e, instruction);
    } else {
        expand_masked_loop(&e, instruction);
    }
    const uint32_t made = front->tail - front->head - before;
    *mop_tail = made == e.fed ? TW_TENSIX_MOP_QUEUE : TW_TENSIX_MOP_QUEUE * made / (e.fed ? e.fed : 1);
    /* The expander then idles for a cycle, which a replay hides. */
    if (made == e.fed && !c->refused && (front->tail < front->capacity || make_room(c, front))) {
        front->backlog[front->tail++] = NOP;
    }
    return !c->refused;
}

bool tw_expand(tw_coprocessor *c, tw_front_end *front, uint32_t instruction, uint32_t *mop_tail) {
    *mop_tail = 0;
    /* BRISC's instructions join after the MOP expander. */
    if (c->origin.client != TW_TENSIX_BRISC) {
        if (opcode_of(instruction) == TW_OP_MOP) {
            return expand_mop(c, front, instruction, mop_tail);
        }
        if (opcode_of(instruction) == TW_OP_MOP_CFG) {
            front->mop_mask_high = bits_at(instruction, 0, 16);
            if (front->tail == front->capacity && !make_room(c, front)) {
                return false;
            }
            front->backlog[front->tail++] = NOP;
            return true;
        }
    }
    return feed(c, front, instruction);
}
