/* clang-format off */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
/* clang-format on */

#include "base/numbers.h"
#include "sim/event_queue.h"

enum { EVENTS = 300, TURNS = 50000 };

static tw_event_queue queue;
static tw_queued_event events[EVENTS];

static tw_queued_event *pop(void) { return tw_event_queue_take(&queue, tw_event_queue_turn(&queue)); }

static uint64_t least_cycle(void) {
    uint64_t least = TW_NEVER;
    for (size_t i = 0; i < EVENTS; ++i) {
        least = tw_min64(least, events[i].cycle);
    }
    return least;
}

static void events_run_in_order_however_far_ahead_they_were_scheduled(void **state) {
    (void)state;
    uint64_t random = 1;
    tw_event_queue_clear(&queue);
    for (size_t i = 0; i < EVENTS; ++i) {
        tw_schedule(&queue, &events[i], tw_random(&random) % 100000);
    }
    for (size_t turn = 0; turn < TURNS; ++turn) {
        assert_int_equal(queue.earliest, least_cycle());
        tw_queued_event *event = pop();
        assert_int_equal(event->cycle, least_cycle());
        assert_int_equal(queue.now, event->cycle);
        const uint64_t reach = 1ULL << tw_random(&random) % 20;
        tw_schedule(&queue, event, queue.now + tw_random(&random) % reach);
    }
}

static void events_of_one_cycle_run_in_the_order_in_which_they_were_set(void **state) {
    (void)state;
    tw_event_queue_clear(&queue);
    for (size_t i = 0; i < EVENTS; ++i) {
        tw_schedule(&queue, &events[i], 7);
    }
    for (size_t i = 0; i < EVENTS; ++i) {
        assert_ptr_equal(pop(), &events[i]);
    }
    assert_int_equal(queue.earliest, TW_NEVER);
}

static void a_lone_event_is_found_at_any_distance_from_any_place_in_the_wheel(void **state) {
    (void)state;
    tw_event_queue_clear(&queue);
    for (uint64_t distance = 0; distance < 2 * (uint64_t)TW_WHEEL_SLOTS; ++distance) {
        const uint64_t cycle = queue.now + distance;
        tw_schedule(&queue, &events[0], queue.now);
        tw_schedule(&queue, &events[1], cycle);
        assert_ptr_equal(pop(), &events[0]);
        assert_int_equal(queue.earliest, cycle);
        assert_ptr_equal(pop(), &events[1]);
    }
}

static void clearing_forgets_what_was_scheduled_and_sets_the_clock_back(void **state) {
    (void)state;
    for (size_t left = 0; left < 2; ++left) {
        tw_event_queue_clear(&queue);
        for (size_t i = 0; i <= left; ++i) {
            tw_schedule(&queue, &events[i], 7);
        }
        pop();
        tw_event_queue_clear(&queue);
        assert_int_equal(queue.now, 0);
        tw_schedule(&queue, &events[2], 7);
        assert_ptr_equal(pop(), &events[2]);
        assert_int_equal(queue.earliest, TW_NEVER);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_run_in_order_however_far_ahead_they_were_scheduled),
        cmocka_unit_test(events_of_one_cycle_run_in_the_order_in_which_they_were_set),
        cmocka_unit_test(a_lone_event_is_found_at_any_distance_from_any_place_in_the_wheel),
        cmocka_unit_test(clearing_forgets_what_was_scheduled_and_sets_the_clock_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
