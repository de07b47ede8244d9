import zlib

import pytest
import ttnn
from tester import CHIPS, ON_MODEL, ON_STAND_IN, Tester

import tilewright


@pytest.fixture(scope="session")
def open_chip():
    """Devices stay open, as each keeps the kernels that it has loaded."""
    devices = {}

    def open_once(chip):
        if not ON_STAND_IN and chip != CHIPS[0]:
            pytest.skip("the vendor's stack has one chip")
        if chip not in devices:
            devices[chip] = tilewright.open_device(chip=chip) if ON_STAND_IN else ttnn.open_device(device_id=0)
            if ON_MODEL:
                devices[chip].configure(checks="strict")
        return devices[chip]

    yield open_once
    for device in devices.values():
        ttnn.close_device(device)


@pytest.fixture
def tester(request, open_chip):
    """On the default chip, with the strictest checks. Each test has a seed of its own."""
    return Tester(open_chip(CHIPS[0]), zlib.crc32(request.node.name.encode()))


@pytest.fixture(params=CHIPS[1:])
def other_chip_tester(request, open_chip):
    return Tester(open_chip(request.param), zlib.crc32(request.node.name.encode()))
