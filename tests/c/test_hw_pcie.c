/* The card as its host sees it: configuration space, windows, reset, and the one way into the host's memory. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "support/card.h"
#include "support/kernel_workshop.h"

enum { MULTICASTS = 1 << 26, MAPPED_AT = 0x10000, MAPPED_BYTES = 0x1000, IN_HOST = 0x5000 };

static void assert_host_refused(const char *part) {
    tw_error error;
    assert_int_equal(tw_simulator_finish(&error), TW_ERROR_NOT_MODELLED);
    assert_contains(error.message, part);
    card_still_works();
}

static void one_blackhole_is_on_the_bus(void **state) {
    (void)state;
    assert_int_equal(libttsim_pci_config_rd32(0, 0), 0xB1401E52);
    assert_int_equal(libttsim_pci_config_rd32(8, 0), UINT32_MAX);
    libttsim_init();
    assert_host_refused("a second chip");
}

static void only_a_core_that_is_released_boots(void **state) {
    (void)state;
    assert_int_equal(card_word(CORE(0), SOFT_RESET), 0);
    assert_int_equal(card_word(CORE(CARD_CORES), SOFT_RESET), ALL_HELD);
    card_run(1, ONLY(NCRISC), CODE(out[0] = ++WORD(0xFFB00000);));
    card_run(1, ONLY(NCRISC), CODE(out[0] = ++WORD(0xFFB00000);));
    ASSERT_OUT(0, 2);

    card_set(CORE(0), SOFT_RESET, ALL_HELD);
    card_set(CORE(0), GO_BYTE - 3, GO_BOOT << 24);
    libttsim_clock(1);
    assert_int_equal(card_word(CORE(0), GO_BYTE - 3), GO_BOOT << 24);
    card_set(CORE(0), SOFT_RESET, ALL_HELD & ~BRISC_HELD);
    assert_int_equal(card_wait(NULL), TW_OK);
    card_run(1, ONLY(NCRISC), CODE(out[0] = ++WORD(0xFFB00000);));
    ASSERT_OUT(0, 1);
}

static void each_window_keeps_its_own_tile_and_address(void **state) {
    (void)state;
    const uint64_t far = 0xC0300004;
    const uint64_t places[] = {card_aim(1, CORE(1), INPUT + 1), card_aim(201, DRAM, far)};
    libttsim_pci_mem_wr_bytes(places[0], "abc", 3);
    libttsim_pci_mem_wr_bytes(places[1], "wxyz", 4);
    assert_int_equal(card_word(CORE(1), INPUT), 0x63626100);
    assert_int_equal(card_word(CORE(0), INPUT), 0);
    assert_int_equal(card_word(DRAM, far), 0x7A797877);
    assert_int_equal(card_word(DRAM, far % (2 << 20)), 0);

    /* The windows of 4 GiB follow the small ones. */
    const uint32_t setting[] = {0, DRAM, 0};
    char read[5] = "";
    libttsim_pci_mem_wr_bytes(card_bar(0) + 0x1FC00000 + 12 * 203, setting, sizeof setting);
    libttsim_pci_mem_rd_bytes(card_bar(4) + (1ULL << 32) + far, read, 4);
    assert_string_equal(read, "wxyz");
}

static void a_window_can_multicast(void **state) {
    (void)state;
    libttsim_pci_mem_wr_bytes(card_aim(2, MULTICASTS | CORE(1) << 12 | CORE(2), OUTPUT), "\7", 1);
    for (uint32_t core = 0; core < CARD_CORES; ++core) {
        ASSERT_OUT(core, core == 1 || core == 2 ? 7 : 0);
    }
}

