#include "chip/copies.h"

#include <string.h>

#include "chip/settling.h"

/* Fewer bytes are copied sooner than they are queued. */
enum { LEAST_BYTES = 512, COPIES_WORTH_SHARING = 4 };

#define NO_CORE UINT32_MAX

static uint32_t first_granule(tw_remote_span span) { return span.address / TW_REMOTE_GRANULE_BYTES; }
static uint32_t end_granule(tw_remote_span span) {
    return tw_divide_up(span.address + span.bytes, TW_REMOTE_GRANULE_BYTES);
}

static tw_remote_user *parts_of(tw_chip *chip, tw_endpoint place, uint32_t granule) {
    tw_remote_users *users = &chip->remote_users;
    tw_remote_granule *row = place.is_dram ? users->of_banks[granule % TW_REMOTE_GRANULES] : users->of_cores[granule];
    return row[place.index].parts;
}

typedef struct {
    tw_remote_user *first, *last;
} user_range;

/* Of the parts of a granule that the span meets. */
static user_range users_of(tw_chip *chip, tw_remote_span span, uint32_t granule) {
    tw_remote_user *parts = parts_of(chip, span.place, granule);
    const uint32_t cut = granule * TW_REMOTE_GRANULE_BYTES + parts->cut * TW_L1_ALIGNMENT;
    return (user_range){parts + (!parts->cut || span.address >= cut), parts + (span.address + span.bytes > cut)};
}

static bool has_run(tw_chip *chip, tw_remote_user user) {
    return !user.number || tw_work_has_run(chip->cores[user.core].work, user.number);
}

/* A granule is cut anew only while no copy uses it. */
static void cut_at(tw_chip *chip, tw_endpoint place, uint32_t address) {
    const uint32_t cut = address % TW_REMOTE_GRANULE_BYTES / TW_L1_ALIGNMENT;
    tw_remote_user *parts = parts_of(chip, place, address / TW_REMOTE_GRANULE_BYTES);
    if (cut && cut != parts->cut && has_run(chip, parts[0]) && has_run(chip, parts[1])) {
        parts->cut = cut;
    }
}

static tw_hull *hull_of(tw_chip *chip, tw_endpoint place) {
    return place.is_dram ? &chip->remote_users.banks.in_table[place.index] : &chip->cores[place.index].lent;
}

static uint8_t *bytes_of(const tw_chip *chip, tw_remote_span span) {
    return tw_noc_memory(&chip->noc, span.place) + span.address;
}

/* Waits for the copies that an access must follow, but for those of a core whose queue it will join. Returns whether
 * others' reads are still under way. */
static bool await_users(tw_chip *chip, tw_remote_span span, bool writes, uint32_t core) {
    bool is_shared = false;
    for (uint32_t granule = first_granule(span); granule < end_granule(span); ++granule) {
        const user_range users = users_of(chip, span, granule);
        for (const tw_remote_user *user = users.first; user <= users.last; ++user) {
            if (user->core == core || has_run(chip, *user)) {
                continue;
            }
            if (writes || user->writes) {
                tw_work_queue *queue = chip->cores[user->core].work;
                queue->needs_reads_at_once |= !user->writes;
                tw_work_wait_for(&chip->threads, queue, user->number);
            } else {
                is_shared = true;
            }
        }
    }
    return is_shared;
}

void tw_await_remote_users(tw_chip *chip, tw_remote_span span, bool writes) {
    await_users(chip, span, writes, NO_CORE);
}

/* It is not known who reads what, so all are waited for. */
__attribute__((cold)) static void list_reads_from_now(tw_chip *chip) {
    for (uint32_t core = 0; core < tw_chip_cores(chip->spec); ++core) {
        tw_work_finish(&chip->threads, chip->cores[core].work);
    }
    memset(chip->remote_users.banks.of_reads, 0, sizeof chip->remote_users.banks.of_reads);
    chip->remote_users.banks.lists_reads = true;
}

static inline void await_unlisted_reads(tw_chip *chip, tw_remote_span span) {
    if (tw_meets_hull(chip->remote_users.banks.of_reads[span.place.index], span.address, span.bytes)) {
        list_reads_from_now(chip);
    }
}

/* For an access that takes no place in the table. */
static inline void await_bank_users(tw_chip *chip, tw_remote_span span, bool writes, uint32_t core) {
    if (tw_meets_hull(*hull_of(chip, span.place), span.address, span.bytes)) {
        await_users(chip, span, writes, core);
    }
}

static void before_dram_access(void *context, tw_remote_span span, bool writes) {
    if (writes) {
        await_unlisted_reads(context, span);
    }
    await_bank_users(context, span, writes, NO_CORE);
}

/* For a copy that is to take one. It must also follow the remote core's own records. */
static bool clear_way(tw_chip *chip, tw_remote_span span, bool writes, uint32_t core) {
    if (!span.place.is_dram) {
        tw_await_own_work(chip, &chip->cores[span.place.index], span.address, span.bytes, writes);
    } else if (writes) {
        await_unlisted_reads(chip, span);
    }
    return await_users(chip, span, writes, core);
}

