"""The checker finds each fault under ten seeds, and is silent on each mend, which must give the right result."""

import pytest
from bugs.cases import CASES
from bugs.findings import assert_found, assert_silent
from bugs_more import cases as more
from bugs_more.findings import assert_found as assert_any_found

import tilewright


@pytest.fixture(scope="module")
def device():
    with tilewright.open_device() as device:
        yield device


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_fault_is_found_and_mend_is_silent(device, case):
    for seed in range(10):
        device.configure(seed=seed)
        assert_found(device, case)
        assert_silent(device, case)


@pytest.mark.parametrize("case", more.CASES, ids=lambda case: case.name)
def test_a_fault_that_the_result_may_hide(device, case):
    assert_any_found(device, case)
    assert_silent(device, case)
