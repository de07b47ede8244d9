"""docs/porting.md, as it is typed."""

import re
import shlex

from as_a_user import ROOT, blocks, python

import tilewright

PAGE = "docs/porting.md"


def lines_without_figures(text):
    """A change of a cost may move a figure, and what bounds a launch."""
    return [re.sub(r"\d[\d.]*|\b(waiting|DRAM|math|pack|unpack)$", "", line).split() for line in text.splitlines()]


def test_the_loop(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    errors = []
    for commands, shown in zip(blocks(PAGE, "sh"), blocks(PAGE, "text"), strict=True):
        runs = [python("-m", *shlex.split(command), cwd=tmp_path) for command in commands.splitlines()]
        printed = "".join(run.stdout + run.stderr for run in runs)
        assert not any(run.returncode for run in runs), printed
        assert not [line for line in lines_without_figures(shown) if line not in lines_without_figures(printed)], (
            printed
        )
        errors.append(float(re.search(r"error against float64: (.*)%", printed)[1]))
    stock, fused = (tilewright.Summary.load(tmp_path / f"{name}.json") for name in ("stock", "fused"))
    assert fused.microseconds < stock.microseconds and errors[1] <= errors[0] < 2
    assert "ttnn.layer_norm" in (tmp_path / "stock.html").read_text()
    assert blocks(PAGE, "python")[0] in (ROOT / "examples/port_block.py").read_text()
