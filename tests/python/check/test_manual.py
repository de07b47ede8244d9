"""Every example of docs/checks.md prints what the page says, and its mend prints nothing."""

import re
from pathlib import Path

import numpy as np
import pytest
import ttnn
from rig import Rig
from support import cb, compute_config, rect

import tilewright

PAGE = Path(__file__).resolve().parents[3] / "docs" / "checks.md"
EXAMPLE = re.compile(r"### `([a-z-]+)`\n.*?```diff\n(.*?)```\n\n```text\n(.*?)```", re.DOTALL)


def bodies_of(diff, left_out):
    """The kernels of one form. Each starts with a line such as `@@ reader.cpp @@`."""
    _, *parts = re.split(r"@@ (\w+)\.cpp @@\n", diff)
    return {
        role: "\n".join(line[1:] for line in body.splitlines() if not line.startswith(left_out))
        for role, body in zip(parts[::2], parts[1::2], strict=True)
    }


def output_of(rule, bodies):
    """On a new device, so that tensors are numbered from the start."""
    with tilewright.open_device() as device:
        rig = Rig(device)
        program = {"cores": 2 if any("me " in body for body in bodies.values()) else 1}
        if rule == "precision":
            program["cbs"] = [cb(number, ttnn.float32, 2, rect(0, 0, 0, 0)) for number in (0, 1, 16)]
            program["input"] = rig.tensor(np.full((32, 32), 1.001), ttnn.float32)
            program["configs"] = {"compute": compute_config(fp32=True, exact_cbs=[1])}
        elif rule == "tensor-format":
            program["input"] = rig.tensor(np.ones((32, 512)))
        findings = rig.run(**program, **bodies)
    text = "\n".join(finding.report for finding in findings)
    for site in (site for finding in findings for site in finding.sites):
        role = next(role for role, body in bodies.items() if site.text in body or len(bodies) == 1)
        text = text.replace(site.file, f"{role}.cpp")
    return text


@pytest.mark.parametrize("example", list(EXAMPLE.finditer(PAGE.read_text())), ids=lambda example: example[1])
def test_example(example):
    rule, diff, printed = example.groups()
    assert output_of(rule, bodies_of(diff, left_out="+")) == printed
    assert f"[{rule}]" in printed
    assert output_of(rule, bodies_of(diff, left_out="-")) == ""
