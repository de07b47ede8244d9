"""Whatever a kernel does, the launch ends in a message with its line, and the device can be used again."""

import pytest
from snippets import FIRST_LINE, run

import tilewright

# One kernel holds them all, each on its own line: the rule, words of the message, the statement.
FAULTS = [
    ("out-of-bounds", "0x40000000", "words[0] = *Words(0x40000000);"),
    ("out-of-bounds", "0x180000", "*Words(0x180000) = 1;"),
    ("out-of-bounds", "store to", '*Words("a string literal, which is read-only" + arg(1)) = 1;'),
    ("out-of-bounds", "jump", "reinterpret_cast<void (*)()>(arg(1) + 0x1234)();"),
    ("misaligned", "multiple of 4", "words[0] = *Words(uint32_t(words) + 2 + arg(1));"),
    ("illegal-instruction", "0x10500073", 'asm volatile("wfi");'),
    ("illegal-instruction", "trap", "__builtin_trap();"),
    ("not-modelled", "0xFFB20000", "words[0] = *Words(0xFFB20000 + arg(1));"),
    ("stack", "private RAM", "Words(__builtin_alloca(9000 + arg(1)))[0] = 1;"),
    ("out-of-bounds", "(8,2)", "noc_async_read(on(8, 2, words), uint32_t(words), 64);"),
    ("out-of-bounds", "past the end of L1", "noc_async_read(on(1, 2, words), uint32_t(words), 1 << 20);"),
    ("out-of-bounds", "private RAM", "noc_async_write(uint32_t(__builtin_frame_address(0)), on(1, 2, words), 4);"),
    ("cb-count", "CB 64", "cb_push_back(64 + arg(1), 1);"),
    ("deadlock", "CB 0", "cb_wait_front(0, 1);"),
    ("deadlock", "semaphore 0", "noc_semaphore_wait(flag, 1);"),
    ("deadlock", "semaphore 0", "while (*flag == 0) { invalidate_l1_cache(); }"),
    ("deadlock", "", "while (words[5] + words[9] == 0) { words[0] = 7; invalidate_l1_cache(); }"),
    ("cycle-limit", "", 'for (;;) { asm volatile(""); }'),
    ("cycle-limit", "", "for (;;) { words[0] = words[0] + 1; }"),
]
BODY = (
    "switch (arg(0)) {\n"
    + "".join(f"case {i}: {{ {case[2]} }} break;\n" for i, case in enumerate(FAULTS))
    + "} words[1] = 42;"
)


def error_of(device, body, args):
    with pytest.raises(tilewright.KernelError) as caught:
        run(device, body, args)
    (finding,) = caught.value.findings
    return finding


@pytest.mark.parametrize("number", range(len(FAULTS)), ids=[case[2] for case in FAULTS])
def test_a_fault_is_reported_at_its_line_and_the_device_goes_on(bare, number):
    rule, words, _ = FAULTS[number]
    bare.configure(cycle_limit=3_000_000)
    finding = error_of(bare, BODY, [(number, 0)])
    assert finding.rule == rule
    assert words in finding.message
    assert FIRST_LINE + 1 + number in [site.line for site in finding.sites]
    assert run(bare, BODY, [(len(FAULTS), 0)])[0, 1] == 42


COUNTS_ITS_TURNS = "uint32_t turns = 0; while (*flag == 0 && ++turns != arg(0)) { words[1] = turns; } words[0] = turns;"


def test_a_loop_that_counts_its_turns_is_starved_too(bare):
    assert error_of(bare, COUNTS_ITS_TURNS, [(0,)]).rule == "deadlock"


def test_a_loop_that_gives_up_is_no_deadlock(bare):
    assert run(bare, COUNTS_ITS_TURNS, [(1_000_000,)])[0, 0] == 1_000_000


def test_a_wrong_count_of_receivers_hangs_the_barrier(bare):
    body = """
        if (arg(0)) {
            noc_async_write_multicast(uint32_t(words), get_noc_multicast_addr(2, 2, 3, 2, uint32_t(words)), 16, arg(0));
            noc_async_write_barrier();
        }
    """
    assert run(bare, body, [(2,), (0,), (0,)], [[9]])[:, 0].tolist() == [9, 9, 9]
    assert error_of(bare, body, [(3,), (0,), (0,)]).rule == "deadlock"
