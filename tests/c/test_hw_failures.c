/* A failure ends its launch with a message that names it, and the chip goes on working. */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "support/card.h"
#include "support/kernel_workshop.h"

static const char *const for_ever = CODE(for (;;) { out[0] += 1; });

static void a_deadlock_says_what_is_waited_for(void **state) {
    (void)state;
    card_refuses(ONLY(NCRISC), CODE(AWAIT(in[1] == 5);), "deadlock");
    card_refuses(ONLY(NCRISC), CODE(AWAIT(in[1] == 5);), "0x20004");
    card_refuses(ONLY(BRISC), CODE(AWAIT(WORD(CB_PUSHED(7)));), "CB 7");
    card_refuses(ONLY(BRISC), CODE(AWAIT(COUNTER(1, READ_REPLIES));), "NoC 1");
    card_refuses(ONLY(TRISC1), CODE(out[0] = MAILBOX(TRISC0);), "mail");
    card_refuses(ONLY(TRISC1), CODE(PUSH = MVMUL(0); (void)WORD(0xFFE80004);), "Src");
    card_refuses(ONLY(TRISC2), CODE(for (;;){}), "deadlock");
}

static void a_wild_access_is_refused(void **state) {
    (void)state;
    card_refuses(ONLY(BRISC), CODE(WORD(L1_END) = 1;), "0x180000");
    card_refuses(ONLY(TRISC0), CODE(out[0] = WORD(0xFFB01000);), "0xFFB01000");
    card_refuses(ONLY(NCRISC), CODE(((void (*)(void))0x70000000)();), "0x70000000");
    card_refuses(ONLY(NCRISC), CODE(ASM("amoadd.w %0, %2, (%1)", 0xFFB00000, 1);), "0xFFB00000");
}

static void what_is_not_modelled_is_refused_by_name(void **state) {
    (void)state;
    card_refuses(ONLY(BRISC), CODE(ASM("rdinstret %0", 0, 0);), "instret");
    card_refuses(ONLY(BRISC), CODE(ASM("csrr %0, 0x123", 0, 0);), "no CSR 0x123");
    card_refuses(ONLY(BRISC), CODE(ASM("mret", 0, 0);), "interrupts");
    card_refuses(ONLY(BRISC), CODE(WORD(0xFFB13000) = 1;), "the interrupt controller");
    card_refuses(ONLY(NCRISC), CODE(PUSH = NOP;), "only BRISC and the TRISCs");
    card_refuses(ONLY(TRISC1), CODE(PUSH = OP(0x22, 0);), "CONV3S1");
}

static void a_core_recovers_from_a_program_that_writes_over_its_firmware(void **state) {
    (void)state;
    card_set(CORE(0), INPUT + 8, 99);
    card_refuses(ONLY(BRISC), CODE({
                     for (uint32_t at = FIRMWARE; at < FIRMWARE + 0x800; at += 4) {
                         WORD(at) = 0;
                     }
                 }),
                 "instruction");
    assert_int_equal(card_word(CORE(0), INPUT + 8), 99);
}

/* The host would take the launch for done while it runs, or would wait for ever. */
static void a_program_cannot_end_or_start_a_launch(void **state) {
    (void)state;
    card_refuses(ONLY(NCRISC), CODE(BYTE(GO_BYTE) = 0; AWAIT(in[1] == 5);), "go byte");
    card_refuses(ONLY(BRISC), CODE(write_to(HERE, 0, OUTPUT + 0x1000, 1344);), "1344 B at 0x0 in L1 of core (0,0)");
    card_refuses(ONLY(BRISC), CODE(out[8] = GO_RUN << 24; write_to(CORE(1), GO_BYTE - 3, OUTPUT + 32, 4);),
                 "core (1,0)");
    card_refuses(ONLY(TRISC0), CODE(WORD(SOFT_RESET) = BRISC_HELD;), "reset BRISC");
}

static void a_core_whose_firmware_fails_between_launches_fails_the_next_and_boots_again(void **state) {
    (void)state;
    card_set(CORE(0), 0xFFB12238, L1_END); /* where NCRISC starts */
    card_set(CORE(0), SOFT_RESET, 1 << 18);
    card_set(CORE(0), SOFT_RESET, 0);
    card_word(CORE(0), 0);
    card_start(1, ONLY(BRISC), CODE(out[0] = 1;));
    assert_int_equal(card_wait(NULL), TW_ERROR_KERNEL);
    card_still_works();
}

static void a_failure_ends_the_cores_that_wait_for_the_one_that_failed(void **state) {
    (void)state;
    tw_error error;
    card_start(CARD_CORES, ONLY(BRISC) | ONLY(NCRISC), CODE({
                   if (core == 2 && self == BRISC) {
                       issue(0, (command){0, 0, DRAM, INPUT, 0, HERE, 0, READ, 65536});
                       __builtin_trap();
                   }
                   AWAIT(out[9]);
               }));
    assert_int_equal(card_wait(&error), TW_ERROR_KERNEL);
    assert_contains(error.message, "core (2,0)");
    card_still_works();
}

static void the_cycle_limit_ends_a_launch(void **state) {
    (void)state;
    assert_int_equal(tw_simulator_set_option("cycle_limit", "90000", NULL), TW_OK);
    card_refuses(ONLY(NCRISC), for_ever, "cycle");
}

static volatile sig_atomic_t interrupts;
static void count_interrupt(int number) { interrupts += number == SIGINT; }
static void press_ctrl_c(int number) { raise(number == SIGVTALRM ? SIGINT : number); }

static void ctrl_c_ends_a_launch_and_reaches_the_programs_handler(void **state) {
    (void)state;
    assert_int_equal(tw_simulator_set_option("cycle_limit", "1000000000000", NULL), TW_OK);
    signal(SIGINT, count_interrupt);
    signal(SIGVTALRM, press_ctrl_c);
    card_start(1, ONLY(NCRISC), for_ever);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 50000}, NULL);
    assert_int_equal(card_wait(NULL), TW_ERROR_INTERRUPTED);
    assert_int_equal(interrupts, 1);
    signal(SIGINT, SIG_DFL);
    card_still_works();
}

static void a_program_that_is_not_python_gets_the_message_and_status_1(void **state) {
    (void)state;
    FILE *errors = tmpfile();
    assert_non_null(errors);
    card_start(1, ONLY(BRISC), CODE(AWAIT(in[1] == 5);));
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        dup2(fileno(errors), STDERR_FILENO);
        tw_simulator_collect(false);
        card_wait(NULL);
        _exit(0);
    }
    int status = 0;
    char text[400] = "";
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status) && WEXITSTATUS(status) == 1);
    assert_true(pread(fileno(errors), text, sizeof text - 1, 0) > 0 && fclose(errors) == 0);
    assert_contains(text, "deadlock");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CARD_TEST(a_deadlock_says_what_is_waited_for),
        CARD_TEST(a_wild_access_is_refused),
        CARD_TEST(what_is_not_modelled_is_refused_by_name),
        CARD_TEST(a_core_recovers_from_a_program_that_writes_over_its_firmware),
        CARD_TEST(a_program_cannot_end_or_start_a_launch),
        CARD_TEST(a_core_whose_firmware_fails_between_launches_fails_the_next_and_boots_again),
        CARD_TEST(a_failure_ends_the_cores_that_wait_for_the_one_that_failed),
        CARD_TEST(the_cycle_limit_ends_a_launch),
        CARD_TEST(ctrl_c_ends_a_launch_and_reaches_the_programs_handler),
        CARD_TEST(a_program_that_is_not_python_gets_the_message_and_status_1),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
