"""Moves into and out of Dest whose result depends on the formats, checked byte for byte."""

import numpy as np
import pytest
from raw_tiles import TILE_BYTES, run_on_bytes

import tilewright

WORDS = np.random.default_rng(0).integers(0, 2**32, (4, 1024), dtype=np.uint32)
FLOATS = np.random.default_rng(1).standard_normal((4, 1024)).astype(np.float32)
WHOLE_NUMBERS = np.random.default_rng(2).integers(-100, 100, (4, 1024)).astype(np.float32)

COPY = "copy_init(0); each_tile([](uint32_t t) { copy_tile(0, t, 0); })"
TRANSPOSE = "transpose_init(0); each_tile([](uint32_t t) { transpose_tile(0, t, 0); })"
TILIZE = "tilize_init(0, 4, 16); tilize_block(0, 4, 16); tilize_uninit(0, 16)"
FAST_TILIZE = "fast_tilize_init(0, 4, 16); fast_tilize_block(0, 4, 16); fast_tilize_uninit(0, 16, 4)"


def as_matrices(tiles):
    return tiles.reshape(-1, 2, 2, 16, 16).swapaxes(2, 3).reshape(-1, 32, 32)


def tilized(rows):
    return rows.reshape(32, -1, 32).swapaxes(0, 1)


def bytes_in(dtype, floats):
    return floats if dtype == "float32" else (floats.view(np.uint32) >> 16).astype(np.uint16)


def in_one_section(*statements, packed):
    math = "; ".join(statements)
    pack = "".join(f"pack_tile({tile}, 16); " for tile in packed)
    return f"copy_init(0); tile_regs_acquire(); {math}; tile_regs_commit(); tile_regs_wait(); {pack}tile_regs_release()"


def assert_refused(device, text, statement, formats, **options):
    first, second = (WORDS.view(np.uint8)[:, : TILE_BYTES[name]] for name in formats[:2])
    with pytest.raises(tilewright.KernelError, match=text):
        run_on_bytes(device, statement, first, second, formats, **options)


@pytest.mark.parametrize("dtype", ["int32", "uint32"])
@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        (COPY, as_matrices(WORDS)),
        (in_one_section("for (int t = 0; t < 4; ++t) copy_tile(0, t, 3 - t)", packed=(3, 2, 1, 0)), as_matrices(WORDS)),
        (TRANSPOSE, as_matrices(WORDS).swapaxes(1, 2)),
        (TILIZE, tilized(WORDS)),
    ],
    ids=["copy", "four at once", "transpose", "tilize"],
)
def test_32_bit_integers_pass_through_a_16_bit_dest_whole(device, dtype, statement, expected):
    result = run_on_bytes(device, statement, WORDS, WORDS, [dtype] * 3)
    assert np.array_equal(as_matrices(result.view(np.uint32)), expected)


@pytest.mark.parametrize(
    ("statement", "formats", "text"),
    [
        (in_one_section("copy_tile(0, 0, 4)", packed=[4]), "int32 int32 int32", "upper half"),
        (COPY, "int32 int32 bfloat16", "other than a copy in and a pack out"),
        (COPY, "bfloat16 int32 int32", "not copied in as such"),
        (
            in_one_section("copy_tile(0, 0, 1)", "reconfig_data_format_srca(1)", "copy_tile(1, 0, 3)", packed=[1]),
            "int32 bfloat16 int32",
            "their room",
        ),
        (
            in_one_section("copy_tile(0, 0, 0)", "negative_tile_init()", "negative_tile(1)", packed=[0]),
            "int32 int32 int32",
            "their room",
        ),
        (
            in_one_section("copy_tile(0, 0, 0)", "MATH(sfpi::dst_reg[32] = sfpi::vFloat(1.0f))", packed=[0]),
            "int32 int32 int32",
            "their room",
        ),
    ],
)
def test_what_sees_how_such_integers_lie_in_dest_is_refused(device, statement, formats, text):
    assert_refused(device, text, statement, formats.split())


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_any_row_can_be_broadcast(device, dtype):
    statement = (
        "add_bcast_rows_init(0, 1); each_tile([](uint32_t t) { add_tiles_bcast_rows(0, 1, t, t, 0, 1 + 10 * t); })"
    )
    first, second = WHOLE_NUMBERS, WHOLE_NUMBERS[::-1]
    result = run_on_bytes(device, statement, bytes_in(dtype, first), bytes_in(dtype, second), [dtype, dtype, "float32"])
    rows = as_matrices(second)[range(4), [1, 11, 21, 31]]
    assert np.array_equal(as_matrices(result.view(np.float32)), as_matrices(first) + rows[:, None])


@pytest.mark.parametrize(("dtype", "row", "text"), [("bfloat8_b", 1, "block float row"), ("float32", 32, "row past")])
def test_a_row_that_the_card_garbles_is_refused(device, dtype, row, text):
    statement = (
        f"add_bcast_rows_init(0, 1); each_tile([](uint32_t t) {{ add_tiles_bcast_rows(0, 1, t, t, 0, {row}); }})"
    )
    assert_refused(device, text, statement, [dtype, dtype, "float32"])


@pytest.mark.parametrize("direct", [False, True])
def test_a_fast_tilize_cuts_fp32_to_bf16_despite_a_32_bit_dest(device, direct):
    result = run_on_bytes(device, FAST_TILIZE, FLOATS, FLOATS, ["float32"] * 3, direct, fp32_dest_acc_en=True)
    assert np.array_equal(as_matrices(result.view(np.uint32)), tilized(FLOATS.view(np.uint32) & 0xFFFF0000))
    assert [finding.rule for finding in tilewright.last_run(device).findings] == ["precision"]


def test_a_fast_tilize_of_one_tile_is_the_plain_one(device):
    statement, tile = FAST_TILIZE.replace("4", "1"), FLOATS[:1]
    result = run_on_bytes(device, statement, tile, tile, ["float32"] * 3, True, fp32_dest_acc_en=True)
    assert np.array_equal(as_matrices(result.view(np.float32)), tilized(tile))


def test_a_fast_tilize_packs_block_floats_precisely_from_a_32_bit_dest(device):
    def packed(statement, **options):
        tiles, formats = bytes_in("bfloat16", FLOATS), ["bfloat16", "bfloat16", "bfloat8_b"]
        return run_on_bytes(device, statement, tiles, tiles, formats, fp32_dest_acc_en=True, **options).tobytes()

    assert packed(FAST_TILIZE) == packed(TILIZE, bfp8_pack_precise=True) != packed(TILIZE)


def test_a_fast_tilize_of_integers_is_refused(device):
    assert_refused(device, "fast_tilize of integers", FAST_TILIZE, ["int32"] * 3, fp32_dest_acc_en=True)


def test_packing_several_tiles_at_a_time_is_refused(device):
    tiles = WORDS.view(np.uint8)[:, : TILE_BYTES["bfloat16"]]
    with pytest.raises(tilewright.errors.NotModelledError, match="several tiles in each pack"):
        run_on_bytes(device, "PACK(llk_pack_init(16, 2))", tiles, tiles, ["bfloat16"] * 3)
