"""A finding is suppressed by its content, never by its kernel's folder."""

import pytest

ANSWERED = """
    struct {{ void up(int, uint32_t x, uint32_t y, uint32_t n) {{ noc_semaphore_inc(get_noc_addr(x, y, get_semaphore(0)), n); }} }} sender_sem;
    const uint32_t noc = 0, {0}_x = 2, {0}_y = 2;
    if (me == 1) {{
        await(), signal(0);
        return;
    }}
    sender_sem.up(noc, {0}_x, {0}_y, 1);
    if (!bug) await();
"""  # noqa: E501
STOCK_MATMUL = ANSWERED.format("in1_mcast_sender_noc")
EARLY_PUSH = (
    "cb_reserve_back(0, 1), noc_async_read_page(0, input, at(0));\ncb_push_back(0, 1);\nnoc_async_read_barrier();"
)
ENTRY = "# ours\nrule: read-in-flight\nline: cb_push_back( 0,1 )\nline: noc_async_read_page\nreason: Nobody reads it.\n"


def verdict(findings):
    return [(finding.severity, finding.rule) for finding in findings]


@pytest.fixture
def suppress(device, tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "known.txt").write_bytes(text.encode(encoding))
        device.configure(suppressions=tmp_path / "known.txt")

    yield write
    device.configure(suppressions="")


@pytest.mark.parametrize("folder", ["mine", "ttnn/cpp/ttnn/operations/matmul"])
def test_the_vendors_fault_is_told_by_its_line_in_any_folder(rig, tmp_path, folder):
    rig.folder = tmp_path / folder
    assert rig.run(reader=STOCK_MATMUL, cores=2) == []
    assert verdict(rig.run(reader=ANSWERED.format("peer"), cores=2)) == [("error", "unfinished-at-exit")]


def test_the_same_line_with_a_worse_fault_is_an_error(rig):
    assert verdict(rig.run(True, reader=STOCK_MATMUL, cores=2)) == [("error", "unfinished-at-exit")]


def test_strict_mode_notes_a_suppressed_finding_with_its_reason(rig, suppress):
    suppress(ENTRY)
    rig.device.configure(checks="strict")
    (finding,) = rig.run(reader=EARLY_PUSH)
    assert (finding.severity, finding.help) == ("note", "suppressed: Nobody reads it.")


@pytest.mark.parametrize(
    "text",
    [ENTRY, "\ufeff" + ENTRY.replace("\n", " \r\n"), ENTRY.replace("\n", "\r").replace("rule:", " Rule :").strip()],
)
def test_a_users_file_adds_to_the_librarys(rig, suppress, text):
    suppress(text)
    assert rig.run(reader=EARLY_PUSH) == rig.run(reader=STOCK_MATMUL, cores=2) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("read-in-flight", "data-race"),
        ("0,1", "1,1"),
        ("reason", "message: CB 1\nreason"),
        ("reason", "op: *\nreason"),
    ],
)
def test_every_key_must_match(rig, suppress, old, new):
    suppress(ENTRY.replace(old, new))
    assert verdict(rig.run(reader=EARLY_PUSH)) == [("error", "read-in-flight")]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("\r\nrule: races\r\n", "known.txt:2: there is no rule 'races'"),
        ("rule: dest\nreason: none\n", "known.txt:1: .* no 'line:'"),
        ("rule: dest\nline: a\n" + ENTRY, "known.txt:1: .* no 'reason:'"),
        ("line: a\n", "starts with 'rule:'"),
        (ENTRY + "file: a.cpp\n", "known.txt:6: expected"),
        (ENTRY + "line:\n", "known.txt:6: expected"),
        (ENTRY + "reason: another\n", "has that key already"),
    ],
)
def test_a_bad_file_is_refused_and_changes_nothing(rig, suppress, text, says):
    suppress(ENTRY)
    with pytest.raises(ValueError, match=says):
        suppress(text)
    rig.device.configure(seed=1)
    assert rig.run(reader=EARLY_PUSH) == []


def test_a_file_that_cannot_be_read_is_named(device, suppress, tmp_path):
    with pytest.raises(ValueError, match="save it as UTF-8"):
        suppress(ENTRY, "utf-16")
    with pytest.raises(ValueError, match=r"absent\.txt: No such file"):
        device.configure(suppressions=tmp_path / "absent.txt")
