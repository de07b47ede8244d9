"""Every test gets the selected ttnn, by default the stand-in, and may share one device of that."""

import warnings

import pytest

import tilewright
from tilewright._way_in.selection import select_ttnn

select_ttnn()


@pytest.fixture(scope="session")
def device():
    with tilewright.open_device() as device:
        yield device


@pytest.fixture
def reference_ops(device):
    """Lets `device` compute stock arithmetic during one test."""
    before = device.stock_ops
    device.configure(stock_ops="reference")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", tilewright.HostComputedWarning)
        yield
    device.configure(stock_ops=before)
