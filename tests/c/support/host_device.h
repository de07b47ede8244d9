/* For tests that work on a device of their own, which is their `*state`. */
#pragma once

#include "tilewright/tilewright.h"

int open_test_device(void **state);
int close_test_device(void **state);
#define DEVICE_TEST(test) cmocka_unit_test_setup_teardown(test, open_test_device, close_test_device)

/* Fails the test unless the call had that status, and a message that holds `cause`. */
void assert_refused(tw_status status, const tw_error *error, tw_status expected, const char *cause);
