"""Writes docs/compatibility.md from the device headers and the ttnn stand-in. Run it after changing either."""

from __future__ import annotations

import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from tilewright.ttnn._status import host_names

PAGE = Path(__file__).with_suffix(".md")
DEVICE = Path(__file__).parents[1] / "device"
PRIVATE = re.compile(r"tw_|TW_|__|operator|.*_$")

INTRODUCTION = """\
# What runs on Tilewright

<!-- Written by `python docs/compatibility.py`. -->

Kernels and scripts written for ttnn 0.68 to 0.81 run unchanged if they keep to the names on this page. Anything else
is refused by name, with the author's line. A header may be included, and a refused function mentioned, so long as no
call to it survives optimisation. Host behaviour is 0.81's, whichever release a script was written for: the meaning of
attention's mask, for one, changed after 0.68.

- **Bit-exact**: moves the bytes, or gives the bits, that the vendor's stack does.
- **Bounded**: the function is computed accurately, where the card approximates it. The approximate forms of exp,
  recip, sqrt, rsqrt, gelu and sigmoid, and log in every form, [have the card's bits](arithmetic.md).
- **Exact move**: a stock op that the stand-in does on this computer, with no predicted time.
- **Only as a reference**: [stock arithmetic](python.md#stock-ops), which is refused unless `stock_ops` is `reference`.

Tiles are 32 x 32. Not modelled at all: raw instructions (`TTI_*`, `TT_*`, `__builtin_rvtt_*`), configuration and NoC
registers, Ethernet, fabric, PCIe, sockets, and kernels with generated bindings (`dfb::`, `args::`, `tensor::`).

Known differences from ttnn 0.81. [The checker](checks.md) reports each that can change more than a rounding error:

| Here | On the card | Reported as |
|---|---|---|
| A call does what it says, whatever its init was for or an uninit left | Garbage or a hang | Error `compute-state` |
| No init overwrites another function's constants, or the kernel's own | It does | Error `compute-state` |
| No function overwrites running values, such as Welford's | One that needs their registers | Warning `compute-state` |
| Barriers count packets rightly, whatever a call counted | They hang or end early | Error `noc-state` |
| An SFPI product is fused into a sum that is its first use | Only if it has no other use | Note `precision` |
| A bounded function is computed accurately | It is off by its own error | Note `precision`, above 1e-4 |

`x*` stands for `x` and `x_init`.
"""

DROPPED = """\
## Kernels: names that ttnn 0.81.1 no longer has

They run here, with the warning [dropped-api](checks.md#dropped-api). So do older include paths, such as
`dataflow_api.h`, `compute_kernel_api/`, `debug/` and `experimental/noc.h`:
[`device/compat/includes.txt`](../device/compat/includes.txt) lists each with its successor.

| Names | Dropped in | Instead |
|---|---|---|
"""


def preprocess(defines: Iterable[str], wanted: str) -> Iterator[tuple[str, str]]:
    """The text of the headers whose paths match, in pieces, with macros expanded and their definitions kept."""
    headers = sorted(str(path.relative_to(DEVICE)) for path in DEVICE.rglob("*.h*") if path.suffix != ".gcc")
    source = "".join(f'#include "{header}"\n' for header in headers if re.match(wanted, header))
    with tempfile.TemporaryDirectory() as empty:
        for standard in re.findall(r"#include <(\S+)>", "".join((DEVICE / header).read_text() for header in headers)):
            (Path(empty) / standard).parent.mkdir(exist_ok=True)
            (Path(empty) / standard).touch()
        command = ["riscv64-unknown-elf-g++", "-xc++", "-std=c++20", "-E", "-dD", "-nostdinc", "-I.", f"-I{empty}", "-"]
        text = subprocess.check_output([*command, *(f"-D{d}" for d in defines)], input=source, text=True, cwd=DEVICE)
    pieces = re.split(r'^# \d+ "(?:\./)?(.*)".*\n', text, flags=re.MULTILINE)
    return ((path, piece) for path, piece in zip(pieces[1::2], pieces[2::2], strict=True) if path in headers)


def definitions(text: str) -> Iterator[tuple[bool, str, str]]:
    """Each function and class outside any other: whether it is Tilewright's own, its name and its body."""
    namespaces: list[str] = []
    start = depth = opened = 0
    for mark in re.finditer(r'"(?:[^"\\\n]|\\.)*"|\([^(){}"]*\{\}[^(){}"]*\)|[{};]', text):
        if mark[0] == "{" and depth == 0 and (opening := re.search(r"namespace (\S*)\s*$", text[start : mark.start()])):
            namespaces.append(opening[1])
        elif mark[0] == "{":
            opened = mark.start() if depth == 0 else opened
            depth += 1
        elif mark[0] == "}" and depth == 0:
            namespaces.pop()
        elif mark[0] == "}":
            depth -= 1
            head = re.sub(
                r"\[\[deprecated.*?\]\]|__attribute__\(\(.*?\)\)|decltype\(.*?\)|requires\(.*?\)",
                "",
                text[start:opened],
            )
            name = re.search(r"(?:struct|class) (\w+)(?!.*\()|(\w+)\s*\(", head.split("operator")[0], re.DOTALL)
            if depth == 0 and name and "enum " not in head and not head.rstrip().endswith(("=", "]")):
                yield "tw_device" in namespaces, name[1] or name[2], text[opened : mark.end()]
        if depth == 0 and mark[0] in "{};":
            start = mark.end()


