"""Heads, attention and all-gather through `tilewright run`."""

import numpy as np
import pytest
from test_attention import FP32, LIMITS, reference
from test_heads import merge, split

from tilewright.cli import main


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(command):
    return main(["run", *command.split()])


def test_attention_in_three_steps_and_in_one():
    rng = np.random.default_rng(0)
    qkv, mask = rng.normal(size=(40, 3 * 2 * 32)), rng.normal(size=(40, 40))
    np.save("qkv.npy", qkv)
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
    np.save("x.npy", x)
    assert run("all_gather --input x.npy --shards 3 --chip p150 --output y.npy") == 0
    assert np.array_equal(np.load("y.npy"), np.broadcast_to(x, (110, 40, 150)))
    assert run("all_gather --input x.npy --shards 0 --output y.npy") == 1
    assert "--shards is 0" in capsys.readouterr().err