static void widen(tw_hull *hull, tw_remote_span span) {
    hull->first = hull->end ? tw_min(hull->first, span.address) : span.address;
    hull->end = tw_max(hull->end, span.address + span.bytes);
}

static void become_user(tw_chip *chip, tw_remote_span span, bool writes, uint32_t core, uint64_t number) {
    const tw_work_queue *queue = chip->cores[core].work;
    widen(hull_of(chip, span.place), span);
    cut_at(chip, span.place, span.address);
    cut_at(chip, span.place, span.address + span.bytes);
    for (uint32_t granule = first_granule(span); granule < end_granule(span); ++granule) {
        const user_range users = users_of(chip, span, granule);
        for (tw_remote_user *user = users.first; user <= users.last; ++user) {
            const bool is_own = user->core == core && user->number > queue->known_done;
            user->writes = writes || (is_own && user->writes);
            user->number = number;
            user->core = (uint8_t)core;
        }
    }
}

static void share_copies(tw_chip *chip, tw_work_queue *queue) {
    if (++queue->unshared_copies >= COPIES_WORTH_SHARING) {
        tw_work_share(&chip->threads, queue);
    }
}

static void finish(void *context) { tw_chip_finish_work(context); }

/* A front end reads its own part of L1 without asking. */
static bool takes(void *context, uint32_t index, uint32_t address, tw_remote_span remote) {
    const tw_tensix_core *cores = ((const tw_chip *)context)->cores;
    return remote.bytes >= LEAST_BYTES && cores[index].work && address >= cores[index].system_end &&
           (remote.place.is_dram ||
            (remote.place.index != index && remote.address >= cores[remote.place.index].system_end));
}

static inline uint64_t add_copy(tw_chip *chip, tw_tensix_core *core, uint8_t *to, const uint8_t *from, uint32_t address,
                                uint32_t bytes, bool has_steady_source) {
    const bool fills_l1 = to == core->l1 + address;
    tw_copy_record *copy = tw_work_next_record(&chip->threads, core->work);
    *copy = (tw_copy_record){TW_COPY_KIND, fills_l1, has_steady_source, !fills_l1, address, bytes, to, from};
    tw_add_work(chip, core, address, bytes, fills_l1);
    return core->work->last_added;
}

/* A read that would be the second in the table is not put off. */
static bool read_later(void *context, uint32_t index, uint32_t address, tw_remote_span source) {
    tw_chip *chip = context;
    tw_tensix_core *core = &chip->cores[index];
    const bool is_listed = !source.place.is_dram || chip->remote_users.banks.lists_reads;
    if (!takes(chip, index, address, source) || core->work->needs_reads_at_once ||
        (is_listed && clear_way(chip, source, false, index))) {
        return false;
    }
    if (!is_listed) {
        await_bank_users(chip, source, false, index);
        widen(&chip->remote_users.banks.of_reads[source.place.index], source);
    }
    const bool is_steady = !is_listed && !tw_meets_hull(*hull_of(chip, source.place), source.address, source.bytes);
    const uint64_t number =
        add_copy(chip, core, core->l1 + address, bytes_of(chip, source), address, source.bytes, is_steady);
    if (is_listed) {
        become_user(chip, source, false, index, number);
    }
    share_copies(chip, core->work);
    return true;
}

static uint64_t send_later(void *context, uint32_t index, uint32_t address, uint32_t bytes, uint8_t *stage) {
    tw_chip *chip = context;
    tw_tensix_core *core = &chip->cores[index];
    core->work->last_write = add_copy(chip, core, stage, core->l1 + address, address, bytes, false);
    return core->work->last_write;
}

/* A later copy of the same core must not find the new bytes there, nor be undone by them. */
static bool is_last_user(tw_chip *chip, tw_remote_span span, uint32_t core, uint64_t number) {
    bool is_last = true;
    for (uint32_t granule = first_granule(span); granule < end_granule(span); ++granule) {
        const user_range users = users_of(chip, span, granule);
        for (const tw_remote_user *user = users.first; user <= users.last; ++user) {
            is_last &= user->core != core || user->number < number;
        }
    }
    return is_last;
}

static bool redirect(void *context, uint32_t index, uint64_t number, tw_remote_span target) {
    tw_chip *chip = context;
    tw_work_queue *queue = chip->cores[index].work;
    clear_way(chip, target, true, index);
    if (is_last_user(chip, target, index, number) && tw_work_redirect_copy(queue, number, bytes_of(chip, target))) {
        become_user(chip, target, true, index, number);
        share_copies(chip, queue);
        return true;
    }
    tw_work_wait_for(&chip->threads, queue, number);
    return false;
}

static void prefetch(void *context, tw_remote_span span) {
    __builtin_prefetch(parts_of(context, span.place, first_granule(span)));
    __builtin_prefetch(parts_of(context, span.place, end_granule(span) - 1));
}

const tw_noc_deferrals tw_deferred_copies = {before_dram_access, finish,   takes,   read_later,
                                             send_later,         redirect, prefetch};
