"""Every kind of file that Tilewright writes appears whole or not at all."""

import contextlib
import io
import resource
import subprocess
import sys

import numpy as np
import pytest
import ttnn

import tilewright
from tilewright import ops
from tilewright.cli import main

X = np.arange(64, dtype=np.float32).reshape(2, 32)


@contextlib.contextmanager
def disk_with_room_for(count):
    """Python ignores SIGXFSZ, so a write past the limit fails as one to a full disk does."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (count, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.fixture(params=["save_trace", "save_noc_trace", "save_report", "summary", "npy"])
def save(request, device, tmp_path_factory):
    """Writes a file of that kind to the path that it is given."""
    source = tmp_path_factory.mktemp("input") / "x.npy"
    np.save(source, X)

    def run_an_op(path):
        with contextlib.redirect_stderr(io.StringIO()) as error, contextlib.redirect_stdout(io.StringIO()):
            if main(["run", "layer_norm", "--input", str(source), "--output", str(path)]):
                raise tilewright.TilewrightError(error.getvalue())

    ops.layer_norm(ttnn.from_numpy(X, layout=ttnn.TILE_LAYOUT, device=device))
    others = {"npy": run_an_op, "summary": tilewright.Summary(device.steps[-1:]).save}
    return others.get(request.param) or getattr(tilewright.last_run(device), request.param)


def test_a_disk_that_fills_at_any_point_keeps_the_old_file(save, tmp_path):
    path = tmp_path / "out"
    save(path)
    whole = path.read_bytes()
    path.write_text("kept")
    for room in (0, len(whole) // 2, len(whole) - 1):
        with pytest.raises(tilewright.TilewrightError, match="out cannot be written"), disk_with_room_for(room):
            save(path)
        assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out", "kept")]
    with disk_with_room_for(len(whole)):
        save(path)
    assert path.read_bytes() == whole


def test_a_link_is_followed_and_a_private_file_stays_private(save, tmp_path):
    plain, private, link = tmp_path / "plain", tmp_path / "it's $(é) ".ljust(250, "x"), tmp_path / "link"
    private.touch(0o600)
    link.symlink_to(private.name)
    save(plain)
    save(link)
    assert link.is_symlink() and private.read_bytes() == plain.read_bytes()
    assert private.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("name", ["missing/out", "."])
def test_a_path_that_cannot_be_a_file_is_named(save, tmp_path, name):
    with pytest.raises(tilewright.TilewrightError, match=str(tmp_path / name)):
        save(tmp_path / name)
    assert not list(tmp_path.iterdir())


def with_saved_summary(script, folder):
    (folder / "script.py").write_text(script)
    command = [sys.executable, "-m", "tilewright", "--save-summary", folder / "saved.json", folder / "script.py"]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def test_a_summary_that_is_lost_fails_the_command(tmp_path):
    result = with_saved_summary("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9))", tmp_path)
    assert result.returncode == 1
    assert result.stderr == f"tilewright: {tmp_path}/saved.json cannot be written: File too large\n"
    assert list(tmp_path.iterdir()) == [tmp_path / "script.py"]


LATE_THREAD = """
import threading, ttnn
x = ttnn.zeros([32, 32], device=ttnn.open_device(device_id=0))
threading.Thread(target=lambda: (threading.main_thread().join(), ttnn.clone(x))).start()
"""


def test_a_summary_has_what_a_thread_did_after_the_script_ended(tmp_path):
    assert with_saved_summary(LATE_THREAD, tmp_path).returncode == 0
    assert [step.host_op for step in tilewright.Summary.load(tmp_path / "saved.json").steps] == ["clone"]
