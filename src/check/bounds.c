#include "check/bounds.h"

#include "base/numbers.h"
#include "check/cb_view.h"
#include "check/cbs.h"
#include "check/names.h"
#include "check/races.h"
#include "check/reporter.h"

/* Origins up to TW_CBS are CBs. */
enum { FIRST_TENSOR_ORIGIN = TW_CBS + 1, MAX_STRAYS = 8, CB_ALIGNMENT = 64 };

/* An access that left the CB of its address. */
typedef struct {
    tw_contact contact;
    uint32_t bytes, cb;
    bool wraps; /* it is within the pages that its processor holds, which go on at the ring's start */
} stray;

typedef struct tw_core_bounds {
    stray strays[MAX_STRAYS];
    uint32_t strays_count;
    bool is_arena;
} core_bounds;

static core_bounds *bounds_of(tw_check *check, uint32_t core) {
    if (!check->cores[core].bounds) {
        check->cores[core].bounds = TW_NEW(&check->store, core_bounds, 1);
    }
    return check->cores[core].bounds;
}

static bool is_within(uint32_t address, uint32_t bytes, uint32_t start, uint32_t size) {
    return address - start < size && bytes <= size - (address - start);
}

uint32_t tw_origin_of_page(tw_check *check, uint32_t processor, tw_buffer_type buffer, uint32_t base, uint32_t page) {
    const tw_known_tensor *tensor = tw_tensor_at(check->tensors, buffer, base);
    if (!tensor) {
        return 0;
    }
    const uint32_t origin = FIRST_TENSOR_ORIGIN + 2 * (uint32_t)(tensor - check->tensors->of[buffer].items) + buffer;
    if (page >= tw_tensor_pages(tensor)) {
        check->order->agents[processor].wild_origin = origin;
        check->order->agents[processor].wild_page = page;
    }
    return origin;
}

/* The end of the allocation that holds an address, or 0. */
static uint32_t allocation_end(const tw_check *check, const tw_contact *contact, uint32_t address) {
    const uint32_t memory = contact->memory;
    if (tw_buffer_of(memory) == TW_L1) {
        const tw_core_setup *setup = &check->setups[memory];
        if (tw_is_semaphore(address)) {
            return setup->semaphore_mask >> tw_semaphore_at(address) & 1 ? (address | (TW_SEMAPHORE_STRIDE - 1)) + 1
                                                                         : 0;
        }
        if (address < TW_ARGUMENTS_END) {
            const bool is_zeros = address - TW_ZEROS_BASE < TW_ZEROS_BYTES && !contact->writes;
            return address >= TW_ARGUMENTS_BASE ? TW_ARGUMENTS_END : is_zeros ? TW_ZEROS_BASE + TW_ZEROS_BYTES : 0;
        }
        const uint32_t cb = tw_cb_at(check, memory, address);
        if (cb != TW_NO_CB) {
            return setup->cbs[cb].address + setup->cbs[cb].bytes;
        }
    }
    /* A tensor's addresses are reserved on every core, so a multicast harms none that has no shard. */
    const tw_known_tensor *tensor = tw_tensor_at(check->tensors, tw_buffer_of(memory), address);
    const bool is_here = tensor && (tensor->first_page[memory] != TW_NO_PAGE || !tensor->paging.shard_page_rows ||
                                    tw_is_multicast(contact->act));
    return is_here ? tensor->address + tensor->paging.bank_bytes : 0;
}

static bool is_between_cbs(const tw_check *check, uint32_t memory, uint32_t address) {
    return tw_buffer_of(memory) == TW_L1 && address % CB_ALIGNMENT && check->cores[memory].bounds &&
           check->cores[memory].bounds->is_arena &&
           tw_cb_at(check, memory, tw_round_up(address, CB_ALIGNMENT)) != TW_NO_CB;
}

/* How many of the bytes are allocated, from the first on. */
static uint32_t allocated_bytes(const tw_check *check, const tw_contact *contact, uint32_t bytes) {
    uint32_t done = 0;
    while (done < bytes) {
        const uint32_t address = contact->address + done;
        uint32_t end = allocation_end(check, contact, address);
        end = !end && is_between_cbs(check, contact->memory, address) ? tw_round_up(address, CB_ALIGNMENT) : end;
        if (!end) {
            break;
        }
        done = end - contact->address;
    }
    return done;
}

