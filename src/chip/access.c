#include "chip/access.h"

#include <string.h>

#include "chip/calls.h"
#include "chip/polling.h"

/* Just below private RAM a store is taken for the stack's. */
enum { STACK_OVERSHOOT_BYTES = 0x10000 };

static tw_window between(uint32_t first, uint32_t end) { return (tw_window){first, end > first ? end - first : 0}; }

tw_windows tw_windows_of(const tw_chip *chip, const tw_processor *p) {
    if (p->is_watched) {
        return (tw_windows){0};
    }
    tw_windows windows = {.l1 = p->core->l1, .private_stores = {TW_PRIVATE_BASE, p->private_bytes}};
    if (!chip->watcher) {
        /* No job is ever pending below TW_ARGUMENTS_END. Semaphores lie below both windows. */
        const uint32_t end = tw_jobs_pending(p->core->jobs) ? TW_ARGUMENTS_END : TW_L1_BYTES;
        windows.l1_loads = between(TW_ARGUMENTS_BASE, end);
        windows.l1_stores = between(tw_max(TW_ARGUMENTS_END, p->core->watchers ? tw_watched_limit(p->core) : 0), end);
    }
    return windows;
}

static bool is_semaphore(uint32_t address) { return address - TW_SEMAPHORE_BASE < TW_SEMAPHORES * TW_SEMAPHORE_STRIDE; }
static bool is_argument(uint32_t address) { return address >= TW_ARGUMENTS_BASE && address < TW_ARGUMENTS_END; }

static tw_access_result refuse(tw_chip *chip, const tw_processor *p, const char *what, uint32_t address,
                               uint32_t bytes) {
    if (address % bytes != 0) {
        tw_raise(chip, p, TW_FAULT_MISALIGNED, "a %u-byte %s address 0x%X, which is no multiple of %u", bytes, what,
                 address, bytes);
    } else if (address >= TW_REGISTERS_BASE) {
        tw_raise(chip, p, TW_FAULT_NOT_MODELLED, "a %s the hardware register at 0x%X is not modelled", what, address);
    } else if (TW_PRIVATE_BASE - 1 - address < STACK_OVERSHOOT_BYTES) {
        tw_raise(chip, p, TW_FAULT_STACK, "a %s 0x%X, just below private RAM: the stack has overflowed", what, address);
    } else {
        tw_raise(chip, p, TW_FAULT_ADDRESS, "a %s address 0x%X, which is in neither L1 nor private RAM", what, address);
    }
    return TW_ACCESS_HALTS;
}

static tw_access describe(const tw_processor *p, const tw_instruction *at, uint32_t bytes) {
    return (tw_access){.processor = &p->seen,
                       .address = p->x[at->rs1] + at->imm,
                       .bytes = bytes,
                       .flags = at->flags,
                       .address_tag = p->tags[at->rs1]};
}

static tw_access_result deliver(tw_processor *p, const tw_instruction *at, uint32_t value, tw_tag tag,
                                uint32_t latency) {
    p->x[at->rd] = value;
    p->tags[at->rd] = tag;
    p->ready[at->rd] = p->seen.cycle + latency;
    p->all_ready = tw_max64(p->all_ready, p->ready[at->rd]);
    ++p->seen.cycle;
    return TW_ACCESS_DONE;
}

static uint32_t read_bytes(const void *source, uint32_t bytes) {
    uint32_t value = 0;
    memcpy(&value, source, bytes);
    return value;
}

/* Of L1 or of a CB's counter, which other agents change. */
static tw_access_result load_shared(tw_chip *chip, tw_processor *p, const tw_instruction *at, tw_access *access) {
    if (access->flags & TW_ACCESS_POLLS) {
        if (tw_is_ahead(chip, p)) {
            return TW_ACCESS_EARLY;
        }
        if (!tw_poll(chip, p, access->address, access->value)) {
            return TW_ACCESS_HALTS;
        }
    } else if (p->is_watched && !is_argument(access->address)) {
        tw_poll_note_read(p, access->address);
    }
    const tw_tag tag = chip->watcher ? chip->watcher->memory->load(chip->watcher, access) : (tw_tag){0};
    p->seen.cycle = tw_time_l1_load(p, p->seen.cycle);
    return deliver(p, at, access->value, tag, TW_COST_L1_LOAD);
}

static void finish_jobs_near(tw_chip *chip, const tw_processor *p, uint32_t address) {
    /* All of them, since one access is seldom alone and the windows then open. */
    if (address >= TW_ARGUMENTS_END && tw_jobs_pending(p->core->jobs)) {
        tw_jobs_finish(&chip->workers, p->core->jobs);
    }
}

