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
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "base/numbers.h"
#include "compiler/cache/files.h"

enum { MAX_CPUS = 32, MAX_RUNNING = MAX_CPUS + 1, POLL_MILLISECONDS = 100, HALVING_NICENESS = 3 };

/* Leads a command's process group. Its input ends only if this process dies, by whatever signal. It then ends the
 * group, which the signal did not reach, and removes the temporary files. */
#define WATCHDOG "trap '' HUP TERM; read line; kill -TERM 0; rm -rf -- \"$TMPDIR\"; kill -KILL 0"

/* A compiler is short-lived and allocates much, so it gains by taking its heap at once and in huge pages. */
#define QUICKER_MALLOC                                                                                     \
    ("GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216:glibc.malloc.tcache_count=2000:" \
     "glibc.malloc.mmap_threshold=16777216:glibc.malloc.trim_threshold=268435456")

/* Returns an error number. A file of -1 stands for /dev/null, and group 0 for a new one. */
static int spawn(pid_t *id, char *const *command, pid_t group, int input, int output, char *const *environment) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t signals;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setpgroup(&attributes, group);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGTERM);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    int problem = 0;
    for (int target = STDERR_FILENO; target >= STDIN_FILENO && !problem; target--) {
        const int file = target == STDIN_FILENO ? input : output;
        problem = file < 0 ? posix_spawn_file_actions_addopen(&actions, target, "/dev/null", O_RDWR, 0)
                           : posix_spawn_file_actions_adddup2(&actions, file, target);
    }
    problem = problem ? problem : posix_spawn(id, command[0], &actions, &attributes, command, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return problem;
}

static void await(pid_t id, int *status) {
    while (waitpid(id, status, 0) < 0 && errno == EINTR) {
    }
}

static void end_group(const tw_process *process) {
    kill(-process->watchdog, SIGKILL);
    await(process->watchdog, NULL);
    close(process->lifeline);
}

static int start_watchdog(tw_process *process, char *const *environment) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC)) {
        return errno;
    }
    const int problem =
        spawn(&process->watchdog, (char *[]){"/bin/sh", "-c", WATCHDOG, NULL}, 0, ends[0], -1, environment);
    close(ends[0]);
    if (problem) {
        close(ends[1]);
    }
    process->lifeline = ends[1];
    return problem;
}

static int start_command(tw_process *process, char *const *environment) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC)) {
        return errno;
    }
    const int problem = spawn(&process->id, process->command, process->watchdog, -1, ends[1], environment);
    close(ends[1]);
    if (problem) {
        close(ends[0]);
    }
    process->pipe = ends[0];
    return problem;
}

/* The environment is bare: variables such as CPATH would change a build behind the cache's back. */
static int start(tw_process *process, const char *directory) {
    char temporary[PATH_MAX + sizeof "TMPDIR="];
    snprintf(temporary, sizeof temporary, "TMPDIR=%s", directory);
    char *environment[] = {"LC_ALL=C", QUICKER_MALLOC, temporary, NULL, NULL};
    for (char **variable = environ; variable && *variable; variable++) {
        environment[3] = strncmp(*variable, "PATH=", strlen("PATH=")) == 0 ? *variable : environment[3];
    }
    if (!TW_LIST_RESERVE(&process->output, 1)) {
        return ENOMEM;
    }
    process->output.items[0] = '\0';
    process->end = TW_PROCESS_SUCCEEDED;
    process->deadline_nanoseconds = tw_clock_nanoseconds(CLOCK_MONOTONIC) + TW_PROCESS_SECONDS * INT64_C(1000000000);
    int problem = start_watchdog(process, environment);
    if (!problem && (problem = start_command(process, environment))) {
        end_group(process);
    }
    return problem;
}

/* False once the process has closed its end. */
static bool collect_output(tw_process *process) {
    char chunk[4096];
    const ssize_t got = read(process->pipe, chunk, sizeof chunk);
    if (got <= 0) {
        return got < 0 && errno == EINTR;
    }
    const size_t kept = tw_min64((size_t)got, TW_PROCESS_OUTPUT_BYTES - process->output.count);
    if (!TW_LIST_RESERVE(&process->output, process->output.count + kept + 1)) {
        process->end = TW_PROCESS_OUTPUT_LOST;
        return true;
    }
    *(char *)mempcpy(process->output.items + process->output.count, chunk, kept) = '\0';
    process->output.count += kept;
    return true;
}

static void reap(tw_process *process) {
    close(process->pipe);
    /* A host program that ignores SIGCHLD leaves no status. Then only the output tells. */
    int status = 0;
    await(process->id, &status);
    end_group(process);
    if (process->end == TW_PROCESS_SUCCEEDED && status != 0) {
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
            kill(-process->watchdog, SIGKILL);
            process->end = TW_PROCESS_TIMED_OUT;
            reap(process);
        } else {
            running[left++] = process;
        }
    }
    return left;
}

/* At this niceness two processes weigh as much as one, so they hold up none that started earlier and is the longer. */
static void share_one_cpu(tw_process *const pair[2]) {
    for (size_t i = 0; i < 2; i++) {
        setpriority(PRIO_PGRP, (id_t)pair[i]->watchdog, getpriority(PRIO_PROCESS, 0) + HALVING_NICENESS);
    }
}

tw_status tw_processes_run(tw_process *const *processes, size_t count, const char *directory,
                           const volatile sig_atomic_t *interrupted, tw_error *error) {
    cpu_set_t cpus;
    const size_t width = sched_getaffinity(0, sizeof cpus, &cpus) ? MAX_CPUS : tw_min(CPU_COUNT(&cpus), MAX_CPUS);
    tw_process *running[MAX_RUNNING];
    size_t busy = 0;
    tw_status status = TW_OK;
    for (size_t next = 0; busy || (next < count && status == TW_OK);) {
        if (interrupted && *interrupted) {
            status = tw_fail(error, TW_ERROR_INTERRUPTED, "compiling was interrupted");
        }
        /* The last of a queue starts with the one before it, or it would end alone, with the other CPUs idle. */
        const size_t most = width + (next + 1 == count && next > width);
        if (busy >= most || next == count || status != TW_OK) {
            busy = attend(running, busy, status != TW_OK);
            continue;
        }
        const int problem = start(processes[next], directory);
        if (problem) {
            status = problem == ENOMEM ? tw_out_of_memory(error)
                                       : tw_fail(error, TW_ERROR_SYSTEM, "cannot run %s: %s",
                                                 processes[next]->command[0], strerror(problem));
        } else {
            running[busy++] = processes[next++];
        }
        if (!problem && busy > width) {
            share_one_cpu(running + busy - 2);
        }
    }
    return status;
}
