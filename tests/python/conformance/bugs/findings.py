"""What Tilewright must say about a launch."""

from pathlib import Path

import tilewright


def findings_of(device, launch):
    """Calls `launch` and returns its findings. It must raise exactly when one of them is an error."""
    try:
        launch()
    except tilewright.KernelError as error:
        assert any(finding.severity == "error" for finding in error.findings)
        return error.findings
    findings = tilewright.last_run(device).findings
    assert all(finding.severity != "error" for finding in findings)
    return findings


def lines_in(finding, path):
    """The text of each line of `path` at which the finding points."""
    lines = path.read_text().splitlines()
    return [lines[site.line - 1] for site in finding.sites if Path(site.file).resolve() == path.resolve()]


def assert_found(device, case):
    findings = findings_of(device, lambda: case.run(device, buggy=True))
    right = [finding for finding in findings if finding.rule in case.rules and finding.severity == case.severity]
    assert right, f"expected {case.severity} {case.rules}, got {[(f.severity, f.rule) for f in findings]}"
    assert len(findings) <= 3, "one fault must not give a flood of findings"
    if case.marked:
        lines = [line for finding in right for path in case.marked for line in lines_in(finding, path)]
        assert any(line.endswith("// here") for line in lines), f"no marked line among {lines}"


def assert_silent(device, case):
    assert not findings_of(device, lambda: case.run(device, buggy=False))
