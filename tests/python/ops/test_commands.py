"""`tilewright run`, `tilewright demo` and the examples, as a user meets them."""

import io
import re
import runpy
import subprocess
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import torch
from norm_case import normalised
from tester import ON_STAND_IN

from tilewright import _native
from tilewright.cli import main

pytestmark = pytest.mark.skipif(not ON_STAND_IN, reason="the commands always use the stand-in")

ROOT = Path(__file__).resolve().parents[3]
X = np.random.default_rng(0).integers(0, 100, (2, 5, 70)).astype(np.float32)


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*options, op="layer_norm", output="y.npy"):
    return main(["run", op, "--input", "x.npy", "--output", output, *options])


def saved(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


@pytest.mark.parametrize(
    "stored",
    [
        X,
        np.asfortranarray(X),
        X.astype(">f4"),
        X.astype(np.float16),
        np.asfortranarray(X.astype(">f8")),
        X.astype("u1"),
    ],
    ids=["clean", "fortran", "big_endian", "half", "all_at_once", "bytes"],
)
def test_any_way_of_saving_gives_the_same_result(stored, capsys):
    np.save("x.npy", stored)
    assert run() == 0
    y = np.load("y.npy")
    assert y.dtype == np.float32
    np.testing.assert_allclose(y, normalised(X.astype(np.float64)), atol=1e-6)
    assert re.search(r"predicted time on the card: \d", capsys.readouterr().out)


def test_every_file_reaches_its_argument():
    rng = np.random.default_rng(1)
    arrays = {name: rng.standard_normal(70) for name in ("gamma", "beta", "gate")}
    arrays |= {"x": X, "residual": rng.standard_normal(X.shape)}
    for name, array in arrays.items():
        np.save(name, array)
    files = [word for name in arrays if name != "x" for word in (f"--{name}", f"{name}.npy")]
    assert run(*files, "--sum", "h", "--eps", "30") == 0
    h = X + arrays["gate"] * arrays["residual"]
    np.testing.assert_allclose(np.load("h"), h, atol=1e-5)
    np.testing.assert_allclose(np.load("y.npy"), normalised(h, arrays["gamma"], arrays["beta"], 30), atol=2e-6)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "x.npy is not a whole .npy file"),
        (b"1.0,2.0\n3.0,4.0\n", "x.npy is not a whole .npy file"),
        (saved(X)[:-9], "x.npy is not a whole .npy file"),
        (saved(X) + saved(X), "x.npy goes on after its array"),
        (saved(X).replace(b"\n", b"\r\n"), "x.npy goes on after its array"),
        (saved(np.array([{}])), "x.npy is not a whole .npy file"),
        (saved(X.astype(np.complex64)), "x.npy holds complex64"),
        (saved(np.zeros((0, 4))), "x.npy has shape [0, 4]"),
        (saved(np.array([1e300, 0])), "too large for float32"),
        (saved(np.zeros(9000)), "x is 9000 wide and the limit is 8192"),
    ],
    ids=["empty", "text", "cut_short", "two_arrays", "crlf", "objects", "complex", "no_element", "huge", "wide"],
)
def test_a_bad_input_is_named_and_the_old_output_kept(content, message, capsys):
    Path("x.npy").write_bytes(content)
    Path("y.npy").write_text("kept")
    assert run() == 1
    assert message in capsys.readouterr().err
    assert Path("y.npy").read_text() == "kept"


@pytest.mark.parametrize(
    ("output", "message"), [("no/y.npy", "no directory"), (".", "is a directory"), ("./h.npy", "two outputs")]
)
def test_a_bad_output_is_named_and_nothing_written(output, message, capsys):
    np.save("x.npy", X)
    assert run("--sum", "h.npy", output=output) == 1
    assert message in capsys.readouterr().err
    assert [path.name for path in Path().iterdir()] == ["x.npy"]


def test_demo(capsys):
    assert main(["demo"]) == 0
    out = capsys.readouterr().out
    assert 0 < float(re.search(r"against float64 +(\S+)", out)[1]) < 3e-6
    assert 1 < float(re.search(r"on the card +(\S+) us", out)[1]) < 100


def test_python_example(capsys):
    runpy.run_path(str(ROOT / "examples" / "precise_linear.py"))
    plain, kcat = map(float, re.findall(r"relative error (\S+);", capsys.readouterr().out))
    assert kcat < 3e-5 < plain < 2e-3


def test_c_example():
    library = _native.library_path
    source = ROOT / "examples" / "layer_norm.c"
    build = ["cc", "-Wall", "-Werror", f"-I{ROOT / 'include'}", source, library, f"-Wl,-rpath,{library.parent}"]
    subprocess.run([*build, "-o", "example"], check=True)
    lines = subprocess.run(["./example"], check=True, capture_output=True, text=True).stdout.splitlines()
    expected = normalised(np.array([[1.0, 2, 3, 4, 5], [10, 0, 0, 0, 0], [7, 7, 7, 7, 7]]))
    np.testing.assert_allclose(np.loadtxt(lines[:3]), expected, atol=1e-5)


@pytest.mark.parametrize("renamed", [False, True])
@pytest.mark.parametrize(
    ("suffix", "save"),
    [
        (".npz", lambda path: np.savez_compressed(path, X)),
        (".safetensors", lambda path: safetensors.numpy.save_file({"x": X}, path)),
        (".pt", lambda path: torch.save(torch.tensor(X), path)),
    ],
)
def test_another_format_of_arrays_is_told_what_is_wanted(capsys, suffix, save, renamed):
    save("x" + suffix)
    path = Path("x" + suffix).rename("x.npy") if renamed else "x" + suffix
    assert main(["run", "layer_norm", "--input", str(path), "--output", "y.npy"]) == 1
    assert re.search(rf"is an? \{suffix} .*one array in a \.npy file is wanted", capsys.readouterr().err)


def test_a_mask_of_integer_ones_and_zeros_is_not_guessed_at(capsys):
    np.save("qkv.npy", np.ones((4, 96)))
    np.save("mask.npy", np.array([1, 1, 1, 0]))
    assert main(["run", "self_attention", "--qkv=qkv.npy", "--heads=1", "--mask=mask.npy", "--output=y.npy"]) == 1
    assert "save it as bool" in capsys.readouterr().err
