/* A kernel's own loads and stores, on their way to the checker. */
#include "front/hw/events/follower.h"

/* NULL if it is not checked. */
static tw_follower *shown_follower(const tw_listener *self, const tw_processor_state *state) {
    const tw_hw_processor *own = tw_hw_of(tw_processor_of((tw_hart *)state));
    if (!own->kernel.is_checked || !((const tw_relay *)self)->checker) {
        return NULL;
    }
    tw_follower *f = tw_follower_of(own);
    tw_show_now(f);
    return f;
}

/* Below the arguments lie the firmware's words: counters, tables, and the buffers of DPRINT and Watcher. */
static bool is_firmwares(const tw_follower *f, uint32_t address) {
    return address < tw_core_info_of(f)->arguments.address;
}

/* The checker would grant streaks by the pcs that it is shown, which no hart has. */
static tw_scalar_access as_shown(const tw_follower *f, const tw_scalar_access *scalar) {
    tw_scalar_access shown = *scalar;
    shown.processor = &f->shown;
    shown.streaks = NULL;
    return shown;
}

static tw_tag load(tw_listener *self, const tw_scalar_access *scalar) {
    tw_follower *f = shown_follower(self, scalar->processor);
    tw_flag_wait wait;
    if (!f || is_firmwares(f, scalar->address)) {
        return (tw_tag){0};
    }
    if (tw_find_flag_wait(f, scalar->address, &wait)) {
        if (wait.until == TW_UNTIL_EQUAL ? scalar->value == wait.value : scalar->value >= wait.value) {
            TW_TELL(f, FLAG_WAITED, .flag = {wait, tw_allocation_of(scalar->address_tag)});
        }
        return (tw_tag){0};
    }
    const tw_scalar_access shown = as_shown(f, scalar);
    tw_listener *checker = f->relay->checker;
    return checker->memory->load(checker, &shown);
}

static void store(tw_listener *self, const tw_scalar_access *scalar) {
    tw_follower *f = shown_follower(self, scalar->processor);
    if (f && !(is_firmwares(f, scalar->address) && tw_mark_at(f, scalar->processor->pc).is_api)) {
        tw_scalar_access shown = as_shown(f, scalar);
        shown.address_tag.origin = tw_allocation_of(scalar->address_tag);
        tw_listener *checker = f->relay->checker;
        checker->memory->store(checker, &shown);
    }
}

static void use(tw_listener *self, const tw_processor_state *processor, uint32_t taint, tw_use how) {
    tw_follower *f = shown_follower(self, processor);
    if (f) {
        tw_listener *checker = f->relay->checker;
        checker->memory->use(checker, &f->shown, taint, how);
    }
}

const tw_memory_watcher tw_relayed_memory = {.load = load, .store = store, .use = use};
