"""Every test gets the stand-in from `import ttnn`, and may share one device."""

import pytest

import tilewright
from tilewright._alias import replace_ttnn

replace_ttnn()


@pytest.fixture(scope="session")
def device():
    with tilewright.open_device() as device:
        yield device