static void report_unallocated(tw_check *check, const tw_contact *contact, uint32_t allocated) {
    const uint32_t memory = contact->memory;
    const uint32_t address = contact->address;
    const tw_spot spot = contact->act->spot;
    if (tw_is_multicast(contact->act) && contact->writes) {
        TW_ERROR_AT(check, MULTICAST, spot, TW_NOWHERE,
                    .message = TW_SAY(check, "a multicast reaches %s, which has no CB, semaphore or tensor there",
                                      tw_name_memory(check, memory)),
                    .help = "give every core of the rectangle the CB or semaphore, even one that runs no kernel",
                    .first = tw_name_contact(check, contact));
    } else if (allocated) {
        TW_ERROR_AT(check, OUT_OF_BOUNDS, spot, TW_NOWHERE,
                    .message = TW_SAY(check, "an access runs past the end of %s",
                                      tw_name_place(check, memory, address + allocated - 1)),
                    .help = "check its size and offset against the allocation's",
                    .first = tw_name_contact(check, contact));
    } else {
        TW_ERROR_AT(check, OUT_OF_BOUNDS, spot, TW_NOWHERE,
                    .message = TW_SAY(check, "an access is to %s, which the launch does not give %s%s",
                                      tw_name_place(check, memory, address), tw_name_memory(check, memory),
                                      contact->writes && address < TW_SEMAPHORE_BASE ? " to write" : ""),
                    .help = "check the address and the core, and that the CB, semaphore or tensor exists there",
                    .first = tw_name_contact(check, contact));
    }
}

static void report_stray(tw_check *check, const stray *access) {
    const tw_contact *contact = &access->contact;
    const tw_cb_setup *cb = &check->setups[tw_core_of(contact->act->spot.processor)].cbs[access->cb];
    if (access->wraps) {
        TW_ERROR_AT(check, CB_WINDOW, contact->act->spot, TW_NOWHERE,
                    .message = TW_SAY(check, "an access crosses the end of CB %u, where pages do not wrap", access->cb),
                    .help = "make the CB's size a multiple of the pages that are used at a time",
                    .first = tw_name_contact(check, contact));
        return;
    }
    TW_ERROR_AT(check, OUT_OF_BOUNDS, contact->act->spot, TW_NOWHERE,
                .message = TW_SAY(check, "an address from CB %u leaves it: %u B at offset %d, and the CB has %u B",
                                  access->cb, access->bytes, (int32_t)(contact->address - cb->address), cb->bytes),
                .help = "check the size and the offset against the CB's page size and pages",
                .first = tw_name_contact(check, contact));
}

static void hold_stray(tw_check *check, const stray *access) {
    core_bounds *bounds = bounds_of(check, tw_core_of(access->contact.act->spot.processor));
    for (uint32_t i = 0; i < bounds->strays_count; i++) {
        if (bounds->strays[i].contact.act->spot.site == access->contact.act->spot.site) {
            return;
        }
    }
    if (bounds->strays_count < MAX_STRAYS) {
        tw_act_hold(access->contact.act);
        bounds->strays[bounds->strays_count++] = *access;
    }
}

static bool check_cb_origin(tw_check *check, const tw_contact *contact, uint32_t bytes, uint32_t cb) {
    const uint32_t processor = contact->act->spot.processor;
    const tw_cb_setup *own = &check->setups[tw_core_of(processor)].cbs[cb];
    const tw_cb_setup *there = &check->setups[contact->memory].cbs[cb];
    if ((check->setups[contact->memory].cb_mask >> cb & 1) &&
        is_within(contact->address, bytes, there->address, there->bytes)) {
        return true;
    }
    const uint32_t allocated = allocated_bytes(check, contact, bytes);
    const bool has_own = check->setups[tw_core_of(processor)].cb_mask >> cb & 1;
    if (has_own && !is_within(contact->address, bytes, own->address, own->bytes)) {
        const stray access = {*contact, bytes, cb, tw_cb_holds(check, processor, cb, contact->address, bytes)};
        if (allocated >= bytes) {
            hold_stray(check, &access);
            return true;
        }
        report_stray(check, &access);
    } else if (allocated < bytes) {
        report_unallocated(check, contact, allocated);
    }
    return allocated >= bytes;
}

