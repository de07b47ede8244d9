"""What a user has: a shell in which no ttnn is selected, and the pages of the manual."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import tilewright

ROOT = Path(__file__).resolve().parents[2]


def python(*arguments, cwd, paths=(), **variables):
    """Runs this interpreter, with the package and `paths` importable. Of tt-metal's variables it has only the cache."""
    own = ("PYTEST_", "TT_METAL_", "TILEWRIGHT_TTNN")
    kept = {name: text for name, text in os.environ.items() if name == "TT_METAL_CACHE" or not name.startswith(own)}
    kept["PYTHONPATH"] = os.pathsep.join(map(str, [Path(tilewright.__file__).parents[1], *paths]))
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=kept | variables, capture_output=True, text=True, timeout=900)


def write(path, code):
    path.parent.mkdir(exist_ok=True)
    path.write_text(textwrap.dedent(code))
    return path


def blocks(page, language):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)
    return [text for kind, text in fenced if kind == language]
