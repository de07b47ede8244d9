#include "support/listing.h"

#include <string.h>

#include "base/list.h"
#include "base/paths.h"
#include "compiler/compiler.h"
#include "support/harness.h"

enum { EXIT_WORDS = 2 };

listing listings[TW_PROCESSORS_PER_CORE];
char strings[STRINGS][STRING_BYTES];

static TW_LIST(tw_binary *) binaries;
static tw_source_lines *no_lines;

void forget_listings(void) {
    while (binaries.count) {
        tw_binary_destroy(binaries.items[--binaries.count]);
    }
    for (size_t i = 0; i < TW_COUNT_OF(listings); i++) {
        listings[i].count = 0;
    }
    memset(strings, 0, sizeof strings);
}

void emit(listing *code, uint32_t word) {
    if (code->count < MOST_WORDS - EXIT_WORDS) {
        code->words[code->count++] = word;
    }
}

void emit_immediate(listing *code, uint32_t major, uint32_t function, uint32_t rd, uint32_t rs1, uint32_t immediate) {
    emit(code, major | rd << 7 | function << 12 | rs1 << 15 | immediate << 20);
}

void emit_store(listing *code, uint32_t width, uint32_t address, uint32_t value) {
    emit_immediate(code, STORE, width, 0, address, value);
}

void emit_branch(listing *code, uint32_t condition, uint32_t rs1, uint32_t rs2, uint32_t target) {
    const uint32_t offset = 4 * (target - code->count);
    const uint32_t high = (offset >> 12 & 1) << 11 | (offset & 0x7E0);
    emit_immediate(code, BRANCH, condition, (offset & 0x1E) | (offset >> 11 & 1), rs1, high | rs2);
}

void emit_constant(listing *code, uint32_t rd, uint32_t value) {
    const uint32_t upper = (value + 0x800) & ~0xFFFU;
    if (upper) {
        emit(code, LUI | rd << 7 | upper);
    }
    emit_immediate(code, IMMEDIATE, 0, rd, upper ? rd : ZERO, value);
}

void emit_move(listing *code, uint32_t rd, uint32_t rs) { emit_immediate(code, IMMEDIATE, 0, rd, rs, 0); }

void emit_call(listing *code, tw_call number) {
    emit_immediate(code, IMMEDIATE, 0, ZERO, ZERO, number);
    emit(code, SYSTEM);
}

static const tw_binary *load(listing *code) {
    code->words[code->count] = IMMEDIATE | TW_CALL_EXIT << 20;
    code->words[code->count + 1] = SYSTEM;
    const uint32_t bytes = 4 * (code->count + EXIT_WORDS);
    const tw_image image = {.code = (const uint8_t *)code->words,
                            .code_bytes = bytes,
                            .instruction_bytes = bytes,
                            .data = (const uint8_t *)strings,
                            .data_bytes = sizeof strings,
                            .static_bytes = 2 * sizeof strings,
                            .entry = TW_CODE_BASE};
    tw_binary **binary = TW_LIST_ADD(&binaries);
    REQUIRE(binary && tw_binary_create(&image, "/listing.cpp", no_lines, binary, &said) == TW_OK);
    return *binary;
}

/* The linker sends the library's call this way. */
tw_status __wrap_tw_compiler_build(tw_compiler *compiler, const tw_program *program, tw_built_kernel *built,
                                   tw_error *error) {
    (void)compiler, (void)error;
    no_lines = no_lines ? no_lines : tw_source_lines_create("", 0, tw_device_directory());
    for (uint32_t i = 0; i < program->kernels_count; i++) {
        const tw_kernel_kind kind = program->kernels[i].kind;
        built[i] = (tw_built_kernel){.count = kind == TW_KERNEL_COMPUTE ? 3 : 1};
        for (uint32_t thread = 0; thread < built[i].count; thread++) {
            built[i].binaries[thread] = load(&listings[kind + thread]);
        }
    }
    return TW_OK;
}
