"""These tests need the real ttnn and its compiler: `make test-real-ttnn`."""

import os

import pytest
import ttnn

collect_ignore_glob = [] if os.environ["TILEWRIGHT_TTNN"] == "real" else ["test_*.py"]


@pytest.fixture
def device(request):
    """A test's own. Indirect parameters are arguments of `open_device`."""
    device = ttnn.open_device(device_id=0, **getattr(request, "param", {}))
    yield device
    ttnn.close_device(device)
