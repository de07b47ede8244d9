"""The manual's examples, run as they stand. Pages that are one walk-through have tests beside their subjects."""

import inspect
import re
import runpy
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
import ttnn
from as_a_user import ROOT, blocks, python

import tilewright
from tilewright import ops
from tilewright.cli import main


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def random(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def tiled(device, *shape, **options):
    return ttnn.from_numpy(random(*shape), layout=ttnn.TILE_LAYOUT, device=device, **options)


def run(code, **names):
    """Returns the names as the code leaves them, with tensors as arrays."""
    names |= {"ops": ops, "ttnn": ttnn, "tilewright": tilewright}
    exec(code, names)
    return {name: ttnn.to_numpy(value) if isinstance(value, ttnn.Tensor) else value for name, value in names.items()}


def normalised(h):
    return (h - h.mean(-1, keepdims=True)) / np.sqrt(h.var(-1, keepdims=True) + 1e-5)


def shape_of(text):
    """Without its figures and spacing, which every change of a cost moves."""
    return re.sub(r"\s+", " ", re.sub(r"\d[\d,.]*", "0", text)).strip()


def test_the_library(device):
    (code,) = blocks("docs/ops.md", "python")
    x, vector = tiled(device, 32, 64), tiled(device, 64)
    left = run(code, x=x, attended=x, gamma=vector, beta=vector, gate=vector)
    h = random(32, 64) * (1 + random(64))
    np.testing.assert_allclose([left["h"], left["y"]], [h, (normalised(h) + 1) * random(64)], atol=1e-5)


@pytest.mark.parametrize(
    ("page", "name"),
    [("layer-norm", "layer_norm")]
    + [("linear", name) for name in ("linear", "linear_layer_norm", "fold_affine", "pack_kcat", "Prefetch")],
)
def test_signatures(page, name):
    shown = re.search(rf"^{name}\((.*?)\)", blocks(f"docs/ops/{page}.md", "python")[0], re.DOTALL | re.MULTILINE)[1]
    real = inspect.signature(getattr(ops, name)).parameters.values()
    own = [each.replace(annotation=each.empty) for each in real if each.name not in ("memory_config", "out")]
    assert own == list(inspect.signature(eval(f"(lambda {shown}: None)")).parameters.values())


def test_linear(device):
    _, prefetched, precise = blocks("docs/ops/linear.md", "python")
    x, weight, vector = tiled(device, 32, 64), tiled(device, 64, 64), tiled(device, 64)
    on_host = {"weight": random(64, 64), "bias": random(64)}
    expected = (normalised(random(32, 64)) + 1) * random(64) @ random(64, 64) + random(64)
    left = run(prefetched, x=x, weight=weight, bias=vector, gamma=vector, beta=vector)
    np.testing.assert_allclose(left["z"], expected, atol=0.1)
    left = run(precise, **on_host | {"gamma": vector, "beta": vector}, x=x, device=device)
    np.testing.assert_allclose(left["z"], expected, atol=2e-3)


def test_attention(device):
    (code,) = blocks("docs/ops/attention.md", "python")
    left = run(code, qkv=tiled(device, 1, 40, 3 * 2 * 32), heads=2)
    assert np.array_equal(left["x"], left["y"].swapaxes(1, 2).reshape(1, 40, 64))


def test_axes(device):
    (code,) = blocks("docs/ops/axes.md", "python")
    left = run(code, x=tiled(device, 40, 64), a=tiled(device, 5, 1, 64), b=tiled(device, 2, 40, 64))
    assert np.array_equal(left["y"], random(40, 64).T) and left["z"].shape == (85, 64)
    np.testing.assert_allclose(left["m"][0], random(40, 64).mean(0), atol=1e-6)


def test_all_gather(device):
    (code,) = blocks("docs/ops/all-gather.md", "python")
    shard = ttnn.ShardSpec(ttnn.num_cores_to_corerangeset(2, (2, 1)), [32, 32], ttnn.ShardOrientation.ROW_MAJOR)
    memory = ttnn.MemoryConfig(ttnn.TensorMemoryLayout.WIDTH_SHARDED, ttnn.BufferType.L1, shard)
    assert (run(code, x=tiled(device, 32, 64, memory_config=memory))["y"] == random(32, 64)).all()


@pytest.mark.parametrize("page", ["docs/ops.md", "docs/ops/attention.md", "docs/ops/all-gather.md", "docs/ops/axes.md"])
def test_the_commands_that_run_ops(page):
    for name, shape in {"x": (32, 320), "gamma": (320,), "qkv": (32, 3 * 16 * 32), "mask": (32, 32)}.items():
        np.save(name, random(*shape))
    lines = [shlex.split(line, comments=True) for block in blocks(page, "sh") for line in block.splitlines()]
    commands = [words[1:] for words in lines if words[:2] == ["tilewright", "run"] and "--help" not in words]
    assert commands and not any(map(main, commands))
    assert np.load(commands[-1][-1]).std() > 0.1


def test_the_readmes_commands_and_those_that_list_names(tmp_path):
    """The real ttnn has docs/porting.md's, in ../real_ttnn."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    lines = (blocks("README.md", "sh")[1] + blocks("docs/compatibility.md", "sh")[0]).splitlines()
    commands = [words for line in lines if "real" not in (words := shlex.split(line, comments=True))]
    for program, *arguments in commands:
        ended = python(*([] if program == "python" else ["-m", program]), *arguments, cwd=tmp_path)
        assert ended.returncode == 0 and (ended.stdout or program == "python"), ended.stdout + ended.stderr
    np.testing.assert_allclose(np.load("y.npy"), normalised(np.eye(256)), atol=1e-5)


def test_profiling(device, capsys):
    (code,), (shown,) = blocks("docs/profiling.md", "python"), blocks("docs/profiling.md", "text")
    x, weight = (tiled(device, *shape, dtype=ttnn.bfloat16) for shape in ((192, 1280), (1280, 1280)))
    ops.linear(x, weight, activation="gelu")
    run(code, device=device)
    printed = capsys.readouterr().out
    assert [shape_of(table.splitlines()[0]) for table in printed.split("\n\n")] == [
        shape_of(table.splitlines()[0]) for table in shown.split("\n\n")
    ]
    assert f'"cycles":{tilewright.last_run(device).cycles},' in Path("launch.html").read_text()


def test_precision(capsys):
    runpy.run_path(str(ROOT / "examples" / "precision.py"))
    printed, shown = capsys.readouterr().out, blocks("docs/precision.md", "")[0]
    place = re.compile(r"--> \S*kernels/(\S+):\d+.*")
    assert place.sub(r"\1", printed) == place.sub(r"\1", shown)


def test_tuning():
    (code, _), (shown,) = blocks("docs/tuning.md", "python"), blocks("docs/tuning.md", "")
    example = ROOT / "examples" / "tune.py"
    assert code in example.read_text()
    printed = subprocess.run([sys.executable, example], capture_output=True, text=True, check=True).stdout
    assert shape_of(printed) == shape_of(shown)


def test_a_whole_script(capsys):
    script = """
        import sys, numpy as np, ttnn
        from tilewright import ops
        device = ttnn.open_device(device_id=0)
        x = ttnn.from_numpy(np.eye(256), getattr(ttnn, sys.argv[1]), layout=ttnn.TILE_LAYOUT, device=device)
        y = ops.linear(ops.layer_norm(x), x)
        if sys.argv[2] == "moves":
            ttnn.clone(y)
    """
    Path("script.py").write_text(textwrap.dedent(script))
    for name, dtype in (("old", "float32"), ("new", "bfloat16"), ("moves", "float32")):
        command = [sys.executable, "-m", "tilewright", "--save-summary", f"{name}.json", "script.py", dtype, name]
        subprocess.run(command, capture_output=True, check=True)
    assert main(["diff", "old.json", "new.json"]) == 0
    table, difference = blocks("docs/debugging.md", "text")[-2:]
    assert shape_of(str(tilewright.Summary.load("moves.json"))) == shape_of(table)
    assert shape_of(capsys.readouterr().out) == shape_of(difference)
