"""<cmath> on values that the compiler cannot know."""

import math
import struct

import numpy as np
import pytest
from parity.snippet import run

X, Y = 0.625, 2.5
SAME_NAME = "acos asin atan cos sin tan asinh atanh cosh sinh tanh exp expm1 log log10 log1p log2 sqrt erf erfc lgamma"
EXPECTED = {f"{name}(x)": getattr(math, name)(X) for name in SAME_NAME.split()}
EXPECTED |= {
    f"{name}(y, x + 1)": getattr(math, name)(Y, X + 1) for name in ["atan2", "hypot", "pow", "fmod", "remainder"]
}
EXPECTED |= {"acosh(y)": math.acosh(Y), "exp2(x)": 2**X, "cbrt(y)": Y ** (1 / 3), "tgamma(y)": math.gamma(Y)}
EXPECTED |= {"floor(-y)": -3, "ceil(y)": 3, "trunc(-y)": -2, "round(y)": 3, "rint(y)": 2, "nearbyint(y)": 2}
EXPECTED |= {"lround(-y)": -3, "lrint(y)": 2, "llround(y * 0x1p40f)": 5 << 39, "llrint(-y)": -2, "ilogb(x)": -1}
EXPECTED |= {"logb(y)": 1, "fdim(y, x)": Y - X, "fmax(x, y)": Y, "fmin(x, y)": X, "fma(x, y, y)": X * Y + Y}
EXPECTED |= {"ldexp(x, n)": 5, "scalbn(y, -n)": Y / 8, "frexp(y, &n); r += n": X + 2, "modf(y, &x); r -= x": -1.5}


def bits(value):
    return int(np.float32(value).view(np.uint32))


@pytest.mark.parametrize(("type", "tolerance"), [("float", 2**-24), ("double", 2**-50)])
def test_every_function_gives_its_value(device, type, tolerance):
    cases = "".join(f"case {i}: r = std::{call}; break;\n" for i, call in enumerate(EXPECTED))
    body = f"""{type} x = real(0), y = real(1), r = 0; int n = argument(2);
    switch (argument(3)) {{ {cases} }}
    *(volatile double*)result = r;"""
    for i, (call, expected) in enumerate(EXPECTED.items()):
        words = run(device, body, "#include <cmath>", [bits(X), bits(Y), 3, i])
        assert struct.unpack("d", struct.pack("2I", *words[:2]))[0] == pytest.approx(expected, tolerance, 0), call


def test_edges(device):
    body = "result[0] = std::isnan(std::sqrt(-real(0))); result[1] = bits(std::nextafter(real(0), 0.f));"
    body += "result[2] = bits(std::exp(real(0) * 100)); result[3] = bits(std::ceil(-real(0) / 4));"
    assert run(device, body, "#include <cmath>", [bits(1)])[:4] == [1, bits(1) - 1, bits(np.inf), bits(-0.0)]


def test_a_function_takes_the_time_of_software(device):
    body = "const uint32_t t = get_timestamp_32b(); result[1] = bits(std::exp(real(0)));"
    assert 1900 < run(device, body + "result[0] = get_timestamp_32b() - t;", "#include <cmath>", [bits(1)])[0] < 2000


def test_a_kernel_may_bring_its_own(device):
    own = 'extern "C" __attribute__((noipa)) float cbrtf(float x) { return 2 * x; }'
    assert run(device, "result[0] = bits(cbrtf(real(0)));", own, [bits(8)])[0] == bits(16)
