#include "chip/dram_copies.h"

#include "chip/chip.h"

/* Fewer bytes are copied sooner than they are queued. */
enum { LEAST_BYTES = 512, COPIES_WORTH_SHARING = 8 };

#define NO_CORE UINT32_MAX

#define EACH_USER(user, chip, span)                                                         \
    for (uint32_t granule = (span).address / TW_DRAM_GRANULE_BYTES;                         \
         granule <= ((span).address + (span).bytes - 1) / TW_DRAM_GRANULE_BYTES; ++granule) \
        for (tw_dram_user *user = &(chip)->dram_users.table[(span).bank][granule % TW_DRAM_GRANULES]; user; user = NULL)

static bool is_pending(const tw_chip *chip, tw_dram_user user) {
    return user.number && !tw_work_has_run(chip->cores[user.core].work, user.number);
}

/* Waits for the copies that an access must follow, but for those of a core whose queue it will join. Returns whether
 * others' reads are still under way. */
static bool await_users(tw_chip *chip, tw_dram_span span, bool writes, uint32_t core) {
    bool is_shared = false;
    EACH_USER(user, chip, span) {
        if (user->core == core || !is_pending(chip, *user)) {
            continue;
        }
        if (writes || user->writes) {
            tw_work_wait_for(&chip->threads, chip->cores[user->core].work, user->number);
        } else {
            is_shared = true;
        }
    }
    return is_shared;
}

static void become_user(tw_chip *chip, tw_dram_span span, bool writes, uint32_t core, uint64_t number) {
    struct tw_dram_hull *hull = &chip->dram_users.hulls[span.bank];
    hull->first = hull->end ? tw_min(hull->first, span.address) : span.address;
    hull->end = tw_max(hull->end, span.address + span.bytes);
    EACH_USER(user, chip, span) {
        const bool is_own = user->core == core && user->number > chip->cores[core].work->known_done;
        *user = (tw_dram_user){number, writes || (is_own && user->writes), (uint8_t)core};
    }
}

static void before_access(void *context, tw_dram_span span, bool writes) {
    tw_chip *chip = context;
    const struct tw_dram_hull hull = chip->dram_users.hulls[span.bank];
    if (span.bytes && span.address < hull.end && span.address + span.bytes > hull.first) {
        await_users(chip, span, writes, NO_CORE);
    }
}

static void finish(void *context) { tw_chip_finish_work(context); }

static bool takes(void *context, uint32_t index, uint32_t address, uint32_t bytes) {
    const tw_chip *chip = context;
    const tw_tensix_core *core = &chip->cores[index];
    return bytes >= LEAST_BYTES && core->work && address >= core->system_end;
}

static uint64_t add_copy(tw_chip *chip, tw_tensix_core *core, uint8_t *to, const uint8_t *from, uint32_t address,
                         uint32_t bytes) {
    const bool fills_l1 = to == core->l1 + address;
    tw_work_next_copy(&chip->threads, core->work, to, from, bytes, fills_l1);
    tw_add_work(core, address, bytes, fills_l1);
    if (++core->work->unshared_copies >= COPIES_WORTH_SHARING) {
        tw_work_share(&chip->threads, core->work);
    }
    return core->work->last_added;
}

static uint8_t *bytes_of(const tw_chip *chip, tw_dram_span span) {
    return chip->noc.dram.banks[span.bank].bytes + span.address;
}

/* The table has room for one reader, so a second core does not put its read off. */
static bool read_later(void *context, uint32_t index, uint32_t address, tw_dram_span source) {
    tw_chip *chip = context;
    tw_tensix_core *core = &chip->cores[index];
    if (!takes(chip, index, address, source.bytes) || core->work->needs_reads_at_once ||
        await_users(chip, source, false, index)) {
        return false;
    }
    become_user(chip, source, false, index,
                add_copy(chip, core, core->l1 + address, bytes_of(chip, source), address, source.bytes));
    return true;
}

static uint64_t send_later(void *context, uint32_t index, uint32_t address, uint32_t bytes, uint8_t *stage) {
    tw_chip *chip = context;
    tw_tensix_core *core = &chip->cores[index];
    return add_copy(chip, core, stage, core->l1 + address, address, bytes);
}

/* A later copy of the same core must not find the new bytes there, nor be undone by them. */
static bool is_last_user(tw_chip *chip, tw_dram_span span, uint32_t core, uint64_t number) {
    bool is_last = true;
    EACH_USER(user, chip, span) { is_last &= user->core != core || user->number < number; }
    return is_last;
}

static bool redirect(void *context, uint32_t index, uint64_t number, tw_dram_span target) {
    tw_chip *chip = context;
    tw_work_queue *queue = chip->cores[index].work;
    await_users(chip, target, true, index);
    if (is_last_user(chip, target, index, number) && tw_work_redirect_copy(queue, number, bytes_of(chip, target))) {
        become_user(chip, target, true, index, number);
        return true;
    }
    tw_work_wait_for(&chip->threads, queue, number);
    return false;
}

const tw_noc_deferrals tw_dram_copies = {before_access, finish, takes, read_later, send_later, redirect};
