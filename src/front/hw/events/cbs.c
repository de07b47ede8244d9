/* CBs. Pushes, pops and waits show as accesses to their counters.
 *
 * The compiler keeps a processor's pointers in registers for as long as it likes, so they are worked out here from its
 * pushes and pops. A pointer that it stores must agree with that, by the next push or pop at the latest. */
#include <string.h>

#include "front/hw/events/follower.h"

/* The words of a CB's entry in `cb_interface`. Compute threads count in units of 16 B. */
enum { BYTES, LIMIT, PAGE_BYTES, PAGES, READ_AT, WRITE_AT, ENTRY_WORDS = 8 };
enum { MOST_PAGES = INT16_MAX };

static uint32_t unit_of(const tw_follower *f) { return f->shown.kind >= TW_UNPACK ? 16 : 1; }

static void look_at_interface(tw_follower *f, uint32_t cb, const tw_cb_info *info) {
    tw_hart *hart = &f->own->base.hart;
    uint32_t entry[ENTRY_WORDS];
    const uint32_t offset = f->binary->symbols[TW_CB_INTERFACE] - TW_PRIVATE_BASE + cb * (uint32_t)sizeof entry;
    if (offset > hart->ram.window.bytes - sizeof entry) {
        return;
    }
    memcpy(entry, hart->ram.bytes + offset, sizeof entry);
    for (uint32_t word = READ_AT; word <= WRITE_AT; word++) {
        if (f->shown.kind != (word == READ_AT ? TW_PACK : TW_UNPACK)) {
            f->cbs->moved |= (uint64_t)(entry[word] != info->address / unit_of(f)) << cb % TW_CBS;
            tw_tag_private(hart, offset + 4 * word, (tw_tag){.origin = 1 + cb});
        }
    }
}

void tw_begin_cbs(tw_follower *f) {
    const tw_core_info *info = tw_core_info_of(f);
    f->cbs->moved = f->cbs->unexplained[TW_BACK] = f->cbs->unexplained[TW_FRONT] = 0;
    for (uint64_t left = f->own->kernel.is_checked ? info->cb_mask : 0; left; left &= left - 1) {
        const uint32_t cb = (uint32_t)__builtin_ctzll(left);
        const tw_cb_info *place = &info->cbs[cb];
        f->cbs->of[cb] = (struct tw_followed_cb){.pointers = {place->address, place->address},
                                                 .pages = place->bytes / place->page_bytes};
        if (f->shown.kind != TW_MATH) {
            look_at_interface(f, cb, place);
        }
    }
}

static bool exists(const tw_follower *f, uint32_t cb) { return tw_core_info_of(f)->cb_mask >> cb & 1; }
static uint32_t capacity_of(const tw_follower *f, uint32_t cb) { return exists(f, cb) ? f->cbs->of[cb].pages : 0; }

tw_cb_pointers tw_shown_cb_pointers(const tw_follower *f, uint32_t cb) {
    const tw_cb_info *info = &tw_core_info_of(f)->cbs[cb];
    const tw_followed_cbs *cbs = f->cbs;
    if (!exists(f, cb) || (cbs->moved | cbs->unexplained[TW_BACK] | cbs->unexplained[TW_FRONT]) >> cb & 1) {
        return (tw_cb_pointers){.page_bytes = info->page_bytes, .pages = capacity_of(f, cb)};
    }
    return (tw_cb_pointers){cbs->of[cb].pointers[TW_FRONT],
                            cbs->of[cb].pointers[TW_BACK],
                            info->address + info->bytes,
                            info->bytes,
                            info->page_bytes,
                            cbs->of[cb].pages};
}

/* The API stores a pointer before it wraps it round, too. */
static bool agrees(const tw_cb_info *info, uint32_t stored, uint32_t pointer) {
    return stored == pointer || stored == pointer + info->bytes;
}

void tw_follow_interface_store(tw_follower *f, uint32_t offset, uint32_t value) {
    const uint32_t cb = offset / (4 * ENTRY_WORDS);
    const uint32_t word = offset / 4 % ENTRY_WORDS;
    if (word == READ_AT || word == WRITE_AT) {
        tw_add_deed(f, &(tw_deed){.kind = TW_DEED_CB_POINTER,
                                  .pointer = {cb, value * unit_of(f), word == READ_AT ? TW_FRONT : TW_BACK}});
    } else if (word < READ_AT) {
        f->cbs->moved |= 1ULL << cb;
        f->cbs->of[cb].pages = word == PAGES ? value : f->cbs->of[cb].pages;
    }
}

