"""docs/compatibility.md and the list of headers' other names keep up with the code."""

import runpy
from pathlib import Path

ROOT = Path(__file__).parents[3]
DEVICE = ROOT / "device"


def row_of(page, name):
    return next(
        line.split("|")[1].strip() for line in page.splitlines() if line.startswith("|") and f"`{name}`" in line
    )


def test_the_page_is_current():
    page = runpy.run_path(str(ROOT / "docs/compatibility.py"))["page"]()
    assert row_of(page, "matmul_tiles") == row_of(page, "noc_async_read") == "Bit-exact"
    assert row_of(page, "exp_tile*") == "Bounded"
    assert row_of(page, "remote_cb_pop_front") == "Refused"
    is_current = page == (ROOT / "docs/compatibility.md").read_text()
    assert is_current, "run `python docs/compatibility.py`"


def test_every_other_name_leads_to_a_header_and_hides_none():
    aliases = dict(line.split() for line in (DEVICE / "header.gcc").read_text().splitlines())
    assert [target for target in aliases.values() if not (DEVICE / target).is_file()] == []
    assert [alias for alias in aliases if (DEVICE / alias).exists()] == []
