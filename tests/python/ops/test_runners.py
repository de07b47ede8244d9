"""Each op of `tilewright run`. test_commands.py has LayerNorm, and what all share."""

import math
from pathlib import Path

import numpy as np
import pytest
from norm_case import normalised
from test_attention import FP32, LIMITS, reference
from test_heads import merge, split

from tilewright.cli import main

# Every input is saved in another of these forms, which all hold small integers exactly.
FORMS = [lambda a: np.asfortranarray(a, ">f8"), lambda a: a.astype(np.float16), lambda a: a.astype(">i2")]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(command):
    return main(["run", *command.split()])


def saved(**shapes):
    rng = np.random.default_rng(0)
    arrays = [rng.integers(-3, 4, shape).astype(np.float64) for shape in shapes.values()]
    for index, (name, array) in enumerate(zip(shapes, arrays, strict=True)):
        np.save(name, FORMS[index % len(FORMS)](array))
    return " ".join(f"--{name} {name}.npy" for name in shapes), *arrays


@pytest.mark.parametrize(
    ("options", "activation"),
    [
        ("", lambda z: z),
        ("--activation relu --weight-dtype bfloat4_b --fidelity LoFi --dtype bfloat16", lambda z: z.clip(0)),
        ("--activation gelu", np.vectorize(lambda z: z * (1 + math.erf(z / math.sqrt(2))) / 2)),
    ],
    ids=["plain", "narrow", "gelu"],
)
def test_linear(options, activation):
    files, x, weight, bias = saved(input=(2, 5, 20), weight=(20, 70), bias=70)
    assert run(f"linear {files} {options} --output y.npy") == 0
    np.testing.assert_allclose(np.load("y.npy"), activation(x @ weight + bias), rtol=1e-6, atol=2e-6)


def test_linear_with_a_gated_residual():
    files, x, weight, residual, gate = saved(input=(2, 5, 20), weight=(20, 70), residual=(2, 5, 70), gate=(2, 1, 70))
    assert run(f"linear {files} --output y.npy") == 0
    assert np.array_equal(np.load("y.npy"), residual + gate * (x @ weight))


def test_transpose_and_mean():
    files, x = saved(input=(2, 8, 70))
    assert run(f"transpose {files} --output y.npy") == 0
    assert np.array_equal(np.load("y.npy"), x.swapaxes(1, 2))
    assert run(f"mean {files} --dim -2 --output y.npy") == 0
    assert np.array_equal(np.load("y.npy"), x.mean(1, keepdims=True))


def test_concat_rows():
    files, first, second = saved(first=(2, 3, 40), second=(33, 40))
    assert run(f"concat_rows {files} --output y.npy") == 0
    assert np.array_equal(np.load("y.npy"), np.vstack([*first, second]))


def test_split_heads_has_an_output_for_each_part(capsys):
    files, x = saved(qkv=(5, 192))
    assert run(f"split_heads {files} --heads 1 --parts 2 --q q.npy --k k.npy") == 0
    assert np.array_equal([np.load("q.npy"), np.load("k.npy")], split(x, 1, 2))
    assert run(f"split_heads {files} --heads 1 --q q.npy --k k.npy") == 1
    assert "--q, --k, --v" in capsys.readouterr().err


def test_the_weights_type_and_the_fidelity_take_effect():
    np.save("x.npy", np.eye(32))
    np.save("weight.npy", np.full((32, 32), 1 + 1 / 4 + 1 / 128))
    for options, kept in (("", 1 + 1 / 4 + 1 / 128), ("--fidelity LoFi", 1.25), ("--weight-dtype bfloat4_b", 1.25)):
        assert run(f"linear --input x.npy --weight weight.npy {options} --output y.npy") == 0
        assert np.unique(np.load("y.npy")) == [kept]


def test_linear_layer_norm():
    vectors = dict.fromkeys(("bias", "gamma", "beta", "gate"), 70)
    files, x, weight, residual, bias, gamma, beta, gate = saved(
        input=(5, 20), weight=(20, 70), residual=(5, 70), **vectors
    )
    assert run(f"linear_layer_norm {files} --eps 30 --sum h.npy --output y.npy") == 0
    h = residual + gate * (x @ weight + bias)
    assert np.array_equal(np.load("h.npy"), h)
    np.testing.assert_allclose(np.load("y.npy"), normalised(h, gamma, beta, 30), atol=3e-6)


def test_shapes_that_do_not_fit_are_named(capsys):
    files, *_ = saved(input=(5, 20), weight=(70, 20))
    assert run(f"linear {files} --output y.npy") == 1
    error = capsys.readouterr().err
    assert error.startswith("tilewright: linear: ") and "20" in error and "70" in error
    assert not Path("y.npy").exists()


def test_rms_norm_of_a_transposed_residual():
    files, x, residual, gamma = saved(input=(5, 70), residual=(70, 5), gamma=70)
    assert run(f"rms_norm {files} --residual-transposed --eps 2 --output y.npy") == 0
    h = x + residual.T
    np.testing.assert_allclose(np.load("y.npy"), h / np.sqrt((h * h).mean(1, keepdims=True) + 2) * gamma, atol=3e-6)


def test_split_kcat():
    x = np.random.default_rng(0).standard_normal((5, 64), np.float32)
    np.save("x.npy", np.asfortranarray(x, ">f8"))
    assert run("split_kcat --input x.npy --output y.npy") == 0
    high, again, low, ones = np.split(np.load("y.npy"), [64, 128, 192], axis=1)
    assert np.array_equal(high, again) and np.array_equal(high + low, x) and low.any()
    assert (ones == [1, 1] + [0] * 30).all()


def test_attention_in_three_steps_and_in_one():
    rng = np.random.default_rng(0)
    qkv, mask = rng.normal(size=(40, 3 * 2 * 32)), rng.normal(size=(40, 40))
    np.save("qkv.npy", np.asfortranarray(qkv, ">f8"))
    np.save("mask.npy", mask)
    parts, options = "--q q.npy --k k.npy --v v.npy", "--mask mask.npy --scale 0.1"
    assert run(f"split_heads --qkv qkv.npy --heads 2 {parts}") == 0
    assert run(f"attention {parts} {options} --output heads.npy") == 0
    assert run("merge_heads --input heads.npy --output steps.npy") == 0
    assert run(f"self_attention --qkv qkv.npy --heads 2 {options} --output fused.npy") == 0
    expected = merge(reference(*split(qkv, 2), 0.1, mask))
    assert np.abs(np.load("steps.npy") - expected).max() <= LIMITS[FP32]
    assert np.array_equal(np.load("fused.npy"), np.load("steps.npy"))


def test_all_gather(capsys):
    x = np.random.default_rng(0).normal(size=(40, 150)).astype(np.float32)
    np.save("x.npy", np.asfortranarray(x, ">f4"))
    assert run("all_gather --input x.npy --shards 3 --chip p150 --output y.npy") == 0
    assert np.array_equal(np.load("y.npy"), np.broadcast_to(x, (110, 40, 150)))
    assert run("all_gather --input x.npy --shards 0 --output y.npy") == 1
    assert "--shards is 0" in capsys.readouterr().err
