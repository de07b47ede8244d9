#include "check/rules/bounds.h"

#include "base/numbers.h"
#include "check/explain/names.h"
#include "check/explain/reporter.h"
#include "check/memory/races.h"
#include "check/order/cbs.h"

/* Origins up to TW_CBS are CBs. A tensor's is made of its index, its buffer type, and MISPLACED if the accessor has the
 * wrong page size. */
enum { FIRST_TENSOR_ORIGIN = TW_CBS + 1, MISPLACED = 2, ORIGINS_PER_TENSOR = 4 };
enum { MAX_STRAYS = 8, CB_ALIGNMENT = 64 };

/* An access that left the CB of its address. */
typedef struct {
    tw_access_point point;
    uint32_t bytes, cb;
    bool wraps; /* it is within the pages that its processor holds, which go on at the ring's start */
} stray_access;

typedef struct tw_core_bounds {
    stray_access strays[MAX_STRAYS];
    uint32_t strays_count;
    bool is_arena;
} core_bounds;

static bool is_within(uint32_t address, uint32_t bytes, uint32_t start, uint32_t size) {
    return address - start < size && bytes <= size - (address - start);
}

uint32_t tw_origin_of_page(tw_check *check, uint32_t processor, tw_buffer_type buffer, uint32_t base, uint32_t page,
                           uint32_t address) {
    const tw_known_tensor *tensor = tw_tensor_at(check->tensors, buffer, base);
    if (!tensor) {
        return 0;
    }
    tw_thread_order *thread = &check->order->threads[processor];
    uint32_t origin =
        FIRST_TENSOR_ORIGIN + ORIGINS_PER_TENSOR * (uint32_t)(tensor - check->tensors->of[buffer].items) + buffer;
    const bool is_wild = page >= tw_tensor_pages(tensor);
    if (address - base != tw_tensor_page_offset(tensor, page) && !(is_wild && tensor->paging.shard_page_rows)) {
        origin += MISPLACED;
        thread->misplaced_page = page;
        thread->misplaced_offset = address - base;
    }
    if (is_wild) {
        thread->wild_origin = origin;
        thread->wild_page = page;
    }
    return origin;
}

uint32_t tw_origin_of_argument(tw_check *check, uint32_t processor, uint32_t value) {
    for (tw_buffer_type buffer = TW_DRAM; buffer <= TW_L1; buffer++) {
        const tw_known_tensor *tensor = tw_tensor_at(check->tensors, buffer, value);
        if (tensor && tensor->address == value && !tensor->is_opaque && !tensor->paging.shard_page_rows) {
            return tw_origin_of_page(check, processor, buffer, value, 0, value);
        }
    }
    return 0;
}

static uint32_t end_of(tw_l1_range range) { return range.address + range.bytes; }

static uint32_t reserved_end(const tw_core_info *info, uint32_t address, bool writes) {
    if (tw_range_holds(info->semaphore_slots, address)) {
        const bool exists = info->semaphore_mask >> tw_semaphore_at(info, address) & 1;
        return exists ? (address | (TW_SEMAPHORE_STRIDE - 1)) + 1 : 0;
    }
    if (tw_range_holds(info->arguments, address)) {
        return end_of(info->arguments);
    }
    return tw_range_holds(info->zeros, address) && !writes ? end_of(info->zeros) : 0;
}

/* The end of the allocation that holds an address, or 0. */
static uint32_t allocation_end(const tw_check *check, const tw_access_point *point, uint32_t address) {
    const uint32_t memory = point->memory;
    if (tw_buffer_of(memory) == TW_L1) {
        const tw_core_info *info = &check->info->cores[memory];
        if (tw_range_holds(info->reserved, address)) {
            return reserved_end(info, address, point->writes);
        }
        const uint32_t cb = tw_cb_at(check, memory, address);
        if (cb != TW_NO_CB) {
            return info->cbs[cb].address + info->cbs[cb].bytes;
        }
    }
    /* A tensor's addresses are reserved on every core, so a multicast harms none that has no shard. */
    const tw_known_tensor *tensor = tw_tensor_at(check->tensors, tw_buffer_of(memory), address);
    const bool is_here = tensor && (tensor->first_page[memory] != TW_NO_PAGE || !tensor->paging.shard_page_rows ||
                                    tw_is_multicast(point->access));
    return is_here ? tensor->address + tensor->paging.bank_bytes : 0;
}

