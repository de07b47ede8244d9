"""compute-state, for what vector functions keep in the vector unit."""

import pytest
from rig import one_of
from support import compute_config

ANOTHERS, EARLIER = "another call", "an earlier launch"
HEADERS = """
#include "api/compute/binary_max_min.h"
#include "api/compute/cumsum.h"
#include "api/compute/eltwise_unary/gelu.h"
#include "api/compute/eltwise_unary/trigonometry.h"
#include "api/compute/welford.h"
#ifdef TRISC_MATH
#include "ckernel_sfpu_recip.h"
#include "ckernel_sfpu_sqrt.h"
#endif
"""
STORE = "MATH(sfpi::vFloat x = sfpi::dst_reg[0]; sfpi::dst_reg[0] = %s)"

# What comes first, the function's own init, the function, and what the finding says.
SPOILT = [
    ("exp_tile_init()", "square_tile_init()", "square_tile(0)", ANOTHERS),
    ("rsqrt_tile_init(), atan_tile_init()", "rsqrt_tile_init()", "rsqrt_tile(0)", ANOTHERS),
    ("exp_tile_init(), log_tile_init()", "exp_tile_init()", "exp_tile(0)", ANOTHERS),
    ("exp_tile_init(), recip_tile_init(), add_binary_tile_init()", "exp_tile_init()", "exp_tile(0)", ANOTHERS),
    ("exp_tile_init()", "silu_tile_init()", "silu_tile(0)", ANOTHERS),
    ("tan_tile_init()", "cos_tile_init()", "cos_tile(0)", ANOTHERS),
    ("exp_tile_init<true>()", "exp_tile_init()", "exp_tile(0)", ANOTHERS),
    ("exp_tile_init()", "exp_tile_init<true>()", "exp_tile<true>(0)", ANOTHERS),
    ("sigmoid_tile_init()", "sigmoid_tile_init<true>()", "sigmoid_tile<VectorMode::RC, true>(0)", ANOTHERS),
    ("gelu_tile_init<false>()", "gelu_tile_init()", "gelu_tile(0)", EARLIER),
    ("gelu_tile_init(), log_tile_init(), log_tile(0)", "gelu_tile_init()", "gelu_tile(0)", ANOTHERS),
    ("", "recip_tile_init()", "recip_tile(0)", EARLIER),
    ("sqrt_tile_init()", "recip_tile_init()", "recip_tile(0)", "address mode"),
    ("fill_tile_init()", "rsqrt_tile_init()", "rsqrt_tile(0)", EARLIER),
    ("add_binary_tile_init()", "binary_max_tile_init()", "binary_max_tile(0, 0, 0)", "address mode"),
    ("sqrt_tile_init(); MATH(sfpi::vConstFloatPrgm1 = 2.0F)", "sqrt_tile_init()", "sqrt_tile(0)", ANOTHERS),
    ("MATH(sfpu::sfpu_reciprocal_init())", "sqrt_tile_init()", "sqrt_tile(0)", ANOTHERS),
    ("", "MATH(sfpu::sfpu_reciprocal_init())", STORE % "sfpu::sfpu_reciprocal(x)", EARLIER),
    (
        "MATH(sfpi::vConstFloatPrgm0 = 3.0F)",
        "MATH(sfpi::vConstFloatPrgm0 = 2.0F)",
        STORE % "sfpu::sfpu_reciprocal(x)",
        ANOTHERS,
    ),
    ("MATH(sfpu::sqrt_init<true>())", "sqrt_tile_init()", STORE % "sfpu::_calculate_sqrt_body_(x)", ANOTHERS),
    (
        "welford_init(), recip_tile_init(), abs_tile(0)",
        "welford_init()",
        "welford_clear(), welford_update<0>(0, 0, {})",
        "recorded",
    ),
]
UNSPOILT = [
    "exp_tile_init(), mul_binary_tile_init(), fill_tile_init(), exp_tile(0), exp_tile(0)",
    "recip_tile_init(), sqrt_tile_init(), recip_tile(0), sqrt_tile(0)",
    "sqrt_tile_init(), rsqrt_tile(0)",
    "log_tile_init(), tanh_tile_init<true>(), log_tile(0)",
    "log_tile_init(), abs_tile(0)",
    "sigmoid_tile_init(), silu_tile(0)",
    "sin_tile_init(), cos_tile(0)",
    "gelu_tile_init(), gelu_tile(0), copy_init(0), gelu_tile(0)",
]
OWN_CONSTANT = "MATH(sfpi::vFloat value = sfpi::vConstFloatPrgm0; sfpi::dst_reg[0] = value);  // here"


