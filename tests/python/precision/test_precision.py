"""Ideal and compared arithmetic. The numerics suite's kernels serve as programs, and its model as the yardstick."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import ttnn
from numerics import harness, inputs, model, predict, tiles
from numerics.cases import BF16, BFP8, FP32, MIXED, NARROW, WIDE, Case, sfpu, unary
from support import accessor_args, cb, compute_config, kernel, launch, rect

import tilewright
from tilewright import ops

LESS_A_MILLION = Path(__file__).with_name("less_a_million.cpp")


@pytest.fixture(scope="module")
def chip():
    with tilewright.open_device() as device:
        yield device


def run(device, arithmetic, case):
    """On normal inputs. Returns the bytes of both operands and of the result."""
    device.configure(arithmetic=arithmetic)
    a, b = (raw if raw is None else raw[:1] for raw in inputs.make(case))
    return a, b, harness.run(device, case, a, b)


def values(raw, fmt):
    return tiles.as_floats(model.copy(raw[0], fmt, 16, direct=fmt == FP32)).astype(np.float64)


def relative_error(result, exact):
    return np.linalg.norm(result - exact) / np.linalg.norm(exact)


def losses(device):
    return {(loss.operation, loss.cause): loss for loss in tilewright.last_run(device).precision()}


def upload(device, array):
    return ttnn.from_numpy(array, dtype=ttnn.float32, layout=ttnn.TILE_LAYOUT, device=device)


def less_a_million(device, arithmetic, exact_cbs=()):
    device.configure(arithmetic=arithmetic)
    offsets = np.tile(np.arange(32, dtype=np.float32), (32, 1))
    tensors = [upload(device, offsets + 1e6) for _ in range(3)]
    core = rect(0, 0, 0, 0)
    io_args = {(0, 0): [tensor.buffer_address() for tensor in tensors] + [1, 0, 1]}
    kernels = [
        kernel(harness.KERNELS / "io.cpp", core, ttnn.ReaderConfigDescriptor(), accessor_args(*tensors), io_args),
        kernel(LESS_A_MILLION, core, compute_config(fp32=True, exact_cbs=exact_cbs)),
    ]
    result = launch(tensors, kernels, [cb(index, ttnn.float32, 1, core) for index in (0, 16)])
    return ttnn.to_numpy(result) - offsets


def test_a_cut_copy_ranks_first_with_its_line_and_its_remedy(chip):
    errors = less_a_million(chip, "compare")
    report = tilewright.last_run(chip).precision()
    (loss,) = report
    assert (loss.operation, loss.cause, loss.tiles) == ("copy", "operand cut", 1)
    assert Path(loss.file) == LESS_A_MILLION
    assert LESS_A_MILLION.read_text().splitlines()[loss.line - 1].strip() == loss.text == "copy_tile(0, 0, 0);"
    assert loss.largest_error == np.abs(errors).max() == 95
    assert loss.error == pytest.approx(np.sqrt(np.mean(errors**2)) / 1e6, rel=1e-3)
    assert "UnpackToDestFp32" in loss.remedy
    assert f"{loss.file}:{loss.line}  copy_tile(0, 0, 0);\n    help: {loss.remedy}" in str(report)


def test_the_remedy_removes_the_loss(chip):
    assert not less_a_million(chip, "compare", exact_cbs=[0]).any()
    report = tilewright.last_run(chip).precision()
    assert (len(report), str(report)) == (0, "No tile operation lost precision.")


def test_ideal_arithmetic_removes_it_too_and_only_while_it_is_on(chip):
    assert not less_a_million(chip, "ideal").any()
    assert less_a_million(chip, "card").all()


def test_only_a_compared_launch_has_a_report_and_it_outlives_later_launches(chip):
    less_a_million(chip, "compare")
    compared = tilewright.last_run(chip)
    less_a_million(chip, "card")
    with pytest.raises(RuntimeError, match="TILEWRIGHT_ARITHMETIC=compare"):
        tilewright.last_run(chip).precision()
    assert compared.precision()[0].largest_error == 95
    assert compared.cycles == tilewright.last_run(chip).cycles


def exact_result(case, a, b):
    a, b = values(a, case.a), values(b, case.b)
    if case.family == "matmul":
        return (a @ b).sum(axis=0)
    if case.family == "reuse":
        return a[0] * b.prod(axis=0)
    if case.family == "reduce":
        sums = a.sum(axis={"row": (0, 2), "col": (0, 1), "scalar": (0, 1, 2)}[case.axis], keepdims=True)[0]
        return predict.padded(sums * b[0, 0, 0] ** (2 if case.axis == "scalar" else 1))
    return {"add": np.add, "sub": np.subtract, "mul": np.multiply}[case.op](a, model.broadcast(b, case.axis)).sum(
        axis=0
    )


WIDE_CASES = [
    Case("matmul", "tiles", *WIDE, k=3),
    Case("matmul", "tiles", FP32, FP32, FP32, 16),
    Case("eltwise", "add", *WIDE, axis="col"),
    Case("eltwise", "sub", *WIDE, k=3),
    Case("eltwise", "mul", *WIDE, 1),
    Case("reuse", "mul", *MIXED, k=2, axis="srca"),
    *(Case("reduce", "sum", *WIDE, k=3, axis=axis) for axis in ("row", "col")),
    Case("reduce", "sum", *WIDE, k=2, axis="scalar"),  # the inputs of k=3 cancel to a five-hundredth of a usual sum
]


@pytest.mark.parametrize("case", WIDE_CASES, ids=lambda case: case.name)
def test_ideal_arithmetic_is_as_good_as_fp32(chip, case):
    a, b, on_card = run(chip, "card", case)
    *_, ideal = run(chip, "ideal", case)
    exact = exact_result(case, a, b)
    assert relative_error(values(ideal, FP32), exact) < 1e-6
    assert relative_error(values(on_card, FP32), exact) > 1e-4


def test_the_plain_fp32_matmul_falls_below_a_millionth(chip):
    rng = np.random.default_rng(0)
    x, weight = rng.standard_normal((64, 256), np.float32), rng.standard_normal((256, 64), np.float32)
    errors = {}
    for arithmetic in ("card", "ideal", "compare"):
        chip.configure(arithmetic=arithmetic)
        product = ttnn.to_numpy(ops.linear(upload(chip, x), upload(chip, weight)))
        errors[arithmetic] = relative_error(product, x.astype(np.float64) @ weight)
    assert 1e-3 < errors["card"] == errors["compare"] < 1.3e-3
    assert errors["ideal"] < 1e-6
    # Several cores and eight steps along K come to one line, whose error is what the cut does to the whole product.
    first = tilewright.last_run(chip).precision()[0]
    assert (first.operation, first.cause, first.tiles) == ("matmul", "operand cut", 2 * 8 * 2)
    cut_x, cut_weight = (tiles.as_floats(tiles.as_bits(operand) & model.TF32_BITS) for operand in (x, weight))
    assert first.error == pytest.approx(relative_error(cut_x @ cut_weight, x @ weight), rel=0.05)


# A case, and the change of settings that removes one cause.
REMEDIES = [
    ("fidelity", Case("matmul", "tiles", *MIXED, 2, k=4), {"phases": 4}),
    ("16-bit Dest", Case("matmul", "tiles", *NARROW, k=4), {"dest": 32, "out": FP32}),
    ("pack format", unary("copy", "", FP32, BF16, 32, direct=True), {"out": FP32}),
    ("pack format", unary("copy", "", FP32, BFP8, 32, direct=True), {"out": FP32}),
    ("pack format", unary("l1acc", "", FP32, BF16, 32, k=2, direct=True), {"out": FP32}),
    ("16-bit Dest", sfpu("square", 16), {"dest": 32, "out": FP32}),
]


@pytest.mark.parametrize(("cause", "case", "change"), REMEDIES, ids=[case.name for _, case, _ in REMEDIES])
def test_the_first_loss_is_as_large_as_what_its_remedy_changes(chip, cause, case, change):
    a, b, result = run(chip, "compare", case)
    assert np.array_equal(result, predict.run(case, a, b))
    mended = replace(case, **change)
    gain = relative_error(values(result, case.out), values(predict.run(mended, a, b), mended.out))
    first = tilewright.last_run(chip).precision()[0]
    assert first.cause == cause
    assert first.error == pytest.approx(gain, rel=0.35)


def test_what_no_setting_removes_is_the_matrix_units(chip):
    case = Case("matmul", "tiles", *MIXED, k=4)
    a, b, result = run(chip, "compare", case)
    assert list(losses(chip)) == [("matmul", "matrix unit")]
    error = relative_error(values(result, FP32), exact_result(case, a, b))
    assert losses(chip)["matmul", "matrix unit"].error == pytest.approx(error, rel=0.1)


@pytest.mark.parametrize(("approx", "cause", "least"), [(False, "bounded", 1e-8), (True, "approximate", 1e-2)])
def test_a_bounded_function_is_named_with_the_cards_error(chip, approx, cause, least):
    run(chip, "compare", sfpu("exp", 32, approx=approx))
    loss = losses(chip)["exp_tile", f"{cause} function"]
    assert least < loss.error < 10 * least
    assert "exp_tile" in tilewright.last_run(chip).precision().text(limit=0)
