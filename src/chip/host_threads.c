/* The host threads' lives, and the offers of queues to them. */
#include <sched.h>
#include <signal.h>

#include "base/numbers.h"
#include "chip/work_queue.h"

/* About a millisecond, in which a script may build its next launch. Waking a thread is slow in a virtual machine. */
enum { YIELDS_BEFORE_SLEEP = 4000 };

/* Those of all chips that are between launches. Whoever holds the lock may end them. */
static LIST_HEAD(, tw_host_threads) resting;
static pthread_mutex_t resting_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_resting(void) { pthread_mutex_lock(&resting_lock); }
static void unlock_resting(void) { pthread_mutex_unlock(&resting_lock); }

static void end_threads(tw_host_threads *threads) {
    pthread_mutex_lock(&threads->lock);
    threads->ending = true;
    pthread_cond_broadcast(&threads->has_work);
    pthread_mutex_unlock(&threads->lock);
    while (threads->started) {
        pthread_join(threads->threads[--threads->started], NULL);
    }
    threads->ending = false;
}

static void lock_and_end_resting(void) {
    lock_resting();
    for (tw_host_threads *threads = LIST_FIRST(&resting); threads; threads = LIST_NEXT(threads, link)) {
        end_threads(threads);
    }
}

/* A child would have the threads' locks without the threads. Of the handlers before a fork, the first to be registered
 * runs last, and so after any that waits for a launch to end. */
__attribute__((constructor(101))) static void end_resting_at_forks(void) {
    pthread_atfork(lock_and_end_resting, unlock_resting, unlock_resting);
}

/* The library may be unloaded with a device still open. */
__attribute__((destructor)) static void end_resting_with_the_library(void) {
    lock_and_end_resting();
    unlock_resting();
}

void tw_host_threads_rest(tw_host_threads *threads) {
    threads->taken = threads->known_taken = threads->last_offer;
    if (!threads->is_resting && threads->started) {
        lock_resting();
        LIST_INSERT_HEAD(&resting, threads, link);
        threads->is_resting = true;
        unlock_resting();
    }
}

static void end_rest(tw_host_threads *threads) {
    if (threads->is_resting) {
        lock_resting();
        LIST_REMOVE(threads, link);
        threads->is_resting = false;
        unlock_resting();
    }
}

void tw_host_threads_stop(tw_host_threads *threads) {
    end_rest(threads);
    end_threads(threads);
}

void tw_host_threads_init(tw_host_threads *threads, uint32_t count) {
    *threads = (tw_host_threads){.wanted = tw_min(tw_max(count, 1), TW_MAX_THREADS) - 1};
    pthread_mutex_init(&threads->lock, NULL);
    pthread_cond_init(&threads->has_work, NULL);
}

void tw_host_threads_destroy(tw_host_threads *threads) {
    tw_host_threads_stop(threads);
    pthread_mutex_destroy(&threads->lock);
    pthread_cond_destroy(&threads->has_work);
}

static tw_work_queue *offer_at(tw_host_threads *threads, uint64_t number) {
    return atomic_load_explicit(&threads->offers[number % TW_OFFER_SLOTS], memory_order_relaxed);
}

static tw_work_queue *take_offer(tw_host_threads *threads) {
    for (uint64_t taken = threads->taken; taken < threads->offered;) {
        tw_work_queue *queue = offer_at(threads, taken + 1);
        if (atomic_compare_exchange_weak(&threads->taken, &taken, taken + 1)) {
            return queue;
        }
    }
    return NULL;
}

static bool is_idle(tw_host_threads *threads) { return threads->taken == threads->offered && !threads->ending; }

/* An offer that is made just as the thread falls asleep may not wake it. The next one does, and the run loop does what
 * it needs itself meanwhile. */
static void wait_for_work(tw_host_threads *threads) {
    for (uint32_t i = 0; i < YIELDS_BEFORE_SLEEP; ++i) {
        if (!is_idle(threads)) {
            return;
        }
        sched_yield();
    }
    pthread_mutex_lock(&threads->lock);
    ++threads->sleeping;
    while (is_idle(threads)) {
        pthread_cond_wait(&threads->has_work, &threads->lock);
    }
    --threads->sleeping;
    pthread_mutex_unlock(&threads->lock);
}

static void *work(void *argument) {
    tw_host_threads *threads = argument;
    while (!threads->ending) {
        tw_work_queue *queue = take_offer(threads);
        if (queue) {
            tw_work_try_to_run(queue, UINT64_MAX);
        } else {
            wait_for_work(threads);
        }
    }
    return NULL;
}

/* Signals are for the caller's own threads, but for a crash, which a handler may want to report. */
static bool create_thread(tw_host_threads *threads, pthread_t *thread) {
    sigset_t blocked;
    sigset_t callers;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    pthread_sigmask(SIG_SETMASK, &blocked, &callers);
    const bool is_created = pthread_create(thread, NULL, work, threads) == 0;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return is_created;
}

/* For a while after kernels have compiled, the system takes the idle CPUs for busy, and would start the thread on the
 * run loop's. So it starts elsewhere, and may then go anywhere. */
static bool start_thread(tw_host_threads *threads, pthread_t *thread) {
    if (!create_thread(threads, thread)) {
        return false;
    }
    pthread_setname_np(*thread, "tilewright-work");
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) > 1) {
        cpu_set_t others = allowed;
        CPU_CLR(sched_getcpu(), &others);
        pthread_setaffinity_np(*thread, sizeof others, &others);
        pthread_setaffinity_np(*thread, sizeof allowed, &allowed);
    }
    return true;
}

static bool is_on_offer(tw_host_threads *threads, const tw_work_queue *queue) {
    if (queue->offer > threads->known_taken) {
        threads->known_taken = threads->taken;
    }
    return queue->offer > threads->known_taken;
}

void tw_work_share(tw_host_threads *threads, tw_work_queue *queue) {
    queue->unshared_copies = 0;
    if (!threads->wanted) {
        return;
    }
    tw_work_publish(queue, 0);
    if (is_on_offer(threads, queue)) {
        return;
    }
    end_rest(threads);
    queue->offer = ++threads->last_offer;
    atomic_store_explicit(&threads->offers[queue->offer % TW_OFFER_SLOTS], queue, memory_order_relaxed);
    atomic_store_explicit(&threads->offered, queue->offer, memory_order_release);
    if (threads->sleeping) {
        pthread_mutex_lock(&threads->lock);
        pthread_mutex_unlock(&threads->lock);
        pthread_cond_signal(&threads->has_work);
    } else if (threads->started < threads->wanted && queue->offer - threads->taken > threads->started) {
        /* If no thread can be had, the run loop does the work itself. */
        threads->started += start_thread(threads, &threads->threads[threads->started]);
    }
}

void tw_host_threads_help(tw_host_threads *threads) {
    threads->known_taken = threads->taken;
    for (uint64_t number = threads->last_offer; number > threads->known_taken; --number) {
        tw_work_queue *other = offer_at(threads, number);
        if (!tw_work_has_run(other, other->last_published) && tw_work_try_to_run(other, other->known_done + 1)) {
            return;
        }
    }
    sched_yield();
}
