"""docs/writing-kernels.md shows the example's kernel, and what its runs really print."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from as_a_user import ROOT, blocks

PAGE = "docs/writing-kernels.md"
RIGHT, FOUND, PROFILE = blocks(PAGE, "text")


@pytest.fixture
def example(tmp_path):
    return Path(shutil.copytree(ROOT / "examples" / "own_kernel", tmp_path / "example"))


def output(example, *settings):
    command = [sys.executable, "-m", "tilewright", "--chip=p150", "--seed=0", *settings, example / "launch.py"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return (result.stdout + result.stderr).replace(f"{example}/", "")


def test_the_kernel_its_result_and_its_profile(example):
    assert (example / "increment.cpp").read_text() in blocks(PAGE, "cpp")
    printed = output(example, "--profile")
    assert RIGHT in printed and PROFILE in printed


def test_the_bug(example):
    source = example / "increment.cpp"
    source.write_text(source.read_text().replace("    noc_async_read_barrier();\n", ""))
    assert FOUND in output(example, "--checks=on")
