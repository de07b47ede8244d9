"""A kernel builds here only if the vendor's compiler and loader take it, and its floats follow the same rules."""

import pytest
from building import COMMON, run_compute, run_writer
from parity.snippet import run

import tilewright

NEGATIVE_ZERO = 0x80000000


def test_zero_keeps_its_sign(device):
    assert run(device, "result[0] = bits(real(0) + 0.0f); result[1] = bits(-real(1));", args=[NEGATIVE_ZERO, 0])[
        :2
    ] == [
        0,
        NEGATIVE_ZERO,
    ]


@pytest.mark.parametrize(
    ("body", "warning"),
    [
        ("uint32_t unset; result[0] = unset;", "uninitialized"),
        ("argument(0) + 1;", "unused-value"),
        ("int8_t small{int(argument(0))}; result[0] = small;", "narrowing"),
        ("result[0] = 1U << 40;", "shift-count-overflow"),
        ("uint32_t a[4]; for (int i = 0; i <= 4; ++i) a[i] = argument(i); *result = a[*result];", "aggressive-loop"),
    ],
)
def test_a_warning_is_an_error(device, body, warning):
    with pytest.raises(tilewright.CompileError, match=f"(?s)warnings are errors.*-W{warning}"):
        run(device, body, args=[1])


def test_the_vendors_exemptions_hold(device):
    before = (
        "[[deprecated]] inline int old() { return 1; }\nstatic void idle() {}\n#define TWO result[1] = 1; result[2] = 2"
    )
    body = """uint32_t unused, only_set; only_set = 1;
    if (argument(0) && argument(0) || old()) TWO;
    result[0] += 5; result[0]++;
    uint32_t perhaps; if (argument(0)) perhaps = argument(1);
    for (uint32_t i = 0; i < argument(1); ++i) result[3] = perhaps;"""
    assert run(device, body, before, [1, 7])[:4] == [6, 1, 2, 7]


@pytest.mark.parametrize(
    ("header", "use"),
    [
        ("bit", "std::bit_cast<uint32_t>(real(0))"),
        ("span", "std::span(result, 3).size()"),
        ("algorithm", "std::ranges::max(1, 2)"),
    ],
)
def test_the_standard_library_is_that_of_cpp_17(device, header, use):
    with pytest.raises(tilewright.CompileError, match=r"that of C\+\+17"):
        run(device, f"result[0] = {use};", f"#include <{header}>", [1])


def test_an_error_is_not_lost_among_warnings(device):
    with pytest.raises(tilewright.CompileError, match="'missing' was not declared") as caught:
        run(device, "old();\n" * 400 + "missing();", "[[deprecated]] inline void old() {}")
    assert "deprecated" not in str(caught.value)


@pytest.mark.parametrize(
    ("before", "body"),
    [
        ("const uint32_t n = get_arg_val<uint32_t>(0);", "result[0] = n;"),
        ("inline int three() { return 3; } int n = three();", "result[0] = n;"),
        ("struct Counter { int n; Counter() : n(2) {} } counter;", "result[0] = counter.n;"),
        ("struct Flush { ~Flush() { noc_async_write_barrier(); } } flush;", ""),
        ("inline uint32_t first() { static uint32_t n = get_arg_val<uint32_t>(0); return n; }", "result[0] = first();"),
    ],
)
def test_a_static_that_is_set_at_run_time_is_refused_with_its_line(device, before, body):
    with pytest.raises(tilewright.CompileError, match="set or destroyed at run time") as caught:
        run(device, body, before, [1])
    assert ".cpp:3" in str(caught.value)


def test_so_is_one_that_nothing_uses(device):
    with pytest.raises(tilewright.CompileError, match="set or destroyed at run time"):
        run(device, "", "const uint32_t n = get_arg_val<uint32_t>(0);")


def test_an_unrolling_pragma_that_only_this_compiler_ignores_is_no_error(device):
    loop = "\n#pragma GCC unroll 2\nfor (uint32_t i = get_arg_val<uint32_t>(0); i-- > n;) { sum += i; }"
    before = f"template <int n> uint32_t total() {{ uint32_t sum = 0; {loop} return sum; }}"
    assert run(device, "result[0] = total<0>();", before, [5])[0] == 10


