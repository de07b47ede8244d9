/* A host that drives the library through the vendor's simulator interface alone, as tt-metal does. It boots the
 * firmware of tests/c/bare_metal on a few cores, and launches small programs that it builds with Debian's compiler. */
#pragma once

#include "bare_metal/layout.h"
#include "libttsim/abi.h"
#include "tilewright/simulator.h"

enum { CARD_CORES = 4 };

#define CARD_COMPILER                                                                                              \
    "riscv64-unknown-elf-gcc -march=rv32ima_zicsr_zba_zbb -mabi=ilp32 -O1 -ffreestanding -nostdlib -Wall -Werror " \
    "--param=min-pagesize=0 -Itests/c/bare_metal -Itests/c/support -Ttests/c/bare_metal/flat.ld "                  \
    "-Wl,--no-warn-rwx-segments"

/* The body of `void program(uint32_t self, uint32_t core)`, over bare_metal.h. */
#define CODE(...) #__VA_ARGS__
#define ONLY(processor) (1U << (processor))
#define EVERY_PROCESSOR (ONLY(PROCESSORS) - 1)

/* cmocka's set-up and tear-down. The state is NULL, or names and values of settings that end with NULL. */
int card_open(void **state);
int card_close(void **state);

#define CARD_TEST(name) cmocka_unit_test_setup_teardown(name, card_open, card_close)

uint64_t card_bar(uint32_t number);
/* Aims a window of 2 MiB. `target` holds the fields that follow the address. Returns where `address` then lies. */
uint64_t card_aim(uint32_t window, uint32_t target, uint64_t address);
void card_write(uint32_t tile, uint64_t address, const void *data, uint32_t bytes);
void card_read(uint32_t tile, uint64_t address, void *data, uint32_t bytes);
void card_set(uint32_t tile, uint64_t address, uint32_t word);
uint32_t card_word(uint32_t tile, uint64_t address);

/* Builds `code`, and tells the first `cores` cores to run it. */
void card_start(uint32_t cores, uint32_t processors, const char *code);
/* Polls until they are done. */
tw_status card_wait(tw_error *error);
/* Both. It fails the test unless the launch succeeds, and returns the cycles. */
uint64_t card_run(uint32_t cores, uint32_t processors, const char *code);
/* It fails the test unless the launch on one core fails, with `part` in its message, and the next one succeeds. */
void card_refuses(uint32_t processors, const char *code, const char *part);
void card_still_works(void);

void card_expect(uint32_t core, const uint32_t *words, size_t count);

/* The first words of a core's `out`. */
#define ASSERT_OUT(core, ...) \
    card_expect(core, (const uint32_t[]){__VA_ARGS__}, sizeof(uint32_t[]){__VA_ARGS__} / sizeof(uint32_t))
