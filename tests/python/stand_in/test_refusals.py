"""What the stand-in lacks is refused by name, and what it computes on the host says so."""

import warnings

import pytest
import ttnn

import tilewright
from tilewright.ttnn._status import MODELLED, MOVE, REFERENCE, host_names


def ones(device, *shape):
    return ttnn.ones(shape, ttnn.bfloat16, ttnn.TILE_LAYOUT, device)


@pytest.mark.parametrize(
    ("use", "name"),
    [
        (lambda _: ttnn.conv2d, "ttnn.conv2d"),
        (lambda _: ttnn.experimental.all_gather_async, "ttnn.experimental.all_gather_async"),
        (lambda _: ttnn.UnaryOpType.MISH, "ttnn.UnaryOpType.MISH"),
        (lambda x: x.device().create_submesh, "ttnn.MeshDevice.create_submesh"),
        (lambda x: x.extract_shard, "ttnn.Tensor.extract_shard"),
        (lambda _: ttnn.Tile([16, 32]), r"a tile of \[16, 32\]"),
        (lambda x: ttnn.matmul(x, x, global_cb=object()), "global_cb= of ttnn.matmul"),
        (lambda x: ttnn.linear(x, x, activation="mish"), "the activation 'mish'"),
        (lambda x: ttnn.clone(x, memory_config=ttnn.MemoryConfig(buffer_type=ttnn.BufferType.L1_SMALL)), "L1_SMALL"),
    ],
)
def test_a_gap_is_named(device, use, name):
    with pytest.raises(tilewright.NotModelledError, match=f"{name} is not modelled"):
        use(ones(device, 32, 32))


def test_scripts_can_ask_whether_a_name_exists():
    assert not hasattr(ttnn, "conv2d")
    assert ttnn.types.BlackholeComputeKernelConfig is ttnn.WormholeComputeKernelConfig
    assert getattr(ttnn._ttnn.types, "no_such_name", None) is None


def test_a_field_that_is_not_modelled_cannot_be_set():
    with pytest.raises(AttributeError, match="enable_trisc2_rvv"):
        ttnn.ComputeConfigDescriptor().enable_trisc2_rvv = True


def test_an_op_on_the_host_warns_once_at_the_callers_line_and_launches_nothing():
    with tilewright.open_device(stock_ops="reference") as device, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        x = ones(device, 32, 32)
        assert (x + x + x).to_numpy()[0, 0] == 3
        assert device.last_run is None
    (warning,) = caught
    assert (warning.category, warning.filename) == (tilewright.HostComputedWarning, __file__)
    assert "ttnn.add is computed on the host" in str(warning.message)


def test_operands_that_do_not_fit_are_named(device, reference_ops):
    with pytest.raises(tilewright.UsageError, match=r"ttnn.matmul of \[32, 64\], \[32, 32\]"):
        ttnn.matmul(ones(device, 32, 64), ones(device, 32, 32))
    with pytest.raises(tilewright.UsageError, match="on one device"):
        ttnn.add(ones(device, 32, 32), ones(None, 32, 32))


def test_each_name_has_its_status():
    names = host_names()
    assert [names[name] for name in ("generic_op", "permute", "multiply_")] == [MODELLED, MOVE, REFERENCE]
    assert names["experimental.rotary_embedding"] == REFERENCE
