"""tensor-format and non-finite: what the chip makes of a tensor's values."""

import numpy as np
import pytest
import ttnn
from rig import one_of
from support import cb, compute_config, rect

ONE_CORE = rect(0, 0, 0, 0)
ONES = np.ones((32, 128))
COPY = """
    compute_kernel_hw_startup(0, 16), copy_init(0), cb_wait_front(0, 1), tile_regs_acquire();
    copy_tile(0, 0, 0);
    emit();
"""


def copy(rig, tensors, cbs, layout=ttnn.TILE_LAYOUT):
    """`tensors` and `cbs` name the formats of the input and the output."""
    tensors, cbs = ([getattr(ttnn, name) for name in names.split()] for names in (tensors, cbs))
    values = ONES if layout == ttnn.TILE_LAYOUT else np.ones((1, 1024))
    return rig.run(
        reader="for (uint32_t i = 0; i < 1024; ++i) word(at(0))[i] = 0;\nfeed(0);",
        compute=COPY,
        writer="drain();",
        input=rig.tensor(values, tensors[0], layout=layout),
        output=rig.tensor(ONES, tensors[1]),
        cbs=[cb(number, dtype, 4, ONE_CORE) for number, dtype in zip((0, 16), cbs, strict=True)],
        configs={"compute": compute_config(fp32=True)},
    )


@pytest.mark.parametrize(
    ("tensors", "cbs", "says"),
    [
        ("float32 bfloat16", "bfloat16 bfloat16", "holds float32, but CB 0 unpacks it as bfloat16"),
        ("bfloat8_b bfloat16", "bfloat16 bfloat16", "holds bfloat8_b, but CB 0 unpacks it as bfloat16"),
        ("bfloat16 bfloat8_b", "bfloat16 bfloat16", "holds bfloat8_b, but gets values that were packed as bfloat16"),
        ("bfloat16 bfloat16", "bfloat16 float32", "holds bfloat16, but gets values that were packed as float32"),
    ],
)
def test_a_cb_in_another_format_than_its_tensor(rig, tensors, cbs, says):
    (finding,) = copy(rig, tensors, cbs)
    assert (finding.rule, finding.severity) == ("tensor-format", "error") and says in finding.message


def test_types_of_one_width_and_raw_tiles_are_left_alone(rig):
    assert not copy(rig, "uint16 uint16", "bfloat16 bfloat16")
    assert not copy(rig, "float32 bfloat16", "bfloat16 bfloat16", ttnn.ROW_MAJOR_LAYOUT)


def test_a_cb_on_a_shard_has_the_shards_format(rig):
    memory = ttnn.create_sharded_memory_config((32, 128), ttnn.CoreGrid(x=1, y=1), ttnn.ShardStrategy.HEIGHT)
    shard = rig.tensor(ONES, ttnn.float32, memory)
    on_shard = ttnn.cb_descriptor_from_sharded_tensor(0, shard)
    on_shard.format_descriptors = [ttnn.CBFormatDescriptor(0, ttnn.bfloat16, 2048)]
    cbs = [on_shard, cb(16, ttnn.bfloat16, 1, ONE_CORE)]
    findings = rig.run(reader="cb_reserve_back(0, 1), cb_push_back(0, 1);", compute=COPY, cbs=cbs)
    assert [finding.rule for finding in findings] == ["tensor-format"]


@pytest.mark.parametrize("case", range(3), ids=["input", "output", "address generator"])
def test_an_accessor_with_another_page_size(rig, case):
    """Rows are 120 B and lie 128 B apart. Page 9 is the second of its bank."""
    sized = "TensorAccessor(TensorAccessorArgs<{}>(), get_common_arg_val<uint32_t>({}), bug ? 64 : 120)".format
    generator = "InterleavedAddrGen<true>{get_common_arg_val<uint32_t>(1), bug ? 256U : 128U}"
    bodies = [
        f"noc_async_read({sized(0, 1)}.get_noc_addr(9), at(0), 32);  // here",
        f"fetch(at(0));\nnoc_async_write(at(0), {sized(2, 2)}.get_noc_addr(9), 32);  // here",
        f"noc_async_read({generator}.get_noc_addr(9), at(0), 32);  // here",
    ]
    input, output = (rig.tensor(np.ones((32, 60)), layout=ttnn.ROW_MAJOR_LAYOUT) for _ in range(2))
    reader = f"{one_of(bodies)}noc_async_full_barrier();"
    rig.finds("tensor-format", says="page 9", case=case, reader=reader, input=input, output=output)


# CB 0 holds the values under test, CB 1 is 0.01 throughout, and CB 3 is 1.
PRODUCT = "mul_init({0}, 1), tile_regs_acquire();\nmul_tiles({0}, 1, 0, 0, 0);  // here".format
ROW_MAX = "PoolType::MAX, ReduceDim::REDUCE_ROW"


def after(function):
    first = f"copy_init(0), tile_regs_acquire(), copy_tile(0, 0, 0), {function}_init(), {function}(0)"
    return f"{first}, emit(2), cb_wait_front(2, 1);\n{PRODUCT(2)}"


USES = {
    "product": PRODUCT(0),
    "matmul": "matmul_init(0, 1), tile_regs_acquire();\nmatmul_tiles(0, 1, 0, 0, 0);  // here",
    "difference": "sub_init(0, 0), tile_regs_acquire();\nsub_tiles(0, 0, 0, 0, 0);  // here",
    "after a reciprocal": after("recip_tile"),
    "after an exponential": after("exp_tile"),
    "mask": "add_init(0, 1), tile_regs_acquire(), add_tiles(0, 1, 0, 0, 0), exp_tile_init(), exp_tile(0);",
    "maximum": f"reduce_init<{ROW_MAX}>(0, 3, 16), tile_regs_acquire(), reduce_tile<{ROW_MAX}>(0, 3, 0, 0, 0);",
}


def use_of(rig, name, value):
    """The faulty form has `value` in one element."""
    values = np.ones((32, 128))
    values[3, 32 + 5], values[:, 64:] = value, 0.01
    start = "compute_kernel_hw_startup(0, 1, 16), cb_wait_front(0, 1), cb_wait_front(1, 1), cb_wait_front(3, 1);"
    return {
        "cbs": dict.fromkeys([0, 1, 2, 3, 16], 1),
        "case": list(USES).index(name),
        "reader": "feed(0, bug), feed(1, 2), feed(3);",
        "compute": f"{start}\n{one_of(USES.values())}emit();",
        "writer": "drain();",
        "input": rig.tensor(values),
    }


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("product", np.nan),
        ("matmul", -np.inf),
        ("difference", np.inf),
        ("after a reciprocal", 0),
        ("after an exponential", 100),
    ],
)
def test_the_matrix_unit_makes_an_ordinary_number_of_what_is_not_finite(rig, name, value):
    rig.finds("non-finite", "warning", **use_of(rig, name, value))


@pytest.mark.parametrize("name", ["mask", "maximum"])
def test_an_infinity_may_stay_infinite_or_be_dropped(rig, name):
    assert not rig.run(True, **use_of(rig, name, -np.inf))


def test_an_infinity_in_padding_is_left_alone(rig):
    input, output = (rig.tensor(np.ones((32, 20))) for _ in range(2))
    padded = {"reader": "feed(0), feed(1), feed(3);", "input": input, "output": output}
    rig.is_silent(**use_of(rig, "after a reciprocal", 1) | padded)
