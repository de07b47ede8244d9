"""The checker takes a loop's loads and stores in bulk. It must find what it finds when it takes them one by one."""

import random

import pytest

# A loop is 15 bits of `case`: its kind, where it starts, where a copy goes, and its length. `bug` puts a flush, which
# orders nothing here, between the accesses, so that none is taken in bulk.
LOOP = """
    const uint32_t code = test_case >> %d, count = code >> 11 & 15;
    const uint32_t middle = at(0) + (test_case >> 30 ? 2 * TILE : TILE) - 32;
    volatile uint32_t *from = word(middle) + (code >> 3 & 15), *to = word(middle) + (code >> 7 & 15);
    const auto apart = [flushes = bug] { if (flushes) noc_async_writes_flushed(); };
    for (uint32_t i = 0; i < count; ++i) {
        switch (code & 7) {
        case 0: if (from[i] == 7) idle(2); break;
        case 1: to[i] = i; break;
        case 2: { const uint32_t value = from[i]; apart(); to[i] = value; } break;
        case 3: to[i] = i; apart(); if (from[i] == 7) idle(2); break;
        case 4: ((volatile uint8_t*)to)[3 * count - i] = 1; apart(); ((volatile uint8_t*)from)[i] = 2; break;
        case 5: if (((volatile uint16_t*)from)[i] == 7) idle(2); break;
        case 6: if (i %% 2) to[i / 2] = i; apart(); if (from[i] == 7) idle(2); break;
        case 7: { const uint32_t value = from[i]; apart(); if (value + to[i] == 7) idle(2); } break;
        }
        apart();
    }
"""
# Of CB 0, the first page is written and the second is not. Nothing orders the two loops.
PROGRAM = {
    "reader": "fetch(at(0)); signal(0);" + LOOP % 0,
    "writer": "await(); idle(3000);" + LOOP % 15,
    "cbs": {0: 2},
}


def loop(kind, source=0, target=0, count=0):
    return kind | source << 3 | target << 7 | count << 11


def test_loops_in_bulk_give_the_findings_of_single_accesses(rig):
    generator, seen = random.Random(1), set()
    tensors = {name: rig.tensor([[1] * 32] * 32) for name in ("input", "output")}
    for _ in range(600):
        case = generator.getrandbits(30) | (generator.random() < 0.2) << 30
        bulk, single = ([f.report for f in rig.run(bug, case=case, **PROGRAM, **tensors)] for bug in (False, True))
        assert bulk == single, case
        seen |= {report.split("]")[0].split("[")[1] for report in bulk} or {"nothing"}
    assert seen == {"nothing", "data-race", "uninitialised", "out-of-bounds"}


def test_a_loop_touches_its_last_word_and_not_the_next(rig):
    def rules(first, second):
        return [finding.rule for finding in rig.run(case=first | second << 15, **PROGRAM)]

    assert rules(loop(0, count=6), loop(1, target=5, count=1)) == ["data-race"]
    assert rules(loop(0, count=6), loop(1, target=6, count=1)) == []
    assert rules(loop(1, count=12), loop(1, target=11, count=1)) == ["data-race"]
    assert rules(loop(1, count=12), loop(1, target=12, count=1)) == []
    assert rules(loop(0, count=8), loop(0)) == []
    assert rules(loop(0, count=9), loop(0)) == ["uninitialised"]


# Core 0 walks through 64 words for many turns. Halfway, core 1 sends for one word, or to it, with no order to that.
INTERRUPTED = """
    const uint32_t stores = test_case & 1, place = at(0) + 16 * (test_case >> 3);
    fetch(at(0));
    if (me == 0) {
        signal(1);
        for (uint32_t i = 0; i < 64; ++i) {
            if (stores) word(at(0))[i] = i;
            else if (word(at(0))[i] == 7) idle(2);
            if (bug) noc_async_writes_flushed();
            idle(200);
        }
        return;
    }
    await();
    idle(32 * 200);
    switch (test_case >> 1 & 3) {
    case 0: noc_async_write(at(0), on(0, place), 16); break;
    case 1: noc_async_read(on(0, place), at(0), 16); break;
    case 2: noc_semaphore_inc(on(0, place), 1); break;
    }
    noc_async_full_barrier();
"""


@pytest.mark.parametrize(("stores", "transfer"), [(0, 0), (1, 0), (1, 1), (0, 2), (1, 2)])
def test_another_cores_transfer_finds_a_loop_where_it_is(rig, stores, transfer):
    def reports(first_word, bug):
        case = stores | transfer << 1 | first_word // 4 << 3
        return [finding.report for finding in rig.run(bug, case=case, cores=2, reader=INTERRUPTED, cbs={0: 2})]

    behind, ahead, beyond = (reports(first_word, False) for first_word in (8, 56, 64))
    assert [behind, ahead] == [reports(first_word, True) for first_word in (8, 56)]
    assert behind and behind != ahead and not beyond
