/* Ctrl-C for callers, such as Python, whose own handler only takes note and so cannot end a launch. */
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

#include "host/device.h"

/* A process has one handler, so one launch at a time can have it. */
static _Atomic(tw_device *) listening;
static volatile sig_atomic_t heard;

static void on_sigint(int number) {
    (void)number;
    heard = 1;
    tw_device *device = atomic_load(&listening);
    if (device) {
        device->interrupted = 1;
    }
}

tw_status tw_device_launch_until_sigint(tw_device *device, const tw_program *program, tw_error *error) {
    tw_device *nobody = NULL;
    if (!atomic_compare_exchange_strong(&listening, &nobody, device)) {
        return tw_device_launch(device, program, error);
    }
    heard = 0;
    const struct sigaction ours = {.sa_handler = on_sigint, .sa_flags = SA_RESTART};
    struct sigaction theirs;
    sigaction(SIGINT, &ours, &theirs);
    const tw_status status = tw_device_launch(device, program, error);
    sigaction(SIGINT, &theirs, NULL);
    const bool pass_on = heard;
    device->interrupted = 0;
    atomic_store(&listening, NULL);
    if (pass_on) {
        raise(SIGINT);
    }
    return status;
}
