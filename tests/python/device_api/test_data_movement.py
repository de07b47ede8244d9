"""Each form of the data-movement API moves the right bytes, and each safe one gives the checker no cause to speak."""

import numpy as np
import pytest
import ttnn
from launching import cases, cb, kernel, launch, upload

import tilewright

FORMS = cases("copy_forms.cpp")
# These move the right bytes too, but only by luck on a card.
UNSAFE = {"state_left_by_a_plain_read": "replaced its target", "inline_writes": "inline write is aimed at memory"}


def integers(*shape):
    return np.random.default_rng(0).integers(-200, 200, shape).astype(np.float32)


def rectangle(columns, rows):
    return ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(columns - 1, rows - 1))])


@pytest.mark.parametrize("form", FORMS)
def test_a_copy_in_every_form(device, form, request):
    values = integers(64, 160)
    tensors = [upload(device, values), upload(device, np.zeros_like(values))]
    copier = kernel("copy_forms.cpp", ttnn.ReaderConfigDescriptor(), tensors, [FORMS[form], 10])
    if form in UNSAFE:
        with pytest.raises(tilewright.KernelError, match=UNSAFE[form]):
            launch(device, tensors, [copier], [cb(0, 2)])
        request.addfinalizer(lambda: device.configure(checks_off=""))
        device.configure(checks_off="noc-state")
    np.testing.assert_array_equal(launch(device, tensors, [copier], [cb(0, 2)]), values)


@pytest.mark.parametrize(
    ("layout", "buffer", "grid", "shard", "orientation"),
    [
        ("HEIGHT_SHARDED", "L1", (3, 1), (64, 160), "ROW_MAJOR"),
        ("BLOCK_SHARDED", "L1", (2, 3), (96, 64), "COL_MAJOR"),
        ("WIDTH_SHARDED", "DRAM", (3, 1), (160, 64), "ROW_MAJOR"),
    ],
)
def test_shards_that_overhang_the_tensor_are_walked_page_by_page(device, layout, buffer, grid, shard, orientation):
    values = integers(160, 160)
    shards = ttnn.ShardSpec(rectangle(*grid), shard, getattr(ttnn.ShardOrientation, orientation))
    memory = ttnn.MemoryConfig(getattr(ttnn.TensorMemoryLayout, layout), getattr(ttnn.BufferType, buffer), shards)
    tensors = [upload(device, values, memory=memory), upload(device, np.zeros_like(values))]
    copier = kernel("copy_shards.cpp", ttnn.ReaderConfigDescriptor(), tensors)
    np.testing.assert_array_equal(launch(device, tensors, [copier], [cb(0, 1)]), values)


def test_objects_multicast_a_tile(device):
    tile, cores = integers(32, 32), rectangle(4, 1)
    tensors = [upload(device, tile), upload(device, np.zeros((128, 32), np.float32))]
    sharer = kernel("share_tile.cpp", ttnn.ReaderConfigDescriptor(), tensors, [3], cores)
    semaphores = [ttnn.SemaphoreDescriptor(id=i, core_ranges=cores, initial_value=0) for i in range(2)]
    result = launch(device, tensors, [sharer], [cb(0, 1, cores=cores)], semaphores)
    np.testing.assert_array_equal(result, np.tile(tile, (4, 1)))
