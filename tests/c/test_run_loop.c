/* The run loop alone, on events that belong to no processor. */
/* clang-format off */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
/* clang-format on */

#include "chip/chip.h"

enum { EVENTS = 4 };

static tw_chip *chip;
static tw_queued_event events[EVENTS];
static uint32_t ran; /* a decimal digit for each event, counted from 1 */

static void note(void *context, tw_queued_event *event) {
    (void)context;
    assert_int_equal(chip->sim.queue.now, event->cycle);
    ran = 10 * ran + (uint32_t)(event - events) + 1;
}

/* Three events in cycle 5, of which the first has this callback, and one in cycle 9. */
static tw_chip_status run(tw_event_callback *first, uint64_t until) {
    ran = 0;
    tw_sim_reset(&chip->sim, TW_NEVER, 0);
    for (size_t i = 0; i < EVENTS; ++i) {
        events[i].callback = i ? note : first;
        tw_schedule(&chip->sim.queue, &events[i], i < EVENTS - 1 ? 5 : 9);
    }
    return tw_chip_run_until(chip, until);
}

static void come_again(void *context, tw_queued_event *event) {
    note(context, event);
    event->callback = note;
    tw_schedule(&chip->sim.queue, event, 0);
}

static void an_event_that_is_set_for_now_runs_after_the_others_of_its_cycle(void **state) {
    (void)state;
    assert_int_equal(run(come_again, 5), TW_CHIP_RAN);
    assert_int_equal(ran, 1231);
}

static void take_out_the_rest(void *context, tw_queued_event *event) {
    note(context, event);
    tw_unschedule(&chip->sim.queue, &events[1]);
    tw_unschedule(&chip->sim.queue, &events[2]);
}

static void an_event_may_take_out_the_rest_of_its_cycle(void **state) {
    (void)state;
    assert_int_equal(run(take_out_the_rest, TW_NEVER), TW_CHIP_IDLE);
    assert_int_equal(ran, 14);
}

static void stop(void *context, tw_queued_event *event) {
    note(context, event);
    tw_sim_stop(&chip->sim, TW_ENDED_BY_LISTENER);
}

static void a_stop_comes_before_the_rest_of_its_cycle(void **state) {
    (void)state;
    assert_int_equal(run(stop, TW_NEVER), TW_CHIP_FAULTED);
    assert_int_equal(ran, 1);
}

static volatile sig_atomic_t interrupted;

static void never_end(void *context, tw_queued_event *event) {
    (void)context;
    assert_in_range(++interrupted, 1, 100000);
    tw_schedule(&chip->sim.queue, event, 0);
    events[1].callback = never_end;
}

static void a_cycle_that_never_ends_can_be_interrupted(void **state) {
    (void)state;
    chip->interrupted = &interrupted;
    assert_int_equal(run(never_end, TW_NEVER), TW_CHIP_FAULTED);
    assert_int_equal(chip->sim.outcome.ending, TW_ENDED_BY_INTERRUPT);
}

static int set_up(void **state) {
    (void)state;
    return tw_chip_create(&(tw_chip_options){.spec = tw_chip_spec_named("p150"), .threads = 1}, &chip, NULL) != TW_OK;
}

static int tear_down(void **state) {
    (void)state;
    tw_chip_destroy(chip);
    return 0;
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(an_event_that_is_set_for_now_runs_after_the_others_of_its_cycle),
        TEST(an_event_may_take_out_the_rest_of_its_cycle),
        TEST(a_stop_comes_before_the_rest_of_its_cycle),
        TEST(a_cycle_that_never_ends_can_be_interrupted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