static void what_the_host_cannot_reach_is_refused_and_reads_as_zero(void **state) {
    (void)state;
    uint32_t words[2] = {1, 1};
    card_read(CORE(0), L1_END - 4, words, sizeof words);
    assert_int_equal(words[0] | words[1], 0);
    assert_host_refused("0x17FFFC of a Tensix core");
    card_write(DRAM, (2 << 20) - 4, words, sizeof words);
    assert_host_refused("past its end");
    card_set(DRAM, 1ULL << 32, 1);
    assert_host_refused("a DRAM tile");
    card_set(TILE(8, 0), 0, 1);
    assert_host_refused("tile (8,0)");
    libttsim_pci_mem_rd_bytes(0, words, 4);
    assert_host_refused("BARs");
    libttsim_tile_rd_bytes(1, 2, 0, words, 4);
    assert_host_refused("bypasses PCIe");
}

static uint8_t host_memory[MAPPED_BYTES];
static uint32_t host_accesses;

static uint8_t *in_host(uint64_t address, uint32_t bytes) {
    assert_true(address >= IN_HOST && address + bytes <= IN_HOST + MAPPED_BYTES);
    ++host_accesses;
    return host_memory + (address - IN_HOST);
}

static void read_host(uint64_t address, void *data, uint32_t bytes) { memcpy(data, in_host(address, bytes), bytes); }
static void write_host(uint64_t address, const void *data, uint32_t bytes) {
    memcpy(in_host(address, bytes), data, bytes);
}

static void map_host_memory(void) {
    const uint32_t region[] = {0, 1U << 31, MAPPED_AT, 0, MAPPED_AT + MAPPED_BYTES - 1, IN_HOST, 0};
    libttsim_pci_mem_wr_bytes(card_bar(2) + 0x1000, region, sizeof region);
}

static void a_program_reaches_the_memory_that_the_host_has_mapped(void **state) {
    (void)state;
    libttsim_set_pci_dma_mem_callbacks(read_host, write_host);
    map_host_memory();
    memcpy(host_memory + 64, "host", 5);
    card_run(1, ONLY(BRISC), CODE({
                 read_from(HOST, 4ULL << 58 | 0x10040, OUTPUT, 64);
                 write_to(HOST, 4ULL << 58 | 0x10FC0, OUTPUT, 64);
             }));
    assert_string_equal(host_memory + MAPPED_BYTES - 64, "host");
}

static void a_program_reaches_no_other_memory_of_the_host(void **state) {
    (void)state;
    const char *transfer = CODE({
        const uint64_t address = (uint64_t)in[2] << 32 | in[1];
        in[3] ? write_to(HOST, address, OUTPUT, 128) : read_from(HOST, address, OUTPUT, 128);
    });
    const uint64_t way = 4ULL << 58;
    const uint64_t addresses[] = {way | MAPPED_AT, /* before it is mapped */
                                  way | (MAPPED_AT - 64), way | (MAPPED_AT + MAPPED_BYTES - 64),
                                  way | 1ULL << 32 | MAPPED_AT, MAPPED_AT};
    libttsim_set_pci_dma_mem_callbacks(read_host, write_host);
    host_accesses = 0;
    for (size_t i = 0; i < sizeof addresses / sizeof *addresses; ++i) {
        card_write(CORE(0), INPUT + 4, &addresses[i], sizeof *addresses);
        for (uint32_t writes = 0; writes < 2; ++writes) {
            card_set(CORE(0), INPUT + 12, writes);
            card_refuses(ONLY(BRISC), transfer, "outside the memory that the host has mapped");
        }
        map_host_memory();
    }
    assert_int_equal(host_accesses, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CARD_TEST(one_blackhole_is_on_the_bus),
        CARD_TEST(only_a_core_that_is_released_boots),
        CARD_TEST(each_window_keeps_its_own_tile_and_address),
        CARD_TEST(a_window_can_multicast),
        CARD_TEST(what_the_host_cannot_reach_is_refused_and_reads_as_zero),
        CARD_TEST(a_program_reaches_the_memory_that_the_host_has_mapped),
        CARD_TEST(a_program_reaches_no_other_memory_of_the_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
