"""noc-state, and the other rules on what a call leaves in the NIU."""

import pytest
from rig import mover, one_of

START = """
    const uint32_t source = at(0), target = at(1);
    const uint64_t near = on(0, target), far = on(1, target), flag = on(1, get_semaphore(0));
    const uint32_t longest = 16384 + 16 * bug;
    fetch(source), fetch(target);
"""
END = "noc_async_full_barrier();"
SET_WRITE = "noc_async_write_one_packet_set_state(far, 64);"
WRITE = "noc_async_write_one_packet_with_state(source + 64, target + 64);  // here"
SET_READ = "noc_async_read_one_packet_set_state(on(1, source), 64);"
READ = "noc_async_read_one_packet_with_state(source, target);  // here"
TOO_LONG = "a packet holds 16384"

FAULTS = {
    "long read": ("noc_async_read_one_packet(on(1, source), target, longest);  // here", TOO_LONG),
    "long write": ("noc_async_write_one_packet(source, far, longest);  // here", TOO_LONG),
    "long by template": ("noc_async_write<16384>(source, far, longest);  // here", TOO_LONG),
    "long multicast": (
        "noc_async_write_multicast_one_packet(source, on_all(1, 2, target), longest, 2);  // here",
        TOO_LONG,
    ),
    "long state": (f"noc_async_read_one_packet_set_state(on(1, source), longest);\n{READ}", TOO_LONG),
    "empty read": ("noc_async_read_one_packet(on(1, source), target, bug ? 0 : 16);  // here", "no bytes"),
    "empty write": ("noc_async_write(source, far, bug ? 0 : 16);  // here", "no bytes"),
    "true inline write": (
        "if (bug) noc_inline_dw_write<InlineWriteDst::REG>(flag, 1);  // here\n"
        "else noc_inline_dw_write<InlineWriteDst::L1>(flag, 1);",
        "true inline write",
    ),
    "stateful inline write": (
        "noc_inline_dw_write_set_state(flag);\nif (bug) noc_inline_dw_write_with_state(1);  // here",
        "true inline write",
    ),
    "write id": (
        "noc_async_read_set_trid(3);\nnoc_async_write_one_packet_with_trid(source, far, 64, 2);  // here\n"
        "if (!bug) noc_async_write_set_trid(0);",
        "id 2 still set",
    ),
    "no state": (f"if (!bug) {SET_WRITE}\n{WRITE}", "an earlier launch"),
    "write state after an inline write": (
        f"{SET_WRITE}\nnoc_inline_dw_write(flag, 1);  // here\nif (!bug) {SET_WRITE}\n{WRITE}",
        "replaced its length",
    ),
    "write state after a write": (
        f"{SET_WRITE}\nnoc_async_write(source, bug ? near : far, 64);  // here\n{WRITE}",
        "replaced its target",
    ),
    "read state after a read": (
        f"{SET_READ}\nnoc_async_read(on(1, source), target + 128, 64 + 64 * bug);  // here\n{READ}",
        "replaced its length",
    ),
    "posted state": (
        "noc_async_write_one_packet_set_state<true>(far, 64);  // here\n"
        "if (bug) noc_async_write_one_packet_with_state<false>(source, target);  // here\n"
        "else noc_async_write_one_packet_with_state<true>(source, target);",
        "its state is posted",
    ),
    "posted call": (
        f"{SET_WRITE}\nif (bug) noc_async_write_one_packet_with_state<true>(source, target);  // here",
        "counted as posted",
    ),
    "uncounted read": (
        f"{SET_READ}\nnoc_async_read_one_packet_with_state<false>(source, target);  // here\n"
        "if (!bug) noc_async_read_inc_num_issued(1);",
        "1 packet fewer",
    ),
    "read counted twice": (
        f"{SET_READ}\nnoc_async_read_one_packet_with_state(source, target);\n"
        "if (bug) noc_async_read_inc_num_issued(1);  // here",
        "1 packet more",
    ),
}
# Semaphore calls have command buffers of their own, but not in dynamic mode.
SHARED = {
    "set": f"{SET_WRITE}\nnoc_semaphore_set_remote(get_semaphore(1), flag);  // here\nif (!bug) {SET_WRITE}\n{WRITE}",
    "increment": f"{SET_READ}\nnoc_semaphore_inc(flag, 1);  // here\nif (!bug) {SET_READ}\n{READ}",
}
OTHER_RULES = {
    "inline multicast": (
        "multicast",
        "if (bug) noc_inline_mcast_dw_write(on_all(1, 2, target), 1, 0xF, noc_index, 4, 0, 2);  // here\n"
        "else noc_inline_mcast_dw_write<InlineWriteDst::L1, true>(on_all(1, 2, target), 1, 0xF, noc_index, 4, 0, 2);",
    ),
    "overlapping copy": ("data-race", "noc_async_write(source, on(0, source + 64), bug ? 128 : 64);  // here"),
    "read after an increment": (
        "data-race",
        "noc_semaphore_inc(flag, 1);  // here\nif (!bug) noc_async_atomic_barrier();\n"
        "noc_async_read(flag, target, 4);  // here",
    ),
    "write after an increment": (
        "semaphore-race",
        "noc_semaphore_inc(flag, 1);  // here\nif (!bug) noc_async_atomic_barrier();\n"
        "noc_async_write(source, flag, 4);  // here",
    ),
    "a read's channel": (
        "data-race",
        "noc_async_write(source, far, 64, noc_index, 1 + bug);  // here\n"
        "noc_async_read(far, target, 64, noc_index, 2);  // here",
    ),
    "only an inline write flushes": (
        "source-in-flight",
        "noc_async_write(source, far, 64);  // here\n"
        "bug ? noc_semaphore_inc(flag, 1) : noc_inline_dw_write(flag, 1);\n*word(source) = 5;  // here",
    ),
}


def program(bodies):
    return {"reader": f"{START}{one_of(bodies)}{END}", "cbs": {0: 9, 1: 9}, "owners": 3}


@pytest.mark.parametrize(("case", "name"), list(enumerate(FAULTS)))
def test_a_misused_command_buffer(rig, case, name):
    bodies = [body for body, _ in FAULTS.values()]
    rig.finds("noc-state", says=FAULTS[name][1], also=["deadlock"], case=case, **program(bodies))


@pytest.mark.parametrize(("case", "name"), list(enumerate(SHARED)))
def test_semaphore_calls_replace_the_state_only_in_dynamic_mode(rig, case, name):
    assert not rig.run(True, case=case, **program(SHARED.values()))
    dynamic = {"reader": mover(1, 0, dynamic=True)}
    rig.finds("noc-state", says="replaced its", case=case, configs=dynamic, **program(SHARED.values()))


@pytest.mark.parametrize(("case", "name"), list(enumerate(OTHER_RULES)))
def test_what_the_noc_does_not_promise(rig, case, name):
    bodies = [body for _, body in OTHER_RULES.values()]
    rig.finds(OTHER_RULES[name][0], also=["deadlock"], case=case, **program(bodies))


@pytest.mark.parametrize("case", range(2), ids=["push", "pop"])
def test_a_store_to_a_counter_is_a_push_or_a_pop(rig, case):
    bodies = [
        "get_cb_tiles_received_ptr(0)[0] += 2 + bug;  // here",
        "cb_reserve_back(0, 1), cb_push_back(0, 1), cb_wait_front(0, 1);\n"
        "get_cb_tiles_acked_ptr(0)[0] += 1 + bug;  // here",
    ]
    rig.finds("cb-count", case=case, reader=one_of(bodies))
