/* The vendor's interface cannot return an error, and an exception thrown through tt-metal would leave its queues out of
 * step. So a failure reaches Python as a pending call, which raises it when the present ttnn call has returned. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "libttsim/simulator.h"

/* Python's C API, if this process has it. */
typedef int pending_call(void *argument);
typedef int is_initialized_function(void);
typedef int add_pending_call_function(pending_call *call, void *argument);
typedef void set_error_function(void *type, const char *message);

#define FIND(type, name) ((type *)dlsym(RTLD_DEFAULT, name))

_Noreturn void tw_end_process(const char *message) {
    fprintf(stderr, "tilewright: %s\n", message);
    fflush(NULL);
    _exit(1); /* tt-metal holds a lock that its exit handlers take */
}

static int raise_runtime_error(void *argument) {
    (void)argument;
    tw_simulator *simulator = tw_simulator_lock();
    const bool is_pending = simulator->failure.status != TW_OK;
    if (is_pending) {
        FIND(set_error_function, "PyErr_SetString")(*FIND(void *, "PyExc_RuntimeError"), simulator->failure.message);
        simulator->failure.status = TW_OK;
    }
    tw_simulator_unlock();
    return is_pending ? -1 : 0;
}

static bool raise_in_python(void) {
    is_initialized_function *is_initialized = FIND(is_initialized_function, "Py_IsInitialized");
    return is_initialized && is_initialized() &&
           FIND(add_pending_call_function, "Py_AddPendingCall")(raise_runtime_error, NULL) == 0;
}

void tw_report_failure(tw_simulator *simulator, const tw_error *error) {
    if (simulator->failure.status != TW_OK) {
        return;
    }
    /* The process's own handler gets the signal, and Python's raises KeyboardInterrupt. */
    if (!simulator->collects && error->status == TW_ERROR_INTERRUPTED) {
        fprintf(stderr, "tilewright: %s\n", error->message);
        return;
    }
    simulator->failure = *error;
    if (simulator->collects) {
        return;
    }
    if (!raise_in_python()) {
        tw_end_process(error->message);
    }
    fprintf(stderr, "tilewright: %s\n", error->message); /* a script may catch the exception and say nothing */
}
