"""Which vector functions need their own init is as the vendor's simulator shows it with ttnn 0.81."""

import pytest
from support import compute_config

ANOTHERS, EARLIER = "another function's init", "an earlier launch"


def program(inits, function, fp32=False):
    compute = f"""
        compute_kernel_hw_startup(0, 16), copy_init(0), cb_wait_front(0, 1);
        tile_regs_acquire(), copy_tile(0, 0, 0);
        {inits};
        if (!bug) {function}_init();
        {function}(0);  // here
        emit();
    """
    return {"reader": "feed(0);", "compute": compute, "configs": {"compute": compute_config(fp32=fp32)}}


@pytest.mark.parametrize(
    ("inits", "function", "says"),
    [
        ("exp_tile_init(), recip_tile_init(), add_binary_tile_init()", "exp_tile", ANOTHERS),
        ("tanh_tile_init(), log_tile_init()", "tanh_tile", ANOTHERS),
        ("exp_tile_init()", "silu_tile", ANOTHERS),
        ("fill_tile_init()", "rsqrt_tile", EARLIER),
        ("sqrt_tile_init()", "recip_tile", EARLIER),
    ],
)
def test_a_function_without_its_constants(rig, inits, function, says):
    rig.finds("compute-state", "warning", says=says, **program(inits, function))


@pytest.mark.parametrize(
    ("inits", "function", "fp32"),
    [
        ("exp_tile_init(), mul_binary_tile_init(), fill_tile_init()", "exp_tile", False),
        ("recip_tile_init()", "exp_tile", True),
        ("recip_tile_init(), sqrt_tile_init()", "recip_tile", False),
        ("sqrt_tile_init()", "rsqrt_tile", False),
        ("log_tile_init(), tanh_tile_init<true>()", "log_tile", False),
        ("log_tile_init()", "abs_tile", False),
    ],
)
def test_inits_that_keep_or_share_them(rig, inits, function, fp32):
    assert not rig.run(True, **program(inits, function, fp32))