bool tw_keeps_arena(const tw_check *check, uint32_t core) {
    return check->cores[core].bounds && check->cores[core].bounds->is_arena;
}

static bool is_between_cbs(const tw_check *check, uint32_t memory, uint32_t address) {
    return tw_buffer_of(memory) == TW_L1 && address % CB_ALIGNMENT && tw_keeps_arena(check, memory) &&
           tw_cb_at(check, memory, tw_round_up(address, CB_ALIGNMENT)) != TW_NO_CB;
}

/* How many of the bytes are allocated, from the first on. */
static uint32_t allocated_bytes(const tw_check *check, const tw_access_point *point, uint32_t bytes) {
    uint32_t done = 0;
    while (done < bytes) {
        const uint32_t address = point->address + done;
        uint32_t end = allocation_end(check, point, address);
        end = !end && is_between_cbs(check, point->memory, address) ? tw_round_up(address, CB_ALIGNMENT) : end;
        if (!end) {
            break;
        }
        done = end - point->address;
    }
    return done;
}

static void report_unallocated(tw_check *check, const tw_access_point *point, uint32_t allocated) {
    const uint32_t memory = point->memory;
    const uint32_t address = point->address;
    const tw_call_site site = point->access->site;
    if (tw_is_multicast(point->access) && point->writes) {
        TW_ERROR_AT(check, MULTICAST, site, TW_NOWHERE,
                    .message = tw_say(check, "a multicast reaches %s, which has no CB, semaphore or tensor there",
                                      tw_name_memory(check, memory)),
                    .help = "give every core of the rectangle the CB or semaphore, even one that runs no kernel",
                    .first = tw_name_access(check, point));
    } else if (allocated) {
        TW_ERROR_AT(check, OUT_OF_BOUNDS, site, TW_NOWHERE,
                    .message = tw_say(check, "an access runs past the end of %s",
                                      tw_name_place(check, memory, address + allocated - 1)),
                    .help = "check its size and offset against the allocation's",
                    .first = tw_name_access(check, point));
    } else {
        const bool is_firmware =
            tw_buffer_of(memory) == TW_L1 && address < check->info->cores[memory].semaphore_slots.address;
        TW_ERROR_AT(check, OUT_OF_BOUNDS, site, TW_NOWHERE,
                    .message = tw_say(check, "an access is to %s, which the launch does not give %s%s",
                                      tw_name_place(check, memory, address), tw_name_memory(check, memory),
                                      point->writes && is_firmware ? " to write" : ""),
                    .help = "check the address and the core, and that the CB, semaphore or tensor exists there",
                    .first = tw_name_access(check, point));
    }
}

static void report_stray(tw_check *check, const stray_access *stray) {
    const tw_access_point *point = &stray->point;
    const tw_cb_info *cb = &check->info->cores[tw_core_of(point->access->site.processor)].cbs[stray->cb];
    if (stray->wraps) {
        TW_ERROR_AT(check, CB_WINDOW, point->access->site, TW_NOWHERE,
                    .message = tw_say(check, "an access crosses the end of CB %u, where pages do not wrap", stray->cb),
                    .help = "make the CB's size a multiple of the pages that are used at a time",
                    .first = tw_name_access(check, point));
        return;
    }
    TW_ERROR_AT(check, OUT_OF_BOUNDS, point->access->site, TW_NOWHERE,
                .message = tw_say(check, "an address from CB %u leaves it: %u B at offset %d, and the CB has %u B",
                                  stray->cb, stray->bytes, (int32_t)(point->address - cb->address), cb->bytes),
                .help = "check the size and the offset against the CB's page size and pages",
                .first = tw_name_access(check, point));
}