static void follow_pointer(tw_follower *f, uint32_t cb, tw_cb_end end, uint32_t address) {
    const bool is_explained = agrees(&tw_core_info_of(f)->cbs[cb], address, f->cbs->of[cb].pointers[end]);
    f->cbs->of[cb].stored[end] = address;
    f->cbs->unexplained[end] = (f->cbs->unexplained[end] & ~(1ULL << cb)) | (uint64_t)!is_explained << cb;
}

static void advance(tw_follower *f, tw_cb_register counter, uint16_t pages, uint16_t count, bool is_by_api) {
    const uint32_t cb = counter.index;
    const tw_cb_info *info = &tw_core_info_of(f)->cbs[cb];
    struct tw_followed_cb *followed = &f->cbs->of[cb];
    const uint32_t limit = info->address + info->bytes;
    uint32_t next = followed->pointers[counter.end] + pages * info->page_bytes;
    next -= next == limit || (next > limit && f->shown.kind >= TW_UNPACK) ? info->bytes : 0;
    const bool strays =
        f->cbs->unexplained[counter.end] >> cb & 1 && !agrees(info, followed->stored[counter.end], next);
    f->cbs->moved |= (uint64_t)(strays || !is_by_api) << cb;
    f->cbs->unexplained[counter.end] &= ~(1ULL << cb);
    if (f->cbs->moved >> cb & 1) {
        TW_TELL(f, CB_COUNTER_STORED, .cb = {counter.end, cb, count});
    } else {
        TW_TELL(f, CB_ADVANCED, .cb = {counter.end, cb, pages});
    }
    followed->pointers[counter.end] = next;
}

void tw_follow_counter_store(tw_hw_processor *own, uint32_t pc, uint32_t address, uint32_t value, uint64_t cycle) {
    tw_follower *f = tw_follower_of(own);
    tw_core_events *events = &own->core->events;
    const tw_cb_register counter = tw_cb_counter_at(address);
    if (!tw_is_followed(f, pc)) {
        return;
    }
    tw_tell_due_deeds(f);
    tw_show_at(f, pc, cycle);
    uint16_t *count = &events->counts[counter.index][counter.end];
    if (f->relay->checker) {
        const tw_call_kind call = tw_call_at(f, pc, f->calls.depth, f->calls.callers)->kind;
        const uint16_t pages = (uint16_t)(value - *count);
        advance(f, counter, pages, (uint16_t)value,
                (call == TW_CALLS_PUSH_BACK || call == TW_CALLS_POP_FRONT) && pages <= MOST_PAGES);
    }
    *count = (uint16_t)value;
    events->count_causes[counter.index][counter.end] =
        (tw_cause){.processor = f->shown.id, .pc = f->shown.pc, .cycle = f->shown.cycle};
}

/* The least n for which the code goes another way when the counter is `none` + n than when it is `none`, or 0. */
static uint32_t find_pages(tw_follower *f, const tw_instruction *at, uint32_t none) {
    uint16_t *guess = &f->cbs->guesses[f->own->base.state.pc / 4 % TW_PAGE_GUESSES];
    if (*guess && tw_tells_apart(f, at, (uint16_t)(none + *guess - 1), (uint16_t)(none + *guess))) {
        return *guess;
    }
    uint32_t low = 0;
    uint32_t high = 1;
    for (; !tw_tells_apart(f, at, (uint16_t)none, (uint16_t)(none + high)); high = 2 * high + 1) {
        if ((low = high) == MOST_PAGES) {
            return 0;
        }
    }
    while (high - low > 1) {
        const uint32_t middle = (low + high) / 2;
        *(tw_tells_apart(f, at, (uint16_t)none, (uint16_t)(none + middle)) ? &high : &low) = middle;
    }
    return *guess = (uint16_t)high;
}

