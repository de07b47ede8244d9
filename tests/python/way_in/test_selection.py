"""The settings `ttnn` and `dispatch`, with a mock in the real ttnn's place. Launches are tested in ../real_ttnn."""

import ctypes
import functools
import json
import textwrap
from pathlib import Path

import as_a_user
import pytest

import tilewright
from tilewright.cli import main

MOCK = Path(__file__).with_name("mock")

python = functools.partial(as_a_user.python, paths=[MOCK], PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")


def script(code, *options, cwd, **variables):
    as_a_user.write(cwd / "script.py", code)
    return python("-m", "tilewright", *options, "script.py", cwd=cwd, **variables)


def output(ended):
    assert ended.returncode == 0, ended.stderr
    return json.loads(ended.stdout)


REPORT = """
    import json, subprocess, sys, ttnn
    child = "import os, ttnn; print(ttnn.__name__, hasattr(ttnn.MeshDevice, 'configure'), os.getenv('TILEWRIGHT_TTNN'))"
    print(json.dumps([ttnn.__name__, subprocess.check_output([sys.executable, "-c", child], text=True).split()]))
    """


@pytest.mark.parametrize(
    ("options", "variables", "expected"),
    [
        ([], {}, ["tilewright.ttnn", ["tilewright.ttnn", "True", "stand-in"]]),
        (["--ttnn", "real"], {}, ["ttnn", ["ttnn", "True", "real"]]),
        ([], {"TILEWRIGHT_TTNN": "real"}, ["ttnn", ["ttnn", "True", "real"]]),
        (
            ["--ttnn=stand-in"],
            {"TILEWRIGHT_TTNN": "real"},
            ["tilewright.ttnn", ["tilewright.ttnn", "True", "stand-in"]],
        ),
    ],
)
def test_the_setting_decides_for_a_script_and_its_children(tmp_path, options, variables, expected):
    assert output(script(REPORT, *options, cwd=tmp_path, **variables)) == expected


def test_the_users_variables_cannot_lead_to_a_card_or_the_other_dispatch(tmp_path):
    code = """
        import json, os
        os.environ["TT_METAL_DPRINT_CORES"] = "all"  # before the import, as on a card
        import ttnn
        print(json.dumps([ttnn.imported_with, ttnn.open_device(device_id=0, trace_region_size=1).variables]))
        """
    stale = {"TT_METAL_SIMULATOR": "/elsewhere.so", "TT_METAL_SLOW_DISPATCH_MODE": "1"}
    for seen in output(script(code, "--ttnn", "real", "--dispatch", "fast", cwd=tmp_path, **stale)):
        assert Path(seen["TT_METAL_SIMULATOR"]).samefile(tilewright._native.library_path)
        assert seen["TT_METAL_DPRINT_CORES"] == "all"
        assert not {"TT_METAL_SLOW_DISPATCH_MODE", "TT_METAL_DISABLE_SFPLOADMACRO"} & seen.keys()


def test_settings_reach_the_device(tmp_path):
    code = """
        import json, tilewright, ttnn
        device = ttnn.open_device(device_id=0)
        seen = [device.chip, device.seed, device.arguments, device.variables["TT_METAL_SLOW_DISPATCH_MODE"]]
        device.configure(seed=4)
        seen += [device.seed, tilewright.runs(device), device.is_open]
        ttnn.close_device(device)
        print(json.dumps([*seen, device.is_open, ttnn.open_device(device_id=0).seed]))
        """
    options = "--ttnn", "real", "--chip", "p100", "--seed", "3", "--worker-l1-size", "1000000"
    arguments = {"device_id": 0, "worker_l1_size": 1_000_000}
    assert output(script(code, *options, cwd=tmp_path)) == ["p100", 3, arguments, "1", 4, [], True, False, 3]


@pytest.mark.parametrize(
    ("line", "variables", "message"),
    [
        ("ttnn.begin_trace_capture(ttnn.open_device(device_id=0))", {}, "--dispatch fast"),
        ("ttnn.open_device(device_id=0, num_command_queues=2)", {}, "cannot change within a process"),
        ("ttnn.open_mesh_device(mesh_shape=(2, 4))", {}, "NotModelledError: a mesh of 8 chips"),
        ("ttnn.open_device(device_id=0)", {"MOCK_LACKS_COMPILER": "1"}, "https://github.com/tenstorrent/sfpi"),
        ("ttnn.open_device(device_id=0)", {"TILEWRIGHT_CHECKS": "all"}, "TILEWRIGHT_CHECKS is 'all'"),
        ("tilewright.stop_at(ttnn.open_device(device_id=0), 'zone').__enter__()", {}, "stop_at needs the stand-in"),
        ("", {"TILEWRIGHT_DISPATCH": "quick"}, "TILEWRIGHT_DISPATCH is 'quick'; it must be one of auto, slow, fast"),
        ("", {"TILEWRIGHT_CHIP": "n300"}, "n300"),
    ],
)
def test_refusals(tmp_path, line, variables, message):
    ended = script(f"import tilewright, ttnn\n{line}", "--ttnn", "real", cwd=tmp_path, **variables)
    assert ended.returncode == 1 and message in ended.stderr


def test_processes_in_one_folder_keep_their_logs_apart(tmp_path):
    code = """
        import json, os, subprocess, sys, ttnn
        child = [sys.executable, "-c", "import os, ttnn; print(os.environ['TT_METAL_LOGS_PATH'], end='')"]
        print(json.dumps([os.environ["TT_METAL_LOGS_PATH"], subprocess.check_output(child, text=True)]))
        """
    folders = output(script(code, "--ttnn", "real", cwd=tmp_path))
    assert folders == [str(tmp_path), str(tmp_path / "generated" / "process-2")]


@pytest.mark.parametrize(
    "command",
    [
        ["tilewright", "--ttnn", "real", "-m", "this"],
        ["tilewright", "doctor", "--ttnn", "real"],
        ["pytest", "-p", "tilewright_pytest", "--tilewright", "--ttnn", "real"],
    ],
    ids=["script", "doctor", "pytest"],
)
def test_a_missing_ttnn_is_an_error_that_says_where_it_is_published(tmp_path, command):
    (tmp_path / "ttnn").mkdir()  # as at the top of tt-metal's sources
    ended = python("-m", *command, cwd=tmp_path, paths=[])
    assert ended.returncode != 0 and "pip install ttnn" in ended.stdout + ended.stderr


def test_the_plugin_opens_the_real_device_under_each_seed(tmp_path):
    suite = """
        import os, pytest, ttnn
        @pytest.mark.parametrize("device_params", [{"l1_small_size": 64}], indirect=True)
        def test_it(device, tilewright_seed):
            assert device.arguments == {"device_id": 0, "l1_small_size": 64} and device.seed == tilewright_seed
            assert (os.environ["TILEWRIGHT_TTNN"], os.environ["TILEWRIGHT_DISPATCH"]) == ("real", "slow")
        """
    (tmp_path / "test_suite.py").write_text(textwrap.dedent(suite))
    options = "--tilewright", "--ttnn", "real", "--dispatch", "slow", "--tilewright-seeds=2"
    ended = python("-m", "pytest", "-p", "tilewright_pytest", *options, cwd=tmp_path)
    assert "2 passed" in ended.stdout and "the real ttnn, with dispatch slow" in ended.stdout, ended.stdout


def test_simulator_prints_a_library_with_the_chips_descriptors_beside_it(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("TILEWRIGHT_CACHE", str(tmp_path))
    descriptors = set()
    for chip in ("p150", "p100", "p150"):
        assert main(["simulator", "--chip", chip]) == 0
        path = Path(capsys.readouterr().out.strip())
        assert path.suffix == ".so" and ctypes.CDLL(str(path)).libttsim_init
        assert path.with_name("soc_descriptor.yaml").exists()
        descriptors.add(path.with_name("cluster_descriptor.yaml").read_text())
    assert len(descriptors) == 2
    assert main(["simulator", "--chip", "../p150"]) == 1 and "../p150" in capsys.readouterr().err
