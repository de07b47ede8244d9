"""Deadlocks, faults and the cycle limit, which are reported with checks off too."""

import pytest


@pytest.fixture(params=["on", "off"])
def any_rig(request, rig):
    rig.device.configure(checks=request.param)
    return rig


def test_a_deadlock_names_its_root_its_supplier_and_those_behind_it(any_rig):
    reader = """
        if (me != 0) return await(), feed(0), feed(0);  // here
        for (uint32_t page = 0; page < 2 - bug; ++page) feed(0);  // here
    """
    writer = """
        cb_wait_front(0, 2);  // here
        for (uint32_t core = 1; core < 4 && me == 0; ++core) signal(core);
    """
    finding = any_rig.finds("deadlock", reader=reader, writer=writer, cores=4)
    assert finding.message == "core (0,0) brisc waits for ever for 2 pages in CB 0, which holds 1"
    labels = [site.label for site in finding.sites if site.label]
    assert labels == [
        "core (0,0) brisc: waits for 2 pages in CB 0, which holds 1 (and 3 more cores at this line)",
        "core (0,0) ncrisc: could push here, but has returned",
        "core (1,0) ncrisc: waits behind it, for semaphore 0 to reach 1, and it is 0 (and 2 more cores at this line)",
    ]
    assert finding.cores == 4


def test_a_cycle_between_compute_threads_is_blamed_on_its_cb(any_rig):
    compute = """
        compute_kernel_hw_startup(0, 1);
        copy_init(1);
        if (!bug) tile_regs_acquire(), emit(1);
        cb_wait_front(1, 1);  // here
        tile_regs_acquire();
        copy_tile(1, 0, 0);  // here
        emit(1);  // here
    """
    finding = any_rig.finds("deadlock", says="is blocked before it", compute=compute, writer="")
    assert "unpack waits for ever for 1 page in CB 1" in finding.message


def test_a_count_that_falls_short_names_who_last_raised_it(rig):
    reader = """
        if (me != 0) return signal(0);  // here
        await(2 + bug);  // here
    """
    rig.finds("deadlock", says="updated it last, and has returned", reader=reader, cores=3)


def test_long_work_and_polling_that_ends_are_no_deadlock(any_rig):
    reader = """
        if (me == 1) return idle(3000000), signal(0);
        do { invalidate_l1_cache(); } while (*semaphore(0) == 0);
    """
    assert any_rig.run(reader=reader, cores=2) == []


@pytest.mark.parametrize(
    ("rule", "fault"),
    [
        ("out-of-bounds", "*word(0x40000000) = 1"),
        ("illegal-instruction", 'asm volatile(".word 0")'),
        ("not-modelled", "*word(0xFFB20000) = 1"),
        ("cycle-limit", "for (;;) idle(100)"),
    ],
)
def test_a_fault_has_its_line_and_leaves_the_device_usable(any_rig, rule, fault):
    any_rig.device.configure(cycle_limit=1_000_000)
    reader = f"if (bug) {fault};  // here"
    any_rig.always_finds(rule, reader=reader)
    assert any_rig.run(reader=reader) == []
