"""Tensors beyond what the conformance suite asks: other sources, the host, moves, views and lifetimes."""

import zlib

import ml_dtypes
import numpy as np
import pytest
import torch
import ttnn
from probe import cores

import tilewright

VALUES = np.random.default_rng(0).normal(size=(2, 40, 96)).astype(np.float16).astype(np.float32)


def tiled(values, device, dtype=ttnn.float32, **options):
    return ttnn.from_torch(values, dtype, layout=ttnn.TILE_LAYOUT, device=device, **options)


def width_sharded(buffer_type, count, shard_shape):
    shards = ttnn.ShardSpec(cores(count), shard_shape, ttnn.ShardOrientation.ROW_MAJOR)
    return ttnn.MemoryConfig(ttnn.TensorMemoryLayout.WIDTH_SHARDED, buffer_type, shards)


@pytest.mark.parametrize(
    "source",
    [
        np.asfortranarray(VALUES),
        VALUES.astype(">f8"),
        VALUES.astype(np.float16),
        VALUES[:, ::-1].copy()[:, ::-1],
        VALUES.tolist(),
        torch.tensor(VALUES, requires_grad=True),
        torch.tensor(VALUES).mT.contiguous().mT.half(),
    ],
    ids=["fortran", "big_endian", "half", "reversed", "list", "with_gradient", "strided_torch"],
)
def test_any_form_of_the_values_gives_the_same_tensor(device, source):
    np.testing.assert_array_equal(ttnn.to_numpy(tiled(source, device)), VALUES)


def test_bfloat16_comes_from_torch_and_from_numpy_alike(device):
    expected = torch.tensor(VALUES).bfloat16()
    for source in (expected.mT.contiguous().mT, VALUES.astype(ml_dtypes.bfloat16)):
        assert torch.equal(ttnn.to_torch(ttnn.from_torch(source, device=device)), expected)
        assert torch.equal(ttnn.to_torch(tiled(source, device)), expected.float())


@pytest.mark.parametrize("source", [np.ones(2, complex), ["1"], [None]], ids=["complex", "text", "object"])
def test_what_is_not_real_numbers_is_refused(source):
    with pytest.raises(TypeError, match="real numbers"):
        ttnn.from_numpy(source, ttnn.float32)


@pytest.mark.parametrize(("dtype", "largest"), [(ttnn.uint16, 65535), (ttnn.uint8, 255)])
@pytest.mark.parametrize("layout", [ttnn.TILE_LAYOUT, ttnn.ROW_MAJOR_LAYOUT])
def test_small_integers_are_exact(device, dtype, largest, layout):
    values = np.random.default_rng(0).integers(largest, endpoint=True, size=(33, 35))
    np.testing.assert_array_equal(ttnn.from_numpy(values, dtype, layout=layout, device=device).to_numpy(), values)


@pytest.mark.parametrize("dtype", [ttnn.float32, ttnn.bfloat16, ttnn.int32])
def test_padding_takes_its_value_and_survives_moves(device, dtype):
    on_host = tiled(torch.ones(3, 40), None, dtype, pad_value=-7)
    moved = ttnn.to_memory_config(ttnn.to_device(on_host, device), ttnn.L1_MEMORY_CONFIG)
    expected = torch.nn.functional.pad(torch.ones(3, 40), [0, 24, 0, 29], value=-7)
    assert torch.equal(moved.cpu().to_torch_with_padded_shape().float(), expected)


