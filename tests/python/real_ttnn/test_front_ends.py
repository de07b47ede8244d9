"""The stand-in's costs are those of the vendor's binaries, so both front ends give a program nearly the same time."""

import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

import pytest
import timed_programs

CONFORMANCE = Path(__file__).parents[3] / "conformance"  # where .ci/real-ttnn copies it
# The stand-in keeps what cards measured for these, in other releases.
MEASURED_ON_CARDS = ("matmul ", "matmul_inits", "identity", "quick_exp", "gelu ")
# The vendor's compiler does not inline the unpack of these, which then takes 44 cycles a tile and not 22.
BOUND_BY_A_CALL = {"multiply bfp8", "subtract_columns bfp8"}


def differences(device, group, tmp_path):
    """How much longer the stand-in takes than the real ttnn, for each program."""
    result = tmp_path / "cycles.json"
    command = [sys.executable, "-m", "tilewright", "--ttnn", "stand-in", "--chip", device.chip, "--checks", "off"]
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([*command, timed_programs.__file__, group.__name__, result], env=variables, check=True)
    device.configure(checks="off")
    real = timed_programs.cycles(device, group)
    return {name: cycles / real[name] - 1 for name, cycles in json.loads(result.read_text()).items()}


def assert_agree(errors, worst):
    print(*(f"{name:28}{error:+7.1%}" for name, error in errors.items()), sep="\n")
    assert statistics.median(map(abs, errors.values())) <= 0.05
    assert {name: error for name, error in errors.items() if abs(error) > worst} == {}


def test_the_librarys_ops(device, tmp_path):
    assert_agree(differences(device, timed_programs.library, tmp_path), worst=0.15)


@pytest.mark.skipif(not CONFORMANCE.exists(), reason="the conformance suite is not at hand")
def test_the_conformance_programs(device, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(CONFORMANCE)
    assert_agree(differences(device, timed_programs.conformance, tmp_path), worst=0.15)


def test_loops_of_single_calls(device, tmp_path):
    errors = differences(device, timed_programs.calls, tmp_path)
    errors = {name: error for name, error in errors.items() if not name.startswith(MEASURED_ON_CARDS)}
    assert_agree(errors, worst=0.45)
    assert {name for name, error in errors.items() if abs(error) > 0.25} <= BOUND_BY_A_CALL
