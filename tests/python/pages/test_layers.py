"""The layers of docs/architecture.md, in C and in Python."""

import ast
import graphlib
import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
PACKAGE = ROOT / "python" / "tilewright"


def build_in_layer(layer, text, folder):
    """Compiles `text` with the command that the build uses for a source of that layer."""
    commands = json.loads((ROOT / "build" / "compile_commands.json").read_text())
    entry = next(entry for entry in commands if Path(entry["file"]).is_relative_to(ROOT / "src" / layer))
    (folder / "probe.c").write_text(text)
    words = shlex.split(entry["command"])
    command = [*words[: words.index("-o")], "-fsyntax-only", folder / "probe.c"]
    return subprocess.run(command, cwd=entry["directory"], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("layer", "allowed", "forbidden"),
    [
        ("check", "sim/events.h", "tw_abi/calls.h"),
        ("check", "tile/formats/job.h", "tile/job.h"),
        ("check", "finding/findings.h", "chip/chip.h"),
        ("report", "sim/events.h", "tw_abi/calls.h"),
        ("riscv", "sim/sim.h", "tw_abi/memory_map.h"),
        ("noc", "sim/sim.h", "riscv/hart.h"),
        ("chip", "noc/noc.h", "front/api/api.h"),
        ("ops", "tilewright/plan.h", "host/device.h"),
    ],
)
def test_an_include_against_the_layers_does_not_compile(layer, allowed, forbidden, tmp_path):
    assert build_in_layer(layer, f'#include "{allowed}"\n', tmp_path).returncode == 0
    assert forbidden in build_in_layer(layer, f'#include "{forbidden}"\n', tmp_path).stderr


def test_no_include_goes_round_the_layers_by_a_relative_path():
    sources = [path for path in (ROOT / "src").rglob("*") if path.suffix in (".c", ".h", ".inc")]
    assert [path for path in sources if re.search(r'#include\s*["<][^">]*\.\./', path.read_text())] == []


def test_the_page_lists_every_layer_that_the_build_has():
    built = re.findall(r"^add_layer\(([\w/]+)", (ROOT / "CMakeLists.txt").read_text(), re.MULTILINE)
    listed = re.findall(r"^\| `([\w/]+)/` \|", (ROOT / "docs" / "architecture.md").read_text(), re.MULTILINE)
    assert sorted(listed) == sorted(built)


def parts_imported_by(path):
    """The package's own top-level modules, wherever in the file they are imported."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "tilewright":
            names = node.module.split(".")[1:2] or [alias.name for alias in node.names]
            yield from (name if list(PACKAGE.glob(f"{name}*")) else "__init__" for name in names)


def test_no_python_imports_run_in_a_circle():
    imports = {}
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        imports.setdefault(part, set()).update(set(parts_imported_by(path)) - {part})
    order = list(graphlib.TopologicalSorter(imports).static_order())
    assert order.index("errors") < order.index("inspection") < order.index("run") < order.index("ttnn")
