"""`python -m tilewright` and the pytest plugin, each in a process of its own."""

import functools
from pathlib import Path

import as_a_user
import pytest
from as_a_user import write

from tilewright.cli import main

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[2] / "examples"

python = functools.partial(as_a_user.python, paths=[HERE], PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")


def test_a_script_runs_as_under_python_and_its_children_get_the_stand_in(tmp_path):
    write(tmp_path / "my scripts" / "sibling.py", "NAME = 'sibling'")
    script = write(
        tmp_path / "my scripts" / "script.py",
        """
        import importlib.metadata, subprocess, sys
        import sibling, ttnn
        assert importlib.metadata.version("ttnn") == "0.81.1+tilewright"
        from ttnn._ttnn.types import NOC
        assert NOC is ttnn.NOC and "torch" not in sys.modules
        cycle = [ttnn.open_device(device_id=0)]  # Never closed, and collected together with its tensor.
        cycle += [cycle, ttnn.zeros([2], device=cycle[0])]
        print(__name__, sibling.NAME, sys.argv[1:], cycle[0].chip, flush=True)
        subprocess.run([sys.executable, "-c", "import ttnn.device; print(ttnn.device.__name__)"], check=True)
        sys.exit(3)
        """,
    )
    result = python("-m", "tilewright", "--chip", "p100", script, "--seed", "a b", cwd=tmp_path)
    assert result.stdout.splitlines() == ["__main__ sibling ['--seed', 'a b'] p100", "tilewright.ttnn.device"]
    assert (result.returncode, result.stderr) == (3, "")


def test_workers_that_take_over_the_import_path_get_the_stand_in(tmp_path):
    write(tmp_path / "test_suite.py", "import ttnn\ndef test_name(): assert ttnn.__name__ == 'tilewright.ttnn'")
    result = python("-m", "tilewright", "-m", "pytest", "-p", "xdist.plugin", "-n", "1", cwd=tmp_path)
    assert "1 passed" in result.stdout, result.stdout + result.stderr


def test_importing_the_package_or_its_ops_leaves_ttnn_alone(tmp_path):
    result = python("-c", "import sys, tilewright.ops, tilewright.ttnn; print('ttnn' in sys.modules)", cwd=tmp_path)
    assert result.stdout == "False\n"


def test_the_example_of_a_kernel_runs(tmp_path):
    result = python("-m", "tilewright", EXAMPLES / "own_kernel" / "launch.py", cwd=tmp_path)
    assert result.stdout.startswith("right, in a predicted"), result.stderr


def test_a_mistyped_command_lists_the_commands(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["docter"])
    assert "'docter' is neither a file nor one of the commands: " in capsys.readouterr().err


def test_doctor_says_how_to_get_a_missing_compiler(capsys, monkeypatch):
    assert main(["doctor"]) == 0
    assert "built and ran a kernel" in capsys.readouterr().out
    monkeypatch.setenv("TILEWRIGHT_CXX", "")  # so that the variable which the command exports is put back
    assert main(["doctor", "--cxx", "no-such-compiler"]) == 1
    assert "apt-get install gcc-riscv64-unknown-elf" in capsys.readouterr().out


SUITE = """
    import pytest, ttnn
    from probe import cb, cores, holds, increment, rows

    def too_large(device):
        increment(rows(device), cbs=[cb([0], 2**21, cores(1))])

    def test_right(device, request):
        assert request.node.name == f"test_right[seed{device.seed}]"
        assert holds(increment(rows(device)), 1)

    def test_falls_back(device):
        try:
            too_large(device)
        except RuntimeError:
            pass

    @pytest.mark.expects_kernel_error
    def test_expects_it(device):
        with pytest.raises(RuntimeError):
            too_large(device)

    def test_has_no_device():
        assert ttnn.get_arch_name() == "blackhole"
"""

OWN_FIXTURE = """
    import pytest, ttnn

    @pytest.fixture(scope="session")
    def device():
        return ttnn.open_device(device_id=0)
"""


@pytest.mark.parametrize("under_xdist", [False, True], ids=["own_device_fixture", "xdist"])
def test_the_plugin_repeats_seeds_and_fails_a_hidden_error(tmp_path, under_xdist):
    write(tmp_path / "test_suite.py", SUITE)
    write(tmp_path / "conftest.py", "import ttnn" if under_xdist else OWN_FIXTURE)
    options = ["-p", "xdist.plugin", "-n", "2"] if under_xdist else []
    result = python(
        "-m", "pytest", "-p", "tilewright_pytest", "--tilewright", "--tilewright-seeds=2", *options, cwd=tmp_path
    )
    assert "2 failed, 5 passed" in result.stdout, result.stdout + result.stderr
    assert "FAILED test_suite.py::test_falls_back[seed1]" in result.stdout
    assert "out-of-bounds" in result.stdout


@pytest.mark.parametrize("options", [[], ["-p", "xdist.plugin", "-n", "1"]], ids=["alone", "xdist"])
def test_the_plugin_shows_a_warning_once_with_its_tests(tmp_path, options):
    suite = """
        import pytest
        from bugs import noc_cases

        @pytest.mark.parametrize("turn", range(2))
        def test_polls(device, turn):
            noc_cases.poll_without_invalidate.run(device, True)
    """
    write(tmp_path / "test_suite.py", suite)
    options = [*options, "-o", f"pythonpath={Path(__file__).parents[1] / 'conformance'}"]
    result = python("-m", "pytest", "-p", "tilewright_pytest", "--tilewright", *options, cwd=tmp_path)
    assert "2 passed" in result.stdout, result.stdout + result.stderr
    assert result.stdout.count("test_suite.py::test_polls[0] and 1 more\nwarning[stale-poll]") == 1
