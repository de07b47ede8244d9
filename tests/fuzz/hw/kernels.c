#include "hw/kernels.h"

#include <string.h>

#include "debuginfo/source_lines.h"
#include "front/hw/events/follower.h"

enum { MOST_STEPS = 24, MOST_TURNS = 40 };

static tw_kernel_binary binaries[PROCESSORS];
static tw_instruction_mark marks[PROCESSORS][MOST_WORDS];
static tw_api_call calls[PROCESSORS][MOST_WORDS];

void emit_put_register(listing *code, uint32_t address, uint32_t rs) {
    emit_constant(code, T0, address);
    emit_store(code, WORD_WIDE, T0, rs);
}

void emit_put(listing *code, uint32_t address, uint32_t value) {
    emit_constant(code, T1, value);
    emit_put_register(code, address, T1);
}

void emit_get(listing *code, uint32_t rd, uint32_t address) {
    emit_constant(code, T0, address);
    emit_immediate(code, LOAD, WORD_WIDE, rd, T0, 0);
}

void emit_poll(listing *code, uint32_t width, uint32_t address, uint32_t condition, uint32_t rs) {
    emit_constant(code, T0, address);
    emit_immediate(code, LOAD, width, T1, T0, 0);
    emit_branch(code, condition, T1, rs, code->count - 1);
}

void mark_call(listing *code, uint32_t first, tw_call_kind kind, uint32_t value) {
    tw_kernel_binary *binary = &binaries[code - listings];
    if (first == code->count) { /* the listing is full */
        return;
    }
    for (tw_instruction_mark *mark = binary->marks + first; mark < binary->marks + code->count; mark++) {
        mark->call = mark->is_api ? mark->call : (uint16_t)binary->calls.count;
        mark->is_api = true;
    }
    binary->calls.items[binary->calls.count++] = (tw_api_call){kind, value};
}

void begin_kernels(void) {
    static tw_source_lines *no_lines;
    no_lines = no_lines ? no_lines : tw_source_lines_create("", 0, "");
    for (uint32_t kind = 0; kind < PROCESSORS; kind++) {
        listing *code = &listings[kind];
        binaries[kind] =
            (tw_kernel_binary){.info = {.queries = &tw_hw_queries, .kernel = "/listing.cpp", .lines = no_lines},
                               .address = PROGRAM,
                               .words = code->words,
                               .marks = memset(marks[kind], 0, sizeof marks[kind]),
                               .calls = {calls[kind], 1, MOST_WORDS},
                               .uses_accessors = kind == NCRISC,
                               .symbols = {[TW_CB_INTERFACE] = CB_INTERFACE, [TW_STACK_BASE] = STACK_BASE}};
        code->count = 0;
        emit_constant(code, SP, 0xFFB01000);
        for (uint32_t counter = 0; kind < TRISC0 && counter < 12; counter += counter == 2 ? 8 : 1) {
            emit_get(code, T1, 0xFFB20200 + 0x10000 * kind + 4 * counter);
        }
        emit_constant(code, A0, GO_RUN);
        emit_poll(code, UNSIGNED_BYTE, GO_BYTE, IF_NOT_EQUAL, A0);
    }
}

void end_kernels(void) {
    for (uint32_t kind = 0; kind < PROCESSORS; kind++) {
        emit_immediate(&listings[kind], JALR, 0, ZERO, RA, 0);
        binaries[kind].count = listings[kind].count;
        for (uint32_t i = 0; i < listings[kind].count; i++) {
            marks[kind][i].has_author = true;
        }
    }
}

/* Every processor gets the loop, so that the two sides of a step keep pace. */
static void write_loop(input *in, step_writer *write_step) {
    const uint32_t turns = usually(in, 1 + pick(in, maybe(in) ? 3 : MOST_TURNS));
    uint32_t starts[PROCESSORS];
    for (uint32_t kind = 0; kind < PROCESSORS; kind++) {
        emit_constant(&listings[kind], LOOP_COUNT, turns);
        starts[kind] = listings[kind].count;
    }
    for (uint32_t left = 1 + pick(in, 3); left; left--) {
        write_step(in);
    }
    for (uint32_t kind = 0; kind < PROCESSORS; kind++) {
        emit_immediate(&listings[kind], IMMEDIATE, 0, LOOP_COUNT, LOOP_COUNT, UINT32_MAX);
        emit_branch(&listings[kind], IF_NOT_EQUAL, LOOP_COUNT, ZERO, starts[kind]);
    }
}

void write_kernels(input *in, step_writer *write_step) {
    for (uint32_t left = 1 + pick(in, MOST_STEPS); left && has_more(in); left--) {
        if (pick(in, 16) == 1) {
            write_loop(in, write_step);
        } else {
            write_step(in);
        }
    }
}

/* The linker sends the library's call this way. Kernel 0 is one that tt-metal has not listed. */
tw_kernel_binary *__wrap_tw_find_binary(tw_binary_cache *cache, uint32_t id, tw_processor_kind kind,
                                        const uint8_t *text, uint32_t bytes) {
    (void)cache;
    tw_kernel_binary *binary = &binaries[kind];
    return id && binary->count <= bytes / 4 && memcmp(text, listings[kind].words, 4 * binary->count) == 0 ? binary
                                                                                                          : NULL;
}
