/* Ctrl-C for callers, such as Python, whose own handler only takes note and so cannot end a launch. */
#pragma once

#include <signal.h>
#include <stdbool.h>

typedef struct {
    bool has_handler;
    struct sigaction theirs;
} tw_sigint_listener;

/* Until the release, SIGINT sets `*flag`. A process has one handler, so a second listener at a time hears nothing. */
void tw_sigint_listen(tw_sigint_listener *listener, volatile sig_atomic_t *flag);
/* Clears the flag, and passes on a signal that came to the handler that the process had. */
void tw_sigint_release(tw_sigint_listener *listener);
