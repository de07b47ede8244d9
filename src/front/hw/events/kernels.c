/* A kernel's beginning and end, and what it keeps in private RAM. */
#include <string.h>

#include "front/hw/events/follower.h"

enum { CB_INTERFACE_BYTES = 32 * TW_CBS };

static tw_api_call no_call;

/* Nothing is known of it but its code. */
static const tw_kernel_binary unknown_binary = {.info = {.queries = &tw_hw_queries, .kernel = ""},
                                                .calls = {&no_call, 1, 1}};

/* Tags the pointer that the firmware has left in a variable. False if that is not what the launch message gives. */
static bool tag_arguments(const tw_follower *f, tw_symbol symbol, uint32_t address, uint32_t origin) {
    tw_hart *hart = &f->own->base.hart;
    const uint32_t offset = f->binary->symbols[symbol] - TW_PRIVATE_BASE;
    if (offset > hart->ram.window.bytes - 4) {
        return true;
    }
    tw_tag_private(hart, offset, (tw_tag){.origin = origin});
    return memcmp(hart->ram.bytes + offset, &address, 4) == 0;
}

static void begin_checking(tw_follower *f) {
    tw_hw_processor *own = f->own;
    tw_hart *hart = &own->base.hart;
    tw_processor_info *info = &tw_core_info_of(f)->processors[f->shown.kind];
    const uint32_t static_bytes = f->binary->symbols[TW_STACK_BASE] - TW_PRIVATE_BASE;
    own->kernel.is_checked = true;
    tw_hart_clear_tags(hart);
    hart->ram.guarded_bytes = static_bytes < hart->ram.window.bytes ? static_bytes : 0;
    /* A kernel of one NoC has read that NoC's counters as it started. */
    info->dynamic_noc = !own->kernel.counted_nocs;
    info->noc = own->kernel.counted_nocs >> 1;
    const bool has_own = tag_arguments(f, TW_OWN_ARGUMENTS, info->own_args.address, TW_OWN_ARGUMENTS_ORIGIN);
    const bool has_common =
        tag_arguments(f, TW_COMMON_ARGUMENTS, info->common_args.address, TW_COMMON_ARGUMENTS_ORIGIN);
    if (!has_own || !has_common) { /* as under Watcher, which puts a count before them */
        info->own_args.count = info->common_args.count = UINT32_MAX;
        tw_lose_knowledge(own->core->hw, TW_KNOWS_ARGUMENTS);
    }
}

void tw_begin_kernel(tw_hw_processor *own) {
    tw_hw_core *core = own->core;
    tw_relay *relay = &core->hw->relay;
    tw_processor_state *state = &own->base.state;
    tw_follower *f = tw_follower_of(own);
    const tw_kernel_binary *binary = f->binary ? NULL : core->events.binaries[state->kind];
    if (!binary || core->hw->launch.has_sub_devices) {
        tw_lose_knowledge(core->hw, TW_KNOWS_ALL);
    }
    relay->info.cores[core->index].is_unknown = false;
    relay->start_cycle = tw_min64(relay->start_cycle, own->kernel.started_at);
    *f = (tw_follower){.own = own, .relay = relay, .cbs = &core->backlog.cbs[state->kind]};
    f->binary = binary ? binary : &unknown_binary;
    f->text = binary ? own->kernel.text : 0;
    f->shown = (tw_processor_state){.id = state->id,
                                    .core = state->core,
                                    .kind = state->kind,
                                    .code = &f->binary->info,
                                    .registers = state->registers};
    state->depth = 0;
    own->kernel.is_heard = true;
    if (relay->checker) {
        begin_checking(f);
    }
    own->kernel.follows_loads = own->kernel.is_checked;
    tw_begin_cbs(f);
    tw_show_now(f);
    TW_TELL(f, KERNEL_BEGIN);
}

void tw_stop_hearing(tw_hw_processor *own) {
    if (own->kernel.is_checked) { /* a checked turn may outlast the checker */
        tw_hart_clear_tags(&own->base.hart);
    }
    own->base.hart.ram.guarded_bytes = 0;
    own->kernel.is_heard = own->kernel.is_checked = own->kernel.follows_loads = own->kernel.is_in_call = false;
}

void tw_end_kernel(tw_hw_processor *own) {
    tw_follower *f = tw_follower_of(own);
    f->end_pc = own->base.state.pc;
    f->end_cycle = own->base.state.cycle;
    TW_TELL_IN_TURN(f, KERNEL_END);
    tw_stop_hearing(own);
}

bool tw_follow_static_store(tw_hw_processor *own, const tw_scalar_access *store) {
    tw_follower *f = tw_follower_of(own);
    const tw_hart *hart = &own->base.hart;
    const uint32_t offset = store->address - f->binary->symbols[TW_CB_INTERFACE];
    if (store->address >= hart->x[TW_SP]) {
        return TW_RAISE(&own->base, STACK_OVERFLOW, "the stack has grown %u B into the kernel's static data",
                        TW_PRIVATE_BASE + hart->ram.guarded_bytes - hart->x[TW_SP]);
    }
    if (offset < CB_INTERFACE_BYTES && store->bytes == 4) {
        tw_follow_interface_store(f, offset, store->value);
    }
    return true;
}