@pytest.mark.parametrize(
    ("before", "body"),
    [
        ("int one() { return 1; } int two() { return 2; } int (*table[])() = {one, two};", "table[argument(0)]()"),
        ("struct A { virtual int f() { return 1; } } a; A* volatile pointer = &a;", "pointer->f()"),
    ],
)
def test_static_data_may_not_point_to_a_function(device, before, body):
    with pytest.raises(tilewright.CompileError, match=r"(?s)holds a function's address.*\.cpp:3"):
        run(device, f"result[0] = {body};", before, [1])


def test_a_jump_table_and_a_local_pointer_to_a_function_are_fine(device):
    cases = "".join(f"case {n}: result[{n}] = call(); break;" for n in range(8))
    body = f"int (*volatile call)() = one; switch (argument(0)) {{ {cases} }}"
    assert run(device, body, "int one() { return 1; }", [5]) == [0, 0, 0, 0, 0, 1, 0, 0]


def test_there_is_no_thread_local_storage(device):
    with pytest.raises(tilewright.CompileError, match="no thread_local"):
        run(device, "result[0] = ++*(volatile uint32_t*)&n;", "thread_local uint32_t n = 4;")


def test_constant_globals_are_fine(device):
    before = "struct Pair { int a; constexpr Pair() : a(2) {} } pair; uint32_t n = 3; uint32_t* p = &n;"
    assert run(device, "static uint32_t calls = 4; result[0] = pair.a + *p + calls++;", before)[0] == 9


TABLE, USE = "volatile uint8_t table[%d];", "table[get_arg_val<uint32_t>(0)] = 3"


def on_thread(name):
    top = f"{COMMON}#ifdef TRISC_{name}\n{TABLE}\n#endif"
    return lambda device, size: run_compute(device, f"{name}({USE});", top % size)


STATIC_DATA = {
    "BRISC": (4640, lambda device, size: run_writer(device, f"{USE};", TABLE % size, [1])),
    "NCRISC": (4672, lambda device, size: run(device, f"{USE};", TABLE % size, [1])),
    "UNPACK": (1824, on_thread("UNPACK")),
    "MATH": (3872, on_thread("MATH")),
    "PACK": (1760, on_thread("PACK")),
}


@pytest.mark.parametrize("processor", STATIC_DATA)
def test_static_data_has_what_the_firmware_leaves(device, processor):
    most, launch = STATIC_DATA[processor]
    launch(device, most)
    with pytest.raises(tilewright.KernelError, match=f"needs {most + 4} B, but private RAM has {most} B"):
        launch(device, most + 4)


def test_the_stack_has_what_the_firmware_leaves(device):
    body = "volatile uint8_t local[%d]; local[argument(0)] = 3; result[0] = local[1];"
    assert run(device, body % 4800, args=[1])[0] == 3
    with pytest.raises(tilewright.KernelError, match="private RAM has 4928 B"):
        run(device, body % 5000, args=[1])


def test_a_compute_kernel_needs_the_profilers_include_for_a_zone(device):
    zone = 'DeviceZoneScopedN("all");'
    run_compute(device, zone, '#include "api/debug/kernel_profiler.hpp"')
    with pytest.raises(tilewright.CompileError, match=r'math thread.*needs #include "api/debug/kernel_profiler\.hpp"'):
        run_compute(device, zone)


def test_a_compute_kernel_needs_an_include_for_its_calls(device):
    with pytest.raises(tilewright.CompileError, match=r'needs #include "api/compute/common\.h"'):
        run_compute(device, "cb_wait_front(0, 0);", '#include "api/compute/eltwise_unary/exp.h"')


def test_an_enumerator_mixes_with_integers_and_with_vectors(device):
    top = f"{COMMON}enum {{ FLAG = 4 }};\n#ifdef TRISC_MATH\nusing namespace sfpi;\n"
    top += "vInt mix(vInt v, int n) { return (v | FLAG) + (FLAG | n); }\n#endif"
    assert run_compute(device, "", top) == [0] * 8
