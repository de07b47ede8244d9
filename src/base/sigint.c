#include "base/sigint.h"

#include <stdatomic.h>
#include <stddef.h>

static _Atomic(volatile sig_atomic_t *) listening;
static volatile sig_atomic_t heard;

static void on_sigint(int number) {
    (void)number;
    heard = 1;
    volatile sig_atomic_t *flag = atomic_load(&listening);
    if (flag) {
        *flag = 1;
    }
}

void tw_sigint_listen(tw_sigint_listener *listener, volatile sig_atomic_t *flag) {
    volatile sig_atomic_t *nobody = NULL;
    listener->has_handler = atomic_compare_exchange_strong(&listening, &nobody, flag);
    if (listener->has_handler) {
        heard = 0;
        const struct sigaction ours = {.sa_handler = on_sigint, .sa_flags = SA_RESTART};
        sigaction(SIGINT, &ours, &listener->theirs);
    }
}

void tw_sigint_release(tw_sigint_listener *listener) {
    if (!listener->has_handler) {
        return;
    }
    sigaction(SIGINT, &listener->theirs, NULL);
    const bool pass_on = heard;
    *atomic_exchange(&listening, NULL) = 0;
    if (pass_on) {
        raise(SIGINT);
    }
}
