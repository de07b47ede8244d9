import pytest

import tilewright


@pytest.fixture
def bare():
    """A device of its own on which nothing but the chip itself can object."""
    with tilewright.open_device(chip="p150", checks="off", seed=0) as device:
        yield device
