import pytest

import tilewright


@pytest.fixture
def device():
    with tilewright.open_device() as device:
        yield device
