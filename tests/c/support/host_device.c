#include "support/host_device.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

int open_test_device(void **state) {
    tw_device *device = NULL;
    const tw_status status = tw_device_open(&(tw_options){0}, &device, NULL);
    *state = device;
    return status;
}

int close_test_device(void **state) {
    tw_device_close(*state);
    return 0;
}

void assert_refused(tw_status status, const tw_error *error, tw_status expected, const char *cause) {
    if (status != expected || !strstr(error->message, cause)) {
        fail_msg("expected status %d with \"%s\", got %d: %s", expected, cause, status, status ? error->message : "");
    }
}
