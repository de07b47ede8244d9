/* clang-format off */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
/* clang-format on */

#include "sim/audience.h"

static tw_listener listeners[TW_MAX_LISTENERS];
static uint32_t heard; /* a decimal digit for each listener, counted from 1 */

static void hear(tw_listener *self, const tw_event *event) {
    (void)event;
    heard = 10 * heard + (uint32_t)(self - listeners) + 1;
}

static uint32_t hearers_of(const tw_audience *audience, tw_event_kind kind) {
    heard = 0;
    tw_tell(audience, &(tw_event){.kind = kind});
    assert_int_equal(tw_is_wanted(audience, kind), heard != 0);
    return heard;
}

/* All want prints, and the second and the fourth want stalls. */
static void fill(tw_audience *audience) {
    *audience = (tw_audience){0};
    for (size_t i = 0; i < TW_MAX_LISTENERS; ++i) {
        listeners[i] = (tw_listener){.handlers = {[TW_EVENT_PRINT] = hear, [TW_EVENT_STALL] = i % 2 ? hear : NULL}};
        tw_audience_add(audience, &listeners[i]);
    }
}

static void listeners_hear_what_they_want_in_the_order_in_which_they_came(void **state) {
    (void)state;
    tw_audience audience;
    fill(&audience);
    assert_int_equal(hearers_of(&audience, TW_EVENT_PRINT), 1234);
    assert_int_equal(hearers_of(&audience, TW_EVENT_STALL), 24);
    assert_int_equal(hearers_of(&audience, TW_EVENT_JOB), 0);
}

static void the_others_go_on_hearing_when_one_leaves(void **state) {
    (void)state;
    static const uint32_t prints[] = {234, 134, 124, 123}, stalls[] = {24, 4, 24, 2};
    for (size_t i = 0; i < TW_MAX_LISTENERS; ++i) {
        tw_audience audience;
        fill(&audience);
        tw_audience_remove(&audience, &listeners[i]);
        assert_int_equal(hearers_of(&audience, TW_EVENT_PRINT), prints[i]);
        assert_int_equal(hearers_of(&audience, TW_EVENT_STALL), stalls[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(listeners_hear_what_they_want_in_the_order_in_which_they_came),
        cmocka_unit_test(the_others_go_on_hearing_when_one_leaves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