static const char *name_overrun(tw_check *check, const tw_contact *contact, uint32_t origin, bool starts_inside) {
    const tw_agent *agent = &check->order->agents[contact->act->spot.processor];
    if (starts_inside) {
        return "runs past the end of";
    }
    return agent->wild_origin == origin ? TW_SAY(check, "is to page %u, outside", agent->wild_page) : "is outside";
}

/* By address and not by page id, as an accessor may have a page size of its own. */
static bool check_tensor_origin(tw_check *check, const tw_contact *contact, uint32_t bytes, uint32_t origin) {
    const tw_known_tensor *tensor =
        &check->tensors->of[tw_buffer_of(contact->memory)].items[(origin - FIRST_TENSOR_ORIGIN) / 2];
    const bool starts_inside = contact->address - tensor->address < tensor->paging.bank_bytes &&
                               tw_tensor_page_at(tensor, contact->memory, contact->address) != TW_NO_PAGE;
    if (starts_inside && is_within(contact->address, bytes, tensor->address, tensor->paging.bank_bytes)) {
        return true;
    }
    TW_ERROR_AT(check, OUT_OF_BOUNDS, contact->act->spot, TW_NOWHERE,
                .message = TW_SAY(check, "an access %s %s, which has %s of %u B",
                                  name_overrun(check, contact, origin, starts_inside), tensor->label,
                                  tw_name_count(check, tw_tensor_pages(tensor), "page"), tensor->paging.page_bytes),
                .help = "check the page id, the offset and the size, and that the accessor is this tensor's",
                .first = tw_name_contact(check, contact));
    return false;
}

bool tw_check_bounds(tw_check *check, const tw_contact *contact, uint32_t bytes, uint32_t origin) {
    const tw_buffer_type buffer = tw_buffer_of(contact->memory);
    if (origin && origin < FIRST_TENSOR_ORIGIN && buffer == TW_L1) {
        return check_cb_origin(check, contact, bytes, origin - 1);
    }
    const uint32_t number = origin - FIRST_TENSOR_ORIGIN;
    if (origin >= FIRST_TENSOR_ORIGIN && origin != TW_MIXED_ORIGIN && number % 2 == buffer &&
        !tw_is_multicast(contact->act)) {
        return check_tensor_origin(check, contact, bytes, origin);
    }
    const uint32_t allocated = allocated_bytes(check, contact, bytes);
    if (allocated < bytes) {
        report_unallocated(check, contact, allocated);
    }
    return allocated >= bytes;
}

void tw_notice_arena(tw_check *check, const tw_processor_state *processor, uint32_t cb) {
    const tw_cb_setup *setup = &check->setups[processor->core].cbs[cb];
    const tw_cb_view view = tw_cb_view_of(processor, cb);
    /* A pointer just past the end is the mark of a push that crossed it. */
    const bool strays = view.read_at - setup->address >= setup->bytes || view.write_at - setup->address >= setup->bytes;
    if (view.limit != setup->address + setup->bytes || view.bytes != setup->bytes ||
        (strays && !tw_cb_is_faulty(check, processor->core, cb))) {
        bounds_of(check, processor->core)->is_arena = true;
    }
}

void tw_conclude_bounds(tw_check *check, uint32_t core) {
    const core_bounds *bounds = check->cores[core].bounds;
    if (!bounds || !bounds->strays_count) {
        return;
    }
    for (uint32_t kind = 0; kind < TW_PROCESSORS_PER_CORE; kind++) {
        const tw_processor_state *processor = tw_chip_processor(check->chip, tw_processor_on(core, kind));
        for (uint64_t mask = processor ? check->setups[core].cb_mask : 0; mask; mask &= mask - 1) {
            tw_notice_arena(check, processor, (uint32_t)__builtin_ctzll(mask));
        }
    }
    for (uint32_t i = 0; i < bounds->strays_count && !bounds->is_arena; i++) {
        report_stray(check, &bounds->strays[i]);
    }
}
