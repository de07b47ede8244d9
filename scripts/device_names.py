"""Writes device/names.tsv, which `tilewright names` shows, from the device headers. Run it after changing them."""

from __future__ import annotations

import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

DEVICE = Path(__file__).parents[1] / "device"
TABLE = DEVICE / "names.tsv"
PRIVATE = re.compile(r"tw_|TW_|__|operator|.*_$")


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
            return "refused"
        if self.homes[name].startswith("api/debug/"):
            return "modelled"
        is_elementary = re.search(
            r"reciprocal(\(|_iter)|exponential\(|logarithm\(|square_root<|_tangent\(|_exp_21f", body
        )
        return "bounded" if is_elementary or self.is_bounded(name) else "bit-exact"

    def refused_forms(self) -> set[str]:
        return set(re.findall(r'\.asciz \\""\s*"([^"]* [^"]*)"', "".join(self.bodies.values())))


def rows() -> Iterator[tuple[str, str, str]]:
    """A name or a form of a call, its status, and what else there is to say."""
    api = DeviceApi()
    for name in api.homes.keys() - api.dropped.keys():
        yield name, api.status(name), ""
    for form in api.refused_forms():
        yield form, "refused", ""
    for name, (release, advice) in api.dropped.items():
        yield name, "dropped", f"{f'dropped in {release}' if release else 'never in ttnn'}: {advice}"


def table() -> str:
    return "".join("\t".join(row).rstrip() + "\n" for row in sorted(rows()))


if __name__ == "__main__":
    TABLE.write_text(table())