static void hold_stray(tw_check *check, const stray_access *stray) {
    core_bounds *bounds = TW_STATE_IN(check, check->cores[tw_core_of(stray->point.access->site.processor)].bounds);
    if (!bounds) {
        return;
    }
    for (uint32_t i = 0; i < bounds->strays_count; i++) {
        if (bounds->strays[i].point.access->site.stack == stray->point.access->site.stack) {
            return;
        }
    }
    if (bounds->strays_count < MAX_STRAYS) {
        tw_access_hold(stray->point.access);
        bounds->strays[bounds->strays_count++] = *stray;
    }
}

static bool check_cb_origin(tw_check *check, const tw_access_point *point, uint32_t bytes, uint32_t cb) {
    const uint32_t processor = point->access->site.processor;
    const tw_cb_info *own = &check->info->cores[tw_core_of(processor)].cbs[cb];
    const tw_cb_info *there = &check->info->cores[point->memory].cbs[cb];
    if ((check->info->cores[point->memory].cb_mask >> cb & 1) &&
        is_within(point->address, bytes, there->address, there->bytes)) {
        return true;
    }
    const uint32_t allocated = allocated_bytes(check, point, bytes);
    const bool has_own = check->info->cores[tw_core_of(processor)].cb_mask >> cb & 1;
    if (has_own && !is_within(point->address, bytes, own->address, own->bytes)) {
        const stray_access stray = {*point, bytes, cb, tw_cb_holds(check, processor, cb, point->address, bytes)};
        if (allocated >= bytes) {
            hold_stray(check, &stray);
            return true;
        }
        report_stray(check, &stray);
    } else if (allocated < bytes) {
        report_unallocated(check, point, allocated);
    }
    return allocated >= bytes;
}

static const char *name_overrun(tw_check *check, const tw_access_point *point, uint32_t origin, bool starts_inside) {
    const tw_thread_order *thread = &check->order->threads[point->access->site.processor];
    if (starts_inside) {
        return "runs past the end of";
    }
    return thread->wild_origin == origin ? tw_say(check, "is to page %u, outside", thread->wild_page) : "is outside";
}

static void report_misplaced(tw_check *check, const tw_access_point *point, const tw_known_tensor *tensor) {
    const tw_thread_order *thread = &check->order->threads[point->access->site.processor];
    TW_ERROR_AT(
        check, TENSOR_FORMAT, point->access->site, TW_NOWHERE,
        .message = tw_say(check, "an accessor looks for page %u of %s at offset %u of its bank, but it lies at %u",
                          thread->misplaced_page, tensor->label, thread->misplaced_offset,
                          tw_tensor_page_offset(tensor, thread->misplaced_page)),
        .help = tw_say(
            check, "give the accessor this tensor's layout and its page size of %u B, even to move a part of a page",
            tensor->paging.aligned_page_bytes),
        .first = tw_name_access(check, point));
}

static bool check_tensor_origin(tw_check *check, const tw_access_point *point, uint32_t bytes, uint32_t origin) {
    const tw_known_tensor *tensor =
        &check->tensors->of[tw_buffer_of(point->memory)].items[(origin - FIRST_TENSOR_ORIGIN) / ORIGINS_PER_TENSOR];
    if ((origin - FIRST_TENSOR_ORIGIN) & MISPLACED) {
        report_misplaced(check, point, tensor);
    }
    const bool starts_inside = point->address - tensor->address < tensor->paging.bank_bytes &&
                               tw_tensor_page_at(tensor, point->memory, point->address) != TW_NO_PAGE;
    if (starts_inside && is_within(point->address, bytes, tensor->address, tensor->paging.bank_bytes)) {
        return true;
    }
    TW_ERROR_AT(check, OUT_OF_BOUNDS, point->access->site, TW_NOWHERE,
                .message = tw_say(check, "an access %s %s, which has %s of %u B",
                                  name_overrun(check, point, origin, starts_inside), tensor->label,
                                  tw_name_count(check, tw_tensor_pages(tensor), "page"), tensor->paging.page_bytes),
                .help = "check the page id, the offset and the size, and that the accessor is this tensor's",
                .first = tw_name_access(check, point));
    return false;
}

