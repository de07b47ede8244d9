/* The hardware front end among threads, for the sanitizers to watch: its own for the coprocessors, and the host's. */
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "support/card.h"

enum { ONES = 0x3F803F80, FORKS = 20, PATIENCE_SECONDS = 60 };

/* Each round copies a face of `in` to `out` through Dest, while BRISC sends what has been packed to DRAM. */
static const char *const copy_faces = CODE({
    if (self == TRISC0) {
        CONFIG(1) = BF16 << 25, CONFIG(12) = 32 << 16, CONFIG(24) = 0xFFFF, CONFIG(28) = 16 << 8;
        CONFIG(64) = 256 << 16 | BF16, CONFIG(65) = 1, CONFIG(72) = BF16, CONFIG(73) = 0x11;
        CONFIG(69) = OUTPUT / 16 - 1, CONFIG(70) = BF16 << 8 | BF16 << 4 | 1;
        CONFIG(76) = INPUT / 16 - 1, CONFIG(84) = 64, CONFIG(86) = 256;
        PUSH = SETC16(37, 4), PUSH = SETADCXX(1, 0, 255), PUSH = SETADCXX(4, 0, 15);
    }
    for (uint32_t round = 1; round <= 50; ++round) {
        if (self == TRISC0) {
            for (uint32_t again = 0; again < 20; ++again) {
                PUSH = UNPACR(SRC_A, 0);
            }
            PUSH = SETADC(4, 0, 1, 0);
            PUSH = PACR(0, 0), PUSH = PACR(0, 0), PUSH = PACR(0, 0), PUSH = PACR(0, 1);
            (void)WORD(0xFFE80004);
            WORD(CB_PUSHED(0)) = round;
        } else {
            AWAIT(WORD(CB_PUSHED(0)) >= round);
            write_to(DRAM, 512 * core, OUTPUT, 512);
        }
    }
});

static atomic_bool is_over;

/* As tt-metal's threads for DPRINT and Watcher do, through a window of its own. */
static void *monitor(void *argument) {
    for (uint32_t word = 0; !is_over; usleep(100)) {
        libttsim_pci_mem_rd_bytes(card_aim(1, CORE(1), OUTPUT), &word, sizeof word);
        libttsim_clock(1);
    }
    return argument;
}

static uint64_t copy_on_every_core(uint32_t word) {
    for (uint32_t core = 0; core < CARD_CORES; ++core) {
        card_set(CORE(core), CB_PUSHED(0), 0);
        card_set(CORE(core), INPUT + 508, word + core);
    }
    const uint64_t cycles = card_run(CARD_CORES, ONLY(BRISC) | ONLY(TRISC0), copy_faces);
    for (uint32_t core = 0; core < CARD_CORES; ++core) {
        assert_int_equal(card_word(DRAM, 512 * core + 508), word + core);
    }
    return cycles;
}

static void threads_change_neither_bits_nor_cycles(void **state) {
    const uint64_t alone = copy_on_every_core(ONES);
    assert_int_equal(card_close(state), 0);
    assert_int_equal(card_open(&(void *){(const char *[]){"threads", "4", "checks", "on", NULL}}), 0);
    pthread_t thread;
    is_over = false;
    assert_int_equal(pthread_create(&thread, NULL, monitor, NULL), 0);
    const uint64_t shared = copy_on_every_core(ONES + 8);
    is_over = true;
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_int_equal(shared, alone);
}

/* It holds the simulator's lock nearly all the time. */
static void *upload(void *argument) {
    static uint8_t bytes[1 << 20];
    for (const uint64_t address = card_aim(1, DRAM, 2 << 20); !is_over; usleep(10)) {
        libttsim_pci_mem_wr_bytes(address, bytes, sizeof bytes);
    }
    return argument;
}

static void a_fork_gets_a_copy_of_the_chip_whatever_other_threads_do(void **state) {
    (void)state;
    pthread_t thread;
    card_set(DRAM, 0, 1);
    is_over = false;
    assert_int_equal(pthread_create(&thread, NULL, upload, NULL), 0);
    int status = 0;
    for (uint32_t i = 0; i < FORKS && !status; ++i) {
        const pid_t child = fork();
        if (child == 0) {
            alarm(PATIENCE_SECONDS);
            card_set(DRAM, 0, card_word(DRAM, 0) + 1);
            _exit(card_word(DRAM, 0) != 2);
        }
        assert_int_equal(waitpid(child, &status, 0), child);
    }
    is_over = true;
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_int_equal(status, 0);
    assert_int_equal(card_word(DRAM, 0), 1);
}

int main(void) {
    static const char *alone[] = {"threads", "1", NULL};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate_setup_teardown(threads_change_neither_bits_nor_cycles, card_open, card_close, alone),
        CARD_TEST(a_fork_gets_a_copy_of_the_chip_whatever_other_threads_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
