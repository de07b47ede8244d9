#include "hw/host.h"

#include <stdlib.h>
#include <string.h>

#include "front/hw/launch.h"

enum { FIRMWARE_STRIDE = 0x100, AND = 7, BYTE_WIDE = 0 };

static uint8_t host_memory[MAPPED_BYTES];

static void read_host(uint64_t address, void *data, uint32_t bytes) {
    REQUIRE(address + bytes <= MAPPED_BYTES);
    memcpy(data, host_memory + address, bytes);
}

static void write_host(uint64_t address, const void *data, uint32_t bytes) {
    REQUIRE(address + bytes <= MAPPED_BYTES);
    memcpy(host_memory + address, data, bytes);
}

static void set(const char *name, const char *value) { REQUIRE(succeeds(tw_simulator_set_option(name, value, &said))); }

void change_card_settings(input *in) {
    static const char *const checks[] = {"on", "off", "on", "strict"};
    static const char *const seeds[] = {"0", "0", "1", "18446744073709551615"};
    set("checks", PICK_FROM(in, checks));
    set("seed", PICK_FROM(in, seeds));
}

void open_card(input *in) {
    static const char *const forms[] = {"best", "portable", "avx2", "avx512"};
    const uint32_t region[] = {0, 1U << 31, MAPPED_AT, 0, MAPPED_AT + MAPPED_BYTES - 1, 0, 0};
    unsetenv("TT_METAL_DPRINT_CORES"); /* or a kernel could wait for a thread that this host lacks */
    tw_simulator_collect(true);
    REQUIRE(succeeds(tw_simulator_reset_options(&said)));
    set("threads", "1");
    set("cycle_limit", "30000");
    succeeds(tw_simulator_set_option("simd", PICK_FROM(in, forms), &said)); /* this CPU may lack it */
    change_card_settings(in);
    memset(host_memory, 0, sizeof host_memory);
    libttsim_set_pci_dma_mem_callbacks(read_host, write_host);
    libttsim_init();
    libttsim_pci_mem_wr_bytes(card_bar(2) + 0x1000, region, sizeof region);
}

void close_card(void) {
    libttsim_exit();
    finish_launches(&(input){0});
    tw_simulator_expect_ops(NULL, 0);
}

static void emit_kernel_call(listing *code, uint32_t kind) {
    emit_get(code, T1, ENABLES);
    emit_immediate(code, IMMEDIATE, AND, T1, T1, 1 << kind);
    emit_get(code, A0, CONFIG_BASE);
    emit_get(code, T0, TEXT_OFFSETS + 4 * kind);
    emit_immediate(code, REGISTER, 0, T0, T0, A0);
    emit_branch(code, IF_EQUAL, T1, ZERO, code->count + 2);
    emit_immediate(code, JALR, 0, RA, T0, 0);
}

/* As tests/c/bare_metal/firmware.c, but quicker to boot, and with no compiler. */
static void write_firmware(listing *code, uint32_t kind) {
    const uint32_t signal = kind == BRISC ? GO_BYTE : SUBORDINATES + kind - 1;
    code->count = 0;
    if (kind == BRISC) {
        static const uint32_t entry_registers[] = {0xFFB12238, 0xFFB12228, 0xFFB1222C, 0xFFB12230};
        for (uint32_t other = NCRISC; other < PROCESSORS; other++) {
            emit_put(code, entry_registers[other - NCRISC], FIRMWARE + other * FIRMWARE_STRIDE);
        }
        emit_put(code, 0xFFB12234, 7);
        emit_put(code, 0xFFB1223C, 1);
        emit_put(code, SUBORDINATES, 0x01010101);
        emit_put(code, SOFT_RESET, 0);
    }
    const uint32_t loop = code->count;
    if (kind == BRISC) {
        emit_poll(code, WORD_WIDE, SUBORDINATES, IF_NOT_EQUAL, ZERO);
    }
    emit_constant(code, T0, signal);
    emit_store(code, BYTE_WIDE, T0, ZERO);
    emit_constant(code, A0, kind == BRISC ? GO_RUN : 1);
    emit_poll(code, UNSIGNED_BYTE, signal, IF_NOT_EQUAL, A0);
    if (kind == BRISC) {
        emit_put(code, SUBORDINATES, 0x01010101);
    }
    emit_kernel_call(code, kind);
    emit_branch(code, IF_EQUAL, ZERO, ZERO, loop);
}

void set_go_byte(uint32_t tile, uint32_t value) { card_set(tile, GO_BYTE - 3, value << 24); }

