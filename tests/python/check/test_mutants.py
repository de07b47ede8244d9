"""A seeded sample of the mutation test."""

import random

from mutants import all_mutants, first_finding


def test_the_library_without_one_of_its_waits_gives_a_finding(device):
    """Mutants of compute kernels take three builds each, and are left to the whole test."""
    device.configure(checks="strict")
    sample = random.Random(0).sample([mutant for mutant in all_mutants() if "compute" not in mutant.file.name], 4)
    survivors = [str(mutant) for mutant in sample if not first_finding(device, mutant)]
    assert len(survivors) <= 1, survivors
