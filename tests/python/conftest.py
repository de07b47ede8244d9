"""Every test gets the selected ttnn, by default the stand-in, and may share one device of that."""

import pytest

import tilewright
from tilewright._selection import select_ttnn

select_ttnn()


@pytest.fixture(scope="session")
def device():
    with tilewright.open_device() as device:
        yield device
