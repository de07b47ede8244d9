"""A seeded sample of the mutation test: each kind of call, once in a compute kernel and once in data movement."""

import random

import pytest
from mutants import all_mutants, first_finding


def one_of_each_kind():
    shuffled = all_mutants()
    random.Random(0).shuffle(shuffled)
    return sorted({("compute" in mutant.file.name, mutant.call.split("(")[0]): mutant for mutant in shuffled}.values())


@pytest.mark.parametrize("mutant", one_of_each_kind(), ids=str)
def test_the_library_without_one_of_its_waits_gives_a_finding(device, mutant):
    device.configure(checks="strict")
    assert first_finding(device, mutant)
