/* What the launch messages and L1 say of a launch. Their layout is ttnn 0.81's, so nothing is believed of a core unless
 * its kernel ids lead to the very code that it is about to run. */
#include <string.h>

#include "front/hw/events/follower.h"

/* L1, as ttnn 0.81 lays it out. */
enum { ZEROS = 0x34E0, ZEROS_BYTES = 512 };

/* Which words the host has written tells how many arguments a kernel has, and which semaphores a core has. */
void tw_note_host_write(tw_hw_core *core, uint32_t address, uint32_t bytes) {
    tw_core_events *events = &core->events;
    const uint32_t end = tw_divide_up(tw_min(address + bytes, TW_HOST_WRITTEN_BYTES), 4);
    for (uint32_t word = address / 4, count = 0; word < end; word += count) {
        count = tw_min(64 - word % 64, end - word);
        core->backlog.host_written[word / 64] |= UINT64_MAX >> (64 - count) << word % 64;
        events->has_host_writes = true;
    }
}

static bool has_host_written(const tw_hw_core *core, uint32_t address) {
    return address < TW_HOST_WRITTEN_BYTES && core->backlog.host_written[address / 256] >> address / 4 % 64 & 1;
}

static bool is_sent_by_host(const tw_launch_message *message) { return message->mode == TW_SLOW_DISPATCH; }

static tw_arguments_info arguments_at(const tw_hw_core *core, const tw_launch_message *message, uint32_t offset) {
    uint32_t end = message->semaphore_offset;
    for (size_t kind = 0; kind < TW_PROCESSORS_PER_CORE; kind++) {
        for (size_t i = 0; i < 2 && message->enables >> kind & 1; i++) {
            end = message->argument_offsets[kind][i] > offset ? tw_min(end, message->argument_offsets[kind][i]) : end;
        }
    }
    tw_arguments_info given = {message->config_base + offset, is_sent_by_host(message) ? 0 : UINT32_MAX};
    while (is_sent_by_host(message) && offset + 4 * given.count < end &&
           has_host_written(core, given.address + 4 * given.count)) {
        given.count++;
    }
    return given;
}

static void describe_semaphores(const tw_hw_core *core, const tw_launch_message *message, tw_core_info *info) {
    const uint32_t count =
        tw_min((message->cb_offset - message->semaphore_offset) / TW_SEMAPHORE_STRIDE, TW_SEMAPHORES);
    info->semaphore_slots =
        (tw_l1_range){message->config_base + message->semaphore_offset, count * TW_SEMAPHORE_STRIDE};
    for (uint32_t id = 0; id < count; id++) {
        const uint32_t address = info->semaphore_slots.address + id * TW_SEMAPHORE_STRIDE;
        info->semaphore_mask |= (uint32_t)(!is_sent_by_host(message) || has_host_written(core, address)) << id;
        memcpy(&info->semaphores[id], core->base->l1 + address, sizeof info->semaphores[id]);
    }
}

static tw_dtype dtype_of(const tw_hw_core *core, uint32_t cb) {
    uint8_t dtype = TW_UNKNOWN_DTYPE;
    for (size_t kind = TW_PROCESSORS_PER_CORE; kind-- && dtype == TW_UNKNOWN_DTYPE;) {
        dtype = core->events.binaries[kind] ? core->events.binaries[kind]->cb_dtypes[cb] : dtype;
    }
    return (tw_dtype)dtype;
}

typedef struct {
    uint32_t address, bytes, pages, page_bytes;
} cb_entry;

static uint32_t cb_table_bytes(const tw_launch_message *message) {
    return message->cb_mask ? (64 - (uint32_t)__builtin_clzll(message->cb_mask)) * sizeof(cb_entry) : 0;
}

static bool describe_cbs(const tw_hw_core *core, const tw_launch_message *message, tw_core_info *info) {
    cb_entry entry;
    for (uint64_t left = message->cb_mask; left; left &= left - 1) {
        const uint32_t cb = (uint32_t)__builtin_ctzll(left);
        memcpy(&entry, core->base->l1 + message->config_base + message->cb_offset + cb * sizeof entry, sizeof entry);
        if (entry.address > TW_L1_BYTES || entry.bytes > TW_L1_BYTES - entry.address || !entry.page_bytes) {
            return false;
        }
        info->cbs[cb] = (tw_cb_info){entry.address, entry.bytes, entry.page_bytes, dtype_of(core, cb)};
        info->cb_mask |= 1ULL << cb;
    }
    return true;
}

/* Cores mostly run what the one before them runs. */
typedef struct {
    const tw_kernel_binary *binary;
    uint32_t id;
} recent_binary;