def program(bodies, fp32=False):
    compute = f"""
        compute_kernel_hw_startup(0, 16), copy_init(0), cb_wait_front(0, 1);
        tile_regs_acquire(), copy_tile(0, 0, 0);
        {one_of(bodies)}
        emit();
    """
    return {
        "reader": "feed(0);",
        "compute": compute,
        "headers": HEADERS,
        "configs": {"compute": compute_config(fp32=fp32)},
    }


@pytest.mark.parametrize("case", range(len(SPOILT)), ids=[f"{call} after {first}" for first, _, call, _ in SPOILT])
def test_a_function_without_what_its_init_sets(rig, case):
    bodies = [f"{first};\nif (!bug) {{ {init}; }}\n{call};  // here" for first, init, call, _ in SPOILT]
    rig.finds("compute-state", says=SPOILT[case][3], case=case, **program(bodies))


@pytest.mark.parametrize("case", range(len(UNSPOILT)), ids=UNSPOILT)
def test_inits_that_keep_or_share_it(rig, case):
    rig.is_silent(case=case, **program([f"{body};" for body in UNSPOILT]))


def test_what_a_function_needs_depends_on_the_width_of_dest(rig):
    wide = program(["recip_tile_init();\nif (bug) exp_tile_init<true>();\nexp_tile(0);\nrecip_tile(0);  // here"], True)
    rig.finds("compute-state", says="recip_tile", case=0, **wide)


@pytest.mark.parametrize(("case", "says"), [(0, "has replaced the kernel's value"), (1, EARLIER)])
def test_a_kernels_own_constant(rig, case, says):
    own = "MATH(sfpi::vConstFloatPrgm0 = 3.0F)"
    bodies = [f"{own};\nbug ? rsqrt_tile_init() : abs_tile_init();", f"if (!bug) {{ {own}; }}"]
    reads = program([f"{body}\n{OWN_CONSTANT}" for body in bodies])
    rig.finds("compute-state", says=says, also=["dest"] * case, case=case, **reads)


def test_the_pack_thread_needs_its_own_init(rig):
    compute = """
        compute_kernel_hw_startup(0, 16), tile_regs_acquire();
        exp_tile_init(), tile_regs_commit(), tile_regs_wait();
        if (!bug) exp_packthread_tile_init();
        exp_packthread_tile(0);  // here
    """
    rig.finds("compute-state", says="address mode", compute=compute)


RUNNING = {
    "welford": ("welford_init(), welford_update<0>(0, 0, {})", "welford_update<0>(0, 32, {})"),
    "cumsum": ("cumsum_tile_init(), cumsum_tile(0)", "cumsum_tile(0, false)"),
    "l_reg": (
        "MATH(sfpi::l_reg[sfpi::LRegs::LReg4] = sfpi::vConst1)",
        STORE % "x + sfpi::vFloat(sfpi::l_reg[sfpi::LRegs::LReg4])",
    ),
}


@pytest.mark.parametrize(("case", "name"), list(enumerate(RUNNING)))
def test_another_function_among_running_values(rig, case, name):
    between = "tanh_tile_init();\nif (bug) tanh_tile(1);  // here"
    bodies = [f"{first};\n{between}\n{second};  // here" for first, second in RUNNING.values()]
    rig.finds("compute-state", "warning", says="running values", case=case, **program(bodies))


def test_a_product_that_the_card_does_not_fuse_is_noted(rig):
    body = """
        MATH(sfpi::vFloat x = bug ? 1.1F : 1.5F, product = x * x; sfpi::dst_reg[0] = product + x);
        MATH(sfpi::dst_reg[1] = product);  // here
    """
    rig.finds("precision", "note", says="fused", case=0, **program([body]))
