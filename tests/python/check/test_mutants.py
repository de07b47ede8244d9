"""A sample of the mutation test, with the unchanged library as its control."""

import random

import pytest
from mutants import all_mutants, first_finding
from workloads import workloads

import tilewright

# Those of compute kernels take three builds each, and are left to the whole test.
SAMPLE = random.Random(0).sample([mutant for mutant in all_mutants() if "compute" not in mutant.file.name], 6)


@pytest.fixture
def strict_device(device):
    device.configure(checks="strict")
    return device


def test_the_unchanged_library_gives_no_finding(strict_device):
    for first, *_ in workloads(strict_device).values():
        first()
        assert tilewright.last_run(strict_device).findings == []


def test_the_library_without_a_wait_gives_one(strict_device):
    survivors = [str(mutant) for mutant in SAMPLE if not first_finding(strict_device, mutant)]
    assert len(survivors) <= 1, survivors
