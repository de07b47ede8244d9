"""The interpreter against the RISC-V specification, on the values where instructions differ."""

import itertools

import pytest
from snippets import run

EDGES = [0, 1, 2, 31, 33, 0x80, 0x8000, 0x00FF0001, 0x7FFFFFFF, 0x80000000, 0xDEADBEEF, 0xFFFFFFFF]
PAIRS = list(itertools.product(EDGES, EDGES))


def signed(value, bits=32):
    return value % 2**bits - (value >> bits - 1 & 1) * 2**bits


def quotient(a, b):
    return abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)


def rotated(a, left):
    return a << left % 32 | a >> -left % 32


def branch(name):
    return f"li %0, 1; {name} %1, %2, 1f; li %0, 0; 1:"


def through_memory(store, load):
    return f"sw %2, 0(%3); {store} %1, 0(%3); {load} %0, 0(%3)"


TWO = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "and": lambda a, b: a & b,
    "or": lambda a, b: a | b,
    "xor": lambda a, b: a ^ b,
    "sll": lambda a, b: a << b % 32,
    "srl": lambda a, b: a >> b % 32,
    "sra": lambda a, b: signed(a) >> b % 32,
    "slt": lambda a, b: signed(a) < signed(b),
    "sltu": lambda a, b: a < b,
    "mul": lambda a, b: a * b,
    "mulh": lambda a, b: signed(a) * signed(b) >> 32,
    "mulhsu": lambda a, b: signed(a) * b >> 32,
    "mulhu": lambda a, b: a * b >> 32,
    "div": lambda a, b: quotient(signed(a), signed(b)) if b else -1,
    "divu": lambda a, b: a // b if b else -1,
    "rem": lambda a, b: signed(a) - signed(b) * quotient(signed(a), signed(b)) if b else a,
    "remu": lambda a, b: a % b if b else a,
    "sh1add": lambda a, b: 2 * a + b,
    "sh2add": lambda a, b: 4 * a + b,
    "sh3add": lambda a, b: 8 * a + b,
    "andn": lambda a, b: a & ~b,
    "orn": lambda a, b: a | ~b,
    "xnor": lambda a, b: ~(a ^ b),
    "min": lambda a, b: min(a, b, key=signed),
    "max": lambda a, b: max(a, b, key=signed),
    "minu": min,
    "maxu": max,
    "rol": rotated,
    "ror": lambda a, b: rotated(a, -b),
}
ONE = {
    "clz": lambda a: 32 - a.bit_length(),
    "ctz": lambda a: (a & -a).bit_length() - 1 if a else 32,
    "cpop": lambda a: a.bit_count(),
    "sext.b": lambda a: signed(a, 8),
    "sext.h": lambda a: signed(a, 16),
    "zext.h": lambda a: a & 0xFFFF,
    "orc.b": lambda a: sum(0xFF << shift for shift in (0, 8, 16, 24) if a >> shift & 0xFF),
    "rev8": lambda a: int.from_bytes(a.to_bytes(4, "little"), "big"),
}
IMMEDIATES = {"add": -7, "and": -256, "or": 0x7F0, "xor": -1, "slt": -1, "sll": 5, "srl": 31, "sra": 9, "ror": 12}
CASES = {
    **{f"{name} %0, %1, %2": rule for name, rule in TWO.items()},
    **{f"{name} %0, %1": lambda a, _, rule=rule: rule(a) for name, rule in ONE.items()},
    **{f"{name}i %0, %1, {imm}": lambda a, _, n=name, i=imm: TWO[n](a, i % 2**32) for name, imm in IMMEDIATES.items()},
    "sltiu %0, %1, -1": lambda a, _: a < 0xFFFFFFFF,
    branch("beq"): lambda a, b: a == b,
    branch("bne"): lambda a, b: a != b,
    branch("blt"): lambda a, b: signed(a) < signed(b),
    branch("bge"): lambda a, b: signed(a) >= signed(b),
    branch("bltu"): lambda a, b: a < b,
    branch("bgeu"): lambda a, b: a >= b,
    through_memory("sw", "lb"): lambda a, _: signed(a, 8),
    through_memory("sw", "lbu"): lambda a, _: a & 0xFF,
    through_memory("sw", "lh"): lambda a, _: signed(a, 16),
    through_memory("sw", "lhu"): lambda a, _: a & 0xFFFF,
    through_memory("sb", "lw"): lambda a, b: b & ~0xFF | a & 0xFF,
    through_memory("sh", "lw"): lambda a, b: b & ~0xFFFF | a & 0xFFFF,
}
SWITCH = "\n".join(
    f'case {number}: asm volatile("{code}" : "=&r"(out) : "r"(a), "r"(b), "r"(cell) : "memory"); break;'
    for number, code in enumerate(CASES)
)
BODY = f"""
    volatile uint32_t own = 0;
    const Words cell = arg(1) ? words + 1000 : &own;
    for (uint32_t i = 0; i < {len(PAIRS)}; ++i) {{
        uint32_t a = words[2 * i], b = words[2 * i + 1], out = 0;
        switch (arg(0)) {{ {SWITCH} }}
        words[i] = out;
    }}
"""


@pytest.mark.parametrize("in_l1", [0, 1], ids=["private", "l1"])
@pytest.mark.parametrize("checks", ["off", "on"], ids=["plain", "checked"])
def test_every_instruction(bare, checks, in_l1):
    bare.configure(checks=checks)
    for number, (code, rule) in enumerate(CASES.items()):
        (got,) = run(bare, BODY, [(number, in_l1)], [[word for pair in PAIRS for word in pair]])
        assert got[: len(PAIRS)].tolist() == [int(rule(a, b)) % 2**32 for a, b in PAIRS], code
