#include "compiler/processes.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "base/numbers.h"
#include "compiler/files.h"

enum { MAX_RUNNING = 32, POLL_MILLISECONDS = 100 };

/* Returns an error number. A process leads a group of its own, so that its children can be ended with it. */
static int spawn(tw_process *process, int output, char *const *environment) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int problem = ENOMEM;
    if (!posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) &&
        !posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO) &&
        !posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0)) {
        problem = posix_spawn(&process->id, process->command[0], &actions, &attributes, process->command, environment);
    }
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return problem;
}

/* The environment is bare: variables such as CPATH would change a build behind the cache's back. */
static int start(tw_process *process, const char *directory) {
    char temporary[PATH_MAX + sizeof "TMPDIR="];
    snprintf(temporary, sizeof temporary, "TMPDIR=%s", directory);
    char *environment[] = {"LC_ALL=C", temporary, NULL, NULL};
    for (char **variable = environ; variable && *variable; variable++) {
        environment[2] = strncmp(*variable, "PATH=", strlen("PATH=")) == 0 ? *variable : environment[2];
    }
    int ends[2];
    if (pipe2(ends, O_CLOEXEC)) {
        return errno;
    }
    const int problem = spawn(process, ends[1], environment);
    close(ends[1]);
    if (problem) {
        close(ends[0]);
    }
    process->pipe = ends[0];
    process->output_bytes = 0;
    process->output[0] = '\0';
    process->end = TW_PROCESS_SUCCEEDED;
    process->deadline_nanoseconds = tw_clock_nanoseconds(CLOCK_MONOTONIC) + TW_PROCESS_SECONDS * INT64_C(1000000000);
    return problem;
}

/* False once the process has closed its end. */
static bool collect_output(tw_process *process) {
    char chunk[4096];
    const ssize_t got = read(process->pipe, chunk, sizeof chunk);
    if (got <= 0) {
        return got < 0 && errno == EINTR;
    }
    const size_t kept = tw_min64((size_t)got, sizeof process->output - 1 - process->output_bytes);
    memcpy(process->output + process->output_bytes, chunk, kept);
    process->output_bytes += kept;
    process->output[process->output_bytes] = '\0';
    return true;
}

static void reap(tw_process *process) {
    close(process->pipe);
    /* A host program that ignores SIGCHLD leaves no status. Then silence means success. */
    int status = W_EXITCODE(process->output_bytes != 0, 0);
    while (waitpid(process->id, &status, 0) < 0 && errno == EINTR) {
    }
    if (process->end != TW_PROCESS_TIMED_OUT && status != 0) {
        process->end = WIFEXITED(status) ? TW_PROCESS_FAILED : TW_PROCESS_KILLED;
    }
}

/* Waits a while, and removes from `running` those that have ended. Returns how many are left. */
static size_t attend(tw_process **running, size_t count, bool stop) {
    struct pollfd pipes[MAX_RUNNING];
    for (size_t i = 0; i < count; i++) {
        pipes[i] = (struct pollfd){.fd = running[i]->pipe, .events = POLLIN};
    }
    poll(pipes, count, stop ? 0 : POLL_MILLISECONDS);
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        tw_process *process = running[i];
        if (pipes[i].revents && !collect_output(process)) {
            reap(process);
        } else if (stop || tw_clock_nanoseconds(CLOCK_MONOTONIC) > process->deadline_nanoseconds) {
            kill(-process->id, SIGKILL);
            process->end = TW_PROCESS_TIMED_OUT;
            reap(process);
        } else {
            running[left++] = process;
        }
    }
    return left;
}

tw_status tw_processes_run(tw_process *const *processes, size_t count, const char *directory,
                           const volatile sig_atomic_t *interrupted, tw_error *error) {
    cpu_set_t cpus;
    const size_t width = sched_getaffinity(0, sizeof cpus, &cpus) ? MAX_RUNNING : tw_min(CPU_COUNT(&cpus), MAX_RUNNING);
    tw_process *running[MAX_RUNNING];
    size_t busy = 0;
    tw_status status = TW_OK;
    for (size_t next = 0; busy || (next < count && status == TW_OK);) {
        if (interrupted && *interrupted) {
            status = tw_fail(error, TW_ERROR_INTERRUPTED, "compiling was interrupted");
        }
        if (busy == width || next == count || status != TW_OK) {
            busy = attend(running, busy, status != TW_OK);
            continue;
        }
        const int problem = start(processes[next], directory);
        if (problem) {
            status =
                tw_fail(error, TW_ERROR_SYSTEM, "cannot run %s: %s", processes[next]->command[0], strerror(problem));
        } else {
            running[busy++] = processes[next++];
        }
    }
    return status;
}