class DeviceApi:
    def __init__(self) -> None:
        self.bodies: dict[str, str] = defaultdict(str)
        self.homes: dict[str, str] = {}
        self.dropped: dict[str, tuple[str, str]] = {}
        threads = ["COMPILE_FOR_TRISC", "TRISC_UNPACK", "TRISC_MATH", "TRISC_PACK"]
        self.read(preprocess(["NOC_INDEX=0"], r"api/(?!compute)|tw_device/dataflow/"))
        self.read(preprocess(threads, r"api/compute/|compat/(entry|transpose)|tw_device/compute/|llk_|sfpi|ckernel"))
        table = (DEVICE / "tw_abi/vector_ops.h").read_text()
        self.bounded = {f"TW_VECTOR_{op}" for op in re.findall(r"X\((\w+),[^()]*\b(?:BOUNDED|APPROXIMATE)\b", table)}

    def read(self, pieces: Iterable[tuple[str, str]]) -> None:
        texts: dict[str, str] = defaultdict(str)
        for path, piece in pieces:
            texts[path] += piece
        for path, text in texts.items():
            for mark in re.findall(
                r'\[\[deprecated\(("dropped.*?)\)\]\]', re.sub(r"^#.*", "", text, flags=re.MULTILINE)
            ):
                _, name, release, advice, _ = "".join(re.findall(r'"(.*?)"', mark)).split("|")
                self.dropped[name] = release, advice
            for macro, body in re.findall(r"^#define (\w+(?=\()|DPRINT\w*|v_\w+)(.*)", text, re.MULTILINE):
                self.add(path, False, macro, body)
            for is_own, name, body in definitions(re.sub(r"^#.*", "", text, flags=re.MULTILINE)):
                self.add(path, is_own, name, body)

    def add(self, path: str, is_own: bool, name: str, body: str) -> None:
        self.bodies[name] += body
        if not is_own and not PRIVATE.match(name) and not path.startswith(("tw_abi/", "compat/")):
            self.homes.setdefault(name, path)

    def is_bounded(self, name: str, depth: int = 3) -> bool:
        body = self.bodies.get(name, "")
        callees = set(re.findall(r"(\w+)\s*[(<]", body)) - {name} if depth else set()
        return bool(self.bounded & set(re.findall(r"\w+", body))) or any(self.is_bounded(c, depth - 1) for c in callees)

    def status(self, name: str) -> str:
        body = self.bodies[name]
        if re.match(r'\{\s*asm volatile\("\.pushsection \.tw_refused', body) or f'"{name}"' in body:
            return "Refused"
        if self.homes[name].startswith("api/debug/"):
            return "Modelled"
        is_elementary = re.search(
            r"reciprocal(\(|_iter)|exponential\(|logarithm\(|square_root<|_tangent\(|_exp_21f", body
        )
        return "Bounded" if is_elementary or self.is_bounded(name) else "Bit-exact"

    def refused_forms(self) -> list[str]:
        named = re.findall(r'\.asciz \\""\s*"([^"]* [^"]*)"', "".join(self.bodies.values()))
        return sorted(set(named), key=lambda form: (form.lower(), form))


def family_of(header: str) -> str:
    families = {
        r"api/debug/": "Debugging",
        r"api/(dataflow|tensor|core_local)|tw_device/dataflow/|noc/": "Data movement",
        r"tw_device/vector/sfpi": "Hand-written vector code (`sfpi`)",
        r"tw_device/(compute/llk|vector/)|llk_|ckernel": "Below the compute API",
        r"(api|tw_device)/compute/": "Compute",
    }
    return next((family for pattern, family in families.items() if re.match(pattern, header)), "Every kernel")


def listing(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in sorted(names, key=lambda name: (name.lower(), name)))


def table(rows: dict[str, list[str]]) -> str:
    return "| | Names |\n|---|---|\n" + "".join(f"| {status} | {listing(rows[status])} |\n" for status in sorted(rows))


def device_sections() -> Iterator[str]:
    api = DeviceApi()
    families: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, header in api.homes.items():
        if not (name.endswith("_init") and name.removesuffix("_init") in api.homes):
            families[family_of(header)][api.status(name)].append(name + "*" * (f"{name}_init" in api.homes))
    for family in sorted(families):
        yield f"## Kernels: {family[0].lower()}{family[1:]}\n\n{table(families[family])}"
    yield "## Kernels: refused forms of calls that are otherwise modelled\n\n" + "".join(
        f"- {form}\n" for form in api.refused_forms()
    )
    yield dropped_section(api.dropped)


def dropped_section(dropped: dict[str, tuple[str, str]]) -> str:
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name, (release, advice) in dropped.items():
        groups[release, advice].append(name)
    rows = (
        f"| {listing(groups[release, advice])} | {release or 'Never had'} | {advice.replace('<', '&lt;')} |\n"
        for release, advice in sorted(groups, key=lambda group: group[0], reverse=True)
    )
    return DROPPED + "".join(rows)


def host_section() -> str:
    rows: dict[str, list[str]] = defaultdict(list)
    for name, status in host_names().items():
        rows[status.capitalize()].append(name)
    return f"## Scripts: `ttnn`\n\n{table(rows)}"


def page() -> str:
    return "\n".join([INTRODUCTION, *device_sections(), host_section()])


if __name__ == "__main__":
    PAGE.write_text(page())
