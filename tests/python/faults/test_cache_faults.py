"""Whole processes around the kernel cache. tests/c/test_kernel_cache.c has edits, damage and eight processes."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).resolve().parents[3] / "examples" / "own_kernel"

# Does the real compiler's work, but given a signal in cxx.kill it cuts the binary short and sends that to its caller.
COMPILER = """#!/bin/sh
riscv64-unknown-elf-g++ "$@" || exit
for output; do :; done
[ -f "$0.kill" ] || exit 0
truncate -s 200 "$output"
kill -"$(cat "$0.kill")" $PPID
"""


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    (tmp_path / "cxx").write_text(COMPILER)
    (tmp_path / "cxx").chmod(0o755)
    (tmp_path / "tmp").mkdir()
    return tmp_path


def launch(folder, *before):
    """The example checks its own result."""
    command = [*before, sys.executable, "-m", "tilewright", "--cxx", folder / "cxx", folder / "launch.py"]
    places = {"TILEWRIGHT_CACHE": str(folder / "cache"), "TMPDIR": str(folder / "tmp")}
    return subprocess.run(command, env=os.environ | places, capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT], ids=["killed", "ctrl_c"])
def test_a_process_that_ends_in_mid_compile_leaves_no_binary(folder, number):
    (folder / "cxx.kill").write_text(str(int(number)))
    assert launch(folder, "env", "--default-signal=INT").returncode == -number
    (folder / "cxx.kill").unlink()
    assert launch(folder).stdout.startswith("right")


def test_no_room_to_compile_is_named_and_leaves_no_binary(folder):
    failed = launch(folder, "prlimit", "--fsize=2000")
    assert failed.returncode == 1 and "this computer lacks the room to compile" in failed.stderr
    assert not list((folder / "tmp").iterdir())
    assert launch(folder).stdout.startswith("right")


def test_entries_that_can_be_neither_read_nor_replaced_only_cost_time(folder):
    assert launch(folder).stdout.startswith("right")
    for entry in (folder / "cache").iterdir():
        entry.unlink()
        entry.mkdir()
    assert launch(folder).stdout.startswith("right")
    assert all(entry.is_dir() for entry in (folder / "cache").iterdir())
