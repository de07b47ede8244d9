"""What is settled as a process starts. Importing ttnn takes seconds, so each test covers several things."""

import functools
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import as_a_user
import ttnn
from as_a_user import write

import tilewright

HERE = Path(__file__).parent

# With that variable, a use of freed memory crashes.
python = functools.partial(as_a_user.python, paths=[HERE, HERE.parent / "conformance"], MALLOC_PERTURB_="165")


def test_a_script_with_a_summary_profiles_and_dprint(tmp_path):
    script = write(
        tmp_path / "script.py",
        """
        import ttnn
        from increment import *
        for _ in range(2):
            with ttnn.manage_device(0) as device:
                result = increment(rows(device, 40))
                assert holds(result, 41)
        ttnn.close_device(ttnn.open_device(device_id=0, trace_region_size=1 << 20))
        del result  # it has outlived the runtime that made it
        """,
    )
    options = "--ttnn", "real", "--profile", "--summary", "--save-summary", "saved.json"
    ended = python("-m", "tilewright", *options, script, cwd=tmp_path, TT_METAL_DPRINT_CORES="1,0")
    assert ended.returncode == 0, ended.stderr
    assert ended.stdout.count("row 1 starts with 57") == 2 and "row 0" not in ended.stdout
    assert "2 launches" in ended.stderr and ended.stderr.count("Critical path") == 2
    assert ended.stderr.count("Run.unchecked") == 1
    assert [step.op for step in tilewright.Summary.load(tmp_path / "saved.json").steps] == ["ttnn.generic_op"] * 2


def test_two_scripts_in_one_folder_that_fork_with_their_devices_open(tmp_path):
    script = write(
        tmp_path / "script.py",
        """
        import os, signal, sys, time, torch, ttnn, tilewright
        from increment import *
        def meet(step):
            Path(f"{step}-{sys.argv[1]}").touch()
            deadline = time.monotonic() + 600
            while len([*Path().glob(f"{step}-*")]) < 2 and time.monotonic() < deadline:
                time.sleep(0.05)
        with ttnn.manage_device(0) as device:
            if sys.argv[1] == "fast":  # so that the two number their kernels differently
                assert is_filled_with(ttnn.add(filled(device, 1), filled(device, 2)), 3)
            source = rows(device, 40)
            assert holds(increment(source), 41)
            meet("listed")
            if not (child := os.fork()):
                signal.alarm(60)
                on_host = ttnn.from_torch(torch.ones(2))
                try:
                    ttnn.to_torch(source)
                except tilewright.UsageError as error:
                    print("child:", error, ttnn.to_torch(on_host).tolist())
                sys.exit(7)
            print("status", os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
            try:
                increment(source, DEADLOCK)
            except tilewright.KernelError as error:
                print(error)
            assert holds(increment(source), 41) and "data-race" not in tilewright.last_run(device).unchecked
        """,
    )

    def run(dispatch):
        return python("-m", "tilewright", "--ttnn", "real", "--dispatch", dispatch, script, dispatch, cwd=tmp_path)

    with ThreadPoolExecutor() as pool:
        for ended in pool.map(run, ["slow", "fast"]):
            assert ended.returncode == 0, ended.stderr
            assert "only the parent can use it" in ended.stdout and "[1.0, 1.0]" in ended.stdout
            assert "status 7" in ended.stdout and "increment.cpp:" in ended.stdout
    assert (tmp_path / "generated" / "process-2").exists()


def test_under_pytest_the_next_test_runs(tmp_path):
    write(
        tmp_path / "test_suite.py",
        """
        import contextlib, pytest
        from increment import *
        def test_hangs(device):
            increment(rows(device), DEADLOCK)
        def test_hides_a_hang(device):
            with contextlib.suppress(RuntimeError):
                increment(rows(device), DEADLOCK)
        @pytest.mark.parametrize("device_params", [{"num_command_queues": 2}, {}], indirect=True)
        def test_works(device, tilewright_seed):
            assert device.seed == tilewright_seed and holds(increment(rows(device)), 1)
        """,
    )
    ended = python("-m", "pytest", "--tilewright", "--ttnn", "real", "--tilewright-seeds=2", cwd=tmp_path)
    assert "4 failed, 4 passed" in ended.stdout and "KernelError" in ended.stdout, ended.stdout + ended.stderr
    assert ended.returncode == 1


def test_the_simulators_path_alone_is_enough(tmp_path):
    path = python("-m", "tilewright", "simulator", cwd=tmp_path).stdout.strip()
    script = write(
        tmp_path / "script.py",
        """
        import sys, ttnn
        from increment import *
        with ttnn.manage_device(0) as device:
            try:
                ttnn.to_torch(increment(rows(device), DEADLOCK))
            except RuntimeError:
                print("raised")
            print("right" if holds(increment(rows(device)), 1) else "wrong", "tilewright" in sys.modules)
        """,
    )
    ended = python(script, cwd=tmp_path, TT_METAL_SIMULATOR=path, TT_METAL_INSPECTOR_RPC="0")
    assert ended.returncode == 0 and "deadlock" in ended.stderr, ended.stderr
    assert "raised\n" in ended.stdout and "right False\n" in ended.stdout


def test_doctor_runs_a_kernel_and_says_where_a_missing_compiler_is_published(tmp_path):
    ended = python("-m", "tilewright", "doctor", "--ttnn", "real", cwd=tmp_path)
    assert ended.returncode == 0 and "its compiler built and ran a kernel" in ended.stdout, ended.stdout + ended.stderr
    assert not list(tmp_path.iterdir())

    if not Path("/opt/tenstorrent/sfpi").exists():
        package = Path(ttnn.__file__).parent
        (tmp_path / "runtime").mkdir()
        for name in ("tt_metal", "ttnn", "runtime/hw"):
            (tmp_path / name).symlink_to(package / name)
        ended = python(
            "-m", "tilewright", "doctor", "--ttnn", "real", cwd=tmp_path, TT_METAL_RUNTIME_ROOT=str(tmp_path)
        )
        assert ended.returncode == 1 and "https://github.com/tenstorrent/sfpi/releases" in ended.stdout
