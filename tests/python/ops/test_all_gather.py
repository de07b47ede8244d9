from pathlib import Path

import numpy as np
import pytest
import ttnn
from tester import L1, rectangle, sharded

from tilewright import ops

every_strategy = pytest.mark.parametrize("strategy", ["two_hop", "two_hop_dual", "direct", "auto"])


def check(tester, shape, memory, cores, strategy, dtype=ttnn.bfloat16):
    x = tester.upload(tester.normal(shape), dtype, memory)
    values = tester.download(x)
    expected = np.broadcast_to(values, (cores.num_cores(), *shape))
    *batch, rows, columns = x.padded_shape
    out = tester.blank(expected.shape, dtype, sharded("height", cores, (int(np.prod(batch)) * rows, columns)))
    tester.check(ops.all_gather(x, cores, strategy=strategy, out=out), expected, padding=False)


def whole_grid(tester):
    grid = tester.device.compute_with_storage_grid_size()
    return rectangle(0, 0, grid.x, grid.y)


@every_strategy
@pytest.mark.parametrize(
    "shape, memory, cores",
    [
        pytest.param((150, 64), sharded("height", rectangle(0, 0, 1, 5), (32, 64)), (0, 0, 4, 6), id="one_a_row"),
        pytest.param((64, 600), sharded("width", rectangle(5, 3, 4, 1), (64, 160)), (4, 1, 6, 4), id="across_the_gap"),
        pytest.param((64, 160), sharded("width", rectangle(2, 0, 5, 1), (64, 32)), (1, 0, 7, 1), id="single_line"),
        pytest.param((32, 32), sharded("height", rectangle(3, 3, 1, 1), (32, 32)), (3, 3, 1, 1), id="single_core"),
        pytest.param((64, 640), sharded("height", rectangle(1, 0, 1, 2), (32, 640)), (0, 0, 3, 2), id="long_shards"),
        pytest.param((2, 40, 200), sharded("block", rectangle(1, 1, 2, 4), (96, 64), True), (0, 0, 4, 5), id="blocks"),
    ],
)
def test_layouts(tester, shape, memory, cores, strategy):
    check(tester, shape, memory, rectangle(*cores), strategy)


@every_strategy
def test_a_shard_on_every_core(tester, strategy):
    cores = whole_grid(tester)
    memory = sharded("height", cores, (32, 32), by_columns=True)
    check(tester, (32 * cores.num_cores(), 32), memory, cores, strategy, ttnn.bfloat4_b)


def test_random_owners(tester):
    for _ in range(12):
        width, height = tester.size(9), tester.size(6)
        places = tester.rng.permutation(width * height)[: tester.size(width * height)]
        corners = [ttnn.CoreCoord(int(place % width), int(place // width)) for place in places]
        owners = ttnn.CoreRangeSet([ttnn.CoreRange(corner, corner) for corner in corners])
        kind, across = tester.pick("height", "width"), 32 * tester.size(2)
        shape = (32 * len(places), across) if kind == "height" else (across, 32 * len(places))
        memory = sharded(kind, owners, (32, across) if kind == "height" else (across, 32))
        strategy, dtype = tester.pick("two_hop", "two_hop_dual", "direct"), tester.pick(ttnn.float32, ttnn.bfloat8_b)
        check(tester, shape, memory, rectangle(0, 0, width, height), strategy, dtype)


def test_hamer_to_the_whole_grid_by_default(tester):
    values = tester.normal((192, 1280), ttnn.bfloat16)
    y = ops.all_gather(tester.upload(values, ttnn.bfloat16, sharded("block", rectangle(0, 0, 10, 6), (32, 128))))
    assert y.memory_config() == sharded("height", whole_grid(tester), values.shape)
    tester.check_findings()
    assert (ttnn.to_torch(y).float().numpy() == values.astype(np.float32)).all()


def test_other_chips(other_chip_tester):
    memory = sharded("width", rectangle(0, 0, 3, 2), (32, 32))
    check(other_chip_tester, (32, 192), memory, whole_grid(other_chip_tester), "auto")


def test_refusals(tester):
    x = tester.blank((64, 32), memory=sharded("height", rectangle(1, 1, 2, 1), (32, 32)))
    corner = ttnn.CoreRangeSet([*rectangle(0, 0, 3, 2).ranges(), *rectangle(0, 2, 1, 1).ranges()])
    for arguments, message in [
        ({"x": tester.blank((64, 32), memory=L1)}, "x must be sharded in L1"),
        ({"cores": rectangle(0, 0, 2, 2)}, r"cores must include every owner.*\(2,1\)"),
        ({"cores": corner}, "cores must be a rectangle"),
        ({"cores": rectangle(0, 0, 15, 2)}, r"cores reaches \(14,1\)"),
        ({"cores": (3, 2)}, "cores is a tuple"),
        ({"strategy": "ring"}, "strategy is 'ring'"),
        ({"memory_config": L1}, "memory_config.*must be height sharded in L1.*64 x 32"),
        ({"x": tester.blank((3200, 128), memory=sharded("height", rectangle(0, 0, 10, 10), (32, 128)))}, "copy of x"),
    ]:
        with pytest.raises(ValueError, match=message):
            ops.all_gather(**{"x": x} | arguments)


def test_two_hop_broadcast_in_a_users_kernel(tester):
    cores, width, height = rectangle(1, 2, 5, 3), 5, 3
    memory = sharded("height", cores, (1, 16))
    out = ttnn.allocate_tensor_on_device(
        ttnn.Shape([15, 16]), ttnn.uint32, ttnn.ROW_MAJOR_LAYOUT, tester.device, memory
    )
    corner = tester.device.worker_core_from_logical_core(ttnn.CoreCoord(1, 2))
    kernel = ttnn.KernelDescriptor(
        kernel_source=str(Path(__file__).with_name("gather_words.cpp")),
        core_ranges=cores,
        compile_time_args=[width, height],
        common_runtime_args=[corner.x, corner.y, out.buffer_address()],
        config=ttnn.WriterConfigDescriptor(),
        compiler_include_paths=[str(ops.KERNELS)],
    )
    page = ttnn.CBFormatDescriptor(buffer_index=0, data_format=ttnn.uint32, page_size=256)
    program = ttnn.ProgramDescriptor(
        kernels=[kernel],
        semaphores=[ttnn.SemaphoreDescriptor(id=i, core_ranges=cores, initial_value=0) for i in range(4)],
        cbs=[ttnn.CBDescriptor(total_size=256, core_ranges=cores, format_descriptors=[page])],
    )
    ttnn.generic_op([out, out], program)
    tester.check_findings()
    words = [100 * y + x for y in range(height) for x in range(width)]
    assert ttnn.to_torch(out)[:, :15].tolist() == [words] * 15