/* The wait at `end` that a load of the other end's counter is a turn of. Returns the pages that it finds. */
static uint32_t find_wait(tw_follower *f, const tw_instruction *at, tw_cb_register loaded, uint32_t value,
                          tw_cb_wait *wait) {
    const uint32_t cb = loaded.index;
    const tw_cb_end end = loaded.end == TW_BACK ? TW_FRONT : TW_BACK;
    const bool is_ahead = f->own->kernel.is_checked && f->shown.kind >= TW_UNPACK;
    const uint16_t own_count = is_ahead ? f->cbs->of[cb].queued_count : f->own->core->events.counts[cb][end];
    const tw_cb_info *info = &tw_core_info_of(f)->cbs[cb];
    const uint32_t capacity =
        f->own->kernel.is_checked ? capacity_of(f, cb) : info->bytes / tw_max(info->page_bytes, 1);
    const uint32_t none = end == TW_FRONT ? own_count : own_count - capacity;
    *wait = (tw_cb_wait){{end, cb, find_pages(f, at, none)}, own_count, (uint16_t)value, false};
    return (uint16_t)(value - none);
}

void tw_follow_counter_load(tw_follower *f, const tw_instruction *at, uint32_t address, uint32_t value) {
    const tw_cb_register loaded = tw_cb_counter_at(address);
    const tw_call_kind call = tw_call_now(f)->kind;
    const bool is_at_front = call == TW_CALLS_WAIT_FRONT || call == TW_CALLS_TEST_FRONT;
    const bool is_at_back = call == TW_CALLS_RESERVE_BACK || call == TW_CALLS_TEST_BACK;
    if (call == TW_CALLS_PUSH_BACK || call == TW_CALLS_POP_FRONT ||
        (loaded.end == TW_FRONT ? is_at_front : is_at_back)) {
        return;
    }
    tw_deed deed;
    deed.kind = TW_DEED_CB_WAIT;
    const uint32_t found = is_at_front || is_at_back ? find_wait(f, at, loaded, value, &deed.wait) : 0;
    if (!(is_at_front || is_at_back) || !deed.wait.cb.pages) {
        TW_TELL_IN_TURN(f, CB_COUNTER_LOADED, .cb = {loaded.end, loaded.index, (uint16_t)value});
    } else if (found >= deed.wait.cb.pages) {
        deed.wait.is_test = call == TW_CALLS_TEST_FRONT || call == TW_CALLS_TEST_BACK;
        tw_add_deed(f, &deed);
    }
}

static bool is_in_turn(const tw_follower *f, const tw_cb_wait *wait) {
    return wait->own_count == f->own->core->events.counts[wait->cb.index][wait->cb.end];
}

void tw_tell_cb_deed(tw_follower *f, const tw_deed *deed) {
    const tw_cb_wait *wait = &deed->wait;
    if (deed->kind == TW_DEED_CB_POINTER) {
        follow_pointer(f, deed->pointer.cb, deed->pointer.end, deed->pointer.address);
    } else if (!is_in_turn(f, wait)) {
        TW_TELL(f, CB_COUNTER_LOADED,
                .cb = {wait->cb.end == TW_BACK ? TW_FRONT : TW_BACK, wait->cb.index, wait->seen_count});
    } else {
        if (!wait->is_test) {
            TW_TELL(f, CB_REQUESTED, .cb = wait->cb);
        }
        TW_TELL(f, CB_ACQUIRED, .cb = wait->cb);
    }
}

tw_wait tw_tell_cb_wait(tw_follower *f, uint32_t address) {
    const tw_hart *hart = &f->own->base.hart;
    const tw_cb_register loaded = tw_cb_counter_at(address);
    const uint32_t value = f->own->core->events.counts[loaded.index][loaded.end];
    const tw_call_kind call = tw_call_now(f)->kind;
    tw_cb_wait wait;
    const uint32_t found = find_wait(f, tw_instruction_at(hart->code, hart->state.pc), loaded, value, &wait);
    if (wait.cb.pages && is_in_turn(f, &wait) && (call == TW_CALLS_WAIT_FRONT || call == TW_CALLS_RESERVE_BACK)) {
        TW_TELL(f, CB_REQUESTED, .cb = wait.cb);
    }
    return (tw_wait){loaded.end == TW_BACK ? TW_WAITS_FOR_PAGES : TW_WAITS_FOR_ROOM, loaded.index,
                     tw_max(wait.cb.pages, found + 1), found};
}
