"""Descriptors take and refuse what those of ttnn 0.81.1 do."""

import copy
from pathlib import Path

import numpy as np
import pytest
import ttnn
from probe import cb, cores, holds, program, rows

import tilewright
from tilewright.ttnn._programs.frozen import FrozenProgram

KERNEL = {"kernel_source": "k.cpp", "core_ranges": cores(1), "config": ttnn.ReaderConfigDescriptor()}


@pytest.mark.parametrize(
    ("kind", "fields", "message"),
    [
        (ttnn.KernelDescriptor, KERNEL | {"kernel_source": Path("k.cpp")}, "kernel_source .* must be str"),
        (ttnn.KernelDescriptor, KERNEL | {"core_ranges": ttnn.CoreRange((0, 0), (0, 0))}, "must be CoreRangeSet"),
        (ttnn.KernelDescriptor, KERNEL | {"config": None}, "config is missing"),
        (ttnn.KernelDescriptor, KERNEL | {"defines": {"N1": "2"}}, "pairs, and holds 'N1'"),
        (ttnn.KernelDescriptor, KERNEL | {"defines": [("N", 2)]}, r"\(str, str\) pairs"),
        (ttnn.KernelDescriptor, KERNEL | {"named_compile_time_args": {"ab": 1}}, "pairs, and holds 'ab'"),
        (ttnn.ComputeConfigDescriptor, {"fp32_dest_acc_en": 1}, "must be bool"),
        (ttnn.CBFormatDescriptor, {"buffer_index": 0, "page_size": 2048}, "data_format is missing"),
        (ttnn.CBDescriptor, {"total_size": 64.0, "core_ranges": cores(1), "format_descriptors": []}, "not float"),
        (ttnn.SemaphoreDescriptor, {"core_ranges": cores(1), "initial_value": 0}, "id is missing"),
    ],
)
def test_a_missing_or_mistyped_field_is_refused(kind, fields, message):
    with pytest.raises(TypeError, match=message):
        kind(**fields)


def test_a_list_is_a_copy_whose_items_are_the_descriptors_own():
    made = ttnn.ProgramDescriptor(kernels=[ttnn.KernelDescriptor(**KERNEL)], cbs=[cb([0], 64, cores(1))])
    made.cbs.append(made.cbs[0])
    made.kernels[0].defines.append(("LOST", "1"))
    made.kernels[0].defines += [("KEPT", "1")]
    made.cbs[0].total_size = np.int64(128)
    assert (made.kernels[0].defines, [each.total_size for each in made.cbs]) == ([("KEPT", "1")], [128])


def test_a_copy_has_every_field():
    kernel = ttnn.KernelDescriptor(
        **KERNEL | {"config": ttnn.ComputeConfigDescriptor(fp32_dest_acc_en=True)},
        source_type=ttnn.KernelDescriptor.SourceType.SOURCE_CODE,
        compile_time_args=[1],
        named_compile_time_args=[("n", 2)],
        defines=[("D", "3")],
        runtime_args=[((0, 0), [4])],
        common_runtime_args=[5],
        compiler_include_paths=["folder"],
    )
    buffer = cb([1], 64, cores(1))
    buffer.tensor_address, buffer.address_offset = 128, 16
    semaphore = ttnn.SemaphoreDescriptor(id=2, core_ranges=cores(2), initial_value=3)
    whole = ttnn.ProgramDescriptor([kernel], [semaphore], [buffer])
    whole.custom_program_hash = 6
    for original in (kernel, kernel.config, buffer, *buffer.format_descriptors, semaphore, whole):
        assert repr(copy.copy(original)) == repr(original)


def test_the_first_of_two_defines_counts(device):
    x, y = rows(device), rows(device)
    twice = program(x, y, step=1)
    twice.kernels[0].defines += [("STEP", "2")]
    assert holds(ttnn.generic_op([x, y], twice), 1)


def test_a_named_argument_has_one_value(device):
    x = rows(device)
    twice = program(x, x)
    twice.kernels[0].named_compile_time_args = [("rows", 1), ("rows", 2)]
    with pytest.raises(tilewright.UsageError, match="'rows' is given as both 1 and 2"):
        ttnn.generic_op([x, x], twice)


def test_a_core_has_one_number_of_runtime_arguments():
    with pytest.raises(tilewright.UsageError, match="twice: 1, and then 2"):
        ttnn.KernelDescriptor(**KERNEL, runtime_args=[((0, 0), [1]), ((0, 0), [1, 2])])


def test_a_cb_starts_at_a_multiple_of_16_bytes_into_its_tensor(device):
    memory = ttnn.create_sharded_memory_config([4, 16], ttnn.CoreGrid(x=2, y=1), ttnn.ShardStrategy.HEIGHT)
    x, shards = rows(device), ttnn.to_memory_config(rows(device, count=4), memory)
    backed = ttnn.cb_descriptor_from_sharded_tensor(0, shards, address_offset=8, total_size=64)
    with pytest.raises(tilewright.UsageError, match="starts 8 B into its tensor"):
        ttnn.generic_op([x, x], program(x, x, cbs=[backed]))