bool tw_check_bounds(tw_check *check, const tw_access_point *point, uint32_t bytes, uint32_t origin) {
    const tw_buffer_type buffer = tw_buffer_of(point->memory);
    if (!tw_check_knows(check, TW_KNOWS_ALLOCATIONS) || tw_is_unknown_core(check, point->memory)) {
        return (uint64_t)point->address + bytes <= (buffer == TW_L1 ? TW_L1_BYTES : TW_DRAM_BANK_BYTES);
    }
    if (origin && origin < FIRST_TENSOR_ORIGIN && buffer == TW_L1) {
        return check_cb_origin(check, point, bytes, origin - 1);
    }
    const uint32_t number = origin - FIRST_TENSOR_ORIGIN;
    if (origin >= FIRST_TENSOR_ORIGIN && origin != TW_MIXED_ORIGIN && number % 2 == buffer &&
        !tw_is_multicast(point->access)) {
        return check_tensor_origin(check, point, bytes, origin);
    }
    const uint32_t allocated = allocated_bytes(check, point, bytes);
    if (allocated < bytes) {
        report_unallocated(check, point, allocated);
    }
    return allocated >= bytes;
}

uint32_t tw_end_of_bounds(const tw_check *check, const tw_access_point *point, uint32_t origin) {
    if (!tw_check_knows(check, TW_KNOWS_ALLOCATIONS)) {
        return TW_L1_BYTES;
    }
    const uint32_t end = allocation_end(check, point, point->address);
    if (origin && origin < FIRST_TENSOR_ORIGIN) {
        const tw_cb_info *cb = &check->info->cores[point->memory].cbs[origin - 1];
        return point->address - cb->address < cb->bytes ? tw_min(end, cb->address + cb->bytes) : end;
    }
    const tw_known_tensor *tensor = origin ? tw_tensor_at(check->tensors, TW_L1, point->address) : NULL;
    return tensor ? tw_min(end, tw_tensor_page_start(tensor, point->address) + tensor->paging.aligned_page_bytes) : end;
}

void tw_notice_arena(tw_check *check, const tw_processor_state *processor, uint32_t cb) {
    const tw_cb_info *info = &check->info->cores[processor->core].cbs[cb];
    const tw_cb_pointers view = tw_cb_pointers_of(check, processor->id, cb);
    /* A pointer just past the end means that a push crossed it. */
    const bool strays = view.read_at - info->address >= info->bytes || view.write_at - info->address >= info->bytes;
    if (view.limit != info->address + info->bytes || view.bytes != info->bytes ||
        (strays && !tw_cb_is_faulty(check, processor->core, cb))) {
        core_bounds *bounds = TW_STATE_IN(check, check->cores[processor->core].bounds);
        if (bounds) {
            bounds->is_arena = true;
        }
    }
}

void tw_conclude_bounds(tw_check *check, uint32_t core) {
    const core_bounds *bounds = check->cores[core].bounds;
    if (!bounds || !bounds->strays_count) {
        return;
    }
    for (uint32_t kind = 0; kind < TW_PROCESSORS_PER_CORE; kind++) {
        const tw_processor_state *processor = tw_state_of(check, tw_processor_on(core, kind));
        for (uint64_t mask = processor ? check->info->cores[core].cb_mask : 0; mask; mask &= mask - 1) {
            tw_notice_arena(check, processor, (uint32_t)__builtin_ctzll(mask));
        }
    }
    for (uint32_t i = 0; i < bounds->strays_count && !bounds->is_arena; i++) {
        report_stray(check, &bounds->strays[i]);
    }
}