def test_moves_keep_the_values(device):
    x = ttnn.from_numpy(VALUES).to(ttnn.TILE_LAYOUT).to(device)
    sharded = ttnn.interleaved_to_sharded(x, width_sharded(ttnn.BufferType.L1, 3, [128, 32]))
    in_banks = ttnn.to_memory_config(sharded, width_sharded(ttnn.BufferType.DRAM, 2, [128, 64]))
    by_rows = ttnn.to_layout(ttnn.sharded_to_interleaved(in_banks), ttnn.ROW_MAJOR_LAYOUT)
    assert (sharded.is_sharded(), by_rows.is_sharded(), by_rows.layout) == (True, False, ttnn.ROW_MAJOR_LAYOUT)
    for tensor in (sharded, in_banks, by_rows, ttnn.from_device(by_rows)):
        np.testing.assert_array_equal(ttnn.to_numpy(tensor), VALUES)


def test_a_copy_from_the_host_keeps_the_address_and_needs_the_same_shape(device):
    target = ttnn.zeros(VALUES.shape, ttnn.float32, ttnn.TILE_LAYOUT, device)
    address = target.buffer_address()
    ttnn.copy_host_to_device_tensor(tiled(VALUES, None), target)
    assert target.buffer_address() == address
    np.testing.assert_array_equal(target.to_numpy(), VALUES)
    with pytest.raises(tilewright.UsageError, match="cannot copy"):
        ttnn.copy_host_to_device_tensor(tiled(VALUES.reshape(80, 96), None), target)


def test_a_view_shares_its_memory_and_keeps_it_allocated(device):
    x = tiled(np.zeros((64, 32)), device)
    view = ttnn.reshape(x, [2, 32, 32])
    assert view.buffer_address() == x.buffer_address()
    ttnn.copy(tiled(np.ones((64, 32)), device), x)
    ttnn.deallocate(x, force=False)
    np.testing.assert_array_equal(view.to_numpy(), np.ones((2, 32, 32)))
    ttnn.deallocate(view)
    assert not x.is_allocated()


def test_the_memory_view_follows_allocations():
    with tilewright.open_device() as device:
        first, second = (ttnn.empty([32, 32], device=device, memory_config=ttnn.L1_MEMORY_CONFIG) for _ in range(2))
        first.deallocate()
        view = ttnn.get_memory_view(device, ttnn.BufferType.L1)
        assert (view.num_banks, view.total_bytes_allocated_per_bank) == (110, 64)
        assert (view.total_bytes_free_per_bank, view.largest_contiguous_bytes_free_per_bank) == (1461056, 1460992)
        assert [block["allocated"] for block in view.block_table] == ["no", "yes", "no"]
    assert not second.is_allocated()
    with pytest.raises(tilewright.UsageError, match="closed"):
        second.to_numpy()


def test_a_global_semaphore_is_a_word_of_l1_on_each_core(device):
    semaphore = ttnn.create_global_semaphore(device, cores(3), 5)
    assert ttnn.get_global_semaphore_address(semaphore) >= 111_744
    assert semaphore.words.to_list() == [[5]] * 3
    ttnn.reset_global_semaphore_value(semaphore, 0)
    assert semaphore.words.to_list() == [[0]] * 3


@pytest.mark.parametrize(
    ("dtype", "checksums"),
    [
        (ttnn.bfloat8_b, [3303364869, 4210271843, 1366475516]),
        (ttnn.bfloat4_b, [4159885598, 1504345276, 3377643068]),
        (ttnn.bfloat16, [970350064, 189123563, 969947283]),
    ],
)
def test_special_tiny_and_far_apart_values_convert_as_in_ttnn(dtype, checksums):
    """The checksums are what ttnn 0.81.1 gives for the row of special values, the tiny row, and the rest."""
    steps = torch.arange(64 * 64).reshape(64, 64)
    x = (steps * 2654435761 % 2**24 - 2**23) * 2.0 ** (steps * 7 % 18 - 31)
    x[0, :4] = torch.tensor([torch.inf, torch.nan, -0.0, 1e-40])
    x[1] *= 1e-38
    x[2, 0] = -1e-9
    parts = ttnn.to_torch(tiled(x, None, dtype)).float().split([1, 1, 62])
    assert [zlib.crc32(part.numpy().tobytes()) for part in parts] == checksums
