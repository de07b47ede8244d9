"""A name or an include that ttnn 0.81.1 lacks still runs, with a warning that says what to write instead."""

import re
from pathlib import Path

import pytest
from building import COMMON, findings, run_compute
from parity.snippet import run

import tilewright

ROOT = Path(__file__).parents[3]
MATMUL = '#include "api/compute/matmul.h"\n'


def warnings(device):
    assert {(finding.rule, finding.severity) for finding in findings(device)} <= {("dropped-api", "warning")}
    return [(finding.sites[0].line, finding.message) for finding in findings(device)]


def test_a_name_is_reported_on_every_launch_and_from_the_cache(device):
    advice = "call compute_kernel_hw_startup<SrcOrder::Reverse>() once, then matmul_init()"
    with tilewright.open_device() as second:
        for each in (device, device, second):
            run_compute(each, "mm_init(0, 0, 0);", MATMUL)
            assert warnings(each) == [(3, f"mm_init was dropped in ttnn 0.76: {advice}")]
            assert "mm_init(0, 0, 0);" in findings(each)[0].sites[0].text


@pytest.mark.parametrize(
    ("top", "body", "words"),
    [
        (MATMUL, "if (false) { mm_init_short(0, 0); pack_tile_block(0, 0, 1); }", r"matmul_init\(\); .* pack_block"),
        (COMMON, "if (false) PACK((pack_tile_block(0, 0, 1)));", "pack_block"),
        (
            COMMON,
            "MATH(SFPU_UNARY_KERNEL_INIT(unused, false));",
            r"^SFPU_UNARY_KERNEL_INIT .* 0\.74: use SFPU_UNARY_INIT$",
        ),
        ('#include "api/compute/bcast.h"\n', "if (false) unary_bcast_init<BroadcastType::ROW>(0, 0);", "output CB"),
        ('#include "api/compute/bcast.h"\n', "if (false) mul_bcast_scalar_init_short(0, 0);", "in no release"),
        (COMMON, "MATH((sfpi::vConst1 * sfpi::s2vFloat16b(1.0f)));", "^s2vFloat16b .* use sFloat16b$"),
        (COMMON, "MATH((ckernel::sfpu::_sfpu_exp_21f_(1.0f)));", "^_sfpu_exp_21f_ .* use _sfpu_exp_21f_bf16_"),
    ],
)
def test_a_use_counts_wherever_it_stands(device, top, body, words):
    run_compute(device, body, top)
    [(line, message)] = warnings(device)
    assert line == 3
    assert re.search(words, message)


def test_the_old_frame_of_a_compute_kernel(device):
    run(device, "", compute='#include "compute_kernel_api/common.h"\nnamespace NAMESPACE {\nvoid MAIN {}\n}')
    assert warnings(device) == [
        (1, "compute_kernel_api/common.h was dropped in ttnn 0.67: include api/compute/common.h"),
        (3, "MAIN was dropped in ttnn 0.67: write void kernel_main() outside any namespace"),
    ]


def test_an_include_counts_even_if_its_successor_came_first(device):
    run(device, "", '#include "dataflow_api.h"')
    assert warnings(device) == [(3, "dataflow_api.h was dropped in ttnn 0.66: include api/dataflow/dataflow_api.h")]


@pytest.mark.parametrize(
    "before",
    [
        '#if !__has_include("api/debug/dprint.h")\n#include "debug/dprint.h"\n#endif',
        '#include "debug/dprint.h"  // tilewright: allow(dropped-api)',
        "inline void mm_init() {} // add_tiles_init",
    ],
)
def test_silence(device, before):
    run(device, "", before)
    assert warnings(device) == []


def test_every_dropped_include_leads_to_headers_that_exist():
    device = ROOT / "device"
    aliases = {line.split()[0] for line in (device / "header.gcc").read_text().splitlines()}
    rows = [line.split() for line in (device / "compat/includes.txt").read_text().splitlines() if line[0] != "#"]
    for old, _, *successors in rows:
        assert old not in aliases
        assert not (device / old).exists()
        assert all(name in aliases or (device / name).exists() for name in successors), old
