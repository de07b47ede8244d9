"""Transfers take time, in the card's order, and a kernel that does not wait for them gets the card's wrong data."""

import numpy as np
import pytest
from snippets import run

import tilewright

IDLE = (0, 0, 0)


def test_a_read_lands_after_its_call_returns(bare):
    body = """
        if (arg(0)) {
            noc_async_read(on(2, 2, words), uint32_t(words), 16);
            words[4] = words[0];
            noc_async_read_barrier();
            words[5] = words[0];
        }
    """
    assert run(bare, body, [(1,), (0,)], [[1], [2]])[0, 4:6].tolist() == [1, 2]


@pytest.mark.parametrize(("flushes", "sent"), [(0, 5), (1, 1)])
def test_a_write_takes_its_source_after_its_call_returns(bare, flushes, sent):
    body = """
        if (arg(0)) {
            noc_async_write(uint32_t(words), on(2, 2, words), 8192);
            if (arg(1)) noc_async_writes_flushed();
            words[0] = 5;
            noc_async_write_barrier();
        }
    """
    assert run(bare, body, [(1, flushes), IDLE], [[1]])[1, 0] == sent


def test_a_misaligned_read_takes_its_low_bits_from_the_destination(bare):
    body = "noc_async_read(on(1, 2, words + 5), uint32_t(words + 16), 8); noc_async_read_barrier();"
    assert run(bare, body, initial=[range(16)])[0, 16:18].tolist() == [4, 5]


def test_a_round_trip_costs_the_same_at_any_distance_along_a_ring(bare):
    body = """
        const uint64_t target = on(arg(0), arg(1), words);
        const uint32_t start = now();
        noc_async_read(target, uint32_t(words + 16), 64);
        noc_async_read_barrier();
        words[0] = now() - start;
    """
    near, far, column, both = (run(bare, body, [place])[0, 0] for place in [(2, 2), (13, 2), (1, 7), (4, 9)])
    assert near == far
    assert (both - column, both - near) == (17 * 9, 12 * 9)


DATA_THEN_FLAG = """
    if (arg(0)) {
        noc_async_write(uint32_t(words), on(2, 2, words), 4096, arg(1));
        noc_semaphore_inc(on(2, 2, flag), 1);
        noc_async_write_barrier(arg(1));
        noc_async_atomic_barrier();
    } else {
        while (*flag == 0) invalidate_l1_cache();
        words[2000] = words[0];
    }
"""


def seen_under_seeds(device, data_noc):
    seen = []
    for seed in range(1, 41):
        device.configure(seed=seed)
        word = run(device, DATA_THEN_FLAG, [(1, data_noc), IDLE], [[7]])[1, 2000]
        seen.append((word, tilewright.last_run(device).cycles))
    return seen


def test_no_seed_lets_a_flag_overtake_its_data_on_one_route(bare):
    assert {word for word, _ in seen_under_seeds(bare, 0)} == {7}


def test_some_seeds_let_it_on_another_noc_and_each_repeats(bare):
    seen = seen_under_seeds(bare, 1)
    assert {word for word, _ in seen} == {0, 7}
    assert seen == seen_under_seeds(bare, 1)


def test_the_flow_that_joins_last_gets_half_of_a_link(bare):
    """Three cores of a row write to a fourth, which takes three times as long as one alone."""
    body = """
        const uint32_t start = now();
        for (uint32_t i = arg(0); i; --i) noc_async_write(uint32_t(words), on(4, 2, words), 4096);
        noc_async_write_barrier();
        words[2000] = now() - start;
    """
    alone = run(bare, body, [(200,), IDLE, IDLE, IDLE])[0, 2000]
    together = run(bare, body, [(200,), (200,), (200,), IDLE])[:3, 2000]
    np.testing.assert_allclose(together / alone, [3, 3, 2], rtol=0.05)
