#include "support/card.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "support/kernel_workshop.h"

enum { WINDOW_BITS = 21, WINDOW_SETTINGS = 0x1FC00000, MOST_POLLS = 1000, JUMP = 0x6F };

typedef struct {
    uint32_t bytes;
    uint8_t data[0x4000];
} binary;

static void build(const char *head, const char *body, const char *tail, uint32_t address, binary *built) {
    char path[] = "/tmp/tilewright-bare-XXXXXX";
    const int file = mkstemp(path);
    char command[512];
    snprintf(command, sizeof command,
             CARD_COMPILER " -Wl,-Ttext=0x%X -xc - -o %s && riscv64-unknown-elf-objcopy -Obinary %s", address, path,
             path);
    FILE *compiler = popen(command, "w");
    assert_true(file >= 0 && compiler && close(file) == 0);
    fprintf(compiler, "%s%s%s\n", head, body, tail);
    assert_int_equal(pclose(compiler), 0);
    FILE *made = fopen(path, "rb");
    assert_non_null(made);
    built->bytes = (uint32_t)fread(built->data, 1, sizeof built->data, made);
    assert_true(feof(made) && fclose(made) == 0 && unlink(path) == 0);
}

static void build_program(const char *code, binary *built) {
    build("#include \"bare_metal.h\"\n#include \"tensix_opcodes.h\"\nvoid program(uint32_t self, uint32_t core) {",
          code, "}", PROGRAM, built);
}

uint64_t card_bar(uint32_t number) {
    const uint32_t offset = 0x10 + 4 * number;
    return (uint64_t)libttsim_pci_config_rd32(0, offset + 4) << 32 | (libttsim_pci_config_rd32(0, offset) & ~15U);
}

uint64_t card_aim(uint32_t window, uint32_t target, uint64_t address) {
    const uint64_t page = address >> WINDOW_BITS;
    const uint32_t setting[] = {(uint32_t)page, (uint32_t)(page >> 32) | target << 11, target >> 21};
    libttsim_pci_mem_wr_bytes(card_bar(0) + WINDOW_SETTINGS + sizeof setting * window, setting, sizeof setting);
    return card_bar(0) + ((uint64_t)window << WINDOW_BITS) + address % (1U << WINDOW_BITS);
}

void card_write(uint32_t tile, uint64_t address, const void *data, uint32_t bytes) {
    libttsim_pci_mem_wr_bytes(card_aim(0, tile, address), data, bytes);
}

void card_read(uint32_t tile, uint64_t address, void *data, uint32_t bytes) {
    libttsim_pci_mem_rd_bytes(card_aim(0, tile, address), data, bytes);
    libttsim_clock(1);
}

void card_set(uint32_t tile, uint64_t address, uint32_t word) { card_write(tile, address, &word, sizeof word); }

uint32_t card_word(uint32_t tile, uint64_t address) {
    uint32_t word = 0;
    card_read(tile, address, &word, sizeof word);
    return word;
}

static void set_go(uint32_t core, uint32_t value) { card_set(CORE(core), GO_BYTE - 3, value << 24); }

tw_status card_wait(tw_error *error) {
    for (uint32_t core = 0, polls = 0; core < CARD_CORES; core += !card_word(CORE(core), GO_BYTE - 3)) {
        assert_true(++polls < MOST_POLLS);
    }
    return tw_simulator_finish(error);
}

static void expect_success(void) {
    tw_error error;
    if (card_wait(&error) != TW_OK) {
        fail_msg("%s", error.message);
    }
}

/* Returns the cycles of the last. */
static uint64_t drop_runs(void) {
    uint64_t cycles = 0;
    for (tw_run *run = NULL; (run = tw_simulator_take_run()); tw_run_release(run)) {
        cycles = tw_run_cycles(run);
    }
    return cycles;
}

int card_open(void **state) {
    static binary firmware;
    if (!firmware.bytes) {
        build("#include \"firmware.c\"", "", "", FIRMWARE, &firmware);
    }
    tw_simulator_collect(true);
    assert_int_equal(tw_simulator_reset_options(NULL), TW_OK);
    assert_int_equal(tw_simulator_set_option("checks", "off", NULL), TW_OK);
    for (const char *const *setting = *state; setting && *setting; setting += 2) {
        assert_int_equal(tw_simulator_set_option(setting[0], setting[1], NULL), TW_OK);
    }
    libttsim_init();
    for (uint32_t core = 0; core < CARD_CORES; ++core) {
        card_set(CORE(core), SOFT_RESET, ALL_HELD);
        card_write(CORE(core), FIRMWARE, firmware.data, firmware.bytes);
        card_set(CORE(core), 0, FIRMWARE | JUMP);
        set_go(core, GO_BOOT);
        card_set(CORE(core), SOFT_RESET, ALL_HELD & ~BRISC_HELD);
    }
    expect_success();
    return 0;
}

int card_close(void **state) {
    (void)state;
    libttsim_exit();
    drop_runs();
    return tw_simulator_finish(NULL);
}

static void start(uint32_t cores, uint32_t processors, const binary *program) {
    for (uint32_t core = 0; core < cores; ++core) {
        card_write(CORE(core), PROGRAM, program->data, program->bytes);
        for (uint32_t processor = 0; processor < PROCESSORS; ++processor) {
            card_set(CORE(core), TEXT_OFFSETS + 4 * processor, PROGRAM);
        }
        card_set(CORE(core), ENABLES, processors);
        set_go(core, GO_RUN);
    }
}

void card_start(uint32_t cores, uint32_t processors, const char *code) {
    static binary program;
    static char built[8192];
    if (strcmp(code, built) != 0) {
        build_program(code, &program);
        assert_true(snprintf(built, sizeof built, "%s", code) < (int)sizeof built);
    }
    start(cores, processors, &program);
}

uint64_t card_run(uint32_t cores, uint32_t processors, const char *code) {
    card_start(cores, processors, code);
    expect_success();
    return drop_runs();
}

void card_still_works(void) {
    static binary program;
    static uint32_t token;
    if (!program.bytes) {
        build_program(CODE(if (self == BRISC) { read_from(DRAM, 0, OUTPUT + 64, 4); } out[self] = in[0] + self;),
                      &program);
    }
    token += 100;
    card_set(DRAM, 0, ~token);
    for (uint32_t core = 0; core < CARD_CORES; ++core) {
        card_set(CORE(core), INPUT, token);
    }
    start(CARD_CORES, EVERY_PROCESSOR, &program);
    expect_success();
    for (uint32_t core = 0; core < CARD_CORES; ++core) {
        ASSERT_OUT(core, token, token + 1, token + 2, token + 3, token + 4);
        assert_int_equal(card_word(CORE(core), OUTPUT + 64), ~token);
    }
}

void card_refuses(uint32_t processors, const char *code, const char *part) {
    tw_error error;
    const uint32_t launches = card_word(CORE(0), LAUNCHES);
    card_start(1, processors, code);
    assert_int_equal(card_wait(&error), TW_ERROR_KERNEL);
    assert_int_equal(card_word(CORE(0), LAUNCHES), launches + 1);
    assert_contains(error.message, part);
    card_still_works();
}

void card_expect(uint32_t core, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; ++i) {
        const uint32_t word = card_word(CORE(core), OUTPUT + 4 * i);
        if (word != words[i]) {
            fail_msg("out[%zu] of core %u is 0x%X, and not 0x%X", i, core, word, words[i]);
        }
    }
}
