/* RV32 code for each processor of a core, written here and given to launches in place of what the compiler makes. */
#pragma once

#include "tw_abi/calls.h"
#include "tw_abi/memory_map.h"

enum { MOST_WORDS = 3000, STRINGS = 4, STRING_BYTES = 32 };

/* Values are kept in KEPT_COUNT registers from KEPT. */
enum { ZERO = 0, RA = 1, SP = 2, T0 = 5, T1 = 6, LOOP_COUNT = 9, A0 = 10, KEPT = 18, KEPT_COUNT = 4 };

enum {
    LOAD = 0x03,
    NOTE = 0x0B,
    FENCE = 0x0F,
    IMMEDIATE = 0x13,
    AUIPC = 0x17,
    STORE = 0x23,
    REGISTER = 0x33,
    LUI = 0x37,
    BRANCH = 0x63,
    JALR = 0x67,
    JAL = 0x6F,
    SYSTEM = 0x73
};

enum { WORD_WIDE = 2, IF_EQUAL = 0, IF_NOT_EQUAL = 1 };

typedef struct {
    uint32_t words[MOST_WORDS], count;
} listing;

/* What the next launch runs, by tw_processor_kind. An EXIT follows each. */
extern listing listings[TW_PROCESSORS_PER_CORE];
/* The static data of every processor. */
extern char strings[STRINGS][STRING_BYTES];

/* Empties the listings and frees the binaries made of them, so the device must be closed first. */
void forget_listings(void);

void emit(listing *code, uint32_t word);
void emit_immediate(listing *code, uint32_t major, uint32_t function, uint32_t rd, uint32_t rs1, uint32_t immediate);
void emit_store(listing *code, uint32_t width, uint32_t address, uint32_t value);
/* `target` counts instructions from the first. */
void emit_branch(listing *code, uint32_t condition, uint32_t rs1, uint32_t rs2, uint32_t target);
void emit_constant(listing *code, uint32_t rd, uint32_t value);
void emit_move(listing *code, uint32_t rd, uint32_t rs);
void emit_call(listing *code, tw_call number);
