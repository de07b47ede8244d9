/* clang-format off */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
/* clang-format on */

#include "base/numbers.h"
#include "chip/agenda.h"

enum { ALARMS = 300, TURNS = 50000 };

static tw_agenda agenda;
static tw_alarm alarms[ALARMS];

static uint64_t least_cycle(void) {
    uint64_t least = TW_NEVER;
    for (size_t i = 0; i < ALARMS; ++i) {
        least = tw_min64(least, alarms[i].cycle);
    }
    return least;
}

static void alarms_ring_in_order_however_far_ahead_they_were_set(void **state) {
    (void)state;
    uint64_t random = 1;
    tw_agenda_clear(&agenda);
    for (size_t i = 0; i < ALARMS; ++i) {
        tw_agenda_set(&agenda, &alarms[i], tw_random(&random) % 100000);
    }
    for (size_t turn = 0; turn < TURNS; ++turn) {
        assert_int_equal(agenda.earliest, least_cycle());
        tw_alarm *alarm = tw_agenda_take(&agenda);
        assert_int_equal(alarm->cycle, least_cycle());
        assert_int_equal(agenda.now, alarm->cycle);
        const uint64_t reach = 1ULL << tw_random(&random) % 20;
        tw_agenda_set(&agenda, alarm, agenda.now + tw_random(&random) % reach);
    }
}

static void alarms_of_one_cycle_ring_in_the_order_in_which_they_were_set(void **state) {
    (void)state;
    tw_agenda_clear(&agenda);
    for (size_t i = 0; i < ALARMS; ++i) {
        tw_agenda_set(&agenda, &alarms[i], 7);
    }
    for (size_t i = 0; i < ALARMS; ++i) {
        assert_ptr_equal(tw_agenda_take(&agenda), &alarms[i]);
    }
    assert_int_equal(agenda.earliest, TW_NEVER);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(alarms_ring_in_order_however_far_ahead_they_were_set),
        cmocka_unit_test(alarms_of_one_cycle_ring_in_the_order_in_which_they_were_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