void boot_core(uint32_t tile) {
    static listing code;
    card_set(tile, SOFT_RESET, ALL_HELD);
    for (uint32_t kind = 0; kind < PROCESSORS; kind++) {
        write_firmware(&code, kind);
        REQUIRE(4 * code.count < FIRMWARE_STRIDE);
        card_write(tile, FIRMWARE + kind * FIRMWARE_STRIDE, code.words, 4 * code.count);
    }
    card_set(tile, 0, FIRMWARE | JAL);
    set_go_byte(tile, GO_BOOT);
    card_set(tile, SOFT_RESET, ALL_HELD & ~BRISC_HELD);
}

static void load_cbs(uint32_t tile) {
    for (uint32_t cb = 0; cb < CB_COUNT; cb++) {
        const uint32_t address = CBS + cb * CB_BYTES;
        card_write(tile, CB_TABLE + 16 * cb, (uint32_t[]){address, CB_BYTES, CB_PAGES, PAGE_BYTES}, 16);
        card_set(tile, CB_PUSHED(cb), 0);
        card_set(tile, CB_POPPED(cb), 0);
        for (uint32_t kind = 0; kind < PROCESSORS; kind++) { /* its pointers, through the shared map of private RAM */
            const uint32_t pointer = kind < TRISC0 ? address : address / 16;
            card_write(tile, 0xFFB14000 + 0x2000 * kind + CB_INTERFACE % 0x1000 + 32 * cb + 16,
                       (uint32_t[]){pointer, pointer}, 8);
        }
    }
}

void load_kernels(input *in, uint32_t tile) {
    tw_launch_message message = {.config_base = ARGUMENTS,
                                 .semaphore_offset = SEMAPHORES - ARGUMENTS,
                                 .cb_offset = CB_TABLE - ARGUMENTS,
                                 .mode = TW_SLOW_DISPATCH,
                                 .cb_mask = (1 << CB_COUNT) - 1,
                                 .enables = rarely(in) ? pick(in, 32) : EVERY_PROCESSOR};
    const bool is_listed = !rarely(in);
    for (uint32_t kind = 0; kind < PROCESSORS; kind++) {
        message.argument_offsets[kind][1] = 8;
        message.text_offsets[kind] = PROGRAM + kind * TEXT_STRIDE - ARGUMENTS;
        message.text_bytes[kind] = 4 * listings[kind].count;
        message.kernel_ids[kind] = is_listed ? 1 + kind : 0;
        card_write(tile, PROGRAM + kind * TEXT_STRIDE, listings[kind].words, message.text_bytes[kind]);
    }
    card_write(tile, ARGUMENTS, (uint32_t[]){CBS, 1, 2}, 12);
    card_set(tile, SEMAPHORES, 0);
    load_cbs(tile);
    card_write(tile, CONFIG_BASE, &message, sizeof message);
}

tw_status finish_launches(input *in) {
    const tw_status status = tw_simulator_finish(&said);
    succeeds(status);
    size_t findings = 0;
    for (tw_run *run = NULL; (run = tw_simulator_take_run()); tw_run_release(run)) {
        findings += tw_findings_count(tw_run_findings(run));
        examine_run(in, run, tw_findings_errors(tw_run_findings(run)) ? TW_ERROR_KERNEL : TW_OK);
    }
    REQUIRE(status != TW_ERROR_KERNEL || findings);
    return status;
}

static void fill_cbs(input *in, uint32_t tile) {
    static uint64_t words[CB_COUNT * CB_BYTES / 8];
    uint64_t state = pick(in, 256);
    const uint64_t mask = state % 2 ? UINT64_MAX : 0xBFFF3FFFBFFF3FFF; /* no infinity and no NaN */
    for (size_t i = 0; i < TW_COUNT_OF(words); i++) {
        words[i] = tw_random(&state) & mask;
    }
    card_write(tile, CBS, words, sizeof words);
}

void try_launches(input *in, uint32_t cores, step_writer *write) {
    open_card(in);
    for (uint32_t core = 0; core < cores; core++) {
        boot_core(CORE(core));
    }
    REQUIRE(finish_launches(in) == TW_OK);
    fill_cbs(in, CORE(0));
    do {
        begin_kernels();
        write(in);
        end_kernels();
        for (uint32_t core = 0; core < cores; core++) {
            load_kernels(in, CORE(core));
            set_go_byte(CORE(core), GO_RUN);
        }
        const tw_status status = finish_launches(in);
        REQUIRE(status == TW_OK || status == TW_ERROR_KERNEL);
        /* tt-metal would wait for these for ever. */
        for (uint32_t core = 0; core < cores; core++) {
            REQUIRE(card_word(CORE(core), GO_BYTE - 3) >> 24 == 0);
        }
        change_card_settings(in);
    } while (has_more(in));
    close_card();
}
