"""A kernel's file as users save it, from the launch to each text that quotes it."""

import json
import os

import pytest
import ttnn

import tilewright

SOURCE = """#include "value.h"
#include "api/dataflow/dataflow_api.h"
void kernel_main() {
    noc_inline_dw_write(get_noc_addr(get_common_arg_val<uint32_t>(0)), VALUE + sizeof(TEXT));
    noc_async_write_barrier();
    if (get_common_arg_val<uint32_t>(1)) cb_wait_front(0, 1);  // café
    asm volatile("nop");
}
"""
TEXT = "$(exit 1) 'a' `b`"


def launch(device, source, hangs):
    """Returns the word that the kernel wrote."""
    core = ttnn.num_cores_to_corerangeset(1, (1, 1))
    shard = ttnn.ShardSpec(core, [1, 16], ttnn.ShardOrientation.ROW_MAJOR)
    memory = ttnn.MemoryConfig(ttnn.TensorMemoryLayout.HEIGHT_SHARDED, ttnn.BufferType.L1, shard)
    out = ttnn.zeros([1, 16], ttnn.int32, device=device, memory_config=memory)
    kernel = ttnn.KernelDescriptor(
        str(source),
        core_ranges=core,
        config=ttnn.ReaderConfigDescriptor(),
        defines=[("TEXT", f'"{TEXT}"')],
        common_runtime_args=[out.buffer_address(), hangs],
        compiler_include_paths=[source.with_name("my headers")],
    )
    cb = ttnn.CBDescriptor(64, core, [ttnn.CBFormatDescriptor(0, ttnn.int32, 64)])
    ttnn.generic_op([out, out], ttnn.ProgramDescriptor([kernel], cbs=[cb]))
    return ttnn.to_numpy(out)[0, 0]


@pytest.mark.parametrize(
    ("name", "encoding", "comment"),
    [('it\'s "a" $(b) \\c:é', "utf-8-sig", "café"), (os.fsdecode(b"caf\xe9"), "cp1252", "caf?")],
    ids=["odd_path_and_mark", "latin_1"],
)
def test_the_result_an_edit_and_a_finding(device, tmp_path, name, encoding, comment):
    source, header = tmp_path / name / f"{name}.cpp", tmp_path / name / "my headers" / "value.h"
    header.parent.mkdir(parents=True)
    source.write_text(SOURCE, encoding, newline="\r\n")
    for value in (100, 200):
        header.write_text(f"#define VALUE {value}\n", encoding, newline="\r\n")
        assert launch(device, source, hangs=False) == value + len(TEXT) + 1
    with pytest.raises(tilewright.KernelError):
        launch(device, source, hangs=True)
    run = tilewright.last_run(device)
    assert run.findings[0].sites[0][:2] == (str(source), 6)
    assert json.loads(run.findings_json())[0]["sites"][0]["text"].endswith(f"cb_wait_front(0, 1);  // {comment}")
    run.save_report(tmp_path / "report.html")
    assert f"// {comment}" in (tmp_path / "report.html").read_text("utf-8")
