/* The chip's lifetime, and what joins its cores to the NoC. */
#include "chip/chip.h"

#include <string.h>

#include "base/error.h"
#include "base/pages.h"
#include "chip/polling.h"
#include "chip/view.h"

/* All cores use the same addresses, which without a gap would share a few sets of this computer's caches. */
enum { L1_STRIDE = TW_L1_BYTES + 5 * 4096 + 17 * TW_CACHE_LINE };

static void before_access(void *context, uint32_t core, uint32_t address, uint32_t bytes, bool writes) {
    tw_chip *chip = context;
    tw_before_l1_access(chip, &chip->cores[core], address, bytes, writes);
}

static void after_write(void *context, uint32_t core, uint32_t address, uint32_t bytes, const tw_cause *cause) {
    tw_chip *chip = context;
    if (address < chip->cores[core].system_end) {
        chip->front->system_written(&chip->cores[core], address, bytes,
                                    (tw_cause){.processor = cause->processor, .cycle = chip->sim.queue.now});
    }
    tw_wake_watchers(&chip->cores[core], address, bytes, chip->sim.queue.now, cause);
}

static void counted(void *context, const tw_noc_command *command) {
    tw_chip *chip = context;
    chip->front->niu_counted(chip, command);
}

static void may_accept(void *context, uint32_t core, uint32_t noc, const tw_cause *cause) {
    tw_chip *chip = context;
    for (uint32_t left = chip->cores[core].niu_waiters; left; left &= left - 1) {
        tw_processor *p = chip->cores[core].processors[__builtin_ctz(left)];
        if (tw_waits_for(p, TW_WAITS_FOR_NIU, noc)) {
            p->core->niu_waiters &= (uint8_t)~tw_watcher_bit(p);
            tw_wake(p, chip->sim.queue.now, *cause);
        }
    }
}

tw_status tw_chip_create(const tw_chip_options *options, tw_chip **chip, tw_error *error) {
    const size_t cores = tw_chip_cores(options->spec);
    tw_chip *made = tw_map_huge_pages(sizeof *made);
    if (!made) {
        return tw_out_of_memory(error);
    }
    made->spec = options->spec;
    made->simd = options->simd;
    tw_view_init(made);
    tw_host_threads_init(&made->threads, options->threads);
    tw_noc_init(&made->noc, &made->sim, made->spec,
                (tw_noc_client){made, before_access, after_write, counted, may_accept});
    made->noc.deferrals = made->threads.wanted ? &tw_deferred_copies : NULL;
    made->l1 = tw_map_pages(cores * L1_STRIDE);
    if (!made->l1) {
        tw_chip_destroy(made);
        return tw_out_of_memory(error);
    }
    for (size_t core = 0; core < cores; ++core) {
        made->cores[core].l1 = made->noc.l1[core] = made->l1 + core * L1_STRIDE;
        made->cores[core].work_floor = TW_L1_BYTES;
    }
    *chip = made;
    return TW_OK;
}

void tw_chip_destroy(tw_chip *chip) {
    if (chip) {
        tw_dram_free(&chip->noc.dram);
        tw_unmap_pages(chip->l1, (size_t)tw_chip_cores(chip->spec) * L1_STRIDE);
        tw_pool_free(&chip->sim.pool);
        tw_host_threads_destroy(&chip->threads);
        tw_unmap_huge_pages(chip, sizeof *chip);
    }
}

static void reset_core(tw_tensix_core *core) {
    core->watchers = core->cb_waiters = core->niu_waiters = 0;
    core->watched_end = 0;
    memset(core->cbs, 0, sizeof core->cbs);
    if (core->has_mail) {
        memset(core->mailboxes, 0, sizeof core->mailboxes);
        core->has_mail = false;
    }
    for (size_t kind = 0; kind < TW_PROCESSORS_PER_CORE; ++kind) {
        tw_processor *p = core->processors[kind];
        if (p->state.code) { /* a store to one that never ran would cost a page */
            p->state.code = NULL;
            p->blocked = false;
        }
    }
}

void tw_chip_reset(tw_chip *chip, uint64_t cycle_limit, uint64_t seed) {
    tw_chip_finish_work(chip); /* a copy may lead to a block of the pool */
    tw_sim_reset(&chip->sim, cycle_limit, seed);
    tw_noc_reset(&chip->noc);
    chip->progress_cycle = chip->progress_instructions = chip->events_run = 0;
    for (uint32_t core = 0; core < tw_chip_cores(chip->spec); ++core) {
        reset_core(&chip->cores[core]);
    }
}

tw_tile_regs *tw_chip_settle(tw_chip *chip, uint32_t core) {
    tw_work_finish(&chip->threads, chip->cores[core].work);
    return chip->front->tile_regs(&chip->cores[core]);
}

void tw_chip_finish_work(tw_chip *chip) {
    for (uint32_t core = 0; core < tw_chip_cores(chip->spec); ++core) {
        tw_work_queue *queue = chip->cores[core].work;
        tw_work_finish(&chip->threads, queue);
        chip->cores[core].lent = (tw_hull){0};
        if (queue) {
            queue->needs_reads_at_once = false;
            queue->unshared_copies = 0;
        }
    }
    memset(&chip->remote_users.banks, 0, sizeof chip->remote_users.banks);
}

void tw_chip_settle_all(tw_chip *chip) {
    /* The other threads go through the cores from the other end. */
    for (uint32_t core = tw_chip_cores(chip->spec); chip->threads.started && core--;) {
        if (tw_work_is_pending(chip->cores[core].work)) {
            tw_work_share(&chip->threads, chip->cores[core].work);
        }
    }
    tw_chip_finish_work(chip);
    tw_host_threads_rest(&chip->threads);
}
