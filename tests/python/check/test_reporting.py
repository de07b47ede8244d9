"""Findings as data and text, and the ways to switch a rule off."""

import json
import re

import pytest

import tilewright

EARLY_PUSH = """
    cb_reserve_back(0, 1);
    noc_async_read_page(0, input, at(0));
    cb_push_back(0, 1);%s
    noc_async_read_barrier();
"""


def test_a_finding_appears_once_however_many_cores_hit_it(rig):
    (finding,) = rig.run(reader=EARLY_PUSH % "", cores=5)
    push, read = finding.sites
    assert (push.line, read.line, finding.cores) == (6, 5, 5)
    report = re.sub(r"tensor \d+", "tensor N", re.sub(r"\([0-4],0\)", "(0,0)", finding.report))
    assert report.replace(push.file, "reader.cpp") == (
        "error[read-in-flight]: CB 0 is pushed while a read into it may still be under way\n"
        "  --> reader.cpp:6  cb_push_back(0, 1);\n"
        "      core (0,0) ncrisc\n"
        "  --> reader.cpp:5  noc_async_read_page(0, input, at(0));\n"
        "      core (0,0) ncrisc: reads 2048 B from tensor N page 0 into CB 0 page 0\n"
        "  on 5 cores\n"
        "  help: call noc_async_read_barrier() between the two\n"
    )


def test_json_holds_the_same_as_the_data(rig):
    (finding,) = rig.run(reader=EARLY_PUSH % '  // "quoted" \\ é')
    expected = finding._asdict() | {"sites": [site._asdict() for site in finding.sites]}
    del expected["report"]
    assert json.loads(tilewright.last_run(rig.device).findings_json()) == [expected]


def test_a_site_in_a_helper_is_followed_by_its_callers(rig):
    (finding,) = rig.run(reader="feed(0, 9);")
    assert [(site.file.endswith("rig.h"), site.is_caller) for site in finding.sites] == [
        (True, False),
        (True, True),
        (False, True),
    ]


@pytest.mark.parametrize(
    ("comment", "rules"), [("stale-poll, read-in-flight", []), ("data-race", ["read-in-flight"])], ids=["own", "other"]
)
def test_a_comment_switches_a_rule_off_for_its_line(rig, comment, rules):
    findings = rig.run(reader=EARLY_PUSH % f"  // tilewright: allow({comment})")
    assert [finding.rule for finding in findings] == rules


def test_a_setting_switches_rules_off_for_a_run(rig):
    for settings in ({"checks_off": "dest,read-in-flight"}, {"checks_off": "", "checks": "off"}):
        rig.device.configure(**settings)
        assert rig.run(reader=EARLY_PUSH % "") == []
    with pytest.raises(ValueError, match=r"no rule 'data-races'.*data-race"):
        rig.device.configure(checks_off="dest, data-races")


def test_the_number_of_findings_is_limited(rig):
    findings = rig.run(reader="\n".join(f"*word({0x100000 + 4 * i}) = 1;" for i in range(40)))
    assert len(findings) == 32
    assert "8 more findings" in tilewright.last_run(rig.device).findings_text()