static const tw_kernel_binary *find_binary(const tw_hw_core *core, const tw_launch_message *message,
                                           tw_processor_kind kind, recent_binary *recent) {
    tw_relay *relay = &core->hw->relay;
    const uint32_t text = tw_text_of(message, kind);
    if (text >= TW_L1_BYTES) {
        return NULL;
    }
    if (recent->id == message->kernel_ids[kind]) {
        return recent->binary;
    }
    tw_kernel_binary *binary = tw_find_binary(&relay->binaries, message->kernel_ids[kind], kind, core->base->l1 + text,
                                              TW_L1_BYTES - (uint32_t)text);
    size_t place = 0;
    while (binary && place < relay->codes.count && relay->codes.items[place] != &binary->info) {
        place++;
    }
    if (binary && TW_LIST_RESERVE(&relay->codes, place + 1)) {
        binary->info.queries = &tw_hw_queries;
        relay->codes.items[place] = &binary->info;
        relay->codes.count = tw_max64(relay->codes.count, place + 1);
    }
    *recent = (recent_binary){binary, message->kernel_ids[kind]};
    return binary;
}

/* False unless all of it is known. */
static bool describe_core(tw_hw_core *core, const tw_launch_message *message, recent_binary *recent) {
    tw_core_info *info = &core->hw->relay.info.cores[core->index];
    bool is_known = message->config_base < TW_L1_BYTES - (1 << 17) && message->semaphore_offset <= message->cb_offset;
    for (tw_processor_kind kind = TW_BRISC; kind <= TW_PACK; kind++) {
        if (message->enables >> kind & 1) {
            const tw_kernel_binary *binary = core->events.binaries[kind] =
                find_binary(core, message, kind, &recent[kind]);
            info->reserved.bytes = tw_max(info->reserved.bytes, tw_text_of(message, kind) + message->text_bytes[kind]);
            info->processors[kind] = (tw_processor_info){
                .code = binary ? &binary->info : NULL,
                .own_args = arguments_at(core, message, message->argument_offsets[kind][0]),
                .common_args = arguments_at(core, message, message->argument_offsets[kind][1]),
                .names_tensors_by_argument = binary && binary->uses_accessors && !binary->uses_banks};
            is_known &= binary != NULL;
        }
    }
    if (is_known) {
        const uint32_t table_end = message->config_base + message->cb_offset + cb_table_bytes(message);
        info->reserved.bytes = tw_max(info->reserved.bytes, table_end);
        core->base->system_end = tw_max(core->base->system_end, table_end);
        info->zeros = (tw_l1_range){ZEROS, ZEROS_BYTES};
        info->arguments = (tw_l1_range){message->config_base, message->semaphore_offset};
        describe_semaphores(core, message, info);
    }
    return is_known && describe_cbs(core, message, info);
}

/* The dispatcher has given every core its message before any is told to go. One with no kernel may be done already. */
static const tw_launch_message *message_for(const tw_hw_core *core, const tw_hw_core *first) {
    if (core->launch.is_busy) {
        return &core->launch.message;
    }
    const bool is_due = !is_sent_by_host(&first->launch.message) && core->hw->launch.dispatch_cores &&
                        !tw_is_dispatch_core(core) && tw_message_index(core) == first->launch.message_index;
    return is_due ? tw_message_of(core) : NULL;
}

static void forget_last_launch(tw_hw_core *core) {
    tw_core_events *events = &core->events;
    tw_core_info *info = &core->hw->relay.info.cores[core->index];
    if (!info->is_unknown) {
        *info = (tw_core_info){.is_unknown = true};
        memset(events->binaries, 0, sizeof events->binaries);
        memset(events->counts, 0, sizeof events->counts);
        for (size_t kind = 0; kind < TW_PROCESSORS_PER_CORE; kind++) {
            events->followers[kind].binary = NULL;
        }
    }
}

void tw_describe_launch(tw_hw *hw, const tw_hw_core *first) {
    tw_relay *relay = &hw->relay;
    recent_binary recent[TW_PROCESSORS_PER_CORE] = {0};
    bool is_known = first != NULL;
    tw_chip_finish_work(hw->chip); /* the dispatcher has sent what is read here */
    relay->codes.count = 0;
    tw_binary_cache_prepare(&relay->binaries);
    for (tw_hw_core *core = hw->cores; core < hw->cores + hw->core_count; ++core) {
        const tw_launch_message *message = first ? message_for(core, first) : NULL;
        forget_last_launch(core);
        if (message && message->enables) {
            relay->info.cores[core->index].is_unknown = false;
            is_known &= describe_core(core, message, recent);
        }
        if (message && core->events.has_host_writes) {
            core->events.has_host_writes = false;
            memset(core->backlog.host_written, 0, sizeof core->backlog.host_written);
        }
    }
    const uint32_t arguments = first && is_sent_by_host(&first->launch.message) ? TW_KNOWS_ARGUMENTS : 0;
    relay->info.known = is_known && !hw->launch.has_sub_devices ? TW_KNOWS_ORDER | TW_KNOWS_REGIONS | TW_KNOWS_CBS |
                                                                      TW_KNOWS_SEMAPHORES | TW_KNOWS_INTENT | arguments
                                                                : 0;
}
