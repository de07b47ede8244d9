"""What a launch tells its kernels at compile time, which no precompiled header may settle."""

import pytest
import torch
import ttnn
from building import COMMON
from parity.snippet import CORE, run, text_kernel
from support import cb, compute_config, launch, upload

# CB 1 unpacks straight to Dest, and CB 6 is not used.
DTYPES = [ttnn.float32, ttnn.float32, ttnn.bfloat16, ttnn.bfloat8_b, ttnn.bfloat4_b, ttnn.int32]
IN_L1 = "Float32 Float32 Float16_b Bfp8_b Bfp4_b Int32 Invalid"
TILE_BYTES = [4096, 4096, 2048, 1088, 576, 4096, 1088]


def asserts(table, values):
    if isinstance(values, str):
        values = [f"uint8_t(DataFormat::{name})" for name in values.split()]
    return "".join(f"static_assert({table}[{index}] == {value});\n" for index, value in enumerate(values))


@pytest.mark.parametrize(
    ("fp32", "precise", "unpacked", "before_packing"),
    [
        (False, False, "Float16_b Float32", "Float16_b Float16_b Float16_b Bfp8_b Bfp8_b"),
        (False, True, "Float16_b Float32", "Float16_b Float16_b Float16_b Float16_b Float16_b"),
        (True, False, "Tf32 Float32", "Float32 Float32 Float16_b Bfp8_b Bfp8_b"),
        (True, True, "Tf32 Float32", "Float32 Float32 Float16_b Float32 Float32"),
    ],
)
def test_the_tables_of_formats_follow_the_cbs_and_the_config(device, fp32, precise, unpacked, before_packing):
    text = COMMON + f"static_assert(DST_ACCUM_MODE == {int(fp32)});\n"
    text += asserts("unpack_src_format", IN_L1) + asserts("pack_dst_format", IN_L1)
    text += asserts("unpack_dst_format", f"{unpacked} Float16_b Bfp8_b Bfp4_b Int32 Invalid")
    text += asserts("pack_src_format", f"{before_packing} Int32 Invalid") + asserts("unpack_tile_size", TILE_BYTES)
    config = compute_config(fp32=fp32, exact_cbs=[1], bfp8_pack_precise=precise)
    cbs = [cb(index, dtype, 1, CORE) for index, dtype in enumerate(DTYPES)]
    tensor = upload(device, torch.zeros(32, 32), ttnn.bfloat16)
    launch([tensor, tensor], [text_kernel(text + "void kernel_main() {}", config)], cbs)


@pytest.mark.parametrize(("noc", "dynamic", "buffers"), [(0, False, [2, 3]), (1, False, [2, 3]), (1, True, [0, 1])])
def test_the_noc_and_its_mode_are_constant_expressions(device, noc, dynamic, buffers):
    config = ttnn.DataMovementConfigDescriptor(
        noc=[ttnn.NOC.NOC_0, ttnn.NOC.NOC_1][noc],
        noc_mode=ttnn.NOC_MODE.DM_DYNAMIC_NOC if dynamic else ttnn.NOC_MODE.DM_DEDICATED_NOC,
    )
    body = """constexpr uint32_t known[] = {noc_index, noc_mode, write_reg_cmd_buf, write_at_cmd_buf};
    for (uint32_t i = 0; i < 4; ++i) { result[i] = known[i]; }"""
    assert run(device, body, config=config)[:4] == [noc, int(dynamic), *buffers]


def test_a_function_that_is_not_optimised_can_make_calls(device):
    before = """__attribute__((optimize("O0"))) uint32_t slowly() {
        WAYPOINT("SLOW");
        DeviceZoneScopedN("slow");
        noc_async_read_barrier();
        return get_arg_val<uint32_t>(0) + noc_index;
    }"""
    assert run(device, "result[0] = slowly();", before, [6], ttnn.WriterConfigDescriptor())[0] == 7
