"""Each limit of docs/limits.md is refused by name, and the device goes on. tests/c/test_limits.c has the rest."""

import pytest
from one_kernel import launch

import tilewright
from tilewright import ttnn

LOOPS = """#include "api/debug/dprint.h"
__attribute__((noinline)) void nest(uint32_t depth) { DeviceZoneScopedN("inner"); if (depth > 1) nest(depth - 1); }
void kernel_main() {
    const uint32_t count = get_arg_val<uint32_t>(1);
    switch (get_arg_val<uint32_t>(0)) {
    case 1: for (uint32_t turn = 0;; turn++) asm volatile("" : : "r"(turn));
    case 2: for (;;) DPRINT("{}\\n", CTSTR(LINE));
    case 3: for (uint32_t i = 0; i < count; i++) { DeviceZoneScopedN("turn"); } break;
    case 4: nest(count);
    }
}""".replace("LINE", '"' + "x" * 4000 + '"')
RETURNS, SPINS, PRINTS, PASSES_ZONES, NESTS_ZONES = range(5)


@pytest.fixture
def own():
    with tilewright.open_device(chip="p150", checks="on") as device:
        yield device
        launch(device, LOOPS, [RETURNS, 0])


def allocate(device, shape, memory=ttnn.DRAM_MEMORY_CONFIG):
    return ttnn.allocate_tensor_on_device(ttnn.Shape(shape), ttnn.float32, ttnn.TILE_LAYOUT, device, memory)


@pytest.mark.parametrize(
    ("shape", "error", "words"),
    [
        ([1] * 9, tilewright.NotModelledError, "the limit is 8"),
        ([2**29 + 1, 1], tilewright.UsageError, r"from 1 to 2\^29"),
        ([0, 32], tilewright.UsageError, r"from 1 to 2\^29"),
        ([2**29] * 8, tilewright.DeviceFullError, "over 4 GiB in each of 8 banks"),
        ([32 * 8 * (4_277_141_376 // 4096 + 1), 32], tilewright.DeviceFullError, "of 4277141376 B are free"),
    ],
)
def test_tensor_size(own, shape, error, words):
    with pytest.raises(error, match=words):
        allocate(own, shape)


def test_the_largest_tensors_are_granted(own):
    allocate(own, [32 * 8 * (4_277_141_376 // 4096), 32])
    allocate(own, [32 * 110 * 356, 32], ttnn.L1_MEMORY_CONFIG)
    with pytest.raises(tilewright.DeviceFullError, match="of 1461120 B are free"):
        allocate(own, [32 * 110 * 357, 32], ttnn.L1_MEMORY_CONFIG)


def test_source_size(own):
    with pytest.raises(tilewright.UsageError, match="over 16 MiB"):
        launch(own, " " * (2**24 + 1))


def test_code_size(own):
    with pytest.raises(tilewright.errors.CompileError, match="the limit is 4194304 B"):
        launch(own, 'void kernel_main() { asm volatile(".fill 1 << 20, 4, 0x13"); }')


def test_argument_counts(own):
    launch(own, LOOPS, [0] * 4094)
    with pytest.raises(tilewright.UsageError, match=r"4095 runtime arguments.*; the limit is 4094"):
        launch(own, "void kernel_main() {}", [0] * 4095)
    with pytest.raises(tilewright.UsageError, match="65537 compile-time arguments; the limit is 65536"):
        launch(own, LOOPS, compile_time_args=[0] * 65537)


def test_cycles(own):
    with pytest.raises(tilewright.KernelError, match="at the cycle limit, after 500000000 cycles"):
        launch(own, LOOPS, [SPINS, 0])


def test_findings(own):
    stores = "".join(f"*(volatile uint32_t*){0x100000 + 64 * i} = 1;\n" for i in range(40))
    with pytest.raises(tilewright.KernelError, match="8 more findings are left out") as caught:
        launch(own, "void kernel_main() {\n" + stores + "}")
    assert len(caught.value.findings) == 32


def test_printing(own, monkeypatch, tmp_path):
    printed = tmp_path / "printed"
    monkeypatch.setenv("TT_METAL_DPRINT_CORES", "all")
    monkeypatch.setenv("TT_METAL_DPRINT_FILE", str(printed))
    with pytest.raises(tilewright.UsageError, match="printed more than the limit of 64 MiB"):
        launch(own, LOOPS, [PRINTS, 0])
    assert 2**26 < printed.stat().st_size < 2**26 + 4100
    printed.unlink()


@pytest.mark.parametrize(("loop", "most"), [(PASSES_ZONES, 2**20), (NESTS_ZONES, 16)])
def test_trace_size(own, tmp_path, loop, most):
    kept = launch(own, LOOPS, [loop, 3 if loop == PASSES_ZONES else most])
    assert sum(map(len, kept.zones.values())) == (3 if loop == PASSES_ZONES else most)
    run = launch(own, LOOPS, [loop, most + 1])
    assert run.cycles > kept.cycles
    for save in (run.save_trace, run.save_noc_trace):
        with pytest.raises(tilewright.UsageError, match=str(most)):
            save(tmp_path / "picture")
    assert not list(tmp_path.iterdir())
    run.save_report(tmp_path / "page")
    assert '"isTooLong":true' in (tmp_path / "page").read_text()