def test_a_program_that_is_launched_again_has_its_new_tensors_and_offsets(device):
    memory = ttnn.create_sharded_memory_config([4, 16], ttnn.CoreGrid(x=2, y=1), ttnn.ShardStrategy.HEIGHT)
    x, y = rows(device), rows(device)
    first, second = (ttnn.to_memory_config(rows(device, count=4), memory) for _ in range(2))
    for shards, offset in ((first, 64), (second, 0), (first, 0)):
        backed = ttnn.cb_descriptor_from_sharded_tensor(0, shards, address_offset=offset, total_size=64)
        ttnn.generic_op([x, y], program(x, y, cbs=[backed]))
        assert ttnn.to_numpy(y)[0, 0] == shards.buffer_address() + offset


def part_of(made, name):
    movement, compute = made.kernels
    parts = {"kernel": movement, "movement": movement.config, "compute": compute.config, "cb": made.cbs[0]}
    return (parts | {"format": made.cbs[0].format_descriptors[0], "semaphore": made.semaphores[0]})[name]


@pytest.mark.parametrize(
    ("part", "field", "value"),
    [
        ("kernel", "kernel_source", "other.cpp"),
        ("kernel", "source_type", ttnn.KernelDescriptor.SourceType.SOURCE_CODE),
        ("kernel", "core_ranges", cores(2)),
        ("kernel", "compile_time_args", [0]),
        ("kernel", "named_compile_time_args", [("n", 0)]),
        ("kernel", "defines", [("N", "")]),
        ("kernel", "compiler_include_paths", [Path("include")]),
        ("movement", "processor", ttnn.DataMovementProcessor.RISCV_1),
        ("movement", "noc", ttnn.NOC.NOC_1),
        ("movement", "noc_mode", ttnn.NOC_MODE.DM_DYNAMIC_NOC),
        ("compute", "math_fidelity", ttnn.MathFidelity.LoFi),
        ("compute", "math_approx_mode", True),
        ("compute", "fp32_dest_acc_en", True),
        ("compute", "dst_full_sync_en", True),
        ("compute", "bfp8_pack_precise", True),
        ("compute", "unpack_to_dest_mode", [ttnn.UnpackToDestMode.Default] * 64),
        ("cb", "total_size", 128),
        ("cb", "core_ranges", cores(2)),
        ("format", "buffer_index", 1),
        ("format", "data_format", ttnn.uint32),
        ("format", "page_size", 32),
        ("semaphore", "core_type", ttnn.CoreType.ETH),
        ("semaphore", "core_ranges", cores(2)),
        ("semaphore", "initial_value", 1),
    ],
)
def test_a_program_with_one_field_changed_is_not_taken_for_the_same(part, field, value):
    configs = ttnn.DataMovementConfigDescriptor(), ttnn.ComputeConfigDescriptor()
    made = ttnn.ProgramDescriptor(
        kernels=[ttnn.KernelDescriptor(**KERNEL | {"config": config}) for config in configs],
        semaphores=[ttnn.SemaphoreDescriptor(id=0, core_ranges=cores(1), initial_value=0)],
        cbs=[cb([0], 64, cores(1))],
    )
    before = FrozenProgram(made).parts
    assert FrozenProgram(made).parts == before
    setattr(part_of(made, part), field, value)
    assert FrozenProgram(made).parts != before


def kernel_with(**arguments):
    return ttnn.KernelDescriptor(**KERNEL, **arguments)


def test_arguments_equal_lists_of_the_same_numbers():
    kernel = kernel_with(compile_time_args=[1, 2], runtime_args=[((0, 0), [1, 2])], common_runtime_args=[1, 2])
    for words in (kernel.compile_time_args, kernel.runtime_args[0][0], kernel.common_runtime_args):
        assert (words == [1, 2], words != [1, 2], words == [1, 3], words[:1] == [1]) == (True, False, False, True)


def test_a_change_to_runtime_arguments_reaches_no_copy():
    args = ttnn.RuntimeArgs()
    args[0][0] = [1]
    before = kernel_with(runtime_args=args)
    held = args[0][0]
    held[0] = 2
    between = kernel_with(runtime_args=args)
    held.append(3)
    program = ttnn.ProgramDescriptor([before])
    before.extend_runtime_args_uniform([4])
    seen = [each[0][0] for each in (args, before.runtime_args, between.runtime_args, program.kernels[0].runtime_args)]
    assert seen == [[2, 3], [1, 4], [2], [1]]


def test_configs_and_specs_are_no_tuples():
    spec = ttnn.TensorSpec([32, 32], ttnn.float32, ttnn.TILE_LAYOUT, ttnn.BufferType.L1)
    assert not isinstance(spec, tuple)
    assert not isinstance(spec.memory_config, tuple)
    assert {ttnn.L1_MEMORY_CONFIG: "L1", ttnn.DRAM_MEMORY_CONFIG: "DRAM"}[spec.memory_config] == "L1"
