"""`tilewright names` and the list of headers' other names keep up with the code."""

import runpy
from pathlib import Path

from tilewright.cli import main

ROOT = Path(__file__).parents[3]
DEVICE = ROOT / "device"


def test_the_table_is_current():
    script = runpy.run_path(str(ROOT / "scripts/device_names.py"))
    is_current = script["table"]() == script["TABLE"].read_text()
    assert is_current, "run `python scripts/device_names.py`"


def test_the_command_gives_each_status(capsys):
    assert main(["names"]) == 0
    statuses = {line[11:].split("  ")[0]: line.split()[0] for line in capsys.readouterr().out.splitlines()}
    expected = {"matmul_tiles": "bit-exact", "exp_tile": "bounded", "remote_cb_pop_front": "refused"}
    expected |= {"exp_tile over a part of a face": "refused"}
    expected |= {"mm_init": "dropped", "ttnn.matmul": "reference", "ttnn.concat": "move", "ttnn.generic_op": "modelled"}
    assert {name: statuses[name] for name in expected} == expected


def test_the_command_picks_by_part_and_status(capsys):
    assert main(["names", "mm_init_short_with", "no_such_name", "--status", "dropped"]) == 0
    assert capsys.readouterr().out.split()[:5] == ["dropped", "mm_init_short_with_dt", "dropped", "in", "0.76:"]
    assert main(["names", "matmul_tiles", "--status", "move"]) == 1
    assert "no name matches" in capsys.readouterr().err


def test_every_other_name_leads_to_a_header_and_hides_none():
    aliases = dict(line.split() for line in (DEVICE / "header.gcc").read_text().splitlines())
    assert [target for target in aliases.values() if not (DEVICE / target).is_file()] == []
    assert [alias for alias in aliases if (DEVICE / alias).exists()] == []
