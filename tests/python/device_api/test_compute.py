"""The matrix unit's calls, by their older names and at the low level, on integers so small that all is exact."""

import numpy as np
import pytest
import ttnn
from launching import cases, cb, kernel, launch, upload

FORMS = cases("compute_forms.cpp")
TILES = 6


def join(tiles, rows, columns):
    return tiles[: rows * columns].reshape(rows, columns, 32, 32).swapaxes(1, 2).reshape(32 * rows, 32 * columns)


def split(matrix):
    return matrix.reshape(-1, 32, matrix.shape[1] // 32, 32).swapaxes(1, 2).reshape(-1, 32, 32)


def in_memory(tiles):
    """The elements of tiles in the order in which they are stored."""
    return tiles.reshape(-1, 2, 16, 2, 16).swapaxes(2, 3).reshape(-1, 32, 32)


def as_tiles(elements):
    """The tiles that are stored as these elements."""
    return elements.reshape(-1, 2, 2, 16, 16).swapaxes(2, 3).reshape(-1, 32, 32)


def product(a, b, rows, inner, columns):
    return split(join(a, rows, inner) @ join(b, inner, columns))


def turned(tiles):
    return tiles.swapaxes(1, 2)


def turn_in(b):
    """The third word of the second tile, which is two bfloat16 values."""
    low, high = b[1, 0, 4:6].view(np.uint32) >> 16
    return int(high << 16 | low) % TILES


FIRST_OF_A_FACE = np.arange(32) % 16 == 0  # what the packer lets through after a reduction


def row_maxima_on_a_tile(a, b):
    dest = np.roll(a, -1, axis=0)
    dest[:, :, 0] = np.maximum(a.max(2), dest[:, ::16, :16].reshape(TILES, 32))
    return dest * FIRST_OF_A_FACE


def sum_on_a_tile(a, b):
    dest = np.roll(a, -1, axis=0)
    dest[:, 0, 0] += a.sum((1, 2)) + dest[:, 4, :16].sum(1)
    return dest * np.outer(FIRST_OF_A_FACE, FIRST_OF_A_FACE)


EXPECTED = {
    "subtract": lambda a, b: a - b,
    "add_twice": lambda a, b: 2 * (a + b),
    "subtract_from_dest": lambda a, b: a - b,
    "subtract_dest": lambda a, b: b - a,
    "multiply_by_column": lambda a, b: a * b[:, :, :1],
    "add_row": lambda a, b: a + b[:, :1],
    "repeat_column": lambda a, b: np.broadcast_to(b[:, :, :1], b.shape),
    "row_sums": lambda a, b: a.sum(2, keepdims=True) * 2 * (np.arange(32) == 0),
    "row_maxima_on_a_tile": row_maxima_on_a_tile,
    "sum_on_a_tile": sum_on_a_tile,
    "transposed": lambda a, b: turned(a),
    "transposed_in_dest": lambda a, b: turned(a),
    "transposed_by_copy": lambda a, b: turned(a),
    "transposed_within_faces": lambda a, b: a.reshape(-1, 2, 16, 2, 16).swapaxes(2, 4).reshape(a.shape),
    "rectified": lambda a, b: np.maximum(a - b, 0),
    "wide_block": lambda a, b: product(a, b, 2, 2, 3),
    "tall_block": lambda a, b: product(a, b, 3, 2, 2),
    "block_by_transposed": lambda a, b: product(a, turned(b), 2, 2, 3),
    "low_level_multiply": lambda a, b: a * b[:, :1, :1],
    "low_level_block": lambda a, b: product(a, b, 2, 2, 3),
    "tile_chosen_by_data": lambda a, b: np.roll(a, turn_in(b), axis=0),
    "tilized": lambda a, b: split(in_memory(a).reshape(64, 96)),
    "untilized": lambda a, b: as_tiles(join(a, 2, 3)),
    "untilized_in_blocks": lambda a, b: as_tiles(join(a, 1, 6)),
    "untilized_fast": lambda a, b: as_tiles(join(a, 1, 6)),
    "untilized_from_dest": lambda a, b: as_tiles(join(a, 2, 3)),
}


@pytest.mark.parametrize("form", FORMS)
def test_six_tiles_in_every_form(device, form):
    a, b = np.random.default_rng(0).integers(-3, 4, (2, TILES, 32, 32)).astype(np.float32)
    b[1, 0, 4:6] = 1, 3
    assert turn_in(b) != 0
    if form == "row_sums":
        b[:] = 2
    elif form.endswith("on_a_tile"):
        b[:] = 1
        a[::2] *= np.eye(32)  # so that the tile in Dest often has the larger value
    tensors = [upload(device, tiles) for tiles in (a, b, np.zeros_like(a))]
    kernels = [
        kernel("feed.cpp", ttnn.ReaderConfigDescriptor(), tensors),
        kernel("compute_forms.cpp", ttnn.ComputeConfigDescriptor(), args=[FORMS[form]]),
    ]
    result = launch(device, tensors, kernels, [cb(index, TILES) for index in (0, 1, 16)])
    np.testing.assert_array_equal(result, EXPECTED[form](a, b))
