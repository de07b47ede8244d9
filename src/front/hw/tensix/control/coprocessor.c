/* The coprocessor's life, and what it tells its owner. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "front/hw/tensix/control/control.h"

enum { MESSAGE_BYTES = 320 };

size_t tw_coprocessor_bytes(void) { return sizeof(tw_coprocessor); }

void tw_coprocessor_init(tw_coprocessor *coprocessor, const tw_tensix_env *env, void *owner, uint8_t *l1,
                         uint32_t l1_bytes, tw_routines *routines) {
    coprocessor->datapath.l1 = l1;
    coprocessor->env = *env;
    coprocessor->owner = owner;
    coprocessor->routines = routines;
    coprocessor->l1_bytes = l1_bytes;
    tw_coprocessor_reset(coprocessor);
}

void tw_coprocessor_release(tw_coprocessor *coprocessor) {
    for (size_t i = 0; i < TW_TENSIX_THREADS; i++) {
        free(coprocessor->threads[i].front.backlog);
    }
}

void tw_coprocessor_reset(tw_coprocessor *coprocessor) {
    tw_coprocessor *c = coprocessor;
    tw_coprocessor_release(c);
    const size_t kept = offsetof(tw_coprocessor, refused);
    memset((char *)c + kept, 0, sizeof *c - kept);
    tw_datapath_init(&c->datapath, c->datapath.l1);
    tw_sfpu_init(&c->sfpu, tw_vector_queue(c));
    for (uint32_t i = 0; i < TW_TENSIX_THREADS; i++) {
        c->threads[i].index = i;
        c->threads[i].config = c->config[0];
    }
}

tw_datapath *tw_coprocessor_datapath(tw_coprocessor *coprocessor) { return &coprocessor->datapath; }

bool tw_refuse(tw_coprocessor *c, const char *format, ...) {
    char message[MESSAGE_BYTES];
    int length = 0;
    if (c->instruction) {
        length = snprintf(message, sizeof message, "%s (0x%08x): ", tw_opcode_name(c->instruction), c->instruction);
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + length, sizeof message - (size_t)length, format, arguments);
    va_end(arguments);
    if (!c->refused) {
        c->refused = true;
        c->env.refuse(c->owner, c->origin, message);
    }
    return false;
}

bool tw_require_zero(tw_coprocessor *c, const uint32_t *words, const tw_named_field *fields) {
    for (; fields->name; fields++) {
        if (get(words, fields->field)) {
            return tw_refuse(c, "the configuration field %s is set, which is not modelled", fields->name);
        }
    }
    return true;
}

uint64_t tw_coprocessor_idle_at(const tw_coprocessor *coprocessor) {
    uint64_t cycle = 0;
    for (size_t i = 0; i < TW_TENSIX_THREADS; i++) {
        delay_until(&cycle, thread_idle_at(&coprocessor->threads[i]));
    }
    return cycle;
}

static void describe(const tw_coprocessor *c, uint32_t instruction, tw_tensix_hold *hold) {
    const char *name = tw_opcode_name(instruction);
    const tw_tensix_need need = hold->need;
    if (need.kind == TW_NEEDS_MUTEX) {
        snprintf(hold->text, sizeof hold->text, "%s waits for another thread to release the mutex", name);
    } else if (need.kind == TW_NEEDS_POST || need.kind == TW_NEEDS_GET) {
        snprintf(hold->text, sizeof hold->text, "%s waits for Tensix semaphore %u to %s %u", name, need.subject,
                 need.kind == TW_NEEDS_POST ? "rise above" : "fall below",
                 need.kind == TW_NEEDS_POST ? 0 : c->semaphores[need.subject].max);
    } else {
        snprintf(hold->text, sizeof hold->text, "%s waits for the %s Src%c", name,
                 need.kind == TW_NEEDS_FREE_SRC ? "matrix unit to release" : "unpacker to fill", 'A' + need.subject);
    }
}

bool tw_coprocessor_stuck(const tw_coprocessor *coprocessor, uint32_t thread, tw_tensix_hold *hold) {
    const tw_thread *stuck = &coprocessor->threads[thread];
    const tw_front_end *front = &stuck->front;
    const bool is_queued = front->finished != front->pushed;
    if (!is_queued && !stuck->gate.instruction) {
        return false;
    }
    const bool at_gate = !is_queued || !stuck->waits_for.kind;
    hold->origin = at_gate ? stuck->gate.origin : front->pushes[tw_push_slot(front, front->finished)].origin;
    hold->need = at_gate ? tw_need_of_gate(coprocessor, &stuck->gate) : stuck->waits_for;
    describe(coprocessor, at_gate ? stuck->gate.instruction : front->backlog[front->head], hold);
    return true;
}