static tw_access_result load_register(tw_chip *chip, tw_processor *p, const tw_instruction *at, tw_access *access) {
    const uint32_t address = access->address;
    const uint16_t *counter = tw_cb_register(p->core, address - TW_CB_REGISTERS_BASE);
    if (counter) {
        access->value = access->bytes == 1 ? (uint8_t)*counter : *counter;
        access->flags |= TW_ACCESS_POLLS;
        return load_shared(chip, p, at, access);
    }
    if (access->bytes != 4 || address < TW_WALL_CLOCK_LOW || address > TW_WALL_CLOCK_HIGH) {
        return refuse(chip, p, "load from", address, access->bytes);
    }
    tw_poll_disarm(p);
    const uint64_t clock = address == TW_WALL_CLOCK_LOW ? p->seen.cycle : p->seen.cycle >> 32;
    return deliver(p, at, (uint32_t)clock, (tw_tag){0}, TW_COST_REGISTER_LOAD);
}

tw_access_result tw_slow_load(tw_chip *chip, tw_processor *p, const tw_instruction *at, uint32_t bytes) {
    tw_access access = describe(p, at, bytes);
    const uint32_t address = access.address;
    const tw_image *image = &p->seen.binary->image;
    if (address % bytes != 0) {
        return refuse(chip, p, "load from", address, bytes);
    }
    if (address < TW_L1_BYTES) {
        finish_jobs_near(chip, p, address);
        access.value = read_bytes(p->core->l1 + address, bytes);
        access.flags |= is_semaphore(address) ? TW_ACCESS_POLLS : 0;
        access.flags &= is_argument(address) ? TW_ACCESS_DECIDES : ~0U;
        return load_shared(chip, p, at, &access);
    }
    if (address >= TW_CODE_BASE && (uint64_t)address - TW_CODE_BASE + bytes <= image->code_bytes) {
        return deliver(p, at, read_bytes(image->code + (address - TW_CODE_BASE), bytes), (tw_tag){0},
                       TW_COST_PRIVATE_LOAD);
    }
    return load_register(chip, p, at, &access);
}

/* Returns whether that changed anything. */
static bool write_bytes(tw_processor *p, void *target, uint32_t value, uint32_t bytes) {
    if (memcmp(target, &value, bytes) == 0) {
        return false;
    }
    memcpy(target, &value, bytes);
    tw_poll_disarm(p);
    return true;
}

static tw_access_result store_shared(tw_chip *chip, tw_processor *p, const tw_access *access, uint16_t *counter) {
    tw_core_state *core = p->core;
    const uint32_t address = access->address;
    if ((counter || is_semaphore(address)) && tw_is_ahead(chip, p)) {
        return TW_ACCESS_EARLY;
    }
    if (chip->watcher) {
        chip->watcher->memory->store(chip->watcher, access);
    }
    p->seen.cycle = tw_time_l1_store(p, p->seen.cycle, address) + 1;
    if (counter) {
        write_bytes(p, counter, access->value, sizeof *counter);
        tw_cb_changed(chip, core, (uint32_t)(((uint8_t *)counter - (uint8_t *)core->cbs) / sizeof *core->cbs),
                      p->seen.cycle, tw_cause_of(p));
        return TW_ACCESS_DONE;
    }
    finish_jobs_near(chip, p, address);
    if (write_bytes(p, core->l1 + address, access->value, access->bytes) && core->watchers) {
        tw_wake_watchers(chip, core, address, access->bytes, p->seen.cycle, tw_cause_of(p));
    }
    return TW_ACCESS_DONE;
}

tw_access_result tw_slow_store(tw_chip *chip, tw_processor *p, const tw_instruction *at, uint32_t bytes) {
    tw_access access = describe(p, at, bytes);
    access.value = read_bytes(&p->x[at->rs2], bytes);
    access.value_tag = p->tags[at->rs2];
    const uint32_t offset = access.address - TW_PRIVATE_BASE;
    if (access.address % bytes != 0) {
        return refuse(chip, p, "store to", access.address, bytes);
    }
    if (offset < p->private_bytes) {
        write_bytes(p, p->private_ram + offset, access.value, bytes);
        if (chip->watcher) {
            tw_tag_private_store(chip, p, offset, bytes, access.value_tag);
        }
        ++p->seen.cycle;
        return TW_ACCESS_DONE;
    }
    uint16_t *counter = tw_cb_register(p->core, access.address - TW_CB_REGISTERS_BASE);
    if (access.address < TW_L1_BYTES || counter) {
        return store_shared(chip, p, &access, counter);
    }
    return refuse(chip, p, "store to", access.address, bytes);
}
