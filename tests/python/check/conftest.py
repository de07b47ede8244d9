import pytest
from rig import Rig

import tilewright


@pytest.fixture(scope="session")
def own_device():
    with tilewright.open_device() as device:
        yield device


@pytest.fixture
def device(own_device):
    """These tests change the settings, so they keep off the device that all others share."""
    own_device.configure(checks="on", checks_off="", seed=0, cycle_limit=100_000_000)
    return own_device


@pytest.fixture
def rig(device):
    return Rig(device)
